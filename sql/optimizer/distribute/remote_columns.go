package distribute

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// narrowChangedRows has an UPDATE or a DELETE that is computed here fetch only the columns that it reads.
// The others may be large, or withheld by the server's grants. Whatever could show a whole row keeps them all.
func narrowChangedRows(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Modify)
	if n == nil || n.Command != plan.Update && n.Command != plan.Delete || n.Returns || n.Checks != nil || n.Target.Relation.Triggered {
		return node
	}
	read, found, narrows := columnsRead(n), false, true
	foreignSources(n, &n.Target, func(scan *plan.ForeignScan) plan.Node {
		for _, node := range plan.Nodes(scan.Pushed) {
			own, ok := node.(*plan.Scan)
			if !ok {
				continue
			}
			table := own.Relation.Logical()
			generates := n.Command == plan.Update && slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return c.Generated })
			found, narrows = true, narrows && !generates && !mayMove(n, table) && !mayBreakConstraint(n, table) && !needsOldRows(n, table)
			if table.Kind == catalog.Sharded { // its key says which shard has a row
				if position := n.Target.Relation.Position(table.Columns[table.KeyPosition()].Name); position >= 0 {
					read.Add(n.Target.Vars[position].ID)
				} else {
					narrows = false
				}
			}
			for _, position := range table.BoundPositions() { // each new row is checked against the bound
				read.Add(n.Target.Vars[n.Target.Relation.Position(table.Columns[position].Name)].ID)
			}
		}
		return scan
	})
	unread := expr.SetOf(n.Target.Vars).Without(read)
	if n.Narrowed = found && narrows && !unread.Empty(); !n.Narrowed {
		return n
	}
	foreignSources(n, &n.Target, func(scan *plan.ForeignScan) plan.Node {
		return cmp.Or[plan.Node](askOnly(c, scan.Server, scan.Pushed, scan.Vars, func(v expr.Var) bool { return !unread.Has(v.ID) }), scan)
	})
	return n
}

// columnsRead returns the columns that a write and its input do more with than pass on.
func columnsRead(n *plan.Modify) expr.Set {
	exprs := append(expr.Exprs(n.Passed), n.Recheck)
	for position, value := range n.Values {
		if n.Assigns(position) || position < len(n.Assigned) && n.Assigned[position] {
			exprs = append(exprs, value)
		}
	}
	for _, node := range plan.Nodes(n.Input) {
		project, ok := node.(*plan.Project)
		if !ok {
			exprs = append(exprs, plan.Exprs(node)...)
			continue
		}
		for i, e := range project.Exprs {
			if e.Op != expr.Column || e.ID != project.Vars[i].ID {
				exprs = append(exprs, e)
			}
		}
	}
	return expr.Columns(exprs...)
}
