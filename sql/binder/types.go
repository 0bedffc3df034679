package binder

import (
	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/binder/internal/trace"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
)

// What a caller gives to a Binder, or reads from it. Each is documented where it is defined.
type (
	// Params describes a statement's parameters.
	Params = param.Params
	// Lifted says which literal a parameter stands for.
	Lifted = param.Lifted
	// Variables are the names that a routine adds to those of its statements.
	Variables = param.Variables
	// Variable is one of them.
	Variable = param.Variable
	// Arguments are the Variables of a function written in SQL.
	Arguments = param.Arguments
	// Precedence says what a name means that is both a variable's and a column's.
	Precedence = param.Precedence
	// Trace ties the parse tree of a stored statement to what it was bound to.
	Trace = trace.Trace
	// Target is an entry of a select list in a Trace.
	Target = trace.Target
)

// The choices of Precedence.
const (
	Ambiguous    = param.Ambiguous
	ColumnWins   = param.ColumnWins
	VariableWins = param.VariableWins
)

// What a statement does to a table in Uses.
const (
	Reads     = usage.Reads
	LocksRows = usage.LocksRows
	Writes    = usage.Writes
)
