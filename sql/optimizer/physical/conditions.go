package physical

import (
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// OfferConditions tells each foreign scan of the filter above it, if its wrapper can use that to read less. The filter stays.
func OfferConditions(c *pass.Context, node plan.Node) plan.Node {
	if !c.HasWrappers || !c.Enabled(pass.PushRemoteFilter) {
		return node
	}
	return pass.EachNode(offerConditions)(c, node)
}

func offerConditions(_ *pass.Context, node plan.Node) plan.Node {
	if filter, ok := node.(*plan.Filter); ok {
		if scan, ok := filter.Input.(*plan.ForeignScan); ok {
			if remote, ok := scan.Remote.(plan.Skipper); ok {
				scan.Remote, scan.Args = remote.Skipping(filter.Conditions)
			}
		}
	}
	return node
}
