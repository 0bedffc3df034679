package rewrite

import (
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// FilterAggregates turns "sum(CASE WHEN c THEN x END)" into "sum(x) FILTER (WHERE c)", which builds no column of NULLs.
// That is the same for an aggregate that passes over NULLs.
func FilterAggregates(_ *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Aggregate)
	if n == nil || plan.OwnEffects(n).Has(expr.Volatile) {
		return node
	}
	for i := range n.Calls {
		call := &n.Calls[i]
		if len(call.Call.Args) != 1 || call.Call.Func.CalledOnNull || len(call.Order) > 0 || call.Filter != nil {
			continue
		}
		if arg := call.Call.Args[0]; arg.Op == expr.Case && len(arg.Args) == 3 && arg.Args[2].IsConst() && arg.Args[2].Value.Null {
			call.Filter, call.Call = arg.Args[0], call.Call.WithArgs(arg.Args[1])
		}
	}
	return n
}
