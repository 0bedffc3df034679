package plancache

import (
	"weak"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// Execution is a plan's run, from its snapshot to its end.
type Execution struct {
	Plan *Plan
	*exec.Tree
	// reusable is set if the tree can serve the plan's next run. self is then what the plan keeps of it.
	reusable bool
	self     weak.Pointer[exec.Tree]
	// Watch is set if it may have to be run again.
	Watch *txn.ChangeWatch
}

// Execute begins a run with the operators of the last one, or if they are gone or in use, with new ones.
func (c *Plan) Execute(build func() *exec.Tree) Execution {
	x := Execution{Plan: c, Tree: c.tree.Value(), reusable: true, self: c.tree}
	c.tree = weak.Pointer[exec.Tree]{}
	if x.Tree == nil {
		x.Tree = build()
		x.self = weak.Make(x.Tree)
	}
	return x
}

// End releases the run's snapshots. It may be called again.
func (x *Execution) End() {
	if x.Tree == nil {
		return
	}
	x.Close()
	x.Run.Remote.End()
	if x.Watch != nil {
		x.Watch.End()
	}
	x.Run.Snapshot.Release()
	x.Run.Stepwise = false
	if x.reusable {
		x.Plan.tree = x.self
	}
	x.Tree = nil
}

// ErrMetCommit is the error of a run whose watch has seen a commit, and that cannot be run again.
var ErrMetCommit = pgerr.New(pgerr.SerializationFailure, "could not serialize access due to a concurrent commit on a foreign server").
	WithDetail("The statement may have found only some of the rows that it added or changed.").
	WithHint("The transaction might succeed if retried.")
