package unnest

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// Subqueries unnests those of a plan that are cheaper as joins, and its LATERAL items likewise.
func Subqueries(c *pass.Context, root plan.Node) plan.Node {
	if c.Statement.ChangesSession { // when a subquery runs would show
		return root
	}
	return visit(c, root, math.Inf(1))
}

// visit takes a node of which only so many rows may be read.
func visit(c *pass.Context, node plan.Node, wanted float64) plan.Node {
	below := math.Inf(1)
	switch n := node.(type) {
	case *plan.Limit:
		if below = wanted; n.Count != nil {
			below = estimate.RowsWanted(n.Count, n.Offset)
		}
	case *plan.Project, *plan.Filter, *plan.LockRows, *plan.Append:
		below = wanted
	}
	plan.MapInputs(node, func(input plan.Node) plan.Node { return visit(c, input, below) })
	if join, ok := node.(*plan.Join); ok && len(join.Params) > 0 && !c.Stopped() {
		return lateral(c, join, wanted)
	} else if c.Stopped() || !slices.ContainsFunc(plan.Subqueries(node), correlated) {
		return node
	}
	switch n := node.(type) {
	case *plan.Scan:
		var nested []*expr.Expr
		if !expr.EffectsOf(n.Filter...).Has(expr.Volatile) {
			nested, n.Filter = expr.Partition(n.Filter, hasCorrelated)
			c.Forget()
		}
		return inFilter(c, n, nested, wanted)
	case *plan.Filter:
		if !expr.EffectsOf(n.Conditions...).Has(expr.Volatile) {
			nested, plain := expr.Partition(n.Conditions, hasCorrelated)
			return inFilter(c, plan.NewFilter(n.Input, plain), nested, wanted)
		}
	case *plan.Join:
		return inJoin(c, n, wanted)
	case *plan.Aggregate:
		inAggregate(c, n)
	case *plan.Modify:
		inModify(c, n)
	case *plan.Project:
		inExprs(c, n, &n.Input, wanted)
	case *plan.Sort:
		inExprs(c, n, &n.Input, math.Inf(1))
	case *plan.ProjectSet:
		inExprs(c, n, &n.Input, wanted)
	case *plan.Window:
		if !slices.ContainsFunc(n.Calls, func(call plan.WindowCall) bool { return call.Filter != nil }) {
			inExprs(c, n, &n.Input, math.Inf(1))
		}
	}
	return node
}

func correlated(s *plan.Subquery) bool {
	return !s.Optimized && !s.ForEachRow && props.Correlated(s.Input, s.Params)
}

func hasCorrelated(e *expr.Expr) bool {
	return e.Has(func(n *expr.Expr) bool { return n.Op == expr.Subquery && correlated(n.Plan.(*plan.Subquery)) })
}

// inFilter applies some conditions one after another, so that each subquery is asked only about the rows that are left.
func inFilter(c *pass.Context, input plan.Node, conditions []*expr.Expr, wanted float64) plan.Node {
	const triedForEachWanted = 10
	o := newOuter(c, input, wanted*triedForEachWanted)
	for _, e := range conditions {
		if !o.joinCondition(e) {
			e = o.rewrite(e, nil, true)
			o.node = plan.NewFilter(o.node, []*expr.Expr{e})
		}
	}
	return o.finish()
}

func inExprs(c *pass.Context, node plan.Node, input *plan.Node, wanted float64) {
	o := newOuter(c, *input, wanted)
	plan.MapExprs(node, func(e *expr.Expr) *expr.Expr { return o.rewrite(e, nil, false) })
	*input = o.finish()
}

func inAggregate(c *pass.Context, n *plan.Aggregate) {
	o := newOuter(c, n.Input, math.Inf(1))
	for i, key := range n.Keys {
		n.Keys[i] = o.rewrite(key, nil, false)
	}
	for i := range n.Calls {
		call, guard := &n.Calls[i], []*expr.Expr(nil)
		if call.Filter != nil {
			call.Filter = o.rewrite(call.Filter, nil, true)
			guard = []*expr.Expr{call.Filter}
		}
		call.Call = o.rewrite(call.Call, guard, false)
	}
	n.Input = o.finish()
}

// inJoin unnests on one side what reads only that side, as in "ON b.id = (SELECT max(id) FROM b WHERE b.a = a.id)".
// That asks about rows that may have no partner, so the subquery must not fail unless it is a key, which every row needs.
func inJoin(c *pass.Context, n *plan.Join, wanted float64) plan.Node {
	for _, side := range []*plan.Node{&n.Left, &n.Right} {
		o := newOuter(c, *side, math.Inf(1))
		own, other := plan.ColumnSet(*side), expr.Columns(n.On...).Without(plan.ColumnSet(*side))
		for i, condition := range n.On {
			key, _ := condition.Equated(own, other)
			n.On[i] = condition.Replace(func(e *expr.Expr) *expr.Expr {
				s, _ := e.Plan.(*plan.Subquery)
				if e == key || s != nil && expr.Columns(e).Within(own) && !props.CanFail(s.Input) && !expr.EffectsOf(e.Args...).Has(expr.CanFail) {
					return o.rewrite(e, nil, false)
				}
				return nil
			})
		}
		*side = o.finish()
	}
	if n.Kind != plan.Inner || expr.EffectsOf(n.On...).Has(expr.Volatile) {
		return n
	}
	var nested []*expr.Expr
	nested, n.On = expr.Partition(n.On, hasCorrelated)
	c.Forget()
	return inFilter(c, n, nested, wanted)
}

// inModify unnests the subqueries of SET. If another transaction has updated a row meanwhile, its values are computed again
// from the new version, but its joined columns are not. So the subquery stays, for a row whose columns have changed.
func inModify(c *pass.Context, n *plan.Modify) {
	if n.Command != plan.Update {
		return
	}
	o := newOuter(c, n.Input, math.Inf(1))
	for i, value := range n.Values {
		read := identities(expr.Exprs(expr.Columns(value).Filter(n.Target.Vars)))
		if value == nil || value.Volatile() || slices.Contains(read, nil) {
			continue
		}
		joined := o.rewrite(value, nil, false)
		if joined == value {
			continue
		}
		copies, unchanged := plan.Extend(o.node), []*expr.Expr(nil)
		for _, e := range read {
			copied := c.Names.For(e)
			copies.Add(copied, e)
			unchanged = append(unchanged, c.Equal(e, copied.Expr(), true))
		}
		again := plan.NewCloner(c.Names).Expr(value)
		again.Walk(func(e *expr.Expr) {
			if s, ok := e.Plan.(*plan.Subquery); ok {
				s.ForEachRow = true
			}
		})
		o.node, n.Values[i] = copies, expr.New(expr.Case, value.Type, expr.Join(expr.And, unchanged...), joined, again)
	}
	n.Input = o.finish()
}

// lateral makes an ordinary join of one whose right side reads the left row.
func lateral(c *pass.Context, n *plan.Join, wanted float64) plan.Node {
	o := newOuter(c, n.Left, wanted)
	if plan.OwnEffects(n).Has(expr.Volatile) || !o.mayUnnest(n.Right, n.Params, n.Args, false) {
		return n
	}
	if body, conditions := Hoist(n.Right, n.Params); !props.Correlated(body, n.Params) && !props.CanFail(body) {
		o.join(n.Kind, body, slices.Concat(simplify.Substitute(c, conditions, n.Params, n.Args), n.On))
		return o.finish()
	}
	rows := o.throughDomain(n.Right, n.Params, n.Args, nil)
	on := rows.matching(c, rows.keys)
	if len(rows.order) > 0 && o.order == nil { // each left row's matches come in the order that was asked for
		rows.node = &plan.Sort{Input: rows.node, Keys: rows.order}
	}
	o.join(n.Kind, rows.node, slices.Concat(on, n.On))
	return o.finish()
}
