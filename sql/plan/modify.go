package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// RowSource names the columns that hold one table's rows as they were read, so that they can be found again.
type RowSource struct {
	Relation *Relation
	// Vars has a column for each of the table's.
	Vars            []expr.Var
	RowID, TableOID expr.Var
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

	Conflict *Conflict
	// Actions are those of a Merge, whose Recheck is its join condition.
	Actions []MergeAction
	// Rewrites marks the copying of a table by ALTER TABLE, which changes no key.
	Rewrites bool

	// Result has a column for each of the table's, and then its OID: the row as written, or as deleted.
	Result  []expr.Var
	Returns bool
	// Passed are the input columns that it yields too.
	Passed []expr.Var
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
	// Values is nil for DO NOTHING. It and Where read the Target's columns and Excluded.
	Values   []*expr.Expr
	Where    *expr.Expr
	Excluded []expr.Var
	// Assigned marks the columns that SET names.
	Assigned []bool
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
	for i := range n.Actions {
		if v.expr(&n.Actions[i].Condition); n.Actions[i].Write != nil {
			v.exprs(n.Actions[i].Write.Values)
		}
	}
	if n.Conflict != nil {
		v.exprs(n.Conflict.Values)
		v.expr(&n.Conflict.Where)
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
}

// LockRows locks the rows that its input's came from. Like Modify, it reads a row
// again if that has just been updated, and keeps it if Recheck still holds.
type LockRows struct {
	Input   Node
	Locks   []RowLock
	Recheck *expr.Expr
}

// Columns implements Node.
func (n *LockRows) Columns() []expr.Var { return n.Input.Columns() }

// Visit implements Node.
func (n *LockRows) Visit(v Visitor) { v.input(&n.Input); v.expr(&n.Recheck) }
