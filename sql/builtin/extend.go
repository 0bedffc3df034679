package builtin

import "github.com/tributarydb/tributary/sql/vector"

// The functions that read the catalog need the binder, so they are written above this package, with these means.

// Register adds rows to the table. Only an init function may call it.
func Register(functions ...Function) { register(functions...) }

// PerRow is the Impl of a function that is written for one row.
func PerRow(f func(site *Site, args []vector.Value) (vector.Value, error)) Impl { return perRow(f) }

// Listed is the implementation of a set-returning function that appends to dst all the values of a call, row after row.
func Listed(f func(dst []vector.Value, site *Site, args []vector.Value) ([]vector.Value, error)) *Table {
	return listedTable(func() listFunc { return f })
}
