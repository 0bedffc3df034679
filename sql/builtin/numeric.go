package builtin

import (
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	t := types.Numeric
	mod := scalar("numeric_mod", t, numericPair(decimal.Mod), t, t).withOp("%")
	abs := scalar("numeric_abs", t, mapValues(decimal.Abs), t).withOp("@")
	register(comparisons("numeric_", t, t)...)
	register(
		mod, mod.alias("mod"), abs, abs.alias("abs"),
		scalar("numeric_add", t, stateless(addNumerics(1, decimal.Add)), t, t).withOp("+"),
		scalar("numeric_sub", t, stateless(addNumerics(-1, decimal.Sub)), t, t).withOp("-"),
		scalar("numeric_mul", t, stateless(mulNumerics), t, t).withOp("*"),
		scalar("numeric_div", t, numericPair(decimal.Div), t, t).withOp("/"),
		scalar("numeric_uminus", t, mapValues(decimal.Neg), t).withOp("-"),
		scalar("numeric_uplus", t, stateless(copyArgument), t).withOp("+"),
	)
}

// combiner is a function of two values.
type combiner func(a, b vector.Value) (vector.Value, error)

func (f combiner) setRow(out *vector.Vector, args []*vector.Vector, i int32) error {
	v, err := f(args[0].Value(i), args[1].Value(i))
	if err == nil {
		out.Set(i, v)
	}
	return err
}

func numericPair(f combiner) Impl {
	return perRow(func(_ *Site, args []vector.Value) (vector.Value, error) { return f(args[0], args[1]) })
}

// mapValues is the Impl of a function of one value that cannot fail.
func mapValues(f func(vector.Value) vector.Value) Impl {
	return stateless(func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		for _, i := range rows {
			out.Set(i, f(args[0].Value(i)))
		}
		return nil
	})
}

// tryValues is mapValues for a function that can fail.
func tryValues(f func(vector.Value) (vector.Value, error)) Impl {
	return perRow(func(_ *Site, args []vector.Value) (vector.Value, error) { return f(args[0]) })
}

// packDecimal returns the word of a number, and whether the coefficient fits.
func packDecimal(coefficient, scale int64) (word int64, ok bool) {
	word = coefficient<<vector.ScaleBits | scale
	return word, word>>vector.ScaleBits == coefficient && scale < vector.WideScale
}

var smallPowers = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// addUnlike is the sum of two words whose scales differ, if that is easy.
func addUnlike(x, y, sign int64) (word int64, ok bool) {
	scale := max(x&vector.ScaleMask, y&vector.ScaleMask)
	xUp, yUp := uint64(scale-x&vector.ScaleMask), uint64(scale-y&vector.ScaleMask)
	const limit = 1 << 40 // a smaller word times any of the powers stays far from overflow
	if xUp >= uint64(len(smallPowers)) || yUp >= uint64(len(smallPowers)) || uint64(x+limit)|uint64(y+limit) >= 2*limit {
		return 0, false
	}
	return packDecimal(x>>vector.ScaleBits*smallPowers[xUp]+sign*(y>>vector.ScaleBits)*smallPowers[yUp], scale)
}

func addNumerics(sign int64, general combiner) Kernel {
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		sums, a, b := out.Words, args[0].Words, args[1].Words
		for _, i := range rows {
			x, y := a[i], b[i]
			word, ok := packDecimal(x>>vector.ScaleBits+sign*(y>>vector.ScaleBits), x&vector.ScaleMask)
			if (x^y)&vector.ScaleMask != 0 {
				word, ok = addUnlike(x, y, sign)
			}
			if ok {
				sums[i] = word
			} else if err := general.setRow(out, args, i); err != nil {
				return err
			}
		}
		return nil
	}
}

func mulNumerics(out *vector.Vector, args []*vector.Vector, rows []int32) error {
	products, a, b := out.Words, args[0].Words, args[1].Words
	for _, i := range rows {
		x, y := a[i], b[i]
		product, lost := wideProduct(x>>vector.ScaleBits, y>>vector.ScaleBits)
		if word, ok := packDecimal(product, x&vector.ScaleMask+y&vector.ScaleMask); ok && lost == 0 {
			products[i] = word
		} else if err := combiner(decimal.Mul).setRow(out, args, i); err != nil {
			return err
		}
	}
	return nil
}
