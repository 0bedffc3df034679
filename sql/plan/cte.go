package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
)

// CTE names a stored set of rows: the result of a WITH query, or the working table of a recursive one.
type CTE struct {
	Name string
	Vars []expr.Var
	// Working marks a working table.
	Working bool
	// Definition is the node that computes it, once the optimizer has met that. It is nil for a working table.
	Definition *With
}

// With yields the rows of Input, in which CTEScans read those of Query. Query runs at most once, and
// only as far as they ask, unless it writes: then it runs to its end.
type With struct {
	CTE          *CTE
	Query, Input Node
	Writes       bool
	// Materialized is set if the user asked for Query to be computed as it is written.
	Materialized bool
}

// NewWith stores the rows of a query under a name. The caller sets its Input.
func NewWith(name string, query Node) *With {
	n := &With{CTE: &CTE{Name: name, Vars: query.Columns()}, Query: query}
	n.CTE.Definition = n
	return n
}

// Readers lists the scans of its rows, those in subqueries included.
func (n *With) Readers() (readers []*CTEScan) {
	Any(n.Input, func(node Node) bool {
		if scan, ok := node.(*CTEScan); ok && scan.CTE == n.CTE && !slices.Contains(readers, scan) {
			readers = append(readers, scan)
		}
		return false
	})
	return readers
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
	// Parallel makes the workers of the nearest Gather share the rows, which the leader first computes.
	Parallel bool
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
