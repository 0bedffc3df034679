package expr

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
)

// Has reports whether match holds of e or of any node below it. It does not enter subplans.
func (e *Expr) Has(match func(*Expr) bool) bool {
	return match(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Has(match) })
}

// HasOp reports whether e has a node with the given operation.
func (e *Expr) HasOp(op Op) bool { return e.Has(func(n *Expr) bool { return n.Op == op }) }

// Walk visits every node, parents first.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// MapArgs returns e with f applied to each argument, or e itself if none changes.
func (e *Expr) MapArgs(f func(*Expr) *Expr) *Expr {
	mapped := e
	for i, arg := range e.Args {
		if changed := f(arg); changed != arg {
			if mapped == e {
				mapped = e.WithArgs(slices.Clone(e.Args)...)
			}
			mapped.Args[i] = changed
		}
	}
	return mapped
}

// Replace substitutes the topmost nodes for which f does not return nil.
func (e *Expr) Replace(f func(*Expr) *Expr) *Expr {
	if replaced := f(e); replaced != nil {
		return replaced
	}
	return e.MapArgs(func(arg *Expr) *Expr { return arg.Replace(f) })
}

// Substitute replaces references to the given columns or outer values.
func (e *Expr) Substitute(vars []Var, values []*Expr) *Expr {
	return e.Replace(func(n *Expr) *Expr {
		if n.Op == Column || n.Op == Outer {
			if i := Position(vars, n.ID); i >= 0 {
				return values[i]
			}
		}
		return nil
	})
}

// Equal reports whether two trees compute the same thing in the same way.
func (e *Expr) Equal(o *Expr) bool {
	if e == o || e == nil || o == nil {
		return e == o
	}
	return e.Op == o.Op && e.ID == o.ID && e.Index == o.Index && e.Func.Same(o.Func) && e.Plan == o.Plan &&
		e.Type.Same(o.Type) && e.Type.Collation.OrdersLike(o.Type.Collation) && e.Explicit == o.Explicit && e.Value.Identical(o.Value) &&
		slices.EqualFunc(e.Type.Fields, o.Type.Fields, func(a, b types.Field) bool { return a.Name == b.Name }) &&
		slices.EqualFunc(e.Args, o.Args, (*Expr).Equal) && slices.EqualFunc(e.Inner, o.Inner, (*Expr).Equal)
}

// Bare returns e without the casts that change neither a value nor its order.
func (e *Expr) Bare() *Expr {
	for e.Op == Relabel && sameOrder(e.Type, e.Args[0].Type) {
		e = e.Args[0]
	}
	return e
}

// sameOrder reports whether values of two types with one representation also compare alike.
func sameOrder(a, b types.Type) bool {
	akin := a.Category == b.Category && (a.Category == types.CategoryNumeric || a.Category == types.CategoryNetwork || a.Category == types.CategoryBits)
	bytewise := a.WithCollation(nil).Bytewise() && b.WithCollation(nil).Bytewise()
	return a.Collation.OrdersLike(b.Collation) && (a.Is(b) || a.Kind == b.Kind && (bytewise || akin))
}

// Comparison returns what a call of a comparison operator tests, or 0 for any other node.
func (e *Expr) Comparison() builtin.Comparison {
	if e.Op != Call {
		return 0
	}
	return e.Func.Compare
}

// Columns returns the columns that the expressions read.
func Columns(exprs ...*Expr) (set Set) {
	for _, e := range exprs {
		if e == nil {
			continue
		}
		e.Walk(func(n *Expr) {
			if n.Op == Column {
				set.Add(n.ID)
			}
		})
	}
	return set
}

// IsConst reports whether e is a constant.
func (e *Expr) IsConst() bool { return e.Op == Const }

// HasSubquery reports whether e has one.
func (e *Expr) HasSubquery() bool { return e.HasOp(Subquery) }

// HasParam reports whether any of some expressions reads a parameter of the statement.
func HasParam(exprs ...*Expr) bool {
	return slices.ContainsFunc(exprs, func(e *Expr) bool { return e.HasOp(Param) })
}

// Size counts the nodes of e.
func (e *Expr) Size() (nodes int) {
	e.Walk(func(*Expr) { nodes++ })
	return nodes
}

// Partition splits a list into those that pass a test and the rest, each in a new slice.
func Partition[T any](list []T, test func(T) bool) (passed, rest []T) {
	for _, item := range list {
		if test(item) {
			passed = append(passed, item)
		} else {
			rest = append(rest, item)
		}
	}
	return passed, rest
}
