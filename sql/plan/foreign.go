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

// Pushdown is what the optimizer asks of a foreign-data wrapper. None of it does I/O.
type Pushdown interface {
	// CanEvaluate reports whether the server would compute exactly what we do for an expression over
	// its tables' columns. Parts that are Fixed do not matter, since they can be computed here.
	CanEvaluate(server *catalog.Server, e *expr.Expr) bool
	// Plan offers a tree whose scans are all of this server's tables. It returns a node that yields the
	// given columns of the tree, or nil to decline. It accepts any Scan whose filter it can evaluate, with or
	// without a LockRows above it. A Modify yields the Target's columns as they are after it.
	Plan(server *catalog.Server, tree Node, columns []expr.Var) (*ForeignScan, error)
}
