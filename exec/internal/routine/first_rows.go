package routine

import (
	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/syntax"
)

// FirstRows prepares a statement of which only the first n rows will be read. If it is a query with FOR UPDATE or
// the like, it gets a LIMIT. Rows are locked a batch at a time, or by a shard as it finds them, and PostgreSQL locks only those that are read.
func FirstRows(statement parser.Statement, n int64) parser.Statement {
	query, locks := statement.Node.GetSelectStmt(), false
	if query == nil || query.IntoClause != nil || query.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		return statement
	}
	syntax.Walk(query, func(m protoreflect.Message) {
		_, isLock := m.Interface().(*pg.LockingClause)
		locks = locks || isLock
	})
	if !locks {
		return statement
	}
	statement.Node = proto.Clone(statement.Node).(*pg.Node)
	query = statement.Node.GetSelectStmt()
	count := pg.MakeAConstIntNode(n, -1)
	if query.LimitCount != nil {
		least := &pg.MinMaxExpr{Op: pg.MinMaxOp_IS_LEAST, Args: []*pg.Node{query.LimitCount, count}, Location: -1}
		count = &pg.Node{Node: &pg.Node_MinMaxExpr{MinMaxExpr: least}}
	}
	query.LimitCount, query.LimitOption = count, pg.LimitOption_LIMIT_OPTION_COUNT
	return statement
}
