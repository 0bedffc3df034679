package rewrite

import (
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// RemoveSorts drops a Sort whose input is in that order already, as it is for two windows with the same keys.
func RemoveSorts(_ *pass.Context, node plan.Node) plan.Node {
	if n, ok := node.(*plan.Sort); ok && props.SortedBy(n.Input, n.Keys) {
		props.KeepOrder(n.Input, n.Grouping)
		return n.Input
	}
	return node
}
