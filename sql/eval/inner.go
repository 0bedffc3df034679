package eval

import (
	"context"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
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

func (c Compiler) attempt(e *expr.Expr) Evaluator {
	try, only := c.inner(e), []*vector.Vector{vector.New(e.Args[0].Type.Kind)}
	return c.mapping(e, func(v vector.Value) (vector.Value, error) {
		_, err := try.Eval(only, load(only[0], []vector.Value{v}))
		if cause := context.Cause(c.Session.Context()); cause != nil || !e.Type.IsRow() {
			return vector.BoolValue(err == nil), cause
		}
		failure, row := &pgerr.Error{}, []byte(nil)
		if err != nil {
			failure = pgerr.From(err)
		}
		for i, text := range []string{failure.Message, failure.Detail, failure.Hint, string(failure.Code)} {
			row = types.AppendField(row, e.Type.Fields[i], vector.Value{Bytes: []byte(text), Null: text == ""})
		}
		return vector.BytesValue(row), nil
	})
}
