package eval

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Predicate returns those of some rows for which a condition is true.
type Predicate func(cols []*vector.Vector, rows []int32) ([]int32, error)

// Predicate compiles the AND of conditions. Those that are nil always hold.
func (c Compiler) Predicate(conditions ...*expr.Expr) Predicate {
	var parts []Predicate
	for _, condition := range conditions {
		for _, part := range expr.Split(expr.And, condition) {
			parts = append(parts, c.selection(part))
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return func(cols []*vector.Vector, rows []int32) (_ []int32, err error) {
		for i := 0; i < len(parts) && len(rows) > 0 && err == nil; i++ {
			rows, err = parts[i](cols, rows)
		}
		return rows, err
	}
}

func (c Compiler) selection(e *expr.Expr) Predicate {
	switch {
	case e.Op == expr.Or:
		return c.anyOf(e.Args)
	case e.Op == expr.IsTrue:
		return c.Predicate(e.Args[0])
	case e.Op == expr.IsNull || e.Op == expr.IsNotNull:
		return c.keepWhere(e.Args[0], func(v *vector.Vector, i int32) bool { return v.IsNull(i) == (e.Op == expr.IsNull) })
	case e.Comparison() == 0:
		return c.keepWhere(e, func(v *vector.Vector, i int32) bool { return v.Words[i] != 0 && !v.IsNull(i) })
	}
	if key, compare, limit := WordTest(e); key != nil {
		return c.wordRange(key, compare, limit)
	}
	args, selectRows := c.CompileList(e.Args), builtin.NewSelector(e.Comparison(), e.Args[0].Type)
	var kept []int32
	return func(cols []*vector.Vector, rows []int32) ([]int32, error) {
		values, err := args.Eval(cols, rows)
		if err != nil {
			return nil, err
		}
		kept = slices.Grow(kept[:0], len(rows))
		rows = NonNull(&kept, values, rows)
		return selectRows(kept[:len(rows)], values[0], values[1], rows), nil
	}
}

func (c Compiler) keepWhere(e *expr.Expr, keep func(*vector.Vector, int32) bool) Predicate {
	value := c.Compile(e)
	var kept []int32
	return func(cols []*vector.Vector, rows []int32) ([]int32, error) {
		v, err := value(cols, rows)
		if err != nil {
			return nil, err
		}
		kept = slices.Grow(kept[:0], len(rows))[:len(rows)]
		n := 0
		for _, i := range rows {
			kept[n] = i
			n += int(vector.BoolWord(keep(v, i)))
		}
		return kept[:n], nil
	}
}

func (c Compiler) anyOf(conditions []*expr.Expr) Predicate {
	var parts []Predicate
	for _, condition := range conditions {
		parts = append(parts, c.Predicate(condition))
	}
	var failed, kept []int32
	return func(cols []*vector.Vector, rows []int32) ([]int32, error) {
		open := rows
		for i := 0; i < len(parts) && len(open) > 0; i++ {
			passed, err := parts[i](cols, open)
			if err != nil {
				return nil, err
			}
			failed = vector.Without(failed[:0], open, passed)
			open = failed
		}
		kept = vector.Without(kept[:0], rows, open)
		return kept, nil
	}
}

// WordTest reads a condition as "key Compare limit", where the key is of kind Int and the limit is Fixed.
// It returns no key for any other, or for <>.
func WordTest(e *expr.Expr) (key *expr.Expr, compare builtin.Comparison, limit *expr.Expr) {
	if compare = e.Comparison(); compare == 0 || compare == builtin.NotEqual || e.Args[0].Type.Kind != vector.Int {
		return nil, 0, nil
	}
	switch left, right := e.Args[0], e.Args[1]; {
	case right.Fixed():
		return left.Bare(), compare, right
	case left.Fixed():
		return right.Bare(), compare.Commuted(), left
	}
	return nil, 0, nil
}

// WordRange returns the words that pass a WordTest. If none does, least is above greatest.
func WordRange(compare builtin.Comparison, limit vector.Value) (least, greatest int64) {
	least, greatest = limit.Word, limit.Word
	switch {
	case limit.Null, compare == builtin.Less && least == math.MinInt64, compare == builtin.Greater && least == math.MaxInt64:
		return math.MaxInt64, math.MinInt64
	case compare&builtin.Less != 0:
		return math.MinInt64, greatest - vector.BoolWord(compare == builtin.Less)
	case compare&builtin.Greater != 0:
		return least + vector.BoolWord(compare == builtin.Greater), math.MaxInt64
	}
	return least, greatest
}

func (c Compiler) wordRange(keyExpr *expr.Expr, compare builtin.Comparison, limitExpr *expr.Expr) Predicate {
	key, limit := c.Compile(keyExpr), c.Compile(limitExpr)
	var kept []int32
	return func(cols []*vector.Vector, rows []int32) ([]int32, error) {
		v, err := key(cols, rows)
		if err != nil {
			return nil, err
		}
		bound, err := limit.Value()
		least, greatest := WordRange(compare, bound)
		if err != nil || least > greatest {
			return nil, err
		}
		kept = slices.Grow(kept[:0], len(rows))[:len(rows)]
		passed := selectRange(kept, v.Words, rows, least, uint64(greatest-least))
		if v.HasNulls() {
			passed = vector.NotNull(passed[:0], passed, v)
		}
		return passed, nil
	}
}

// selectRangeGeneric keeps the rows whose word is at most width above least. It has no branch to mispredict.
func selectRangeGeneric(dst []int32, words []int64, rows []int32, least int64, width uint64) []int32 {
	n := 0
	for _, i := range rows {
		dst[n] = i
		n += int(vector.BoolWord(uint64(words[i]-least) <= width))
	}
	return dst[:n]
}
