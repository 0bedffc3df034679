package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// This file readies a query for routing, by bringing to its scans what is known of their keys.

// filtered returns a copy of a subquery whose conditions have reached its scans. The original is left as unnesting expects it.
func (pl *placer) filtered(s *plan.Subquery) *plan.Subquery {
	if pl.subqueries[s] == nil {
		copied := s
		if !s.Optimized && !plan.Any(s.Input, isSent) {
			copied = s.Copy()
			copied.Input = confineByValues(pl.Context, pl.PushFilters(pl.Context, copied.Input))
		}
		pl.subqueries[s], pl.subqueries[copied] = copied, copied
	}
	return pl.subqueries[s]
}

func isSent(node plan.Node) bool {
	_, sent := node.(*plan.ForeignScan)
	return sent
}

// confineByValues gives a distributed table the keys that it is joined to, if the statement lists them.
// So "UPDATE t ... FROM (VALUES (7, 'a')) v WHERE t.key = v.column1" needs only the shard of 7.
var confineByValues = pass.EachNode(func(c *pass.Context, node plan.Node) plan.Node {
	if n, ok := node.(*plan.Join); ok && len(n.Params) == 0 {
		if !n.Kind.KeepsUnmatchedLeft() {
			n.Left = confine(c, n.Left, n.Right, n.On)
		}
		if !n.Kind.KeepsUnmatchedRight() {
			n.Right = confine(c, n.Right, n.Left, n.On)
		}
	}
	return node
})

func confine(c *pass.Context, side, other plan.Node, on []*expr.Expr) plan.Node {
	for _, e := range on {
		key, value := e.Equated(plan.ColumnSet(side), plan.ColumnSet(other))
		if key == nil || !isDistributionColumn(side, key) {
			continue
		}
		equals, values := c.Operator("=", key, value), listedValues(other, value)
		if values == nil || !equals.Equal(e) && !c.Operator("=", value, key).Equal(e) || !slices.Equal(equals.Args, []*expr.Expr{key, value}) {
			continue
		}
		test := expr.New(expr.AnyOf, types.Bool, key, values).WithFunc(equals.Func)
		if values.Op == expr.Array && len(values.Args) == 1 {
			test = equals.WithArgs(key, values.Args[0])
		}
		side = c.PushFilters(c, plan.NewFilter(side, []*expr.Expr{test}))
	}
	return side
}

func isDistributionColumn(tree plan.Node, e *expr.Expr) bool {
	return slices.ContainsFunc(plan.Nodes(tree), func(node plan.Node) bool {
		if !isDistributedScan(node) {
			return false
		}
		key := distributionColumn(node.(*plan.Scan))
		return key != nil && key.Equal(e.Bare())
	})
}

// distributionColumn is nil if the scan does not read it.
func distributionColumn(scan *plan.Scan) *expr.Expr {
	return scan.Localize(scan.Relation.Vars[scan.Relation.KeyPosition()].Expr())
}

// listedValues returns an array that has all the values of an expression over a tree, if they follow from the parameters. Otherwise nil.
func listedValues(node plan.Node, e *expr.Expr) *expr.Expr {
	known := func(e *expr.Expr) bool { return e.Fixed() && KnownWhenBound(e) && !e.HasSubquery() }
	array, ok := types.ArrayOf(e.Type.Base().Plain())
	if !ok || e.Type.Base().Elem != nil {
		return nil
	}
	switch n := node.(type) {
	case *plan.Filter:
		return listedValues(n.Input, e)
	case *plan.Project:
		return listedValues(n.Input, e.Substitute(n.Vars, n.Exprs))
	case *plan.Values:
		var values []*expr.Expr
		for _, row := range n.Rows {
			value := e.Substitute(n.Vars, row)
			if !known(value) || e.CanFail() || len(values) == fewKeys {
				return nil
			} else if !slices.ContainsFunc(values, value.Equal) {
				values = append(values, value)
			}
		}
		if values != nil {
			return expr.New(expr.Array, array, values...)
		}
	case *plan.ProjectSet:
		for _, set := range n.Calls {
			if call := set.Call; call.Op == expr.Call && call.Func.Elements && len(set.Vars) == 1 && set.Vars[0].Expr().Equal(e) && known(call.Args[0]) {
				return call.Args[0]
			}
		}
	}
	return nil
}

// wantZones asks for the values of parameters that name time zones. A server is sent only a zone that it is known to agree on.
func wantZones(c *pass.Context, root plan.Node) {
	c.WantParamsIf(plan.Any(root, func(node plan.Node) bool {
		return slices.ContainsFunc(plan.Exprs(node), func(e *expr.Expr) bool {
			return e.Has(func(call *expr.Expr) bool {
				return call.Func != nil && call.Func.ZoneArgument > 0 && call.Args[call.Func.ZoneArgument-1].HasOp(expr.Param)
			})
		})
	}))
}
