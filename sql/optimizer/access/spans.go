package access

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// KeyValues reads a condition as a list of the values that a key may have.
func KeyValues(e, key *expr.Expr) (plan.KeyValues, bool) {
	if compare, value := e.Versus(key.Equal); compare == builtin.Equal && value.Fixed() {
		return plan.KeyValues{Values: []*expr.Expr{value}}, true
	}
	switch {
	case len(e.Args) == 0:
	case e.Op == expr.IsNull && e.Args[0].Bare().Equal(key):
		return plan.KeyValues{IsNull: true}, true
	case (e.Op == expr.In || e.Op == expr.AnyOf) && e.Func.Compare == builtin.Equal && e.Args[0].Bare().Equal(key):
		return plan.KeyValues{Values: slices.Clone(e.Args[1:]), Array: e.Op == expr.AnyOf}, e.WithArgs(e.Args[1:]...).Fixed()
	case e.Op == expr.Or:
		var all plan.KeyValues
		for _, arg := range e.Args {
			some, ok := KeyValues(arg, key)
			if !ok || some.IsNull || some.Array {
				return all, false
			}
			all.Values = append(all.Values, some.Values...)
		}
		return all, true
	case e.Op == expr.Not && e.Args[0].Equal(key):
		return plan.KeyValues{Values: []*expr.Expr{expr.NewBool(false)}}, true
	}
	return plan.KeyValues{Values: []*expr.Expr{expr.NewBool(true)}}, e.Equal(key)
}

// matchIndex returns the least part of an index that has the rows which meet some conditions, and its cost.
// An OR among them gives a span for each branch, as in "k < 10 OR k BETWEEN 50 AND 60".
func matchIndex(c *pass.Context, scan *plan.Scan, ix *plan.Index, conditions []*expr.Expr) (*plan.IndexAccess, float64) {
	keys := make([]*expr.Expr, len(ix.Keys))
	for i, key := range ix.Keys {
		keys[i] = LocalKey(c, scan, key.Expr)
	}
	span, used := spanOf(c, ix, keys, conditions)
	best := &plan.IndexAccess{Index: ix, Spans: []plan.IndexSpan{span}, Conditions: used}
	cost := Cost(c, scan, best)
	for _, or := range conditions {
		if best.Exact() || or.Op != expr.Or || slices.Contains(used, or) {
			continue
		}
		if access := spansOfBranches(c, ix, keys, or, conditions, used); access != nil {
			if own := Cost(c, scan, access); own < cost {
				best, cost = access, own
			}
		}
	}
	return best, cost
}

// spansOfBranches returns nil unless every branch of an OR narrows the index. shared are the other conditions that do.
func spansOfBranches(c *pass.Context, ix *plan.Index, keys []*expr.Expr, or *expr.Expr, conditions, shared []*expr.Expr) *plan.IndexAccess {
	access := &plan.IndexAccess{Index: ix}
	others := slices.DeleteFunc(slices.Clone(conditions), func(e *expr.Expr) bool { return e == or })
	var narrowed []*expr.Expr
	for _, branch := range or.Args {
		parts := expr.Conjuncts(branch)
		span, used := spanOf(c, ix, keys, slices.Concat(parts, others))
		own, _ := expr.Partition(parts, func(e *expr.Expr) bool { return slices.Contains(used, e) })
		if len(own) == 0 {
			return nil
		}
		access.Spans, narrowed = append(access.Spans, span), append(narrowed, expr.Join(expr.And, own...))
	}
	access.Conditions = append(slices.Clone(shared), expr.Join(expr.Or, narrowed...))
	return access
}

// spanOf takes equalities on the leading keys, and then bounds on the next. It also returns the conditions that it used.
func spanOf(c *pass.Context, ix *plan.Index, keys, conditions []*expr.Expr) (span plan.IndexSpan, used []*expr.Expr) {
	if ix.Inverted() {
		return searchesOf(c, ix, keys, conditions)
	}
	hasList := false // one at most, or the keys would multiply
nextKey:
	for _, key := range keys {
		if key == nil {
			break
		}
		for _, e := range conditions {
			if values, ok := KeyValues(e, key); ok && (values.Single() || !hasList) {
				span.Equal, used, hasList = append(span.Equal, values), append(used, e), hasList || !values.Single()
				continue nextKey
			}
		}
		for _, e := range conditions {
			if compare, value := e.Versus(key.Equal); compare != 0 && compare != builtin.NotEqual && value.Fixed() {
				span.Range, used = append(span.Range, plan.KeyBound{Compare: compare, Value: value}), append(used, e)
			}
		}
		break
	}
	return span, used
}
