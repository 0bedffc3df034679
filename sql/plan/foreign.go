package plan

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
)

// ForeignScan has another server compute a part of the plan.
type ForeignScan struct {
	Server *catalog.Server
	// Pushed is that part. It is not one of the node's inputs.
	Pushed Node
	Vars   []expr.Var
	Remote Remote
	// Args are computed here, once for each run, and sent along.
	Args []*expr.Expr
	// Needed, if not nil, has the columns that are read.
	Needed *expr.Set
}

// Columns implements Node.
func (s *ForeignScan) Columns() []expr.Var { return s.Vars }

// Visit implements Node.
func (s *ForeignScan) Visit(v Visitor) { v.exprs(s.Args) }

// Remote is a wrapper's own plan for a ForeignScan. It is immutable.
type Remote interface {
	// Query is what EXPLAIN VERBOSE shows.
	Query() string
	// Async reports whether an Append may run it beside its other inputs.
	Async() bool
	// Locks reports whether it changes or locks rows, or finds them for that.
	Locks() bool
}

// Deferrer is a Remote that can run without some of its Args. They are computed ahead of any row, where a guard
// such as "x <> 0 AND a < 1/x" might have spared them. So their errors count only if a row needs the value.
type Deferrer interface {
	// Deferring takes the error of each argument, or nil. It returns a plan that ignores the values of those that
	// have failed, and a function that turns its failure for lack of one into that argument's error.
	Deferring(failures []error) (Remote, func(error) error)
}

// Skipper is a Remote with no Args, that may leave out the rows which fail some conditions.
type Skipper interface {
	// Skipping returns a plan that knows of them, and its Args.
	Skipping(conditions []*expr.Expr) (Remote, []*expr.Expr)
}

// Pushdown is what the optimizer asks of a foreign-data wrapper.
type Pushdown interface {
	// CanEvaluate reports whether the server would compute exactly what we do for an expression over
	// its tables' columns. Parts that are Fixed do not matter, since they can be computed here.
	CanEvaluate(server *catalog.Server, e *expr.Expr) bool
	// Plan offers a tree whose scans are all of this server's tables. It returns a node that yields the
	// given columns of the tree, or nil to decline. It accepts any Scan with no filter, and a LockRows
	// above any Scan that it has accepted. A Modify yields the Target's columns as they are after it.
	Plan(server *catalog.Server, tree Node, columns []expr.Var) (*ForeignScan, error)
}

// SentNodes lists the nodes of a tree that a server is to run, with those of its Nested subqueries.
func SentNodes(tree Node) (nodes []Node) {
	for _, node := range Nodes(tree) {
		nodes = append(nodes, node)
		for _, e := range Exprs(node) {
			e.Walk(func(e *expr.Expr) {
				if e.Op == expr.Nested {
					nodes = append(nodes, SentNodes(e.Plan.(*Subquery).Input)...)
				}
			})
		}
	}
	return nodes
}
