package eval

import (
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Known compiles those of some Fixed expressions that can accepts. The result gives the value of one by
// its index, or false if it was not accepted or fails. An error is left to whoever needs the value for a row.
func (c Compiler) Known(exprs []*expr.Expr, can func(*expr.Expr) bool) func(int) (vector.Value, bool) {
	evaluators := make([]Evaluator, len(exprs))
	for i, e := range exprs {
		if can(e) {
			evaluators[i] = c.Compile(e)
		}
	}
	return func(i int) (vector.Value, bool) {
		if evaluators[i] == nil {
			return vector.Null, false
		}
		v, err := evaluators[i].Value()
		return v, err == nil
	}
}
