package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// Statement is the plan of a whole statement.
type Statement struct {
	Root Node
	// Output is what the client gets. It is nil for a write with no RETURNING.
	Output []Output
	// Command is the first word of the command tag.
	Command string
	// Write is the node whose rows the tag counts, or nil to count the output.
	Write *Modify
	// Modifies is set if it writes any table, perhaps only in a WITH query.
	Modifies bool
	// ChangesSession is set if a function that it calls may change the settings, the role or the catalog, or may read its writes.
	ChangesSession bool
	// Writes names the kind of statement, if a read-only transaction must refuse it.
	Writes string
	Names  *Names
	// Assumptions are what the plan takes for granted of its parameters.
	Assumptions []Assumption
	// ReadsCopies is set if a server is to read its copy of a reference table.
	ReadsCopies bool
	// NotSent says why some work that reads shards is done here, for EXPLAIN.
	NotSent []string
	// Estimate gives the optimizer's guess at a node's rows, for EXPLAIN.
	Estimate func(Node) float64
}

// LooksUpKeys reports whether it takes for granted where any global key is.
func (s *Statement) LooksUpKeys() bool {
	return slices.ContainsFunc(s.Assumptions, func(a Assumption) bool { return a.Lookup != nil })
}

// Output is a column of a result.
type Output struct {
	expr.Var
	Name string
	// Table and Column are set if it is a table's column, unchanged.
	Table  types.OID
	Column catalog.ColumnID
}

// Names gives out a statement's column IDs, and remembers what to call them in EXPLAIN.
type Names struct{ labels []Label }

// Label is what a column is called: a table's alias and a name, or else the expression that it holds.
type Label struct {
	Table, Name string
	Expr        *expr.Expr
}

// New returns a new column.
func (n *Names) New(t types.Type, label Label) expr.Var {
	n.labels = append(n.labels, label)
	return expr.Var{ID: expr.ColumnID(len(n.labels)), Type: t}
}

// For returns a new column to hold an expression.
func (n *Names) For(e *expr.Expr) expr.Var { return n.New(e.Type, Label{Expr: e}) }

// Label returns what a column is called.
func (n *Names) Label(id expr.ColumnID) Label { return n.labels[id-1] }

// Alias gives a column of a subquery the name that it has outside, unless it has one.
func (n *Names) Alias(id expr.ColumnID, table, name string) {
	if label := &n.labels[id-1]; label.Name == "" {
		label.Table, label.Name = table, name
	}
}
