package catalog

import (
	"slices"

	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// TableKind says where a table's rows come from.
type TableKind byte

// The kinds, under PostgreSQL's letters.
const (
	Heap        TableKind = 'r'
	Partitioned TableKind = 'p'
	Foreign     TableKind = 'f'
	View        TableKind = 'v'
	// Materialized is what Relkind calls a Heap that has a View: the query that fills it.
	Materialized TableKind = 'm'
	// Sharded is what a plan calls a Heap that is distributed. No table in the catalog has this kind.
	Sharded TableKind = 'd'
	// Composite is a type made by CREATE TYPE AS, which has no rows.
	Composite TableKind = 'c'
	// System tables are computed from the server's state when they are read.
	System TableKind = 'y'
)

// OnCommit is what each commit does to a temporary table.
type OnCommit uint8

// The actions.
const (
	PreserveRows OnCommit = iota
	DeleteRows
	DropTable
)

// Table is anything that has columns and can be selected from.
type Table struct {
	Header
	Kind    TableKind
	Storage uint64   `json:",omitempty"`
	Columns []Column // without the dropped ones
	// LastColumn is the highest ColumnID ever given out.
	LastColumn ColumnID
	OnCommit   OnCommit `json:"-"`
	// RowType and RowArray are the OIDs of its row type, and of arrays of that.
	RowType, RowArray types.OID `json:",omitempty"`

	// OfType is the composite type, a Table, whose columns it has.
	OfType types.OID `json:",omitempty"`
	// Hints are its storage parameters, which are recorded only.
	Hints Options `json:",omitempty"`
	// Unlogged permits the loss of rows in a crash. Only a coordinator with a home makes use of that.
	Unlogged bool `json:",omitempty"`
	// ReplicaIdentity is PostgreSQL's letter for it, or 0 if it was never set. It is recorded only.
	ReplicaIdentity byte `json:",omitempty"`

	// KeysDisabled is set by DISABLE TRIGGER ALL: changes to its rows are not held to foreign keys.
	KeysDisabled bool `json:",omitempty"`

	// RowSecurity puts its policies in force, and ForceRowSecurity does so for its owner too.
	RowSecurity, ForceRowSecurity bool `json:",omitempty"`

	// Inherits lists the parents that it inherits from, in order.
	Inherits []types.OID `json:",omitempty"`

	// A partition has its parent's columns by name, perhaps with other IDs and in another order.
	Parent types.OID        `json:",omitempty"`
	Bound  *partition.Bound `json:",omitempty"`
	Key    *PartitionKey    `json:",omitempty"`
	// Detaching marks a partition that DETACH CONCURRENTLY has hidden from its parent's queries. DDL still reaches it.
	Detaching bool `json:",omitempty"`
	// Moving has a partition's writers take the lock that its move holds them by. Moves counts its moves since the server started.
	Moving bool   `json:"-"`
	Moves  uint32 `json:"-"`

	Server  types.OID `json:",omitempty"`
	Options Options   `json:",omitempty"`
	// Unchecked is set for a foreign table that got a bound or a constraint while its rows could not be read. The number is new each time.
	Unchecked uint64 `json:",omitempty"`
	// AbandonedColumns has the remote names of the columns that a foreign table has lost. Its server may still hold their values.
	AbandonedColumns []string `json:",omitempty"`
	// Analyzed is what ANALYZE last read of a foreign or a distributed table from its servers.
	Analyzed *RemoteStatistics `json:",omitempty"`

	Distribution *Distribution `json:",omitempty"`

	View *ViewQuery `json:",omitempty"`
	// Extension is the one that a view is a member of, if any.
	Extension types.OID `json:",omitempty"`
	// Unpopulated keeps a materialized view from being read until it is refreshed.
	Unpopulated bool `json:",omitempty"`
}

// Relkind is the kind as users see it. It tells materialized views from the tables that they are stored like.
func (t *Table) Relkind() TableKind {
	if t.Kind == Heap && t.View != nil {
		return Materialized
	} else if t.Kind == Sharded {
		return Heap
	}
	return t.Kind
}

// ColumnID is a column's attnum. It starts at 1, and is never reused within a table.
type ColumnID uint16

// Identity says whether a column is an identity column.
type Identity byte

// The kinds of identity, under PostgreSQL's letters.
const (
	NotIdentity       Identity = 0
	IdentityAlways    Identity = 'a'
	IdentityByDefault Identity = 'd'
)

// Column is a column of a table.
type Column struct {
	ID      ColumnID
	Name    string
	Type    types.Type
	NotNull bool `json:",omitempty"`
	// Collation is the one that its definition named, in an older data directory, where all were C. Now its type has that.
	Collation string `json:",omitempty"`
	// Default is also an identity column's call of nextval, or a generated column's expression.
	// It is kept without the cast to the column's type.
	Default   *Expression `json:",omitempty"`
	Generated bool        `json:",omitempty"`
	Identity  Identity    `json:",omitempty"`
	// Inherited says that a child has the column only from its parents, and so loses it with them.
	Inherited bool `json:",omitempty"`
	// Missing is the value in rows that are older than the column. nil means NULL.
	Missing *vector.Value `json:",omitempty"`
	Options Options       `json:",omitempty"`
	Hints   ColumnHints   `json:",omitzero"`
}

// ColumnHints tune how PostgreSQL stores and samples a column. They are recorded only.
type ColumnHints struct {
	// Storage and Compression are PostgreSQL's letters, or 0 for the default.
	Storage, Compression byte    `json:",omitempty"`
	Statistics           *int16  `json:",omitempty"`
	Options              Options `json:",omitempty"`
}

// Heritable returns those that a child or a partition starts with.
func (h ColumnHints) Heritable() ColumnHints {
	return ColumnHints{Storage: h.Storage, Compression: h.Compression}
}

// Expression is a scalar expression over one table's columns.
type Expression struct {
	// SQL is fully parenthesised and cast, and calls the column with ID n $n, so no rename can change its meaning.
	SQL string
	// Spelled is SQL with marks on the nodes that were not written in the usual way, if there are any.
	Spelled string        `json:",omitempty"`
	Columns []ColumnID    `json:",omitempty"` // that it reads
	Objects []types.OID   `json:",omitempty"` // the routines and extensions that it calls, and what its regclass constants name
	Types   []types.Type  `json:",omitempty"` // the user-defined ones that it names, and text in each collation that it does
	Fields  []FieldRef    `json:",omitempty"` // of row types, that it reads
	Locale  locale.Locale `json:",omitzero"`  // the database's, if it depends on that
}

// Reads reports whether an expression, which may be nil, reads a column.
func (e *Expression) Reads(id ColumnID) bool { return e != nil && slices.Contains(e.Columns, id) }

// FieldRef is a field of a named row type.
type FieldRef struct {
	Type types.OID
	ID   ColumnID
}

// PartitionKey is what a table is partitioned by.
type PartitionKey struct {
	Strategy partition.Strategy
	Parts    []Expression
	Types    []types.Type
	// Hashes has, by position, the parts that name a user's operator class.
	Hashes map[int]ClassHash `json:",omitempty"`
}

// References lists the objects that the key, which may be nil, needs.
func (k *PartitionKey) References() (oids []types.OID) {
	for i := 0; k != nil && i < len(k.Parts); i++ {
		oids = append(oids, k.Parts[i].Objects...)
		if hash, found := k.Hashes[i]; found {
			oids = append(append(oids, hash.Class), hash.Value.Objects...)
		}
	}
	return oids
}

// Class implements Object.
func (*Table) Class() Class { return ClassTable }

// StorageID implements Stored.
func (t *Table) StorageID() uint64 { return t.Storage }

// References implements Object.
func (t *Table) References() []types.OID {
	oids := slices.Concat([]types.OID{t.Parent, t.Server, t.OfType, t.Extension}, t.Inherits, t.Key.References())
	for i := range t.Columns {
		if d := t.Columns[i].Default; d != nil {
			oids = append(oids, d.Objects...)
		}
	}
	if d := t.Distribution; d != nil {
		oids = append(oids, d.Cluster, d.Group)
	}
	if t.View != nil {
		oids = append(oids, t.View.References()...)
	}
	return oids
}

// Clone returns a copy whose fields and columns may be assigned.
func (t *Table) Clone() *Table {
	c := *t
	c.Columns = slices.Clone(t.Columns)
	return &c
}

// Position returns the index in Columns of the column with a name, or -1.
func (t *Table) Position(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

// PositionOf returns the index in Columns of the column with an ID, or -1.
func (t *Table) PositionOf(id ColumnID) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.ID == id })
}

// Partitions lists a table's partitions, oldest first.
func (c *Catalog) Partitions(table types.OID) []*Table {
	return slices.DeleteFunc(Referrers[*Table](c, table), func(t *Table) bool { return t.Parent != table })
}

// Family lists a table and then all partitions below it, each parent before its children.
func (c *Catalog) Family(table *Table) []*Table {
	family := []*Table{table}
	for i := 0; i < len(family); i++ {
		if family[i].Kind == Partitioned {
			family = append(family, c.Partitions(family[i].OID)...)
		}
	}
	return family
}

// ColumnOf returns a column that the table is known to have.
func (t *Table) ColumnOf(id ColumnID) *Column { return &t.Columns[t.PositionOf(id)] }

// ColumnNamed returns the column with a name, or nil.
func (t *Table) ColumnNamed(name string) *Column {
	if i := t.Position(name); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// Lineage lists a table, if there is one, and then the partitioned tables above it.
func (c *Catalog) Lineage(table types.OID) (tables []*Table) {
	for t := Get[*Table](c, table); t != nil; t = Get[*Table](c, t.Parent) {
		tables = append(tables, t)
	}
	return tables
}
