package distribute

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
)

// SendLists makes "x IN (a subquery of few rows)" into "x = ANY (ARRAY(…))" in the filter of a table on other servers, which can be sent the array.
// It is for those that have not become joins: NOT IN, and IN under an OR. A subquery that each shard can compute for itself stays as it is.
func SendLists(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Scan)
	if n == nil || len(plan.Subqueries(n)) == 0 || n.Secured || c.Statement.ChangesSession || !c.Enabled(pass.PushRemoteWork) ||
		!c.ReadsServers(n) || !c.WorthReducing(&plan.Scan{Relation: n.Relation}) || newPlacer(c).of(n).reach != nowhere {
		return node
	}
	plan.MapExprs(n, func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr { return asList(c, e) })
	})
	return node
}

// asList returns nil for any other expression.
func asList(c *pass.Context, e *expr.Expr) *expr.Expr {
	s, _ := e.Plan.(*plan.Subquery)
	if s == nil || s.Kind != plan.AnyRow || s.Optimized || s.Test.Comparison() != builtin.Equal || s.Test.CanFail() ||
		!props.Outer(s.Input).Empty() || e.Volatile() || props.CanFail(s.Input) || c.Rows(s.Input) > maxSentKeys/storedKeysGain {
		return nil
	}
	key, value := s.Test.Args[0], s.Test.Args[1]
	array, ok := types.ArrayOf(value.Type.Base().Plain())
	if !ok || value.Type.Elem != nil || key.HasOp(expr.Column) || value.HasOp(expr.Outer) {
		return nil
	}
	rows := &plan.Project{Input: s.Input, Vars: []expr.Var{c.Names.For(value)}, Exprs: []*expr.Expr{value}}
	list := expr.New(expr.Subquery, array)
	list.Plan = plan.NewCloner(c.Names).Subquery(&plan.Subquery{Kind: plan.ArrayOfRows, Input: rows, Result: rows.Vars[0]})
	return expr.New(expr.AnyOf, types.Bool, key.Substitute(s.Params, e.Args), list).WithFunc(s.Test.Func)
}
