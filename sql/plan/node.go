// Package plan has the nodes of query plans.
//   - The binder makes a tree that says what to compute. The optimizer, which then owns it, changes it
//     in place until it says how. From then on it is immutable: all run state is in operators.
//   - Columns are known by ID, never by position, so moving a node changes no expression.
//   - The inputs of an Append all yield the same column IDs, so a filter fits any of them as it is.
//
// It is not offered as API.
package plan

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// Node is a step that yields rows.
type Node interface {
	// Columns lists what it yields, in order. The list must not be written.
	Columns() []expr.Var
	// Visit shows v where the node keeps each of its inputs and expressions.
	Visit(v Visitor)
}

// Visitor receives the parts of a node. Either function may be nil.
type Visitor struct {
	Input func(*Node)
	Expr  func(**expr.Expr)
}

func (v Visitor) input(n *Node) {
	if v.Input != nil {
		v.Input(n)
	}
}

func (v Visitor) expr(e **expr.Expr) {
	if v.Expr != nil && *e != nil {
		v.Expr(e)
	}
}

func (v Visitor) exprs(list []*expr.Expr) {
	for i := range list {
		v.expr(&list[i])
	}
}

func (v Visitor) keys(keys []SortKey) {
	for i := range keys {
		v.expr(&keys[i].Expr)
	}
}

// Inputs lists a node's inputs.
func Inputs(n Node) (inputs []Node) {
	n.Visit(Visitor{Input: func(input *Node) { inputs = append(inputs, *input) }})
	return inputs
}

// Nodes lists n and then the nodes below it, less those of subqueries.
func Nodes(n Node) []Node {
	nodes := []Node{n}
	for _, input := range Inputs(n) {
		nodes = append(nodes, Nodes(input)...)
	}
	return nodes
}

// Exprs lists a node's own expressions.
func Exprs(n Node) (exprs []*expr.Expr) {
	n.Visit(Visitor{Expr: func(e **expr.Expr) { exprs = append(exprs, *e) }})
	return exprs
}

// Subqueries lists the subqueries in a node's own expressions.
func Subqueries(n Node) (subqueries []*Subquery) {
	for _, e := range Exprs(n) {
		e.Walk(func(e *expr.Expr) {
			if e.Op == expr.Subquery {
				subqueries = append(subqueries, e.Plan.(*Subquery))
			}
		})
	}
	return subqueries
}

// Any reports whether match holds of n or of any node below it, those of subqueries included.
func Any(n Node, match func(Node) bool) bool {
	found := match(n)
	n.Visit(Visitor{Input: func(input *Node) { found = found || Any(*input, match) }})
	for _, s := range Subqueries(n) {
		found = found || Any(s.Input, match)
	}
	return found
}

// AnyExpr reports whether match holds of any expression node in the tree. It does not enter subqueries,
// whose only links to the outside are their arguments.
func AnyExpr(n Node, match func(*expr.Expr) bool) (found bool) {
	n.Visit(Visitor{
		Input: func(input *Node) { found = found || AnyExpr(*input, match) },
		Expr:  func(e **expr.Expr) { found = found || (*e).Has(match) },
	})
	return found
}

// OwnEffects returns those of a node's own work. Writing and locking count as volatile.
func OwnEffects(n Node) (effects expr.Effects) {
	switch n := n.(type) {
	case *Modify, *LockRows:
		effects = expr.Volatile | expr.CanFail | expr.NeedsSession
	case *ForeignScan:
		effects = Effects(n.Pushed) & (expr.Volatile | expr.CanFail)
	}
	n.Visit(Visitor{Expr: func(e **expr.Expr) { effects |= (*e).Effects() }})
	return effects
}

// Effects returns those of a whole tree.
func Effects(n Node) expr.Effects {
	effects := OwnEffects(n)
	n.Visit(Visitor{Input: func(input *Node) { effects |= Effects(*input) }})
	return effects
}

// Volatility is that of the most volatile thing in the tree.
func Volatility(n Node) builtin.Volatility { return Effects(n).Volatility() }

// MapInputs replaces each input of a node.
func MapInputs(n Node, rewrite func(Node) Node) {
	n.Visit(Visitor{Input: func(input *Node) { *input = rewrite(*input) }})
}

// MapExprs replaces each of a node's own expressions.
func MapExprs(n Node, rewrite func(*expr.Expr) *expr.Expr) {
	n.Visit(Visitor{Expr: func(e **expr.Expr) { *e = rewrite(*e) }})
}

// Shallow copies a node, but none of its lists or inputs.
func Shallow[T any](node *T) *T {
	copied := *node
	return &copied
}

// ColumnSet returns the columns that a node yields.
func ColumnSet(n Node) expr.Set { return expr.SetOf(n.Columns()) }

// Within returns the test of whether an expression reads only a node's columns.
func Within(n Node) func(*expr.Expr) bool {
	columns := ColumnSet(n)
	return func(e *expr.Expr) bool { return expr.Columns(e).Within(columns) }
}

// SortKey is one term of an ordering.
type SortKey struct {
	Expr *expr.Expr
	types.Direction
}

// Ascending returns a key for each expression.
func Ascending(exprs []*expr.Expr) []SortKey {
	keys := make([]SortKey, len(exprs))
	for i, e := range exprs {
		keys[i].Expr = e
	}
	return keys
}

// KeyExprs returns the expression of each key.
func KeyExprs(keys []SortKey) []*expr.Expr {
	exprs := make([]*expr.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	return exprs
}

// Substitute replaces references to the given columns or outer values throughout a tree.
func Substitute(n Node, vars []expr.Var, values []*expr.Expr) {
	n.Visit(Visitor{
		Input: func(input *Node) { Substitute(*input, vars, values) },
		Expr:  func(e **expr.Expr) { *e = (*e).Substitute(vars, values) },
	})
}
