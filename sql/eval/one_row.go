package eval

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// For one row, preparing vectors would cost more than computing. So a call that is known to get only row 0
// prepares them once, when it is compiled. Its kernel is the same as for a batch.

// withoutRelabels skips the casts that change nothing.
func withoutRelabels(e *expr.Expr) *expr.Expr {
	for e.Op == expr.Relabel || e.Op == expr.Call && e.Func.Impl == nil {
		e = e.Args[0]
	}
	return e
}

// oneRowCall is apply for one row, and a strict function whose result is not a string.
func (c Compiler) oneRowCall(e *expr.Expr, kernel builtin.Kernel) Evaluator {
	type param struct {
		index int
		word  *int64
	}
	type nested struct {
		compute Evaluator
		result  **vector.Vector
	}
	var params []param
	var others []nested
	args := make([]*vector.Vector, len(e.Args))
	for i, arg := range e.Args {
		args[i] = vector.New(arg.Type.Kind)
		switch arg = withoutRelabels(arg); {
		case arg.Op == expr.Const && !arg.Value.Null:
			args[i].Repeat(arg.Value, 1)
		case arg.Op == expr.Param && (arg.Type.Kind == vector.Int || arg.Type.Kind == vector.Float):
			args[i].Reset(1)
			params = append(params, param{arg.Index, &args[i].Words[0]})
		default:
			others = append(others, nested{c.argument(e, i), &args[i]})
		}
	}
	values, out := c.Params, vector.New(e.Type.Kind)
	return func(cols []*vector.Vector, rows []int32) (*vector.Vector, error) {
		null := false
		for _, other := range others {
			v, err := other.compute(cols, rows)
			if err != nil {
				return nil, err
			}
			if *other.result != v {
				*other.result = v
			}
			null = null || v.IsNull(0)
		}
		for _, p := range params {
			v := &(*values)[p.index]
			*p.word, null = v.Word, null || v.Null
		}
		if !out.IsOneWord() {
			out.Reset(1)
		}
		if null {
			out.SetNull(0)
			return out, nil
		}
		return out, kernel(out, args, rows)
	}
}
