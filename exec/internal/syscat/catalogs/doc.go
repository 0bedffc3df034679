// Package catalogs declares the relations that list a database's objects, such as pg_class,
// and the functions that name, print and measure those objects.
package catalogs
