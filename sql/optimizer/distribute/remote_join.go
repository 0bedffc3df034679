package distribute

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// remoteJoin gives a join to the server that has both its inputs, or else narrows a foreign input by the other's keys.
func remoteJoin(c *pass.Context, n *plan.Join) plan.Node {
	server, left := remoteOperand(c, n.Left)
	other, right := remoteOperand(c, n.Right)
	// A cross join would multiply the rows that travel.
	if left != nil && right != nil && server.OID == other.OID &&
		len(n.Conditions()) > 0 && c.Enabled(pass.PushRemoteWork) && c.Enabled(pass.PushRemoteJoin) {
		pushed := *n
		pushed.Left, pushed.Right = left, right
		if remote := ask(c, server, &pushed, n.Columns()); remote != nil {
			return remote
		}
	}
	if len(n.Params) > 0 {
		return n
	}
	var stored *plan.With
	searched := repeatedSide(c, n)
	if !n.Kind.KeepsUnmatchedLeft() {
		stored = storeSmallSide(c, n.Left, &n.Right, n.LeftKeys)
		exact := sendKeys(c, n.Keyed, &n.Left, n.Right, n.LeftKeys, n.RightKeys)
		n.LeftAllMatch = exact && len(n.On) == 0 && (n.Kind == plan.Inner || n.Kind == plan.Semi)
	}
	if !n.Kind.KeepsUnmatchedRight() && stored == nil {
		stored = storeSmallSide(c, n.Right, &n.Left, n.RightKeys)
		sendKeys(c, n.Keyed, &n.Right, n.Left, n.RightKeys, n.LeftKeys)
	}
	if searched != nil {
		sendDistinct(c, searched, expr.Columns(plan.Exprs(n)...).Filter((*searched).Columns()))
	}
	if stored == nil {
		return n
	}
	stored.Input = n
	return stored
}

// sendFilterKeys narrows the left input of a left join by an equality above it, as in "total = (SELECT max(total) … WHERE kind = o.kind)".
// Unnesting keeps such a condition out of the join. A row whose value the right input lacks cannot pass it.
func sendFilterKeys(c *pass.Context, n *plan.Filter, join *plan.Join) plan.Node {
	e := n.Conditions[0]
	key, value := e.Equated(plan.ColumnSet(join.Left), plan.ColumnSet(join.Right))
	if key == nil || join.Kind != plan.Left || len(join.Params) > 0 || e.CanFail() || !value.NullIfAny(func(e *expr.Expr) bool { return e.Op == expr.Column }) {
		return n
	}
	keys := plan.JoinKeys{Keyed: []*expr.Expr{e}, LeftKeys: []*expr.Expr{key}, RightKeys: []*expr.Expr{value}}
	stored := storeSmallSide(c, join.Left, &join.Right, keys.LeftKeys)
	if sendKeys(c, keys.Keyed, &join.Left, join.Right, keys.LeftKeys, keys.RightKeys); stored == nil {
		return n
	}
	stored.Input = n
	return stored
}

// repeatedSide returns the input that a join only searches, if it has many rows that are alike to the join. Otherwise nil.
func repeatedSide(c *pass.Context, n *plan.Join) *plan.Node {
	searched := map[plan.JoinKind]*plan.Node{plan.Semi: &n.Right, plan.Anti: &n.Right, plan.RightSemi: &n.Left, plan.RightAnti: &n.Left}[n.Kind]
	if searched == nil || !props.Repeatable(n) || !c.WorthReducing(*searched) ||
		c.Groups(*searched, expr.Exprs(expr.Columns(plan.Exprs(n)...).Filter((*searched).Columns()))) > c.Rows(*searched)/storedKeysGain {
		return nil
	}
	return searched
}

// remoteOperand is remoteTree for a side of a join, which may also be a UNION ALL on one server.
// The partitions of a table stay apart, so that they can be read at once, and pruned when the plan runs.
func remoteOperand(c *pass.Context, node plan.Node) (server *catalog.Server, tree plan.Node) {
	all, ok := node.(*plan.Append)
	if !ok {
		return remoteTree(c, node)
	}
	union := &plan.Append{Vars: all.Vars}
	for _, input := range all.Inputs {
		own, branch := remoteTree(c, input)
		if branch == nil || server != nil && own.OID != server.OID || len(props.Placements(branch, 0)) > 0 {
			return nil, nil
		}
		server, union.Inputs = own, append(union.Inputs, branch)
	}
	return server, union
}
