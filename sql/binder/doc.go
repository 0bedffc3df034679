// Package binder turns parse trees into plans: it resolves names, picks functions and operators,
// and adds the coercions, all by PostgreSQL's rules. It takes no locks, but lists those that the
// statement needs; the caller takes them, and binds again if the catalog has changed meanwhile.
//
// This package has the entry points, and Relations, the tables of a catalog with their stored expressions bound.
// The work is done by the packages in internal, each of which imports only those listed after it:
//
//	dml         INSERT, UPDATE, DELETE, MERGE and COPY
//	query       SELECT, set operations, WITH and subqueries
//	fromclause  the tables, views, functions and joins in FROM
//	aggregate   aggregates, grouping sets and windows
//	scalar      expressions, and the form in which they are stored
//	routine     calls of users' functions, procedures and aggregates
//	coerce      casts, domains, and the choice among built-in overloads
//	trace       what a stored statement was bound to, for printing it
//	resolve     what the name of a table, a column, a type or a function means
//	scope       the columns that an expression can see
//	param       parameters, and the variables of routines
//	usage       the locks and privileges that a statement needs
//
// Where the grammar recurses, as from an expression to a subquery, the lower package declares a small interface,
// and Binder.connect supplies it.
//
// It is not offered as API.
package binder
