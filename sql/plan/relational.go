package plan

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
)

// Filter keeps the rows where all the conditions are true.
type Filter struct {
	Input      Node
	Conditions []*expr.Expr
}

// NewFilter filters input, or returns it as it is if there is no condition.
func NewFilter(input Node, conditions []*expr.Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	return &Filter{input, conditions}
}

// Columns implements Node.
func (n *Filter) Columns() []expr.Var { return n.Input.Columns() }

// Visit implements Node.
func (n *Filter) Visit(v Visitor) { v.input(&n.Input); v.exprs(n.Conditions) }

// Project computes each of Vars from the expression at the same index. A column that passes through keeps its ID.
type Project struct {
	Input Node
	Vars  []expr.Var
	Exprs []*expr.Expr
}

// Extend returns a Project that passes on all of input's columns. Add gives it more.
func Extend(input Node) *Project {
	vars := slices.Clone(input.Columns())
	return &Project{input, vars, expr.Exprs(vars)}
}

// PassesThrough reports whether it only chooses among its input's columns.
func (n *Project) PassesThrough() bool {
	return slices.EqualFunc(n.Vars, n.Exprs, func(v expr.Var, e *expr.Expr) bool { return e.Op == expr.Column && e.ID == v.ID })
}

// Add appends a column.
func (n *Project) Add(v expr.Var, e *expr.Expr) {
	n.Vars, n.Exprs = append(n.Vars, v), append(n.Exprs, e)
}

// KeysBelow rewrites as many of the leading keys as it can in terms of the input.
func (n *Project) KeysBelow(keys []SortKey) (below []SortKey) {
	const maxSize = 200 // or a chain of Projects could double it at each step
	for _, key := range keys {
		e := key.Expr.Substitute(n.Vars, n.Exprs)
		if e.Size() > maxSize || !e.Type.Is(key.Expr.Type) || !e.Type.Collation.OrdersLike(key.Expr.Type.Collation) {
			break
		}
		below = append(below, SortKey{Expr: e, Direction: key.Direction})
	}
	return below
}

// Columns implements Node.
func (n *Project) Columns() []expr.Var { return n.Vars }

// Visit implements Node.
func (n *Project) Visit(v Visitor) { v.input(&n.Input); v.exprs(n.Exprs) }

// ProjectSet joins each input row to the rows of set-returning calls. The calls run side by side,
// and those that end early yield NULLs.
type ProjectSet struct {
	Input Node
	Calls []SetCall
	// Ordinality numbers the rows of each input row, unless its ID is 0.
	Ordinality expr.Var
	// Alias is set if this is a function in FROM.
	Alias string
}

// SetCall is a call of a set-returning function, or any other expression as a set of one.
type SetCall struct {
	Call *expr.Expr
	Vars []expr.Var
}

// Columns implements Node.
func (n *ProjectSet) Columns() []expr.Var {
	vars := slices.Clone(n.Input.Columns())
	for _, call := range n.Calls {
		vars = append(vars, call.Vars...)
	}
	if n.Ordinality.ID != 0 {
		vars = append(vars, n.Ordinality)
	}
	return vars
}

// Visit implements Node.
func (n *ProjectSet) Visit(v Visitor) {
	v.input(&n.Input)
	for i := range n.Calls {
		v.expr(&n.Calls[i].Call)
	}
}

// Sort orders its input. Rows that tie stay in the order they came.
type Sort struct {
	Input Node
	Keys  []SortKey
	// Bound is empty, or the count and maybe the offset of a Limit above, which reads no more than their sum.
	Bound []*expr.Expr
	// KeepsTies says that the Limit also reads the rows that tie with the last of those.
	KeepsTies bool
	// GroupBound, if set, lets it leave out rows that are late in their groups.
	GroupBound *GroupBound
	// Grouping counts the first keys, such as those of a PARTITION BY, that need only bring equal rows together.
	Grouping int
	// Parallel makes the workers of the nearest Gather trade rows by those keys. Each then yields whole groups, in no order.
	Parallel bool
}

// GroupBound says that only the first Rows are wanted of each group that agrees on a Sort's first Keys, and any that tie with those.
type GroupBound struct {
	Keys, Rows int
	// Dense counts rows that tie as one.
	Dense bool
}

// Columns implements Node.
func (n *Sort) Columns() []expr.Var { return n.Input.Columns() }

// Visit implements Node.
func (n *Sort) Visit(v Visitor) { v.input(&n.Input); v.keys(n.Keys); v.exprs(n.Bound) }

// Unique keeps the first of each run of rows with equal keys.
type Unique struct {
	Input Node
	Keys  []*expr.Expr
}

// Columns implements Node.
func (n *Unique) Columns() []expr.Var { return n.Input.Columns() }

// Visit implements Node.
func (n *Unique) Visit(v Visitor) { v.input(&n.Input); v.exprs(n.Keys) }

// Limit skips Offset rows and yields Count more. Either may be nil.
type Limit struct {
	Input         Node
	Count, Offset *expr.Expr
	// Ties, if set, are the keys on which further rows may equal the last.
	Ties []*expr.Expr
}

// Columns implements Node.
func (n *Limit) Columns() []expr.Var { return n.Input.Columns() }

// Visit implements Node.
func (n *Limit) Visit(v Visitor) {
	v.input(&n.Input)
	v.expr(&n.Count)
	v.expr(&n.Offset)
	v.exprs(n.Ties)
}

// Gather runs a copy of its input in the leader and in each of up to Workers workers, and yields all their rows.
type Gather struct {
	Input   Node
	Workers int
	// Keys, if any, are an order that each copy's rows are in, and that it keeps.
	Keys []SortKey
}

// Columns implements Node.
func (n *Gather) Columns() []expr.Var { return n.Input.Columns() }

// Visit implements Node.
func (n *Gather) Visit(v Visitor) { v.input(&n.Input); v.keys(n.Keys) }
