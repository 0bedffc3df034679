// Command rewrite is Tributary with a rule that groups one side of a join before it is joined:
//
//	SELECT c.region, sum(o.total) FROM orders o JOIN customers c ON c.id = o.customer GROUP BY c.region
//
// first sums each customer's orders, and then sums those sums. A partial result that joins two rows is counted twice,
// as its own rows would be. The built-in rule aggregate_early does the same later, where this one has not.
package main

import (
	"slices"

	"github.com/tributarydb/tributary/cmd/launch"
	"github.com/tributarydb/tributary/server/testbed"
)

// combiners has, for each aggregate, the one that combines its partial results.
var combiners = map[string]string{"sum": "sum", "count": "sum", "min": "min", "max": "max"}

// exact has types whose equal values are identical. Grouping by a numeric would make 1.0 of 1.00.
var exact = []string{"int2", "int4", "int8", "bool", "date", "text"}

func groupBelowJoin(p testbed.Planner, n testbed.Node) testbed.Node {
	calls, plain := n.Aggregates()
	if !plain || n.Inputs()[0].JoinType() != "Inner" || n.Volatile() {
		return nil
	}
	join := n.Inputs()[0]
	var keys, args []testbed.Expr
	for _, key := range n.Keys(0) {
		keys = append(keys, key.Expr)
	}
	for _, call := range calls {
		// The arguments will be computed for rows that the join would have dropped.
		if combiners[call.Op()] == "" || slices.ContainsFunc(call.Args(), testbed.Expr.CanFail) {
			return nil
		}
		args = append(args, call.Args()...)
	}
	for i, side := range join.Inputs() {
		early, ok := columnsRead(p, side, slices.Concat(keys, join.Conditions()))
		if !ok || !side.Provides(args...) || side.Groups(early...)*p.Number("group_below_join.reduction") > side.Rows() {
			continue
		}
		inputs := join.Inputs()
		inputs[i] = p.Group(side, early, calls)
		return finish(p, p.WithInputs(join, inputs...), keys, calls, inputs[i].Columns()[len(early):])
	}
	return nil
}

// columnsRead lists the columns of one side that some expressions read, and reports whether it can be grouped by them.
func columnsRead(p testbed.Planner, side testbed.Node, exprs []testbed.Expr) (read []testbed.Expr, ok bool) {
	for _, column := range side.Columns() {
		if !slices.ContainsFunc(exprs, func(e testbed.Expr) bool { return slices.Contains(e.Columns(), column) }) {
			continue
		} else if !slices.Contains(exact, column.Type) {
			return nil, false
		}
		read = append(read, p.Ref(column))
	}
	return read, len(read) > 0 // with no keys, no rows would make one group
}

// finish combines the partial results, and gives them the types that the calls had.
func finish(p testbed.Planner, joined testbed.Node, keys, calls []testbed.Expr, partial []testbed.Column) testbed.Node {
	var combined, values []testbed.Expr
	for i, call := range calls {
		combined = append(combined, p.Call(combiners[call.Op()], p.Ref(partial[i])))
	}
	groups := p.Group(joined, keys, combined)
	for _, column := range groups.Columns() {
		values = append(values, p.Ref(column))
	}
	for i, call := range calls {
		value := &values[len(keys)+i]
		if *value = p.Cast(*value, call.Type()); call.Op() == "count" { // the sum of no counts is NULL
			*value = p.Call("COALESCE", *value, p.Const("int8", "0"))
		}
	}
	return p.Project(groups, values...)
}

var extensions = testbed.Extensions{
	Rewrites: []testbed.Rewrite{{Name: "group_below_join", Phase: testbed.AfterJoinOrder, Apply: groupBelowJoin}},
	Settings: []testbed.Setting{{
		Name: "group_below_join.reduction", Type: "real", Default: "4", Description: "By how much the early grouping must shrink its side.",
	}},
}

func main() { launch.Main(extensions) }
