package builtin

import (
	"bytes"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Comparisons returns the six operators between two types that share an order. prefix starts their names.
func Comparisons(prefix string, left, right types.Type) []Function {
	var functions []Function
	for c := Less; c <= GreaterOrEqual; c++ {
		functions = append(functions, Function{
			Name: prefix + c.Suffix(), Op: c.String(), Args: Types{left, right}, Result: types.Bool,
			Compare: c, Impl: compareImpl(c), Cost: comparisonCost(left),
		})
	}
	return functions
}

func compareImpl(c Comparison) Impl {
	return func(site *Site) Kernel {
		if site.Args[0].Kind == vector.Int {
			return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
				results, x, y := out.Words, args[0].Words, args[1].Words
				for _, i := range rows {
					results[i] = vector.BoolWord(c.Accepts(compareWords(x[i], y[i])))
				}
				return nil
			}
		}
		selectRows := NewSelector(c, site.Args[0])
		var kept []int32
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			if cap(kept) < len(rows) {
				kept = make([]int32, len(rows))
			}
			clear(out.Words)
			for _, i := range selectRows(kept[:len(rows)], args[0], args[1], rows) {
				out.Words[i] = 1
			}
			return nil
		}
	}
}

// Selector returns the rows, none NULL, where a comparison holds between a and b.
// It writes them to dst, which is as long as rows and may be rows itself.
type Selector func(dst []int32, a, b *vector.Vector, rows []int32) []int32

// NewSelector picks the loop that compares values of type t.
func NewSelector(c Comparison, t types.Type) Selector {
	switch {
	case t.Kind == vector.Int:
		return c.selectWords
	case t.Kind == vector.Float:
		return c.selectFloats
	case t.Kind == vector.Decimal:
		return c.decimalSelector(t.Order())
	case t.EqualsBytewise() && (c == Equal || c == NotEqual):
		return c.selectSameBytes
	case t.Bytewise():
		return c.selectBytes
	}
	order := t.Order()
	return func(dst []int32, a, b *vector.Vector, rows []int32) []int32 {
		n := 0
		for _, i := range rows {
			dst[n] = i
			n += OneIf(c.Accepts(order.Compare(a.Value(i), b.Value(i))))
		}
		return dst[:n]
	}
}

func compareWords(a, b int64) int { return OneIf(a > b) - OneIf(a < b) }

func (c Comparison) selectWords(dst []int32, a, b *vector.Vector, rows []int32) []int32 {
	n, x, y := 0, a.Words, b.Words
	for _, i := range rows {
		dst[n] = i
		n += OneIf(c.Accepts(compareWords(x[i], y[i])))
	}
	return dst[:n]
}

func (c Comparison) selectFloats(dst []int32, a, b *vector.Vector, rows []int32) []int32 {
	n, x, y := 0, a.Words, b.Words
	for _, i := range rows {
		dst[n] = i
		n += OneIf(c.Accepts(compareWords(types.FloatRank(x[i]), types.FloatRank(y[i]))))
	}
	return dst[:n]
}

// decimalSelector compares words of equal scale as they are.
func (c Comparison) decimalSelector(order types.Ordered) Selector {
	return func(dst []int32, a, b *vector.Vector, rows []int32) []int32 {
		n := 0
		for _, i := range rows {
			x, y := a.Words[i], b.Words[i]
			outcome := compareWords(x, y)
			if scale := x & vector.ScaleMask; scale != y&vector.ScaleMask || scale == vector.WideScale {
				outcome = order.Compare(a.Value(i), b.Value(i))
			}
			dst[n] = i
			n += OneIf(c.Accepts(outcome))
		}
		return dst[:n]
	}
}

func (c Comparison) selectSameBytes(dst []int32, a, b *vector.Vector, rows []int32) []int32 {
	n, want := 0, c == Equal
	for _, i := range rows {
		dst[n] = i
		n += OneIf(bytes.Equal(a.Bytes(i), b.Bytes(i)) == want)
	}
	return dst[:n]
}

func (c Comparison) selectBytes(dst []int32, a, b *vector.Vector, rows []int32) []int32 {
	n := 0
	for _, i := range rows {
		dst[n] = i
		n += OneIf(c.Accepts(bytes.Compare(a.Bytes(i), b.Bytes(i))))
	}
	return dst[:n]
}

func comparisonCost(t types.Type) float32 {
	switch {
	case t.Kind != vector.Bytes:
		return 1
	case t.Bytewise():
		return 3
	}
	return 10 // the values are decoded
}
