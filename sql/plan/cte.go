package plan

import "github.com/tributarydb/tributary/sql/expr"

// CTE names a stored set of rows: the result of a WITH query, or the working table of a recursive one.
type CTE struct {
	Name string
	Vars []expr.Var
	// Working marks a working table.
	Working bool
}

// With yields the rows of Input, in which CTEScans read those of Query. Query runs at most once, and
// only as far as they ask, unless it writes: then it runs to its end.
type With struct {
	CTE          *CTE
	Query, Input Node
	Writes       bool
}

// Columns implements Node.
func (n *With) Columns() []expr.Var { return n.Input.Columns() }

// Visit implements Node.
func (n *With) Visit(v Visitor) { v.input(&n.Query); v.input(&n.Input) }

// CTEScan reads a CTE, with a column of its own for each of the CTE's.
type CTEScan struct {
	CTE   *CTE
	Alias string
	Vars  []expr.Var
}

// Columns implements Node.
func (n *CTEScan) Columns() []expr.Var { return n.Vars }

// Visit implements Node.
func (n *CTEScan) Visit(Visitor) {}

// RecursiveUnion yields the rows of Start, and then those of Step, again and again, with the last
// round's rows as the working table. Both inputs yield the working table's columns.
type RecursiveUnion struct {
	Working     *CTE
	Start, Step Node
	Distinct    bool
}

// Columns implements Node.
func (n *RecursiveUnion) Columns() []expr.Var { return n.Working.Vars }

// Visit implements Node.
func (n *RecursiveUnion) Visit(v Visitor) { v.input(&n.Start); v.input(&n.Step) }
