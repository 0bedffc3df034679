package plan

import "github.com/tributarydb/tributary/sql/expr"

// Custom is an operator that an extension has placed.
type Custom struct {
	Name   string
	Inputs []Node
	Vars   []expr.Var
	// Exprs are those that it may compute.
	Exprs []*expr.Expr
	// Rows is the estimate for the node that it replaced.
	Rows float64
	// Streams says that it treats each row of its one input apart, so that workers may each run a copy on some of them.
	Streams bool
	// Provider makes the operator. The executor knows how to ask it.
	Provider CustomProvider
}

// CustomProvider marks the types that can be the Provider of a Custom node or of a Join.
type CustomProvider interface{ ProvidesOperator() }

// Columns implements Node.
func (n *Custom) Columns() []expr.Var { return n.Vars }

// Visit implements Node.
func (n *Custom) Visit(v Visitor) {
	for i := range n.Inputs {
		v.input(&n.Inputs[i])
	}
	v.exprs(n.Exprs)
}
