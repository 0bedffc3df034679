package eval

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/selection"
	"github.com/tributarydb/tributary/sql/vector"
)

// Predicate returns those of some rows for which a condition is true.
type Predicate func(cols []*vector.Vector, rows []int32) ([]int32, error)

// Predicate compiles the AND of conditions. Those that are nil always hold.
func (c Compiler) Predicate(conditions ...*expr.Expr) Predicate {
	var tests []*expr.Expr
	for _, condition := range conditions {
		tests = append(tests, expr.Split(expr.And, condition)...)
	}
	var parts []Predicate
	for len(tests) > 0 {
		if n := leadingRange(tests); n > 0 {
			parts = append(parts, c.wordRange(tests[:n]))
			tests = tests[n:]
		} else {
			parts = append(parts, c.byEntry(tests[0], c.selection(tests[0])))
			tests = tests[1:]
		}
	}
	return allOf(parts)
}

func allOf(parts []Predicate) Predicate {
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
	case e.Op == expr.IsNull:
		return c.keepWhere(e.Args[0], selectNull)
	case e.Op == expr.IsNotNull:
		return c.keepWhere(e.Args[0], vector.NotNull)
	case e.Comparison() == 0:
		return c.keepWhere(e, selectTrue)
	}
	return c.comparison(e)
}

func (c Compiler) comparison(e *expr.Expr) Predicate {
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

// keepWhere gives keep an empty dst, with room for all the rows.
func (c Compiler) keepWhere(e *expr.Expr, keep func(dst, rows []int32, v *vector.Vector) []int32) Predicate {
	value := c.Compile(e)
	var kept []int32
	return func(cols []*vector.Vector, rows []int32) ([]int32, error) {
		v, err := value(cols, rows)
		if err != nil {
			return nil, err
		}
		kept = slices.Grow(kept[:0], len(rows))
		return keep(kept, rows, v), nil
	}
}

func selectNull(dst, rows []int32, v *vector.Vector) []int32 {
	if !v.HasNulls() {
		return dst
	}
	dst, n := dst[:len(rows)], 0
	for _, i := range rows {
		dst[n] = i
		n += int(vector.BoolWord(v.Nulls[i]))
	}
	return dst[:n]
}

func selectTrue(dst, rows []int32, v *vector.Vector) []int32 {
	dst = selection.Range(dst[:len(rows)], v.Words, rows, 1, math.MaxUint64-1) // any word but 0
	if v.HasNulls() {
		return vector.NotNull(dst[:0], dst, v)
	}
	return dst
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
