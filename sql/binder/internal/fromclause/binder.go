package fromclause

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/trace"
	"github.com/tributarydb/tributary/sql/plan"
)

// Binder binds the FROM clauses of one statement.
type Binder struct {
	Names     *resolve.Names
	Vars      *scope.Vars
	Trace     *trace.Trace
	Coercer   *coerce.Coercer
	Scalar    *scalar.Binder
	Relations plan.Relations
	Queries   Queries
}

// Queries binds the queries that an item of FROM stands for.
type Queries interface {
	// Subquery binds a subquery or a view, which the given locking clauses reach. If apart is set, it is not pulled up.
	Subquery(stmt *pg.SelectStmt, s *scope.Scope, locks []*pg.Node, apart bool) (*scope.Relation, error)
	// ReadCTE binds a reference to a WITH query.
	ReadCTE(c *scope.CTE, alias string) (*scope.Relation, error)
}
