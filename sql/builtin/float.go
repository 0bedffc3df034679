package builtin

import (
	"math"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Floats of both widths are held as float64, so a kernel depends only on its result's width, T.
type floating interface{ float32 | float64 }

var (
	errFloatOverflow  = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	errFloatUnderflow = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow")
)

func init() {
	registerFloatPair[float32]("float4", types.Float4, types.Float4, types.Float4)
	registerFloatPair[float64]("float8", types.Float8, types.Float8, types.Float8)
	registerFloatPair[float64]("float48", types.Float8, types.Float4, types.Float8)
	registerFloatPair[float64]("float84", types.Float8, types.Float8, types.Float4)
	for _, t := range (Types{types.Float4, types.Float8}) {
		abs := scalar(t.Name+"abs", t, mapFloats(math.Abs), t).withOp("@")
		register(
			abs, abs.alias("abs"),
			scalar(t.Name+"um", t, mapFloats(func(x float64) float64 { return -x }), t).withOp("-"),
			scalar(t.Name+"up", t, stateless(copyArgument), t).withOp("+"),
		)
	}
}

func registerFloatPair[T floating](prefix string, result, left, right types.Type) {
	register(comparisons(prefix, left, right)...)
	register(
		scalar(prefix+"pl", result, stateless(addFloats[T](1)), left, right).withOp("+"),
		scalar(prefix+"mi", result, stateless(addFloats[T](-1)), left, right).withOp("-"),
		scalar(prefix+"mul", result, stateless(mulFloats[T]), left, right).withOp("*"),
		scalar(prefix+"div", result, stateless(divFloats[T]), left, right).withOp("/"),
	)
}

func infinite(x float64) bool { return math.Abs(x) > math.MaxFloat64 }

// overflowed reports whether finite operands gave an infinite result.
func overflowed(result, x, y float64) bool { return infinite(result) && !infinite(x) && !infinite(y) }

// mapFloats is the Impl of a function of one float that cannot fail.
func mapFloats(f func(float64) float64) Impl {
	return stateless(func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		results, a := out.Floats(), args[0].Floats()
		for _, i := range rows {
			results[i] = f(a[i])
		}
		return nil
	})
}

func addFloats[T floating](sign float64) Kernel {
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		sums, a, b := out.Floats(), args[0].Floats(), args[1].Floats()
		for _, i := range rows {
			sum := float64(T(a[i] + sign*b[i]))
			if overflowed(sum, a[i], b[i]) {
				return errFloatOverflow
			}
			sums[i] = sum
		}
		return nil
	}
}

func mulFloats[T floating](out *vector.Vector, args []*vector.Vector, rows []int32) error {
	products, a, b := out.Floats(), args[0].Floats(), args[1].Floats()
	for _, i := range rows {
		x, y := a[i], b[i]
		product := float64(T(x * y))
		switch {
		case overflowed(product, x, y):
			return errFloatOverflow
		case product == 0 && x != 0 && y != 0:
			return errFloatUnderflow
		}
		products[i] = product
	}
	return nil
}

func divFloats[T floating](out *vector.Vector, args []*vector.Vector, rows []int32) error {
	quotients, a, b := out.Floats(), args[0].Floats(), args[1].Floats()
	for _, i := range rows {
		x, y := a[i], b[i]
		quotient := float64(T(x / y))
		switch {
		case y == 0 && !math.IsNaN(x):
			return errZeroDivisor
		case overflowed(quotient, x, 0):
			return errFloatOverflow
		case quotient == 0 && x != 0 && !infinite(y):
			return errFloatUnderflow
		}
		quotients[i] = quotient
	}
	return nil
}
