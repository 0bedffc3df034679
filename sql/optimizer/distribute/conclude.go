package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// EndsOnShard reports whether a finished statement has one write, of a distributed table, after which nothing that it does here can fail.
// A shard can then be sent the COMMIT with the write.
func EndsOnShard(s *plan.Statement) bool {
	n := s.Write
	if n == nil || n.Target.Relation.Kind != catalog.Sharded || n.Target.Relation.Triggered && n.Pushed == nil || plan.Effects(s.Root).Has(expr.CallsRoutine|expr.ChangesSession) {
		return false
	}
	table, scans, returningFails := n.Target.Relation, 0, false
	others := plan.Any(s.Root, func(node plan.Node) bool {
		switch node := node.(type) {
		case *plan.ForeignScan:
			scans++
		case *plan.Project:
			returningFails = returningFails || plan.OwnEffects(node).Has(expr.CanFail|expr.Volatile) && slices.Contains(plan.Nodes(node), plan.Node(n))
		case *plan.Modify:
			return node != n
		}
		return false
	})
	if others || n.Command == plan.Insert && (len(table.Outgoing) > 0 || table.GlobalKeys != nil) {
		return false
	} else if n.Pushed == nil { // its rows are sent last
		return n.Command == plan.Insert && n.Conflict == nil && scans == 0
	}
	// Its context is shielded from cancels, so it must have no work of its own to do.
	works := plan.Any(s.Root, func(node plan.Node) bool { return len(plan.Subqueries(node)) > 0 })
	return scans == 1 && s.Estimate(n.Input) <= fewKeys && !returningFails && !works && (!n.Pushed[table.OID] || !checksHere(table))
}
