package write

import (
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
)

// builder makes the operators that write or lock.
type builder struct {
	operator.Builder
	writes *Writes
	// write is the node whose rows the command tag counts.
	write *plan.Modify
}

// NewModify returns the operator of an INSERT, UPDATE, DELETE or MERGE. counted is the statement's own write, if it has one.
func NewModify(b operator.Builder, n, counted *plan.Modify, writes *Writes) operator.Operator {
	return builder{b, writes, counted}.modify(n)
}

// NewLockRows returns the operator of FOR UPDATE and its kin.
func NewLockRows(b operator.Builder, n *plan.LockRows, writes *Writes) operator.Operator {
	return builder{b, writes, nil}.lockRows(n)
}
