package access

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// Lookup returns a join that runs its right input for each left row, and finds that row's matches through indexes.
// cost is that of one run. It returns nil if some table on the right would have to be read whole. n is left as it is.
func Lookup(c *pass.Context, n *plan.Join) (lookup *plan.Join, cost float64) {
	if !c.Settings.EnableNestloop || n.Kind != plan.Inner && n.Kind != plan.Left && n.Kind != plan.Semi && n.Kind != plan.Anti ||
		!MayLookUp(n.Right) {
		return nil, 0
	}
	lookup = plan.Shallow(n)
	lookup.Method = plan.Lookup
	conditions := parameterize(c, lookup)
	if lookup.Right, cost = narrowed(c, n.Right, conditions, lookup.Params); lookup.Right == nil {
		return nil, 0
	}
	return lookup, cost
}

// MayLookUp reports whether a node has the shape and the indexes that Lookup needs, whatever the conditions.
func MayLookUp(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Scan:
		return len(n.Relation.Indexes) > 0
	case *plan.Project, *plan.Filter, *plan.Aggregate, *plan.Append:
		return props.Repeatable(n) && !slices.ContainsFunc(plan.Inputs(n), func(input plan.Node) bool { return !MayLookUp(input) })
	}
	return false
}

// parameterize turns a join's conditions into a filter for its right input, with a parameter for each value from the left.
// It stops at the first that must stay, if a later one could fail without that one's guard.
func parameterize(c *pass.Context, n *plan.Join) (conditions []*expr.Expr) {
	left, right := plan.ColumnSet(n.Left), plan.ColumnSet(n.Right)
	param := func(value *expr.Expr) *expr.Expr {
		i := slices.IndexFunc(n.Args, value.Equal)
		if i < 0 {
			i, n.Params, n.Args = len(n.Args), append(n.Params, c.Names.For(value)), append(n.Args, value)
		}
		return n.Params[i].OuterExpr()
	}
	stayed := false
	_, n.On = expr.Partition(n.On, func(e *expr.Expr) bool {
		key, _ := e.Equated(left, right)
		if e.Effects().Has(expr.Volatile|expr.ReadsTables) || key == nil && stayed && e.CanFail() {
			stayed = true
			return false
		}
		conditions = append(conditions, e.Replace(func(part *expr.Expr) *expr.Expr {
			if part == key || part.Op == expr.Column && left.Has(part.ID) {
				return param(part)
			}
			return nil
		}))
		return true
	})
	return conditions
}

// narrowed returns a copy of a node that yields only the rows which meet some conditions, if params lead every scan to an index.
func narrowed(c *pass.Context, node plan.Node, conditions []*expr.Expr, params []expr.Var) (_ plan.Node, cost float64) {
	var copied plan.Node
	var above []*expr.Expr
	switch n := node.(type) {
	case *plan.Scan:
		return narrowedScan(c, n, conditions, params)
	case *plan.Append:
		return narrowedAppend(c, n, conditions, params)
	case *plan.Filter:
		copied = plan.Shallow(n)
		above, conditions = expr.Partition(conditions, (*expr.Expr).CanFail)
	case *plan.Project:
		copied, conditions = plan.Shallow(n), simplify.Substitute(c, conditions, n.Vars, n.Exprs)
	case *plan.Aggregate:
		conditions, above = expr.Partition(conditions, func(e *expr.Expr) bool { return e.SameForEqual(n.KeyVars) })
		copied, conditions = plan.Shallow(n), simplify.Substitute(c, conditions, n.KeyVars, n.Keys)
	}
	input, cost := narrowed(c, plan.Inputs(node)[0], conditions, params)
	if input == nil {
		return nil, 0
	}
	plan.MapInputs(copied, func(plan.Node) plan.Node { return input })
	return plan.NewFilter(copied, above), cost
}

func narrowedScan(c *pass.Context, scan *plan.Scan, conditions []*expr.Expr, params []expr.Var) (plan.Node, float64) {
	probe := plan.Shallow(scan)
	conditions, above := scan.Admit(conditions)
	probe.Filter = slices.Concat(scan.Filter, conditions)
	path := Cheapest(c, probe)
	if !slices.ContainsFunc(path.Conditions, func(e *expr.Expr) bool { return e.Has(plan.ReadsOuter(params)) }) {
		return nil, 0
	}
	return plan.NewFilter(path.Node, above), path.Cost
}

func narrowedAppend(c *pass.Context, n *plan.Append, conditions []*expr.Expr, params []expr.Var) (_ plan.Node, cost float64) {
	all := &plan.Append{Vars: n.Vars}
	for _, input := range n.Inputs {
		part, own := narrowed(c, input, conditions, params)
		if part == nil {
			return nil, 0
		}
		// Each run reads only the partition that its key is in.
		if scan, ok := input.(*plan.Scan); ok && len(scan.Path) > 0 && len(NewPruning(scan.Path[0].Table, scan.Path[0].Keys, conditions).Values) > 0 {
			own /= float64(len(n.Inputs))
		}
		all.Inputs, cost = append(all.Inputs, part), cost+own
	}
	return plan.Flatten(all), cost
}

// TableRows adds up the rows of the tables that a tree reads, which is the cost of reading them whole.
func TableRows(c *pass.Context, node plan.Node) (rows float64) {
	switch n := node.(type) {
	case *plan.Scan:
		return c.Statistics.Rows(n.Relation)
	case *plan.CTEScan:
		return c.Rows(n)
	}
	for _, input := range plan.Inputs(node) {
		rows += TableRows(c, input)
	}
	return rows
}
