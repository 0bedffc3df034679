package query

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/aggregate"
	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/fromclause"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/trace"
	"github.com/tributarydb/tributary/sql/types"
)

// Binder binds the queries of one statement.
type Binder struct {
	Names      *resolve.Names
	Vars       *scope.Vars
	Trace      *trace.Trace
	Coercer    *coerce.Coercer
	Scalar     *scalar.Binder
	Aggregates *aggregate.Binder
	From       *fromclause.Binder
	Writes     Writer
	// Cursor is the query of the cursor that is being declared.
	Cursor *pg.SelectStmt
	// CursorTables lists the tables whose rows that query was made to identify.
	CursorTables []types.OID

	// rechecks counts the conditions bound a second time, for locked rows.
	rechecks int
}

// Writer binds the statements that change rows, which a WITH clause may hold.
type Writer interface {
	// Statement binds an INSERT, an UPDATE, a DELETE or a MERGE, and refuses anything else.
	Statement(node *pg.Node, s *scope.Scope) (*scope.Relation, error)
}

// Statement binds a SELECT, or has Writes bind any other statement.
func (b *Binder) Statement(node *pg.Node, s *scope.Scope) (*scope.Relation, error) {
	if stmt := node.GetSelectStmt(); stmt != nil {
		return b.SelectStatement(stmt, s)
	}
	return b.Writes.Statement(node, s)
}
