// Package aggregate binds aggregates, grouping sets and window functions.
// A call is registered with the scope.Level of the query that it belongs to, and stands in its expression as a
// reference to the column that the Aggregate or Window node will yield.
package aggregate
