package engine

import (
	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

// selectInto turns SELECT INTO into CREATE TABLE AS.
func selectInto(stmt *pg.SelectStmt) *pg.CreateTableAsStmt {
	query := proto.Clone(stmt).(*pg.SelectStmt)
	syntax.FirstQuery(query).IntoClause = nil
	return &pg.CreateTableAsStmt{Into: syntax.IntoClause(stmt), Query: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}}
}

func (s *Session) createTableAs(stmt *pg.CreateTableAsStmt, params binder.Params) (string, error) {
	const command = "CREATE TABLE AS"
	if err := s.RefuseIfReadOnly(command); err != nil {
		return "", err
	}
	node, params, err := s.resolveQuery(stmt.Query, params)
	if err != nil {
		return "", err
	}
	query, err := s.plans.BindStatement(node, params)
	if err != nil {
		return "", err
	}
	if query.Denied != nil && !stmt.Into.SkipData {
		return "", query.Denied
	}
	if query.Write != nil {
		return "", pgerr.New(pgerr.WrongObjectType, "prepared statement is not a SELECT")
	}
	table, err := ddl.CreateTableFor(s, stmt.Into, stmt.IfNotExists, query.Output)
	if table != nil && stmt.Into.SkipData && stmt.Query.GetExecuteStmt() != nil {
		return portals.CommandTag("SELECT", 0), nil
	}
	if table == nil || stmt.Into.SkipData || err != nil {
		return command, err
	}
	fill, err := s.plans.Compile(params, func(b *binder.Binder) (*plan.Statement, error) { return b.Fill(table, query.Statement) })
	if err != nil {
		return "", err
	}
	count, err := s.run(fill, nil, portals.Discard)
	return portals.CommandTag("SELECT", count), err
}
