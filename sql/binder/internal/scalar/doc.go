// Package scalar binds expressions, and converts them to and from the form that the catalog stores.
// A new kind of expression is a case in Binder.dispatch. It builds no plan nodes: aggregates and subqueries
// are handed to the interfaces of those names.
package scalar
