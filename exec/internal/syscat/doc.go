// Package syscat is the frame of pg_catalog and information_schema: relations that are computed from the live catalog
// when they are read, and the functions that describe its objects. The packages below it declare them, a family each.
//   - A relation is a Go struct and a function that lists its rows (see Define), or else a view or an empty catalog in package all.
//   - Names, OIDs and columns are those of PostgreSQL 16.
package syscat
