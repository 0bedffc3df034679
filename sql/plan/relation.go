package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/types"
)

// Relation is a table with everything that belongs to it, bound. It is immutable.
// Its expressions read Vars, whose IDs are its own and not those of any statement.
type Relation struct {
	*catalog.Table
	SchemaName string
	Vars       []expr.Var // for each column

	// Defaults has, for each column, its default or generation expression cast to its type, or nil.
	Defaults []*expr.Expr
	Checks   []Check
	// Indexes are the valid ones. Maintained has them, and those that only writers use while they are built or dropped.
	Indexes, Maintained []*Index
	// Outgoing and Incoming are the foreign keys that bind its rows, its ancestors' included.
	Outgoing, Incoming []ForeignKey

	// Triggers are in firing order, and Row is the type of the rows that they get. Triggered is set if it or a table below it has any.
	Triggers  []*Trigger
	Row       types.Type
	Triggered bool

	// ParentRelation is set for a partition, and PositionInParent is its number in the parent's Scheme.
	// It has no defaults, indexes or triggers.
	ParentRelation   *Relation
	PositionInParent int

	// KeyExprs and Scheme are set for a partitioned table, with Partitions, and for a sharded one, with Shards.
	KeyExprs   []*expr.Expr
	Scheme     *partition.Scheme
	Partitions []types.OID

	// Cluster is set for a distributed or a reference table, and for its Shards.
	Cluster *catalog.Cluster
	// Shards are foreign tables with the table's own OID and columns. Those of a reference table are its copies.
	Shards []*Relation
	// Owner is the table that this is one of the Shards of, and Shard says which.
	Owner *Relation
	Shard catalog.ShardID
	// Union is set for one that stands for several shards on one server, which are read together.
	Union []*Relation
	// GlobalKeys is what a sharded table stores here, or nil: some of its columns, with the indexes that are Global.
	GlobalKeys *Relation
}

// KeyPosition is that of a distributed table's distribution column, or else -1.
func (r *Relation) KeyPosition() int {
	if !r.IsDistributed() {
		return -1
	}
	return r.PositionOf(r.Distribution.Column)
}

// Stored returns what is in the table's local storage, or nil.
func (r *Relation) Stored() *Relation {
	if r.Kind == catalog.Heap {
		return r
	}
	return r.GlobalKeys
}

// Logical returns the table that a shard belongs to, or else the table itself.
func (r *Relation) Logical() *Relation {
	if r.Owner != nil {
		return r.Owner
	}
	return r
}

// UnionOf returns what reads some shards of one table, all on one server, in one scan.
func UnionOf(shards []*Relation) *Relation {
	if len(shards) == 1 {
		return shards[0]
	}
	union := *shards[0]
	union.Union = shards
	return &union
}

// Members lists the shards that a relation stands for, or else itself.
func (r *Relation) Members() []*Relation {
	if r.Union != nil {
		return r.Union
	}
	return []*Relation{r}
}

// CopyOn returns a reference table's copy on a server.
func (r *Relation) CopyOn(server types.OID) *Relation {
	return r.Shards[slices.IndexFunc(r.Shards, func(shard *Relation) bool { return shard.Server == server })]
}

// Check is a check constraint.
type Check struct {
	Name string
	Expr *expr.Expr
	// NotValid says that old rows may not meet it.
	NotValid bool
	// OnShards says that a distributed table's shards enforce it too.
	OnShards bool
}

// Index is an index with its expressions bound.
type Index struct {
	*catalog.Index
	Keys      []SortKey
	Predicate *expr.Expr
	// Catalog has the text search configurations that its expressions may name.
	Catalog *catalog.Catalog
	// Supports has that of each key's class, if the index is inverted. Excludes has the operators of an exclusion constraint.
	Supports []*index.Support
	Excludes []*builtin.Function
	// Constraint is the key that it enforces, or nil.
	Constraint *catalog.Constraint
	// Twin marks the second copy that REINDEX CONCURRENTLY keeps of an index. It is the original in all but its storage,
	// so it is as deferrable, as much an arbiter of ON CONFLICT, and the same to serializable transactions.
	Twin bool
}

// Inverted reports whether the index has terms, rather than keys in order.
func (ix *Index) Inverted() bool { return ix.Supports != nil }

// Stores reports whether the index has entries. One of brin has none.
func (ix *Index) Stores() bool { return ix.AccessMethod != "brin" }

// Deferrable reports whether uniqueness is checked after the statement, rather than row by row.
func (ix *Index) Deferrable() bool { return ix.Constraint != nil && ix.Constraint.Deferrable }

// ForeignKey is a foreign key, seen from one of its ends.
type ForeignKey struct {
	*catalog.Constraint
	// Positions are those of this end's columns, in this relation.
	Positions []int
}

// Relations finds bound tables, in one version of the catalog.
type Relations interface {
	Relation(oid types.OID) (*Relation, error)
}

// PositionsIn returns, for each column of r, its position in another table of the same tree, or -1.
func (r *Relation) PositionsIn(other *Relation) []int {
	positions := make([]int, len(r.Columns))
	for i := range r.Columns {
		positions[i] = i
		if i >= len(other.Columns) || !sameColumn(&r.Columns[i], &other.Columns[i]) {
			positions[i] = other.Match(&r.Columns[i])
		}
	}
	return positions
}

// sameColumn compares types too, since two children of one table may each have a column of the same name.
func sameColumn(a, b *catalog.Column) bool { return a.Name == b.Name && a.Type.Same(b.Type) }

// Match returns the position of r's counterpart of another table's column, or -1.
func (r *Relation) Match(column *catalog.Column) int {
	for i := range r.Columns {
		if sameColumn(&r.Columns[i], column) {
			return i
		}
	}
	return -1
}

// Within reports whether r is the given table, or a partition somewhere below it.
func (r *Relation) Within(table types.OID) bool {
	return r.OID == table || r.ParentRelation != nil && r.ParentRelation.Within(table)
}

// Trigger is a trigger of a Relation.
type Trigger struct {
	*catalog.Trigger
	// Positions are those of the columns of UPDATE OF.
	Positions []int
	// Condition is WHEN, or nil. It reads the old row's columns and then the new row's, numbered from 1.
	Condition *expr.Expr
	// Deferral is what SET CONSTRAINTS sees of it.
	Deferral *catalog.Constraint
}

// Captures reports whether a trigger of r has transition tables.
func (r *Relation) Captures() bool {
	return slices.ContainsFunc(r.Triggers, func(t *Trigger) bool { return t.OldTable != "" || t.NewTable != "" })
}

// BoundPositions lists the columns that a partition's bound reads, with those of its ancestors' bounds.
func (r *Relation) BoundPositions() (positions []int) {
	for parent := r.ParentRelation; parent != nil; parent = parent.ParentRelation {
		for _, v := range expr.Columns(parent.KeyExprs...).Filter(parent.Vars) {
			if position := r.Position(parent.Columns[expr.Position(parent.Vars, v.ID)].Name); !slices.Contains(positions, position) {
				positions = append(positions, position)
			}
		}
	}
	return positions
}
