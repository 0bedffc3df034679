// Package routines is what a session knows of the functions and procedures that it runs:
// the calls in progress, and the compiled instances that wait for the next call.
// An instance is either on the stack or in the cache, so a recursive call gets one of its own.
package routines

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Stack has the calls of routines that are in progress in a session.
type Stack struct {
	// Calling is the plan that is running, apart from any that the innermost routine was called from.
	Calling RunningPlan
	frames  []Frame
}

// RunningPlan is a statement that may call routines, and what it sees.
type RunningPlan struct {
	Plan     *plancache.Plan
	Snapshot *txn.Snapshot
	Tree     *exec.Tree
}

// Frame is a call in progress.
type Frame struct {
	routine.Instance
	caller RunningPlan
	// ReadOnly is set unless it is volatile. Its statements then see what its caller sees.
	ReadOnly bool
	// MayCommit is set if it may end the transaction, which it can only while it has no subtransactions open.
	MayCommit       bool
	Subtransactions int
}

const maxDepth = 2000

// Push begins a call. A volatile routine's statements do not run under their caller's snapshot.
func (cs *Stack) Push(frame Frame) error {
	if len(cs.frames) >= maxDepth {
		return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded")
	}
	frame.caller = cs.Calling
	if !frame.ReadOnly {
		cs.Calling = RunningPlan{}
	}
	cs.frames = append(cs.frames, frame)
	return nil
}

// Pop ends the innermost call.
func (cs *Stack) Pop() {
	last := len(cs.frames) - 1
	cs.Calling = cs.frames[last].caller
	cs.frames = slices.Delete(cs.frames, last, last+1) // clears it, and so frees its variables
}

// Top returns the innermost call, or nil.
func (cs *Stack) Top() *Frame {
	if len(cs.frames) == 0 {
		return nil
	}
	return &cs.frames[len(cs.frames)-1]
}

// StableCaller returns the snapshot of the statement that has called the routine at hand, unless that routine is volatile.
func (cs *Stack) StableCaller() *txn.Snapshot {
	if frame := cs.Top(); frame == nil || !frame.ReadOnly {
		return nil
	}
	return cs.Calling.Snapshot
}

// CallersUse reports whether any of the statements that have called the routines reads or writes a table.
func (cs *Stack) CallersUse(table txn.Tag) bool {
	return slices.ContainsFunc(cs.frames, func(f Frame) bool { return f.caller.Plan != nil && f.caller.Plan.Uses(table) })
}

// RevealCallersWrites lets a routine's statement see what the statements that called it have so far written to its tables.
// Those that reach it only through stable routines stay hidden.
func (cs *Stack) RevealCallersWrites(c *plancache.Plan) error {
	uses := func(table types.OID) bool { return c.Uses(txn.ObjectTag(uint32(table))) }
	volatile := false
	for i := len(cs.frames) - 1; i >= 0 && len(c.Locks) > 0; i-- {
		frame := &cs.frames[i]
		if volatile = volatile || !frame.ReadOnly; volatile && frame.caller.Tree != nil && frame.caller.Plan.Modifies {
			if err := frame.caller.Tree.Writes.RevealWrites(uses); err != nil {
				return err
			}
		}
	}
	return nil
}

// SendCallersWrites comes before a subtransaction. It sends the changes that the calling statements hold back for other servers,
// which would otherwise fall under it once revealed. It stops at a caller from before a subtransaction that is already open.
func (cs *Stack) SendCallersWrites() error {
	volatile := false
	for i := len(cs.frames) - 1; i >= 0 && cs.frames[i].Subtransactions == 0; i-- {
		frame := &cs.frames[i]
		if volatile = volatile || !frame.ReadOnly; volatile && frame.caller.Tree != nil && frame.caller.Plan.Modifies {
			if err := frame.caller.Tree.Writes.SendWrites(); err != nil {
				return err
			}
		}
	}
	return nil
}

// String has a line for each call, innermost first.
func (cs *Stack) String() string {
	var lines []string
	for _, frame := range slices.Backward(cs.frames) {
		lines = append(lines, frame.Where())
	}
	return strings.Join(lines, "\n")
}
