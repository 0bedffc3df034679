package rewrite

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// PushFilters moves every condition as far toward the scans as it can go.
// On the way it makes joins of EXISTS and IN, and narrows outer joins.
func PushFilters(c *pass.Context, root plan.Node) plan.Node { return pushFilters(c, root, nil) }

// movable reports whether a condition gives the same result wherever and however often it is computed.
func movable(e *expr.Expr) bool { return !e.Volatile() }

func never(e *expr.Expr) bool { return e.IsConst() && !e.Value.True() }

// pushFilters returns node filtered by conditions.
func pushFilters(c *pass.Context, node plan.Node, conditions []*expr.Expr) plan.Node {
	if c.Stopped() {
		return node
	} else if slices.ContainsFunc(conditions, never) && !props.Writes(node) {
		return &plan.Values{Vars: node.Columns()}
	}
	var above []*expr.Expr
	if _, isScan := node.(*plan.Scan); !c.Enabled(pass.PushFilters) {
		above, conditions = conditions, nil
	} else if !isScan {
		conditions, above = expr.Partition(conditions, movable)
	} else { // a scan tests a page of rows at once
		above, conditions = expr.Partition(conditions, (*expr.Expr).StatefulForEachRow)
	}
	switch n := node.(type) {
	case *plan.Filter:
		own := expr.Conjuncts(n.Conditions...)
		if !expr.EffectsOf(own...).Has(expr.Volatile) {
			own, conditions = append(own, conditions...), nil
		}
		input, rest := joinSubqueries(c, n.Input, own)
		node = pushFilters(c, input, rest)
	case *plan.Scan:
		var admitted []*expr.Expr
		if admitted, conditions = n.Admit(conditions); n.Secured {
			n.Filter = expr.Conjuncts(n.Filter...)
		}
		n.Filter = appendNew(n.Filter, admitted)
	case *plan.Project:
		node, conditions = filterProject(c, n, conditions)
	case *plan.Join:
		node, conditions = filterJoin(c, n, conditions)
	case *plan.Append:
		// One subquery must not be planned in two places.
		var each []*expr.Expr
		conditions, each = expr.Partition(conditions, (*expr.Expr).HasSubquery)
		plan.MapInputs(n, func(input plan.Node) plan.Node { return pushFilters(c, input, each) })
	case *plan.Aggregate:
		var below []*expr.Expr
		below, conditions = expr.Partition(conditions, func(e *expr.Expr) bool { return e.SameForEqual(n.KeyVars) && cheapToRepeat(e, n.KeyVars, n.Keys) })
		n.Input = pushFilters(c, n.Input, simplify.Substitute(c, below, n.KeyVars, n.Keys))
	case *plan.Window:
		conditions = filterGroups(c, &n.Input, n.Partition, conditions, !plan.OwnEffects(n).Has(expr.Volatile))
	case *plan.Unique:
		conditions = filterGroups(c, &n.Input, n.Keys, conditions, true)
	case *plan.ProjectSet:
		var below []*expr.Expr
		below, conditions = expr.Partition(conditions, plan.Within(n.Input))
		n.Input = pushFilters(c, n.Input, below)
	case *plan.Sort:
		n.Input, conditions = pushFilters(c, n.Input, conditions), nil
	case *plan.With:
		n.Input, conditions = pushFilters(c, n.Input, conditions), nil
		n.Query = pushFilters(c, n.Query, wantedByReaders(c, n))
	default:
		plan.MapInputs(node, func(input plan.Node) plan.Node { return pushFilters(c, input, nil) })
	}
	return plan.NewFilter(node, slices.Concat(conditions, above))
}

// appendNew leaves out the conditions that an earlier run of the pass has derived already.
func appendNew(old, more []*expr.Expr) []*expr.Expr {
	all := slices.Clone(old)
	for _, e := range more {
		if !slices.ContainsFunc(old, e.Equal) || e.Volatile() {
			all = append(all, e)
		}
	}
	return all
}

// filterGroups passes down the conditions that keep or drop whole groups of rows with equal keys, and returns the rest.
// "rank() OVER (PARTITION BY k)" is the same after "k = 1", but not after "x = 1".
func filterGroups(c *pass.Context, input *plan.Node, keys, conditions []*expr.Expr, allowed bool) (rest []*expr.Expr) {
	var columns []expr.Var
	for _, key := range keys {
		if key = key.Bare(); key.Op == expr.Column && allowed {
			columns = append(columns, key.Var())
		}
	}
	below, rest := expr.Partition(conditions, func(e *expr.Expr) bool { return e.SameForEqual(columns) })
	*input = pushFilters(c, *input, below)
	return rest
}

// cheapToRepeat reports whether the columns that e reads can be replaced by their expressions.
// The bound on size keeps a chain of subqueries from doubling a condition at each step.
func cheapToRepeat(e *expr.Expr, vars []expr.Var, values []*expr.Expr) bool {
	const maxAdded = 200
	added := 0
	return !e.Has(func(n *expr.Expr) bool {
		i := expr.Position(vars, n.ID)
		if n.Op != expr.Column || i < 0 {
			return false
		}
		values[i].Walk(func(n *expr.Expr) { added += len(n.Args) })
		return added > maxAdded || values[i].Volatile() || values[i].HasSubquery()
	})
}

func filterProject(c *pass.Context, n *plan.Project, conditions []*expr.Expr) (plan.Node, []*expr.Expr) {
	if n.PassesThrough() { // it would only keep joins apart
		return pushFilters(c, n.Input, conditions), nil
	}
	below, rest := expr.Partition(conditions, func(e *expr.Expr) bool { return cheapToRepeat(e, n.Vars, n.Exprs) })
	n.Input = pushFilters(c, n.Input, simplify.Substitute(c, below, n.Vars, n.Exprs))
	return n, rest
}

// wantedByReaders returns a filter for a WITH query, if each of its readers has one: the OR of theirs.
// The readers keep their own. Only what cannot fail is passed in, since the query's other rows would have been spared it.
func wantedByReaders(c *pass.Context, n *plan.With) []*expr.Expr {
	if n.Writes || n.Materialized || !c.Enabled(pass.PushFilters) || props.Volatile(n.Query) {
		return nil
	}
	var branches []*expr.Expr
	readers := n.Readers()
	plan.Any(n.Input, func(node plan.Node) bool {
		filter, _ := node.(*plan.Filter)
		if filter == nil {
			return false
		}
		if i := slices.IndexFunc(readers, func(reader *plan.CTEScan) bool { return filter.Input == reader }); i >= 0 {
			safe, _ := expr.Partition(filter.Conditions, func(e *expr.Expr) bool { return e.Effects() == 0 && !e.HasOp(expr.Outer) })
			branch := expr.Join(expr.And, safe...).Substitute(readers[i].Vars, expr.Exprs(n.CTE.Vars))
			branches, readers = append(branches, branch), slices.Delete(readers, i, i+1)
		}
		return false
	})
	if len(readers) > 0 || len(branches) == 0 {
		return nil
	}
	wanted := simplify.Expr(c, expr.Join(expr.Or, branches...))
	// What the branches say of each column alone can go where the whole cannot, as below a grouping.
	parts := expr.Conjuncts(wanted)
	for _, v := range n.CTE.Vars {
		parts = appendNew(parts, impliedFor(c, func(e *expr.Expr) bool { return expr.Columns(e).Within(expr.SetOf([]expr.Var{v})) }, parts))
	}
	return parts
}
