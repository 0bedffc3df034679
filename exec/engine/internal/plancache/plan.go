package plancache

import (
	"slices"
	"weak"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/exec/engine/internal/stats"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Bound is what binding gives: a plan that says what to compute, and the conditions under which it holds.
type Bound struct {
	// Trace is for EXPLAIN (RULES), and otherwise nil.
	Trace func(pass string)
	*plan.Statement
	Relations *binder.Relations
	Locks     []txn.HeldLock
	Params    binder.Params
	// Temporary is set if it uses a temporary table.
	Temporary bool
	// OneShot is set if the plan must not be used again, as when it holds the value of 'now'.
	OneShot bool
	// ChangesForeign is set if it may write or lock rows of a foreign table.
	ChangesForeign bool
	// Unchecked has the foreign tables, below those that it names, whose rows may break their constraints.
	Unchecked []*catalog.Table
	role      types.OID
	// Denied is the error for a privilege that role lacks. It is raised when a plan is made, and not when a statement is prepared.
	Denied error
}

// Plan is a finished plan.
type Plan struct {
	Bound
	// Generation is that of the settings which it was made under.
	Generation   uint64
	Serializable bool
	Sizes        []stats.TableSize
	Footprint    fdw.Footprint
	// EndsOnShard is set if its write may take the COMMIT along.
	EndsOnShard bool
	// Source is set if it can be planned again. IsRerun is set if it has been, because a commit came between its snapshots.
	Source  *Statement
	IsRerun bool
	// tree is kept from the last run, unless it is in use. Its buffers may have grown to any size, so the collector may take it.
	tree weak.Pointer[exec.Tree]
}

// Uses reports whether the plan reads or writes a table.
func (c *Plan) Uses(table txn.Tag) bool {
	return slices.ContainsFunc(c.Locks, func(lock txn.HeldLock) bool { return lock.Tag == table })
}
