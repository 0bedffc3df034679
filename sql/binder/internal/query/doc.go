// Package query binds SELECT, VALUES, set operations, WITH and subqueries, and stacks their plan nodes.
// Clauses are bound in the order in which PostgreSQL does, so that the same mistake is reported first.
package query
