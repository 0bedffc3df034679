package eval

import (
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

func (c Compiler) inner(e *expr.Expr) *List {
	return c.Over([]expr.Var{expr.InnerValue(e.Args[0].Type)}).CompileList(e.Inner)
}

func (c Compiler) constrain(e *expr.Expr) Evaluator {
	value, checks, only := c.Compile(e.Args[0]), c.inner(e), make([]*vector.Vector, 1)
	return func(cols []*vector.Vector, rows []int32) (_ *vector.Vector, err error) {
		if only[0], err = value(cols, rows); err == nil {
			_, err = checks.Eval(only, rows)
		}
		return only[0], err
	}
}

func (c Compiler) mapRow(e *expr.Expr) Evaluator {
	convert := c.inner(e)
	return c.apply(e, true, func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		converted, err := convert.Eval(args, rows)
		if err == nil {
			out.CopyRows(converted[0], rows)
		}
		return err
	})
}
