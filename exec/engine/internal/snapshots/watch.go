package snapshots

import (
	"slices"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/txn"
)

// A write that is sent whole takes its snapshot as it runs, and partitions run in turn. So at READ COMMITTED it could
// find only some of the rows of a commit that came meanwhile. It is then undone, and run again with scans that lock,
// whose snapshots can be taken at the start.
// That is not so of one that waits for a value, as from a subquery. It is watched too, and its rerun holds commits back.
// A statement that cannot be run again, or that meets a commit even then, fails.

// watchWrite comes before the snapshots of a statement that sends a write whole.
func (co *Coordinator) watchWrite(x *plancache.Execution) {
	if x.Plan.Footprint.Scans == 1 && !x.Plan.Footprint.Local {
		return
	}
	if places := placesRead(x); len(places) > 1 {
		x.Watch = co.session.Txn().WatchChanges(places, txn.NewRows|relevantChanges(x.Plan.Root))
	}
}

// watchLateLocks comes before each attempt at the snapshots of a statement with some scans that lock rows and wait for values.
func (co *Coordinator) watchLateLocks(x *plancache.Execution, late []fdw.Read) {
	if x.Watch != nil {
		x.Watch.End()
	}
	places, choice := placesRead(x), rowChoice{late: late}
	if len(places) == 1 { // it is repeated
		places = append(places, places[0])
	}
	choice.visit(x.Plan.Root, false)
	x.Watch = co.session.Txn().WatchChanges(places, txn.NewRows|choice.changes)
}

// placesRead lists a place once for each of its scans, and local storage at most once.
func placesRead(x *plancache.Execution) (places []txn.Place) {
	for _, read := range x.ForeignScans(x.Plan.Root) {
		places = append(places, txn.Place(read.Node.Server.OID))
	}
	if x.Plan.Footprint.Local {
		places = append(places, txn.Here)
	}
	return places
}

// rowChoice finds the columns of some scans that decide which rows a plan uses. Of the others, the newest values are wanted anyway.
type rowChoice struct {
	late     []fdw.Read
	deciding []expr.ColumnID
	changes  txn.Changes
}

func (c *rowChoice) add(exprs ...*expr.Expr) {
	for _, e := range exprs {
		e.Walk(func(e *expr.Expr) {
			if e.Op == expr.Column || e.Op == expr.Outer {
				c.deciding = append(c.deciding, e.ID)
			}
		})
	}
}

func (c *rowChoice) decides(v expr.Var) bool { return slices.Contains(c.deciding, v.ID) }

// visit takes a node after those above it. inLate is set within what is sent for one of the scans.
func (c *rowChoice) visit(node plan.Node, inLate bool) {
	switch n := node.(type) {
	case *plan.Modify, *plan.LockRows:
	case *plan.Project:
		for i, v := range n.Vars {
			if c.decides(v) {
				c.add(n.Exprs[i])
			}
		}
	case *plan.With:
		c.add(expr.Exprs(n.Query.Columns())...)
	case *plan.ForeignScan:
		c.visit(n.Pushed, slices.ContainsFunc(c.late, func(read fdw.Read) bool { return read.Node == n }))
	default:
		c.add(plan.Exprs(n)...)
	}
	if all := plan.AsAppend(node); all != nil {
		for i, v := range all.Vars {
			for _, input := range all.Inputs {
				if c.decides(v) {
					c.add(input.Columns()[i].Expr())
				}
			}
		}
	}
	if scan, ok := node.(*plan.Scan); ok && inLate {
		for i, position := range scan.Positions {
			if position >= 0 && c.decides(scan.Vars[i]) {
				c.changes |= txn.ChangesTo(scan.Relation.Columns[position].Name)
			}
		}
	}
	for _, subquery := range plan.Subqueries(node) {
		c.add(expr.Exprs(subquery.Input.Columns())...)
		c.visit(subquery.Input, inLate)
	}
	for _, input := range plan.Inputs(node) {
		c.visit(input, inLate)
	}
}

// relevantChanges returns the updates that could add to the rows which a plan finds.
func relevantChanges(root plan.Node) (changes txn.Changes) {
	plan.Any(root, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.ForeignScan:
			changes |= relevantChanges(n.Pushed)
		case *plan.Scan:
			for _, v := range expr.Columns(n.Filter...).Filter(n.Vars) {
				if position := n.Positions[expr.Position(n.Vars, v.ID)]; position >= 0 {
					changes |= txn.ChangesTo(n.Relation.Columns[position].Name)
				}
			}
		case *plan.Modify, *plan.Project, *plan.Append, *plan.LockRows:
		default:
			changes = txn.AnyChanges
		}
		return false
	})
	return changes
}
