package catalog

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// Index is an index. That of a partitioned table has no storage: each partition has one of its own.
type Index struct {
	Header
	Table   types.OID
	Storage uint64    `json:",omitempty"`
	Parent  types.OID `json:",omitempty"` // the partitioned index that it is part of

	Hints Options `json:",omitempty"` // storage parameters, recorded only
	Hash  bool    `json:",omitempty"` // recorded only: it is built as a btree is
	// AccessMethod is set unless that is btree or hash.
	AccessMethod               string `json:",omitempty"`
	Clustered, ReplicaIdentity bool   `json:",omitempty"` // recorded only

	Keys             []IndexKey
	Include          []ColumnID  `json:",omitempty"` // recorded only: scans read the heap
	Predicate        *Expression `json:",omitempty"`
	Unique           bool        `json:",omitempty"`
	NullsNotDistinct bool        `json:",omitempty"`

	// Settings are those that the users' functions in it run under, as they were when it was made.
	Settings Options `json:",omitempty"`

	// Global marks a key of a distributed table that no shard can enforce alone. The table's own storage then has the columns
	// that such keys read, of each row that they constrain, and this indexes those. Its other indexes are only on the shards.
	Global bool `json:",omitempty"`

	// An Invalid index may lack entries, so nothing reads it. Writers keep it up, unless it is also Unready.
	Invalid, Unready bool `json:",omitempty"`
	// TwinOf is the index that REINDEX CONCURRENTLY keeps this one beside. It is no dependency, and may have been dropped.
	TwinOf types.OID `json:",omitempty"`
}

// IndexKey is one column or expression of an index.
type IndexKey struct {
	Expression
	types.Direction
	// Class is the operator class, unless it is the default one.
	Class string `json:",omitempty"`
	// ClassOf is the extension that has the class, even the default one.
	ClassOf types.OID `json:",omitempty"`
	// ClassOptions are the class's parameters, which are recorded only.
	ClassOptions Options `json:",omitempty"`
	// Statistics is an expression's statistics target, if it has been set. It is recorded only.
	Statistics *int16 `json:",omitempty"`
	// Excludes is the key compared with itself by an exclusion constraint's operator.
	Excludes *Expression `json:",omitempty"`
}

// Class implements Object.
func (*Index) Class() Class { return ClassIndex }

// StorageID implements Stored.
func (ix *Index) StorageID() uint64 { return ix.Storage }

// References implements Object.
func (ix *Index) References() []types.OID {
	oids := []types.OID{ix.Table, ix.Parent}
	for _, key := range ix.Keys {
		if oids = append(append(oids, key.ClassOf), key.Objects...); key.Excludes != nil {
			oids = append(oids, key.Excludes.Objects...)
		}
	}
	if ix.Predicate != nil {
		oids = append(oids, ix.Predicate.Objects...)
	}
	return oids
}

// Indexes lists a table's indexes, oldest first.
func (c *Catalog) Indexes(table types.OID) []*Index {
	return slices.DeleteFunc(Referrers[*Index](c, table), func(ix *Index) bool { return ix.Table != table })
}

// Complete reports whether an index covers every row of its table. One made on ONLY a partitioned
// table does not, until an index of each partition has been attached to it. Foreign partitions have theirs on their servers.
func (c *Catalog) Complete(index *Index) bool {
	if index.Storage != 0 {
		return !index.Invalid
	}
	return !slices.ContainsFunc(c.Partitions(index.Table), func(t *Table) bool {
		return t.Kind != Foreign &&
			!slices.ContainsFunc(c.Indexes(t.OID), func(part *Index) bool { return part.Parent == index.OID && c.Complete(part) })
	})
}

// MarkValid is for an index that is built while no one else can write its table, or whose concurrent build is over.
func (ix *Index) MarkValid() { ix.Invalid, ix.Unready, ix.TwinOf = false, false, 0 }

// Method names the index's access method.
func (ix *Index) Method() string {
	if ix.Hash {
		return "hash"
	}
	return cmp.Or(ix.AccessMethod, "btree")
}

// IsExclusion reports whether the index enforces an exclusion constraint.
func (ix *Index) IsExclusion() bool { return ix.Keys[0].Excludes != nil }
