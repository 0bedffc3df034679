package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// PushLookups is PushColocated for subqueries with a LIMIT that an index serves, such as each customer's last three orders.
// It comes before they are unnested, which would have the shards number every row.
func PushLookups(c *pass.Context, root plan.Node) plan.Node {
	if !c.Enabled(pass.PushColocated) || !c.Enabled(pass.PushRemoteWork) || !readsDistributed(root) {
		return root
	}
	notSent := c.Statement.NotSent // what stays may yet be sent in another form
	root = (&sender{placer: newPlacer(c), toAll: true, onlyLookups: true}).visit(root, true, !c.Query.Once)
	c.Statement.NotSent = notSent
	return root
}

// lookups reports whether a tree runs a subquery with a LIMIT for each row, and whether all that it runs for each row is cheap.
func (s *sender) lookups(tree plan.Node) (limited, cheap bool) {
	cheap = true
	for _, node := range plan.Nodes(tree) {
		var inner []plan.Node
		if join, ok := node.(*plan.Join); ok && len(join.Params) > 0 {
			inner = append(inner, join.Right)
		}
		for _, subquery := range plan.Subqueries(node) {
			if len(subquery.Params) > 0 {
				inner = append(inner, s.filtered(subquery).Input)
			}
		}
		for _, run := range inner {
			outer := append(plan.Inputs(node), node)[0]
			limited = limited || readsDistributed(run) && plan.Any(run, func(node plan.Node) bool { _, ok := node.(*plan.Limit); return ok })
			cheap = cheap && s.foundByIndex(run, s.Rows(outer))
		}
	}
	return limited, cheap
}

// foundByIndex reports whether so many runs of a tree would read no more of each table than one pass over it twice.
func (s *sender) foundByIndex(tree plan.Node, runs float64) bool {
	var firstRows []*plan.Scan
	return !plan.Any(tree, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Limit:
			if scan := s.readInOrder(n); scan != nil {
				firstRows = append(firstRows, scan)
			}
		case *plan.Scan:
			cost := min(access.Cheapest(s.Context, n).Cost-access.SeekCost, s.Statistics.Rows(n.Relation)*access.FetchCost)
			return !slices.Contains(firstRows, n) && runs*(cost-access.FetchCost) > 2*s.Statistics.Rows(n.Relation)*access.FetchCost
		}
		return false
	})
}

// readInOrder returns the scan below a limit, if an index finds its rows for an outer row, and in the order that is wanted. Otherwise nil.
func (s *sender) readInOrder(n *plan.Limit) *plan.Scan {
	keys := props.Ordering(n)
	for node := n.Input; n.Count != nil; node = plan.Inputs(node)[0] {
		switch below := node.(type) {
		case *plan.Sort:
		case *plan.Project:
			if keys = below.KeysBelow(keys); len(keys) < len(props.Ordering(n)) {
				return nil
			}
		case *plan.Scan:
			index, _ := access.Ordered(s.Context, below, keys)
			unused := func(e *expr.Expr) bool { return e.HasOp(expr.Outer) && !slices.ContainsFunc(index.Conditions, e.Equal) }
			if index == nil || slices.ContainsFunc(below.Filter, unused) {
				return nil
			}
			return below
		default:
			return nil
		}
	}
	return nil
}
