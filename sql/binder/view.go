package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/plan"
)

// DefineView binds the query of a CREATE [MATERIALIZED] VIEW statement, and returns what to store and its columns.
func (b *Binder) DefineView(statement parser.Statement) (*catalog.ViewQuery, []plan.Output, error) {
	p := b.parts()
	p.names.Stored = &resolve.StoredNames{Recording: true}
	defer func() { p.names.Stored = nil }()
	r, err := p.query.SelectStatement(resolve.ViewSelect(statement), &scope.Scope{})
	if err != nil {
		return nil, nil, err
	}
	return p.names.Stored.Query(statement.Text), b.finish(r).Output, nil
}

// Populate binds the storing of the rows of a materialized view's query in a table.
func (b *Binder) Populate(view, into *catalog.Table) (*plan.Statement, error) {
	p := b.parts()
	r, err := p.names.WithinView(view, usage.Writes, func(stmt *pg.SelectStmt) (*scope.Relation, error) {
		return p.query.SelectStatement(stmt, &scope.Scope{})
	})
	if err != nil {
		return nil, err
	}
	return b.Fill(into, b.finish(r))
}

// WriteObstacle says why nothing can be inserted into a view, or returns "".
func (b *Binder) WriteObstacle(view *catalog.Table) (string, error) {
	return b.parts().dml.WriteObstacle(view)
}
