package scope

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// Target is an entry of a select list. Its Output has no Var yet.
type Target struct {
	plan.Output
	Value *expr.Expr
	// Syntax is nil unless the entry was written out.
	Syntax *pg.Node
}

// MaxTargets is PostgreSQL's limit on the entries of a select list or a row.
const MaxTargets = 1664

// RowOf makes a row of some targets, whose types are settled.
func RowOf(targets []Target) *expr.Expr {
	fields, values := make([]types.Field, len(targets)), make([]*expr.Expr, len(targets))
	for i, t := range targets {
		fields[i], values[i] = types.Field{Name: t.Name, Type: t.Value.Type}, t.Value
	}
	return expr.New(expr.Row, types.RecordOf(fields), values...)
}
