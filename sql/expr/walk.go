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
		e.Type.Same(o.Type) && e.Explicit == o.Explicit && e.Value.Identical(o.Value) &&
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
	akin := a.Category == b.Category && (a.Category == types.CategoryNumeric || a.Category == types.CategoryNetwork)
	return a.Is(b) || a.Kind == b.Kind && (a.Bytewise() && b.Bytewise() || akin)
}

// Comparison returns what a call of a comparison operator tests, or 0 for any other node.
func (e *Expr) Comparison() builtin.Comparison {
	if e.Op != Call {
		return 0
	}
	return e.Func.Compare
}

// OwnVolatility is the volatility of the node, whatever its arguments'.
func (e *Expr) OwnVolatility() builtin.Volatility {
	switch {
	case e.Func != nil && len(e.Inner) > 0:
		return max(e.Func.Volatility, e.Inner[0].Volatility())
	case e.Func != nil:
		return e.Func.Volatility
	case e.Op == Subquery:
		return max(builtin.Stable, e.Plan.Volatility())
	case len(e.Inner) > 0:
		return New(Row, e.Type, e.Inner...).Volatility()
	case e.Op == ViaText && (dependsOnFormat(e.Type) || dependsOnFormat(e.Args[0].Type)):
		return builtin.Stable
	}
	return builtin.Immutable
}

func dependsOnFormat(t types.Type) bool {
	return t.Category == types.CategoryDateTime || t.Category == types.CategoryTimespan || t.Elem != nil ||
		t.IsRow() || t.Category == types.CategoryEnum || t.Category == types.CategoryRange || t.IsReg()
}

// Volatility is that of the most volatile node.
func (e *Expr) Volatility() (v builtin.Volatility) {
	e.Walk(func(n *Expr) { v = max(v, n.OwnVolatility()) })
	return v
}

// Volatile reports whether e may differ between two evaluations for one row.
func (e *Expr) Volatile() bool { return e.Volatility() == builtin.Volatile }

// CallsRoutine reports whether e calls a user's function. It does not enter subplans.
func (e *Expr) CallsRoutine() bool {
	return e.Has(func(n *Expr) bool {
		return n.Func != nil && n.Func.Routine != 0 || slices.ContainsFunc(n.Inner, (*Expr).CallsRoutine)
	})
}

// NeedsSession reports whether only the session's own goroutine may compute e.
func (e *Expr) NeedsSession() bool {
	return e.Volatile() || e.CallsRoutine() || e.Has(func(n *Expr) bool { return n.Func != nil && n.Func.SessionOnly })
}

// ChangesSession reports whether e may leave the session with other settings, role or catalog. It does not enter subplans.
func (e *Expr) ChangesSession() bool {
	return e.Has(func(n *Expr) bool {
		return n.Func != nil && (n.Func.Configures || n.Func.Routine != 0 && n.Func.Volatility == builtin.Volatile) ||
			slices.ContainsFunc(n.Inner, (*Expr).ChangesSession)
	})
}

// ReadsSession reports whether e may depend on the session's settings, role or catalog. It does not enter subplans.
func (e *Expr) ReadsSession() bool {
	return e.Has(func(n *Expr) bool { return n.Op != Subquery && n.OwnVolatility() != builtin.Immutable })
}

// Fixed reports whether e has one value for a whole run of its plan.
func (e *Expr) Fixed() bool { return e.fixed(false) }

// fixed takes whether the Subject at hand is that of a node within the expression.
func (e *Expr) fixed(ownSubject bool) bool {
	if e.Op == Subquery && len(e.Args) == 0 { // even a volatile one runs only once
		return true
	}
	if e.Op == Column || e.Op == Subject && !ownSubject || e.OwnVolatility() == builtin.Volatile {
		return false
	}
	for i, arg := range e.Args {
		if !arg.fixed(ownSubject || i > 0 && (e.Op == CaseOf || e.Op == MapArray)) {
			return false
		}
	}
	return true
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
