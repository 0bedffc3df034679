package eval

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/selection"
	"github.com/tributarydb/tributary/sql/vector"
)

// WordTest reads a condition as "key Compare limit", where the key is of kind Int and the limit is Fixed.
// It returns no key for any other, or for <>.
func WordTest(e *expr.Expr) (key *expr.Expr, compare builtin.Comparison, limit *expr.Expr) {
	if key, compare, limit = rangeTest(e); key == nil || key.Type.Kind != vector.Int {
		return nil, 0, nil
	}
	return key, compare, limit
}

// rangeTest is WordTest for keys of kind Decimal too, whose words are in order where their scales are equal.
func rangeTest(e *expr.Expr) (key *expr.Expr, compare builtin.Comparison, limit *expr.Expr) {
	compare = e.Comparison()
	if compare == 0 || compare == builtin.NotEqual || e.Args[0].Type.Kind != vector.Int && e.Args[0].Type.Kind != vector.Decimal {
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

// leadingRange counts the first conditions that test one key against a range, and can be done in one pass.
func leadingRange(conditions []*expr.Expr) (n int) {
	key, _, _ := rangeTest(conditions[0])
	if key == nil || key.Op != expr.Column && key.Type.Kind == vector.Decimal {
		return 0
	}
	for n = 1; n < len(conditions) && key.Op == expr.Column; n++ {
		// A limit that could fail must wait until some row has passed the tests before it.
		if other, _, limit := rangeTest(conditions[n]); !key.Equal(other) || len(limit.Args) > 0 || limit.Op == expr.Subquery {
			break
		}
	}
	return n
}

// wordRange compiles conditions that leadingRange has counted.
func (c Compiler) wordRange(conditions []*expr.Expr) Predicate {
	keyExpr, _, _ := rangeTest(conditions[0])
	key := c.Compile(keyExpr)
	compares := make([]builtin.Comparison, len(conditions))
	limits := make([]Evaluator, len(conditions))
	for i, e := range conditions {
		_, compare, limit := rangeTest(e)
		compares[i], limits[i] = compare, c.Compile(limit)
	}
	var general []Predicate
	for i := 0; i < len(conditions) && keyExpr.Type.Kind == vector.Decimal; i++ {
		general = append(general, c.comparison(conditions[i]))
	}
	slowly := allOf(general)
	var kept []int32
	return func(cols []*vector.Vector, rows []int32) ([]int32, error) {
		v, err := key(cols, rows)
		if err != nil {
			return nil, err
		}
		scale := v.Words[rows[0]] & vector.ScaleMask
		if general != nil && !sameScale(v.Words, rows, scale) {
			return slowly(cols, rows)
		}
		least, greatest := int64(math.MinInt64), int64(math.MaxInt64)
		for i, limit := range limits {
			bound, err := limit.Value()
			if err != nil {
				return nil, err
			} else if general != nil && !bound.Null && !rescale(&bound, scale) {
				return slowly(cols, rows)
			}
			low, high := WordRange(compares[i], bound)
			least, greatest = max(least, low), min(greatest, high)
			if least > greatest {
				return nil, nil
			}
		}
		kept = slices.Grow(kept[:0], len(rows))[:len(rows)]
		passed := selection.Range(kept, v.Words, rows, least, uint64(greatest-least))
		if v.HasNulls() {
			passed = vector.NotNull(passed[:0], passed, v)
		}
		return passed, nil
	}
}

func sameScale(words []int64, rows []int32, scale int64) bool {
	var differing int64
	if vector.Dense(rows) {
		for words = words[:len(rows)]; len(words) >= 4; words = words[4:] {
			differing |= (words[0] ^ scale) | (words[1] ^ scale) | (words[2] ^ scale) | (words[3] ^ scale)
		}
		rows = vector.All(len(words))
	}
	for _, i := range rows {
		differing |= words[i] ^ scale
	}
	return differing&vector.ScaleMask == 0 && scale != vector.WideScale
}

// rescale gives a number another scale, or reports that no word of that scale equals it.
func rescale(v *vector.Value, scale int64) bool {
	rounded, err := decimal.Round(*v, int(scale))
	if err != nil || rounded.Word&vector.ScaleMask != scale || decimal.Compare(rounded, *v) != 0 {
		return false
	}
	*v = rounded
	return true
}
