package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// shards says where a scan of distributed tables runs, and by which strategy.
func (w *writer) shards(n *plan.ForeignScan) []property {
	var ids []catalog.ShardID
	combines := false
	for _, node := range plan.SentNodes(n.Pushed) {
		var table *plan.Relation
		switch n := node.(type) {
		case *plan.Scan:
			table = n.Relation
		case *plan.Modify:
			table, combines = n.Target.Relation.Logical(), true
			if n.Command == plan.Insert {
				table = n.Target.Relation
			}
		case *plan.Join, *plan.Window:
			combines = true
		case *plan.Aggregate:
			combines = combines || n.Phase == plan.Complete
		}
		for i := 0; table != nil && i < len(table.Members()); i++ {
			if id := table.Members()[i].Shard; id != catalog.ReferenceShard && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	strategy := "Pull"
	switch {
	case len(ids) == 1 && w.isRouted():
		strategy = "Route"
	case slices.ContainsFunc(n.Args, func(e *expr.Expr) bool { return e.HasOp(expr.Subquery) && e.Type.Elem != nil }):
		strategy = "Send"
	case combines:
		strategy = "Push"
	}
	slices.Sort(ids)
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = fmt.Sprint(id)
	}
	return []property{{label: "Strategy", text: strategy}, {label: "Server", text: n.Server.Name}, list("Shards", names)}
}

// isRouted reports whether the statement has one foreign scan, and reads nothing here.
func (w *writer) isRouted() bool {
	scans := 0
	plan.Any(w.statement.Root, func(node plan.Node) bool {
		switch node.(type) {
		case *plan.ForeignScan, *plan.Scan:
			scans++
		}
		return false
	})
	return scans == 1
}

// traffic lists what the whole statement has to say of shards.
func (w *writer) traffic() (details []property) {
	for _, a := range w.statement.Assumptions {
		if a.Lookup != nil {
			details = append(details, property{label: "Routed By", text: a.Lookup.Index.Name})
		}
	}
	if len(w.statement.NotSent) > 0 {
		details = append(details, property{"Not Sent", strings.Join(w.statement.NotSent, "; "), toJSON(w.statement.NotSent)})
	}
	if w.RoundTrips > 0 && plan.Any(w.statement.Root, usesCluster) {
		details = append(details, count("Shard Round Trips", w.RoundTrips), count("Shard Rows", w.RemoteRows))
	}
	return details
}

func usesCluster(node plan.Node) bool {
	scan, _ := node.(*plan.ForeignScan)
	write, _ := node.(*plan.Modify)
	return scan != nil && scan.Server.Cluster != 0 || write != nil && write.Target.Relation.IsDistributed()
}
