package dml

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/fromclause"
	"github.com/tributarydb/tributary/sql/binder/internal/query"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/trace"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

// Binder binds the writes of one statement.
type Binder struct {
	Names     *resolve.Names
	Vars      *scope.Vars
	Trace     *trace.Trace
	Coercer   *coerce.Coercer
	Scalar    *scalar.Binder
	From      *fromclause.Binder
	Query     *query.Binder
	Relations plan.Relations
}

// Statement binds an INSERT, an UPDATE, a DELETE or a MERGE, and refuses anything else.
func (b *Binder) Statement(node *pg.Node, s *scope.Scope) (*scope.Relation, error) {
	switch n := node.Node.(type) {
	case *pg.Node_InsertStmt:
		return b.Query.With(n.InsertStmt.WithClause, s, func(s *scope.Scope) (*scope.Relation, error) { return b.insert(n.InsertStmt, s) })
	case *pg.Node_UpdateStmt:
		return b.Query.With(n.UpdateStmt.WithClause, s, func(s *scope.Scope) (*scope.Relation, error) { return b.update(n.UpdateStmt, s) })
	case *pg.Node_DeleteStmt:
		return b.Query.With(n.DeleteStmt.WithClause, s, func(s *scope.Scope) (*scope.Relation, error) { return b.delete(n.DeleteStmt, s) })
	case *pg.Node_MergeStmt:
		if !s.Top {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "MERGE not supported in WITH query")
		}
		if n.MergeStmt.WithClause.GetRecursive() {
			return nil, pgerr.Syntax("WITH RECURSIVE is not supported for MERGE statement")
		}
		return b.Query.With(n.MergeStmt.WithClause, s, func(s *scope.Scope) (*scope.Relation, error) { return b.merge(n.MergeStmt, s) })
	}
	return nil, pgerr.Unsupported("%s", syntax.Describe(node))
}
