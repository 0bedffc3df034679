package access

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// indexUnion serves an OR whose branches need different indexes, such as "email = $1 OR phone = $2", with a scan of each.
// Each scan drops the rows that an earlier one has read, so none comes twice.
func indexUnion(c *pass.Context, scan *plan.Scan, or *expr.Expr) Path {
	none := Path{Cost: math.Inf(1)}
	if or.Op != expr.Or || expr.EffectsOf(scan.Filter...).Has(expr.Volatile) {
		return none
	}
	var accesses []*plan.IndexAccess
	var cost float64
	for _, branch := range or.Args {
		access, own := cheapestIndex(c, scan, expr.Conjuncts(branch))
		if access == nil || len(access.Conditions) == 0 {
			return none
		}
		cost += own
		read := expr.Join(expr.And, access.Conditions...)
		if i := slices.IndexFunc(accesses, func(a *plan.IndexAccess) bool { return a.Index == access.Index }); i >= 0 {
			accesses[i].Spans, accesses[i].Conditions = append(accesses[i].Spans, access.Spans...), append(accesses[i].Conditions, read)
		} else {
			access.Conditions, accesses = []*expr.Expr{read}, append(accesses, access)
		}
	}
	if len(accesses) < 2 {
		return none
	}
	all, unread := &plan.Append{Vars: scan.Vars}, []*expr.Expr(nil)
	for _, access := range accesses {
		read := expr.Join(expr.Or, access.Conditions...)
		part := withIndex(scan, access)
		access.Conditions, part.Filter = []*expr.Expr{read}, slices.Concat([]*expr.Expr{read}, unread, scan.Filter)
		all.Inputs, unread = append(all.Inputs, part), append(unread, expr.NewNot(expr.New(expr.IsTrue, types.Bool, read)))
	}
	return Path{Node: all, Cost: cost, Conditions: []*expr.Expr{or}}
}
