package engine

import (
	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

// intoClause finds the INTO of a SELECT, which in a set operation is on the first query.
func intoClause(stmt *pg.SelectStmt) *pg.IntoClause { return firstQuery(stmt).IntoClause }

func firstQuery(stmt *pg.SelectStmt) *pg.SelectStmt {
	for stmt.Larg != nil {
		stmt = stmt.Larg
	}
	return stmt
}

// selectInto turns SELECT INTO into CREATE TABLE AS.
func selectInto(stmt *pg.SelectStmt) *pg.CreateTableAsStmt {
	query := proto.Clone(stmt).(*pg.SelectStmt)
	firstQuery(query).IntoClause = nil
	return &pg.CreateTableAsStmt{Into: intoClause(stmt), Query: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}}
}

func (s *Session) createTableAs(stmt *pg.CreateTableAsStmt, params binder.Params) (string, error) {
	const command = "CREATE TABLE AS"
	if err := s.refuseIfReadOnly(command); err != nil {
		return "", err
	}
	node, params, err := s.resolveQuery(stmt.Query, params)
	if err != nil {
		return "", err
	}
	query, err := s.bindStatement(node, params)
	if err != nil {
		return "", err
	}
	if query.denied != nil && !stmt.Into.SkipData {
		return "", query.denied
	}
	if query.Write != nil {
		return "", pgerr.New(pgerr.WrongObjectType, "prepared statement is not a SELECT")
	}
	table, err := ddl.CreateTableFor(s, stmt.Into, stmt.IfNotExists, query.Output)
	if table != nil && stmt.Into.SkipData && stmt.Query.GetExecuteStmt() != nil {
		return commandTag("SELECT", 0), nil
	}
	if table == nil || stmt.Into.SkipData || err != nil {
		return command, err
	}
	fill, err := s.compile(params, func(b *binder.Binder) (*plan.Statement, error) { return b.Fill(table, query.Statement) })
	if err != nil {
		return "", err
	}
	count, err := s.run(fill, nil, discard)
	return commandTag("SELECT", count), err
}
