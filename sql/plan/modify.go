package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// RowSource names the columns that hold one table's rows as they were read, so that they can be found again.
type RowSource struct {
	Relation *Relation
	// Vars has a column for each of the table's.
	Vars            []expr.Var
	RowID, TableOID expr.Var
	// Version is xmin. No input has it unless an expression reads it.
	Version expr.Var
}

// Command is a kind of write.
type Command uint8

// The commands.
const (
	Insert Command = iota
	Update
	Delete
	Merge
)

func (c Command) String() string { return [...]string{"INSERT", "UPDATE", "DELETE", "MERGE"}[c] }

// Event returns the event of the triggers that the command fires. A Merge has none of its own.
func (c Command) Event() catalog.Firing {
	return [...]catalog.Firing{catalog.OnInsert, catalog.OnUpdate, catalog.OnDelete, 0}[c]
}

// Modify writes a table, and yields the rows that it wrote if Returns.
//
// At READ COMMITTED, a row that another transaction has just updated is locked and read again.
// Then Recheck and Values are computed again from it, with the input's other columns as they were.
type Modify struct {
	Command Command
	Input   Node
	Alias   string
	// Target's columns come from the input, except for an Insert, where only a Conflict reads them.
	Target RowSource
	// Values has the new value of each column. That of a generated column is ignored.
	Values  []*expr.Expr
	Recheck *expr.Expr
	// Assigned marks the columns that an Update's SET names.
	Assigned []bool

	Conflict *Conflict
	// Checks fail for a new row that row-level security refuses. They read Checked, and follow the triggers before the row.
	Checks  []*expr.Expr
	Checked RowSource
	// Actions are those of a Merge, whose Recheck is its join condition.
	Actions []MergeAction
	// Setters stand for all the target's triggers on UPDATE, unless they are nil.
	Setters []Setter
	// Rewrites marks the copying of a table by ALTER TABLE, which changes no key.
	Rewrites bool
	// Pushed has the foreign tables whose rows the input has already changed. Where it is
	// true, the Target's columns hold them as they now are, to be checked. Otherwise only those that it returns do.
	Pushed map[types.OID]bool
	// LockLater is the lock that rows of foreign tables are yet to get, or nil if they were locked as they were read.
	LockLater *RowLock
	// Narrowed is set if the columns that it does not read are not fetched from foreign tables, and are NULL instead.
	// It then breaks none of their constraints.
	Narrowed bool

	// Result has a column for each of the table's, and then its OID: the row as written, or as deleted.
	Result  []expr.Var
	Returns bool
	// ReturnsVersions adds the row's xmin and xmax to Result. The table is then local, or else this is an Insert of which only xmax is read.
	ReturnsVersions bool
	// Passed are the input columns that it yields too.
	Passed []expr.Var
}

// Setter is a trigger before each row that only sets some of its columns, in turn. Its Values read what its Condition does.
type Setter struct {
	*Trigger
	Columns []int
	Values  []*expr.Expr
}

// MergeAction is a WHEN clause of MERGE.
type MergeAction struct {
	Matched   bool
	Condition *expr.Expr
	// Write is nil for DO NOTHING. It reads the Merge's input, and not its own.
	Write *Modify
}

// Conflict is an ON CONFLICT clause.
type Conflict struct {
	// Arbiters are the unique indexes of the target that count. With none, all do.
	Arbiters []types.OID
	// Key stands in for Arbiters where only foreign servers know of the index.
	Key *UniqueKey
	// Values is nil for DO NOTHING. It and Where read the Target's columns and Excluded.
	Values   []*expr.Expr
	Where    *expr.Expr
	Excluded []expr.Var
	// Checks are to the updated row what those of the Modify are to an inserted one.
	Checks []*expr.Expr
	// Assigned marks the columns that SET names.
	Assigned []bool
}

// UniqueKey is what a unique index enforces. Its expressions read the Vars of a Relation.
type UniqueKey struct {
	Exprs     []*expr.Expr
	Predicate *expr.Expr
}

// UniqueKey returns what the index enforces, if it is unique.
func (ix *Index) UniqueKey() *UniqueKey { return &UniqueKey{KeyExprs(ix.Keys), ix.Predicate} }

// Enforces reports whether the index makes a key of its table unique.
func (ix *Index) Enforces(key *UniqueKey) bool {
	covers := func(list, wanted []*expr.Expr) bool {
		return !slices.ContainsFunc(wanted, func(e *expr.Expr) bool {
			return !slices.ContainsFunc(list, func(o *expr.Expr) bool { return e.Uncollated().Equal(o.Uncollated()) })
		})
	}
	own := KeyExprs(ix.Keys)
	return ix.Unique && covers(own, key.Exprs) && covers(key.Exprs, own) &&
		(ix.Predicate == nil || expr.Implies(expr.Split(expr.And, key.Predicate), ix.Predicate))
}

// Translate returns the key of one table as a key of another of the same partition tree.
func (k *UniqueKey) Translate(from, to *Relation) *UniqueKey {
	var columns []*expr.Expr
	for _, position := range from.PositionsIn(to) {
		columns = append(columns, to.Vars[position].Expr())
	}
	return k.Substitute(from.Vars, columns)
}

// Substitute returns the key with some columns replaced.
func (k *UniqueKey) Substitute(vars []expr.Var, values []*expr.Expr) *UniqueKey {
	key := &UniqueKey{}
	for _, e := range k.Exprs {
		key.Exprs = append(key.Exprs, e.Substitute(vars, values))
	}
	if k.Predicate != nil {
		key.Predicate = k.Predicate.Substitute(vars, values)
	}
	return key
}

// Assigns reports whether an Update sets a column of the target to anything but itself.
func (n *Modify) Assigns(position int) bool {
	if n.Command != Update || n.Target.Relation.Columns[position].Generated {
		return false
	}
	e := n.Values[position]
	return e.Op != expr.Column || e.ID != n.Target.Vars[position].ID
}

// Columns implements Node.
func (n *Modify) Columns() []expr.Var {
	if !n.Returns {
		return nil
	}
	return slices.Concat(n.Result, n.Passed)
}

// Visit implements Node.
func (n *Modify) Visit(v Visitor) {
	v.input(&n.Input)
	v.exprs(n.Values)
	v.expr(&n.Recheck)
	v.exprs(n.Checks)
	for i := range n.Actions {
		v.expr(&n.Actions[i].Condition)
		if n.Actions[i].Write != nil {
			v.exprs(n.Actions[i].Write.Values)
			v.exprs(n.Actions[i].Write.Checks)
		}
	}
	if n.Conflict != nil {
		v.exprs(n.Conflict.Values)
		v.expr(&n.Conflict.Where)
		v.exprs(n.Conflict.Checks)
	}
}

// LockStrength is the strength of a FOR clause.
type LockStrength uint8

// The strengths, from least to most.
const (
	ForKeyShare LockStrength = iota
	ForShare
	ForNoKeyUpdate
	ForUpdate
)

func (s LockStrength) String() string {
	return [...]string{"FOR KEY SHARE", "FOR SHARE", "FOR NO KEY UPDATE", "FOR UPDATE"}[s]
}

// WaitPolicy says what to do about a row that is locked.
type WaitPolicy uint8

// The policies. Where two clauses name one table, the later policy in this list wins.
const (
	Wait WaitPolicy = iota
	SkipLocked
	NoWait
)

// RowLock is a FOR clause, for one table.
type RowLock struct {
	RowSource
	Strength LockStrength
	Wait     WaitPolicy
	// Pushed is set if the rows of foreign tables were locked as they were read.
	Pushed bool
	// Later has a server only find the rows. Those that the statement goes on to change are locked then.
	Later bool
}

// Guarded returns the positions of the only columns whose change conflicts with the lock: for FOR KEY SHARE, those of unique indexes.
// It reports false if any change may, which includes a foreign table, whose keys only its server knows.
func (l *RowLock) Guarded() (positions []int, only bool) {
	if l.Strength != ForKeyShare || l.Relation.Kind != catalog.Sharded {
		return nil, false
	}
	var keys expr.Set
	for _, ix := range l.Relation.Indexes {
		if ix.Unique {
			keys = keys.Union(expr.Columns(KeyExprs(ix.Keys)...))
		}
	}
	for position, v := range l.Relation.Vars {
		if keys.Has(v.ID) {
			positions = append(positions, position)
		}
	}
	return positions, true
}

// LockRows locks the rows that its input's came from. Like Modify, it reads a row
// again if that has just been updated, and keeps it if Recheck still holds.
type LockRows struct {
	Input   Node
	Locks   []RowLock
	Recheck *expr.Expr
	// OnFetch is set in a cursor. It locks each row when that is fetched, and skips
	// one that its transaction has changed by then, so no server may lock the rows as it reads them.
	OnFetch bool
}

// Columns implements Node.
func (n *LockRows) Columns() []expr.Var { return n.Input.Columns() }

// Visit implements Node.
func (n *LockRows) Visit(v Visitor) { v.input(&n.Input); v.expr(&n.Recheck) }
