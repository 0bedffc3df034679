package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// routeWrites routes the statement's write, and those in its WITH queries.
func (s *sender) routeWrites(root plan.Node) {
	if !s.Enabled(pass.PushRemoteWrite) {
		return
	}
	var withs []*plan.With
	body := root
	for with, ok := body.(*plan.With); ok; with, ok = body.(*plan.With) {
		withs, body = append(withs, with), with.Input
	}
	if n, returning := writeAt(body); n != nil && n == s.Statement.Write && s.routeWrite(n, returning, withs, root) {
		return
	}
	for i, with := range withs {
		n, returning := writeAt(with.Query)
		if n == nil {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(withs[:i]), func(earlier *plan.With) bool { return !onlyReadBy(earlier, n) })
		if seesOtherWrites(root, n, own) {
			s.note("another part of the statement uses table " + n.Target.Relation.Name + ", or writes what it reads")
		} else {
			s.routeWrite(n, returning, own, root)
		}
	}
}

// writeAt returns the write that a tree is, or nil, and its RETURNING list if it has one.
func writeAt(node plan.Node) (_ *plan.Modify, returning *plan.Project) {
	for project, ok := node.(*plan.Project); ok && len(plan.Subqueries(project)) == 0; project, ok = node.(*plan.Project) {
		returning, node = project, project.Input
	}
	n, _ := node.(*plan.Modify)
	return n, returning
}

// seesOtherWrites reports whether a write, with its own WITH queries, and the rest of its statement could see each other's changes.
// They must not, but a server that is sent them apart would show each what came before.
func seesOtherWrites(root plan.Node, n *plan.Modify, own []*plan.With) bool {
	var ours, theirs, written []*plan.Relation
	indirect := plan.Any(root, func(node plan.Node) bool {
		var table *plan.Relation
		switch other := node.(type) {
		case *plan.Scan:
			table = other.Relation
		case *plan.Modify:
			if table = other.Target.Relation; other != n {
				written = append(written, table)
			}
			if other != n && (table.Triggered || len(table.Incoming) > 0 && (other.Command != plan.Insert || other.Conflict != nil)) {
				return true // its triggers and cascades may use any table
			}
		default:
			return false
		}
		if isWithin(node, n) || slices.ContainsFunc(own, func(with *plan.With) bool { return isWithin(node, with.Query) }) {
			ours = append(ours, table)
		} else {
			theirs = append(theirs, table)
		}
		return table.IsDistributed() && (table.Kind != catalog.Sharded || table.ParentRelation != nil) // its family has its rows too
	})
	among := func(tables []*plan.Relation) func(*plan.Relation) bool {
		return func(table *plan.Relation) bool {
			return slices.ContainsFunc(tables, func(other *plan.Relation) bool { return other.OID == table.OID })
		}
	}
	return indirect || among(theirs)(n.Target.Relation) || slices.ContainsFunc(written, among(ours))
}

func isWithin(node, tree plan.Node) bool {
	return plan.Any(tree, func(other plan.Node) bool { return other == node })
}

func onlyReadBy(with *plan.With, n *plan.Modify) bool {
	readers := with.Readers()
	return !with.Writes && len(readers) > 0 && !slices.ContainsFunc(readers, func(reader *plan.CTEScan) bool { return !isWithin(reader, n) })
}
