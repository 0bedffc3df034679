package plan

import "github.com/tributarydb/tributary/sql/expr"

// SubqueryKind says what a subquery in an expression yields.
type SubqueryKind uint8

// The kinds.
const (
	// Scalar is the one column of its one row, or NULL if there is no row.
	Scalar SubqueryKind = iota
	// Exists is whether there is a row.
	Exists
	// AnyRow is the OR of Test over its rows.
	AnyRow
	// ArrayOfRows is an array of its one column.
	ArrayOfRows
)

// Subquery is the plan of an expr.Subquery node. That node's arguments become the outer values Params.
type Subquery struct {
	Kind   SubqueryKind
	Input  Node
	Params []expr.Var
	// Result is the column of a Scalar or an ArrayOfRows. Test reads Input's columns and Params.
	Result expr.Var
	Test   *expr.Expr
	// Optimized keeps the optimizer from planning twice a subquery that stands in two places.
	Optimized bool
	// ForEachRow keeps it from being made a join.
	ForEachRow bool
}

// ReadsOuter returns the test for a reference to one of some outer values.
func ReadsOuter(params []expr.Var) func(*expr.Expr) bool {
	return func(e *expr.Expr) bool { return e.Op == expr.Outer && expr.Position(params, e.ID) >= 0 }
}

// Effects implements expr.Subplan.
func (s *Subquery) Effects() expr.Effects {
	effects := Effects(s.Input) | expr.EffectsOf(s.Test)
	if s.Kind == Scalar || s.Kind == ArrayOfRows && s.Result.Type.Elem != nil { // it may have two rows, or arrays that do not fit together
		effects |= expr.CanFail
	}
	return effects
}

// Needed returns the columns of its input that it reads.
func (s *Subquery) Needed() expr.Set {
	needed := expr.Columns(s.Test)
	if s.Kind == Scalar || s.Kind == ArrayOfRows {
		needed.Add(s.Result.ID)
	}
	return needed
}
