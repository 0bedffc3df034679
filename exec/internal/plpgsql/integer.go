package plpgsql

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// integer computes an integer or a boolean without vectors, which cost more than counting does.
// It gives up on a NULL or an error, and leaves those to the evaluator. That is safe, as it has no effects.
type integer func() (n int64, ok bool)

func isInteger(t types.Type) bool { return t.Domain == nil && (t.Is(types.Int4) || t.Is(types.Int8)) }

// integerOf returns nil unless e is all arithmetic on integers, or a comparison of such.
func (f *function) integerOf(e *expr.Expr) integer {
	switch {
	case !isInteger(e.Type) && !e.Type.Same(types.Bool):
		return nil
	case e.Op == expr.Const:
		n, ok := e.Value.Word, !e.Value.Null
		return func() (int64, bool) { return n, ok }
	case e.Op == expr.Param:
		v := &f.values[e.Index]
		return func() (int64, bool) { return v.Word, !v.Null }
	case e.Type.Is(types.Int8) &&
		(e.Op == expr.Relabel || e.Op == expr.Call && e.Func.Cast != builtin.NotACast) && isInteger(e.Args[0].Type):
		return f.integerOf(e.Args[0])
	case e.Op != expr.Call || len(e.Args) != 2 || !isInteger(e.Args[0].Type) || !isInteger(e.Args[1].Type):
		return nil
	}
	left := f.integerOf(e.Args[0])
	right := f.integerOf(e.Args[1])
	apply := integerOperators[e.Func.Op]
	narrow := e.Type.Is(types.Int4)
	if left == nil || right == nil || apply == nil {
		return nil
	}
	return func() (int64, bool) {
		a, leftOK := left()
		b, rightOK := right()
		n, ok := apply(a, b)
		return n, ok && leftOK && rightOK && (!narrow || n == int64(int32(n)))
	}
}

var integerOperators = map[string]func(a, b int64) (int64, bool){
	"+":  func(a, b int64) (int64, bool) { return a + b, (a+b > a) == (b > 0) },
	"-":  func(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) },
	"*":  func(a, b int64) (int64, bool) { return a * b, a == int64(int32(a)) && b == int64(int32(b)) },
	"/":  func(a, b int64) (int64, bool) { return a / max(b, 1), b > 0 },
	"%":  func(a, b int64) (int64, bool) { return a % max(b, 1), b > 0 },
	"=":  func(a, b int64) (int64, bool) { return vector.BoolWord(a == b), true },
	"<>": func(a, b int64) (int64, bool) { return vector.BoolWord(a != b), true },
	"<":  func(a, b int64) (int64, bool) { return vector.BoolWord(a < b), true },
	"<=": func(a, b int64) (int64, bool) { return vector.BoolWord(a <= b), true },
	">":  func(a, b int64) (int64, bool) { return vector.BoolWord(a > b), true },
	">=": func(a, b int64) (int64, bool) { return vector.BoolWord(a >= b), true },
}

// asInteger computes the expression as a value of type t, if it is known that no binding or casting is needed.
func (q *query) asInteger(t types.Type) (int64, bool) {
	if q.integer == nil || q.bound.Type.Def != t.Def {
		return 0, false
	}
	return q.integer()
}
