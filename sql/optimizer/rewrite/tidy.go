package rewrite

import (
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// Tidy repeats the first passes, for a rule that has brought new nodes into a query.
func Tidy(c *pass.Context, root plan.Node) plan.Node {
	root = PushFilters(c, root)
	if c.Enabled(pass.DeferProjections) {
		root = pass.EachNode(DeferProjections)(c, root)
	}
	root = PruneColumns(c, root)
	c.Forget()
	return root
}
