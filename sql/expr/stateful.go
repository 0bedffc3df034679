package expr

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
)

// A stateful call reads or leaves something that another call could see, as nextval and a volatile routine do, and random does not.

func (e *Expr) statefulCall() bool {
	return e.Func != nil && e.Func.Volatility == builtin.Volatile && !e.Func.Memoryless
}

// StatefulCalls lists those in e. It does not enter subplans.
func (e *Expr) StatefulCalls() (calls []*Expr) {
	e.Walk(func(n *Expr) {
		if n.statefulCall() {
			calls = append(calls, n)
		}
		for _, inner := range n.Inner {
			calls = append(calls, inner.StatefulCalls()...)
		}
	})
	return calls
}

// Stateful reports whether e or any of its subqueries makes a stateful call.
func (e *Expr) Stateful() bool { return e.Has((*Expr).ownState) }

// StatefulForEachRow is Stateful without the subqueries that run only once.
func (e *Expr) StatefulForEachRow() bool {
	return e.Has(func(n *Expr) bool { return n.ownState() && (n.Op != Subquery || len(n.Args) > 0) })
}

func (e *Expr) ownState() bool {
	return e.statefulCall() || e.Op == Subquery && e.Plan.Stateful() || slices.ContainsFunc(e.Inner, (*Expr).Stateful)
}
