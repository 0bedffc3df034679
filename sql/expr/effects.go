package expr

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Effects is the set of things, besides yielding a value, that computing an expression may do or depend on.
// It decides where, when and how often the expression may be computed, and is derived only in this file.
type Effects uint16

// The effects.
const (
	// CanFail: it may raise an error, as 1/x does, and so must not be computed for a row that the query would have skipped.
	CanFail Effects = 1 << iota
	// ReadsSession: it may depend on the session's settings, role or catalog, as a stable function does.
	ReadsSession
	// ReadsTables: it has a subquery.
	ReadsTables
	// Volatile: two evaluations for one row may differ.
	Volatile
	// Stateful: it reads or leaves something that another call could see, as nextval does and random does not.
	Stateful
	// CallsRoutine: it calls a user's function.
	CallsRoutine
	// NeedsSession: only the session's own goroutine may compute it.
	NeedsSession
	// ChangesSession: it may leave the session with other settings, role or catalog.
	ChangesSession
)

// Has reports whether the set has any of some effects.
func (f Effects) Has(some Effects) bool { return f&some != 0 }

// Volatility is the class of function that has these effects.
func (f Effects) Volatility() builtin.Volatility {
	switch {
	case f.Has(Volatile):
		return builtin.Volatile
	case f.Has(ReadsSession | ReadsTables):
		return builtin.Stable
	}
	return builtin.Immutable
}

// Effects returns those of the whole tree, subqueries included.
func (e *Expr) Effects() Effects { return e.OwnEffects() | EffectsOf(e.Args...) }

// EffectsOf returns those of any of some expressions, which may be nil.
func EffectsOf(exprs ...*Expr) (all Effects) {
	for _, e := range exprs {
		if e != nil {
			all |= e.Effects()
		}
	}
	return all
}

// OwnEffects returns those of the node, whatever its arguments'.
func (e *Expr) OwnEffects() Effects {
	f := functionEffects(e.Func) | EffectsOf(e.Inner...)
	switch e.Op {
	case Call:
		const steps = 4 // each at most doubles the 1,000 digits that a precision allows
		if e.Func.OnlyOverflows && (!e.Func.Divides || e.Args[1].isNonZero()) && e.hasFewDigits(steps) {
			f &^= CanFail
		}
	case Subquery, Nested:
		f |= ReadsTables | e.Plan.Effects()
	case ViaText:
		if dependsOnFormat(e.Type) || dependsOnFormat(e.Args[0].Type) {
			f |= ReadsSession
		}
		if !e.Type.Is(types.Text) {
			f |= CanFail
		}
	case Fit, Constrain:
		f |= CanFail
	case Array:
		if len(e.Args) > 0 && e.Args[0].Type.Elem != nil { // their dimensions may differ
			f |= CanFail
		}
	}
	return f
}

// hasFewDigits reports whether a number has a stated precision, or is no more than some steps of arithmetic from such numbers.
func (e *Expr) hasFewDigits(steps int) bool {
	switch {
	case e.Type.Kind == vector.Int || e.Type.Mod != types.NoMod:
		return true
	case e.Op == Const:
		return len(e.Value.Bytes) == 0 // it fits a word
	case e.Op == Relabel || e.Op == Call && e.Func.Cast != builtin.NotACast:
		return e.Args[0].Type.Kind != vector.Bytes && e.Args[0].hasFewDigits(steps)
	}
	return steps > 0 && e.Op == Call && e.Func.OnlyOverflows && e.Args[0].hasFewDigits(steps-1) && e.Args[1].hasFewDigits(steps-1)
}

// isNonZero reports whether a number is a small constant other than zero.
func (e *Expr) isNonZero() bool {
	switch {
	case e.Op == Call && e.Func.Cast != builtin.NotACast && e.Args[0].Type.Kind == vector.Int:
		return e.Args[0].isNonZero()
	case e.Op != Const || e.Value.Null || len(e.Value.Bytes) > 0:
		return false
	case e.Type.Kind == vector.Decimal:
		return decimal.Finite(e.Value) && decimal.Sign(e.Value) != 0
	}
	return e.Value.Word != 0
}

func functionEffects(fn *builtin.Function) (f Effects) {
	if fn == nil {
		return 0
	}
	add := func(effects Effects, holds bool) {
		if holds {
			f |= effects
		}
	}
	volatile := fn.Volatility == builtin.Volatile
	add(CanFail, !fn.Infallible)
	add(ReadsSession, fn.Volatility != builtin.Immutable)
	add(Volatile, volatile)
	add(Stateful, volatile && !fn.Memoryless)
	add(CallsRoutine, fn.Routine != 0)
	add(NeedsSession, volatile || fn.Routine != 0 || fn.SessionOnly)
	add(ChangesSession, fn.Configures || volatile && fn.Routine != 0)
	return f
}

func dependsOnFormat(t types.Type) bool {
	return t.Category == types.CategoryDateTime || t.Category == types.CategoryTimespan || t.Elem != nil ||
		t.IsRow() || t.Category == types.CategoryEnum || t.Category == types.CategoryRange || t.IsReg()
}

// OwnVolatility is the volatility of the node, whatever its arguments'.
func (e *Expr) OwnVolatility() builtin.Volatility { return e.OwnEffects().Volatility() }

// Volatility is that of the most volatile node.
func (e *Expr) Volatility() builtin.Volatility { return e.Effects().Volatility() }

// CanFail reports whether e has that effect.
func (e *Expr) CanFail() bool { return e.Effects().Has(CanFail) }

// FailsOnRows is CanFail without the parts that are Fixed, whose errors do not depend on which rows there are.
func (e *Expr) FailsOnRows() bool {
	return !e.Fixed() && (e.OwnEffects().Has(CanFail) || slices.ContainsFunc(e.Args, (*Expr).FailsOnRows))
}

// Leakproof reports whether computing e for a row tells nothing of the row but through its result: no error, and no notice.
func (e *Expr) Leakproof() bool {
	return e.Fixed() || !e.OwnEffects().Has(CanFail|CallsRoutine|Stateful) &&
		!slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !arg.Leakproof() })
}

// Volatile reports whether e has that effect.
func (e *Expr) Volatile() bool { return e.Effects().Has(Volatile) }

// Stateful reports whether e has that effect.
func (e *Expr) Stateful() bool { return e.Effects().Has(Stateful) }

// CallsRoutine reports whether e has that effect.
func (e *Expr) CallsRoutine() bool { return e.Effects().Has(CallsRoutine) }

// NeedsSession reports whether e has that effect.
func (e *Expr) NeedsSession() bool { return e.Effects().Has(NeedsSession) }

// ReadsSession reports whether e has that effect.
func (e *Expr) ReadsSession() bool { return e.Effects().Has(ReadsSession) }

// StatefulForEachRow is Stateful without the subqueries that run only once.
func (e *Expr) StatefulForEachRow() bool {
	return e.Has(func(n *Expr) bool { return n.OwnEffects().Has(Stateful) && (n.Op != Subquery || len(n.Args) > 0) })
}

// StatefulCalls lists those in e. It does not enter subplans.
func (e *Expr) StatefulCalls() (calls []*Expr) {
	e.Walk(func(n *Expr) {
		if functionEffects(n.Func).Has(Stateful) {
			calls = append(calls, n)
		}
		for _, inner := range n.Inner {
			calls = append(calls, inner.StatefulCalls()...)
		}
	})
	return calls
}

// Fixed reports whether e has one value for a whole run of its plan.
func (e *Expr) Fixed() bool { return e.fixed(false) }

// fixed takes whether the Subject at hand is that of a node within the expression.
func (e *Expr) fixed(ownSubject bool) bool {
	if e.Op == Subquery && len(e.Args) == 0 { // even a volatile one runs only once
		return true
	}
	if e.Op == Column || e.Op == Nested || e.Op == Subject && !ownSubject || e.OwnEffects().Has(Volatile) {
		return false
	}
	for i, arg := range e.Args {
		if !arg.fixed(ownSubject || i > 0 && (e.Op == CaseOf || e.Op == MapArray)) {
			return false
		}
	}
	return true
}

// Guarded reports whether the node computes one of its arguments only for some rows, as a CASE does its branches.
func (e *Expr) Guarded(arg int) bool {
	switch e.Op {
	case Case, CaseOf, And, Or, Coalesce, MapArray:
		return arg > 0
	case In:
		return arg > 1
	}
	return false
}

// CallCost adds up what the functions in an expression declare.
func (e *Expr) CallCost() (cost float64) {
	e.Walk(func(n *Expr) {
		if n.Func != nil {
			cost += float64(n.Func.Cost)
		}
	})
	return cost
}
