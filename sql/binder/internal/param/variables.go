package param

import (
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Variables are the names that a routine adds to those of its statements. Each is read as a parameter.
type Variables interface {
	// Named finds the variable that a dotted name starts with, and says how many parts name it: 0 if there is none.
	Named(parts []string) (v Variable, used int)
	// Numbered finds the variable that $n means.
	Numbered(n int) (Variable, bool)
	// Table finds a transition table. The variable holds the table's number, but its Type is that of the rows.
	Table(name string) (v Variable, found bool)
	Precedence() Precedence
}

// Variable is a routine's variable. Index is its place among the values of the parameters.
type Variable struct {
	Index int
	Type  types.Type
}

// Precedence says what a name means that is both a variable's and a column's.
type Precedence uint8

// The choices.
const (
	Ambiguous Precedence = iota
	ColumnWins
	VariableWins
)

// ErrUnassigned is the error of using a field of a record variable that has none yet.
func ErrUnassigned(name string) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, name).
		WithDetail("The tuple structure of a not-yet-assigned record is indeterminate.")
}

// ErrNoField is the error of using a field that a record variable lacks.
func ErrNoField(name, field string) error {
	return pgerr.New(pgerr.UndefinedColumn, `record "%s" has no field "%s"`, name, field)
}
