package aggregate

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/syntax"
)

// Binder binds the aggregates, grouping sets and windows of one statement.
type Binder struct {
	Names   *resolve.Names
	Vars    *scope.Vars
	Coercer *coerce.Coercer
	Scalar  *scalar.Binder
}

// Call binds the call of an aggregate or of a window function.
func (b *Binder) Call(n *pg.FuncCall, s *scope.Scope) (*expr.Expr, error) {
	switch {
	case n.Over != nil:
		return b.windowCall(n, s)
	case scalar.IsHypothetical(n):
		return b.hypotheticalCall(syntax.Strings(n.Funcname)[len(n.Funcname)-1], n, s)
	}
	return b.aggregateCall(n, s)
}
