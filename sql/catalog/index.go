package catalog

import (
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// Index is an index. That of a partitioned table has no storage: each partition has one of its own.
type Index struct {
	Header
	Table   types.OID
	Storage uint64    `json:",omitempty"`
	Parent  types.OID `json:",omitempty"` // the partitioned index that it is part of

	Keys             []IndexKey
	Include          []ColumnID  `json:",omitempty"` // recorded only: scans read the heap
	Predicate        *Expression `json:",omitempty"`
	Unique           bool        `json:",omitempty"`
	NullsNotDistinct bool        `json:",omitempty"`
}

// IndexKey is one column or expression of an index.
type IndexKey struct {
	Expression
	types.Direction
}

// Class implements Object.
func (*Index) Class() Class { return ClassIndex }

// StorageID implements Stored.
func (ix *Index) StorageID() uint64 { return ix.Storage }

// References implements Object.
func (ix *Index) References() []types.OID { return []types.OID{ix.Table, ix.Parent} }

// Indexes lists a table's indexes, oldest first.
func (c *Catalog) Indexes(table types.OID) []*Index {
	return slices.DeleteFunc(Referrers[*Index](c, table), func(ix *Index) bool { return ix.Table != table })
}
