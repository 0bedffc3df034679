package distribute

import (
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/rewrite"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// InlineRemoteWith gives each reader of a WITH query its own copy, if that has many rows on other servers and the readers all group or limit them.
// The servers can then do that too. Stored here, every row would have to be fetched first.
func InlineRemoteWith(c *pass.Context, root plan.Node) plan.Node {
	if !c.Enabled(pass.PushRemoteWork) || c.Statement.ChangesSession || c.Statement.Modifies {
		return root
	}
	inlined := false
	root = pass.EachNode(func(c *pass.Context, node plan.Node) plan.Node {
		n, _ := node.(*plan.With)
		if n == nil || !worthInlining(c, n) {
			return node
		}
		inlined = true
		return inline(c, n, n.Input)
	})(c, root)
	if !inlined {
		return root
	}
	c.Forget()
	return rewrite.Tidy(c, root)
}

func worthInlining(c *pass.Context, n *plan.With) bool {
	return !n.Materialized && c.ReadsServers(n.Query) && props.ScansAndJoins(n.Query) && len(n.Readers()) <= mostReads &&
		c.WorthReducing(n.Query) && c.Rows(n.Query) <= access.TableRows(c, n.Query) && !readsAll(n.Input, n.CTE)
}

// readsAll reports whether a tree reads a WITH query with no grouping or limit above it, or once for each outer row.
func readsAll(tree plan.Node, cte *plan.CTE) bool {
	reads := func(node plan.Node) bool { scan, ok := node.(*plan.CTEScan); return ok && scan.CTE == cte }
	for _, s := range plan.Subqueries(tree) {
		if readsAll(s.Input, cte) || len(s.Params) > 0 && plan.Any(s.Input, reads) {
			return true
		}
	}
	switch n := tree.(type) {
	case *plan.Aggregate, *plan.Limit:
		below := plan.Inputs(n)[0]
		for len(plan.Inputs(below)) == 1 && len(plan.Subqueries(below)) == 0 {
			below = plan.Inputs(below)[0]
		}
		if reads(below) {
			return false
		}
	case *plan.RecursiveUnion:
		return plan.Any(n, reads)
	case *plan.Join:
		if len(n.Params) > 0 && plan.Any(n.Right, reads) {
			return true
		}
	}
	for _, input := range plan.Inputs(tree) {
		if readsAll(input, cte) {
			return true
		}
	}
	return reads(tree)
}

// inline replaces the readers in a tree, and in its subqueries.
func inline(c *pass.Context, with *plan.With, node plan.Node) plan.Node {
	if scan, ok := node.(*plan.CTEScan); ok && scan.CTE == with.CTE {
		return plan.NewCloner(c.Names).Renamed(with.Query, with.CTE.Vars, scan.Vars)
	}
	for _, s := range plan.Subqueries(node) {
		s.Input = inline(c, with, s.Input)
	}
	plan.MapInputs(node, func(input plan.Node) plan.Node { return inline(c, with, input) })
	return node
}
