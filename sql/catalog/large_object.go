package catalog

import "github.com/tributarydb/tributary/sql/types"

// LargeObject stands for one while its owner and its privileges are checked or changed. It is never in a Catalog, and has no OID:
// so it counts as built in, and pg_read_all_data and pg_write_all_data do not cover it.
type LargeObject struct {
	Header
	Number types.OID
}

// Class implements Object.
func (*LargeObject) Class() Class { return ClassLargeObject }
