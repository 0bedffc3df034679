package syntax

import pg "github.com/pganalyze/pg_query_go/v5"

// IntoClause finds the INTO of a SELECT, which in a set operation is on the first query.
func IntoClause(stmt *pg.SelectStmt) *pg.IntoClause { return FirstQuery(stmt).IntoClause }

// FirstQuery returns the leftmost branch of a set operation, or any other query itself.
func FirstQuery(stmt *pg.SelectStmt) *pg.SelectStmt {
	for stmt.Larg != nil {
		stmt = stmt.Larg
	}
	return stmt
}
