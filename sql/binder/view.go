package binder

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

// viewSelect returns the query of a CREATE VIEW or a CREATE MATERIALIZED VIEW.
func viewSelect(statement parser.Statement) *pg.SelectStmt {
	return cmp.Or(statement.Node.GetViewStmt().GetQuery(), statement.Node.GetCreateTableAsStmt().GetQuery()).GetSelectStmt()
}

// Populate binds the storing of the rows of a materialized view's query.
func (b *Binder) Populate(view *catalog.Table) (*plan.Statement, error) {
	r, err := b.withinView(view, Writes, func(stmt *pg.SelectStmt) (*relation, error) { return b.selectStatement(stmt, &scope{}) })
	if err != nil {
		return nil, err
	}
	return b.Fill(view, b.finish(r))
}

// DefineView binds the query of a CREATE [MATERIALIZED] VIEW statement, and returns what to store and its columns.
func (b *Binder) DefineView(statement parser.Statement) (*catalog.ViewQuery, []plan.Output, error) {
	b.view = &viewNames{recording: true}
	defer func() { b.view = nil }()
	r, err := b.selectStatement(viewSelect(statement), &scope{})
	if err != nil {
		return nil, nil, err
	}
	return b.view.query(statement.Text), b.finish(r).Output, nil
}

// withinView has bind work on a view's query, with the names as they were when the view was defined.
func (b *Binder) withinView(view *catalog.Table, access Access, bind func(*pg.SelectStmt) (*relation, error)) (*relation, error) {
	for v := b.view; v != nil; v = v.outer {
		if v.view == view.OID {
			return nil, pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name)
		}
	}
	const maxUses = 10_000
	if b.Uses = append(b.Uses, Use{view, access}); len(b.Uses) > maxUses {
		return nil, pgerr.New(pgerr.StatementTooComplex, "statement reads more than %d tables and views", maxUses)
	}
	statements, err := parser.Parse(view.View.SQL)
	if err != nil {
		return nil, err
	}
	outer := b.view
	b.view = playBack(view.View)
	b.view.view, b.view.owner, b.view.outer = view.OID, b.viewOwner(view), outer
	defer func() { b.view = b.view.outer }()
	r, err := bind(viewSelect(statements[0]))
	if err != nil {
		return nil, err
	}
	for i, c := range view.Columns {
		r.columns[i].Name, r.columns[i].Table, r.columns[i].Column = c.Name, view.OID, c.ID
	}
	return r, nil
}
