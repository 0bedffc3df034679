package distribute

import (
	"math"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
)

// remoteLimit gives a limit to the one server below it. With several, each sends only the rows that the limit can
// reach, and the Sort and the Limit stay: three partitions that each send their first 10 rows still send 30.
func remoteLimit(c *pass.Context, n *plan.Limit) plan.Node {
	if n.Ties != nil || !props.Repeatable(n) {
		return n
	}
	whole := func(rows plan.Node) plan.Node { return &plan.Limit{Input: rows, Count: n.Count, Offset: n.Offset} }
	if remote := orHere(c, pass.PushRemoteLimit, nil, n.Input, whole); remote != nil {
		return remote
	} else if n.Count == nil || !props.ReadsServers(n) {
		return n
	}
	input, reach := &n.Input, rowsReached(c, n)
	sort, _ := n.Input.(*plan.Sort)
	if sort != nil {
		input = &sort.Input
	}
	eachInput(input, func(node plan.Node) plan.Node {
		return orHere(c, pass.PushRemoteLimit, node, node, func(rows plan.Node) plan.Node {
			if sort != nil {
				rows = &plan.Sort{Input: rows, Keys: sort.Keys}
			}
			return &plan.Limit{Input: rows, Count: reach}
		})
	})
	return n
}

// rowsReached returns the sum of a limit's count and offset, which cannot overflow.
func rowsReached(c *pass.Context, n *plan.Limit) *expr.Expr {
	if n.Offset == nil {
		return n.Count
	}
	// LEAST passes over a NULL. A negative term is for the Limit to refuse.
	within := func(e *expr.Expr) *expr.Expr {
		return expr.New(expr.Greatest, types.Int8, expr.New(expr.Least, types.Int8, e, expr.NewInt8(math.MaxInt64/2)), expr.NewInt8(0))
	}
	offset := expr.New(expr.Coalesce, types.Int8, n.Offset, expr.NewInt8(0))
	return simplify.Expr(c, c.Operator("+", within(n.Count), within(offset)))
}
