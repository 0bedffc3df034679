// Package subquery has what runs one query within another: subqueries in expressions, and WITH queries.
package subquery
