package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// RouteToServer is Route for partitions that users have placed by hand. It sends each largest tree whose partitions are all on one server,
// if that has work which later rules would leave here. They see to joins, groups and sorts, and to locks and writes.
func RouteToServer(c *pass.Context, root plan.Node) plan.Node {
	if !c.Enabled(pass.RouteStatements) || !c.Enabled(pass.PushRemoteWork) || c.Statement.Writes != "" || !plan.Any(root, staysUnlessRouted) ||
		!plan.Any(root, func(node plan.Node) bool {
			return isPartitionedByHand(node) && slices.ContainsFunc(c.Catalog.Descendants(node.(*plan.Scan).Relation.Table), (*catalog.Table).IsRemote)
		}) {
		return root
	}
	var visit func(node plan.Node) plan.Node
	visit = func(node plan.Node) plan.Node {
		if c.Stopped() || !plan.Any(node, isPartitionedByHand) || !plan.Any(node, staysUnlessRouted) {
			return node
		} else if remote := sendToServer(c, node); remote != nil {
			return remote
		}
		plan.MapInputs(node, visit)
		return node
	}
	return visit(root)
}

func isPartitionedByHand(node plan.Node) bool {
	scan, ok := node.(*plan.Scan)
	return ok && scan.Relation.Kind == catalog.Partitioned && !scan.Relation.IsDistributed()
}

func staysUnlessRouted(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Join:
		if len(n.Params) > 0 {
			return true
		}
	case *plan.With, *plan.RecursiveUnion, *plan.ProjectSet, *plan.Append:
		return true
	}
	return len(plan.Subqueries(node)) > 0
}

func sendToServer(c *pass.Context, node plan.Node) plan.Node {
	_, selects := node.(*plan.Project)
	if selects && len(plan.Subqueries(node)) == 0 || !props.Outer(node).Empty() || props.Volatile(node) || mayLeakWithin(node) || yieldsRowIDs(node) ||
		plan.Any(node, isSent) {
		return nil
	}
	// A plan assumes which partitions it reaches, but not those that it only looked at.
	assumed := c.Statement.Assumptions
	l := &localizer{placer: newPlacer(c), byHand: true, ctes: map[*plan.CTE]bool{}}
	if tree := l.node(node); !l.failed && l.server != 0 {
		if remote := ask(c, catalog.Get[*catalog.Server](c.Catalog, l.server), tree, node.Columns()); remote != nil {
			return remote
		}
	}
	c.Statement.Assumptions = assumed
	return nil
}

// scanByHand is scan for a table whose rows are all to be on one foreign server.
func (l *localizer) scanByHand(n *plan.Scan) plan.Node {
	if !n.IsForeign() || l.server != 0 && l.server != n.Relation.Server || n.Relation.IsDistributed() {
		l.failed = true
		return n
	}
	l.server = n.Relation.Server
	scan := plan.Shallow(n)
	scan.Filter = nil
	for _, e := range n.Filter {
		scan.Filter = append(scan.Filter, l.expr(e))
	}
	return withoutTableOID(scan)
}
