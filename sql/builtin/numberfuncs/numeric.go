package numberfuncs

import (
	"math/bits"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	t := types.Numeric
	mod := builtin.Scalar("numeric_mod", t, numericPair(decimal.Mod), t, t).WithOp("%").RunsOnShards().WithCost(40)
	abs := builtin.Scalar("numeric_abs", t, builtin.MapValues(decimal.Abs), t).WithOp("@").RunsOnShards().NeverFails()
	builtin.Register(builtin.Comparisons("numeric_", t, t)...)
	builtin.Register(
		mod, mod.Alias("mod"), abs, abs.Alias("abs"),
		builtin.Scalar("numeric_add", t, addNumerics(1, (*decimal.Buffer).Add), t, t).WithOp("+").RunsOnShards().WithCost(2).FailsByOverflow(),
		builtin.Scalar("numeric_sub", t, addNumerics(-1, (*decimal.Buffer).Sub), t, t).WithOp("-").RunsOnShards().WithCost(2).FailsByOverflow(),
		builtin.Scalar("numeric_mul", t, mulNumerics, t, t).WithOp("*").RunsOnShards().WithCost(2).FailsByOverflow(),
		builtin.Scalar("numeric_div", t, divNumerics, t, t).WithOp("/").RunsOnShards().WithCost(40).FailsByOverflowOrZero(),
		builtin.Scalar("numeric_uminus", t, builtin.MapValues(decimal.Neg), t).WithOp("-").RunsOnShards().NeverFails(),
		builtin.Scalar("numeric_uplus", t, builtin.Stateless(builtin.CopyArgument), t).WithOp("+").RunsOnShards().NeverFails(),
	)
}

// combiner is a function of two values.
type combiner func(a, b vector.Value) (vector.Value, error)

// operation is a combiner that keeps its result in a buffer if it can.
type operation func(buffer *decimal.Buffer, a, b vector.Value) (vector.Value, error)

func (f operation) setRow(site *builtin.Site, buffer *decimal.Buffer, out *vector.Vector, args []*vector.Vector, i int32) error {
	a, b := args[0].Value(i), args[1].Value(i)
	if len(a.Bytes)+len(b.Bytes) > len(buffer) { // a wide number may have many digits
		if err := site.Interrupted(); err != nil {
			return err
		}
	}
	v, err := f(buffer, a, b)
	if err != nil {
		return err
	}
	return builtin.Store(site.Session, out, i, v)
}

func divNumerics(site *builtin.Site) builtin.Kernel {
	var buffer decimal.Buffer
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		for _, i := range rows {
			if err := operation((*decimal.Buffer).Div).setRow(site, &buffer, out, args, i); err != nil {
				return err
			}
		}
		return nil
	}
}

func numericPair(f combiner) builtin.Impl {
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) { return f(args[0], args[1]) })
}

// PackDecimal returns the word of a number, and whether the coefficient fits.
func PackDecimal(coefficient, scale int64) (word int64, ok bool) {
	word = coefficient<<vector.ScaleBits | scale
	return word, word>>vector.ScaleBits == coefficient && scale < vector.WideScale
}

// Most columns have one scale, and small values. The kernels first assume that, in loops with no branch,
// and note whether any row was otherwise. Only then do they go row by row.

var smallPowers = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// addSmall reports whether it has added all rows: each side has one scale, and no word is near overflow.
func addSmall(sums, a, b []int64, rows []int32, sign int64) bool {
	xScale, yScale := a[rows[0]]&vector.ScaleMask, b[rows[0]]&vector.ScaleMask
	scale := max(xScale, yScale)
	if scale == vector.WideScale || scale-min(xScale, yScale) >= int64(len(smallPowers)) {
		return false
	}
	xFactor, yFactor := smallPowers[scale-xScale], sign*smallPowers[scale-yScale]
	limit := int64(1) << (60 - bits.Len64(uint64(smallPowers[scale-min(xScale, yScale)])))
	var seen int64
	for _, i := range rows {
		x, y := a[i]-xScale, b[i]-yScale
		seen |= (x + limit) | (y + limit)
		sums[i] = x*xFactor + y*yFactor + scale
	}
	return seen&vector.ScaleMask == 0 && uint64(seen) < uint64(2*limit)
}

func addNumerics(sign int64, general operation) builtin.Impl {
	return func(site *builtin.Site) builtin.Kernel {
		var buffer decimal.Buffer
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			sums, a, b := out.Words, args[0].Words, args[1].Words
			if addSmall(sums, a, b, rows, sign) {
				return nil
			}
			for _, i := range rows {
				x, y := a[i], b[i]
				word, ok := PackDecimal(x>>vector.ScaleBits+sign*(y>>vector.ScaleBits), x&vector.ScaleMask)
				if ok && (x^y)&vector.ScaleMask == 0 {
					sums[i] = word
				} else if err := general.setRow(site, &buffer, out, args, i); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// mulSmall is to multiplying what addSmall is to adding.
func mulSmall(products, a, b []int64, rows []int32) bool {
	xScale, yScale := a[rows[0]]&vector.ScaleMask, b[rows[0]]&vector.ScaleMask
	scale := xScale + yScale
	var xBits, yBits int64 // have the highest bit of any magnitude, and any bit of a scale that differs
	for _, i := range rows {
		x, y := a[i]-xScale, b[i]-yScale
		xBits, yBits = xBits|(x^x>>63&^vector.ScaleMask), yBits|(y^y>>63&^vector.ScaleMask)
		products[i] = x*(y>>vector.ScaleBits) + scale
	}
	return scale < vector.WideScale && (xBits|yBits)&vector.ScaleMask == 0 &&
		bits.Len64(uint64(xBits|vector.ScaleMask))+bits.Len64(uint64(yBits|vector.ScaleMask))-vector.ScaleBits < 62
}

func mulNumerics(site *builtin.Site) builtin.Kernel {
	var buffer decimal.Buffer
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		products, a, b := out.Words, args[0].Words, args[1].Words
		if mulSmall(products, a, b, rows) {
			return nil
		}
		for _, i := range rows {
			x, y := a[i], b[i]
			product, lost := wideProduct(x>>vector.ScaleBits, y>>vector.ScaleBits)
			if word, ok := PackDecimal(product, x&vector.ScaleMask+y&vector.ScaleMask); ok && lost == 0 {
				products[i] = word
			} else if err := operation((*decimal.Buffer).Mul).setRow(site, &buffer, out, args, i); err != nil {
				return err
			}
		}
		return nil
	}
}

// Calculation chains numeric operations, and keeps the first error.
type Calculation struct{ Err error }

// Apply returns f(a, b), unless an earlier operation has failed.
func (c *Calculation) Apply(f combiner, a, b vector.Value) (result vector.Value) {
	if c.Err == nil {
		result, c.Err = f(a, b)
	}
	return result
}
