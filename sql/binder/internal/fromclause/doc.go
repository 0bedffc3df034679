// Package fromclause binds the tables, views, functions and joins of a FROM clause.
// Each becomes an Item: a plan node, and the sources that names can then refer to.
package fromclause
