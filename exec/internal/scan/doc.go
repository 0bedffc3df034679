// Package scan has the operators that have no input: scans of tables, indexes, system catalogs, other servers, VALUES and COPY.
package scan
