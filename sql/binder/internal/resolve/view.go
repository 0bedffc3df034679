package resolve

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// ViewSelect returns the query of a CREATE VIEW or a CREATE MATERIALIZED VIEW.
func ViewSelect(statement parser.Statement) *pg.SelectStmt {
	return cmp.Or(statement.Node.GetViewStmt().GetQuery(), statement.Node.GetCreateTableAsStmt().GetQuery()).GetSelectStmt()
}

// WithinView has bind work on a view's query, with the names as they were when the view was defined.
func (ns *Names) WithinView(view *catalog.Table, access usage.Access, bind func(*pg.SelectStmt) (*scope.Relation, error)) (*scope.Relation, error) {
	for v := ns.Stored; v != nil; v = v.outer {
		if v.OID == view.OID {
			return nil, pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name)
		}
	}
	const maxUses = 10_000
	if ns.Usage.NoteUse(view, access); len(ns.Usage.Uses) > maxUses {
		return nil, pgerr.New(pgerr.StatementTooComplex, "statement reads more than %d tables and views", maxUses)
	}
	statements, err := parser.Parse(view.View.SQL)
	if err != nil {
		return nil, err
	}
	outer := ns.Stored
	ns.Stored = playBack(view.View)
	ns.Stored.OID, ns.Stored.owner, ns.Stored.outer = view.OID, ns.viewOwner(view), outer
	defer func() { ns.Stored = ns.Stored.outer }()
	r, err := bind(ViewSelect(statements[0]))
	if err != nil {
		return nil, err
	}
	for i, c := range view.Columns {
		r.Columns[i].Name, r.Columns[i].Table, r.Columns[i].Column = c.Name, view.OID, c.ID
	}
	return r, nil
}
