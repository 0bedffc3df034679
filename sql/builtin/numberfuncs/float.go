package numberfuncs

import (
	"math"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Floating is the width of a result. Floats of both widths are held as float64, so a kernel depends on nothing else.
type Floating interface{ float32 | float64 }

var (
	// ErrFloatOverflow refuses an infinite result of finite operands.
	ErrFloatOverflow  = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	errFloatUnderflow = pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow")
)

func init() {
	registerFloatPair[float32]("float4", types.Float4, types.Float4, types.Float4)
	registerFloatPair[float64]("float8", types.Float8, types.Float8, types.Float8)
	registerFloatPair[float64]("float48", types.Float8, types.Float4, types.Float8)
	registerFloatPair[float64]("float84", types.Float8, types.Float8, types.Float4)
	for _, t := range (builtin.Types{types.Float4, types.Float8}) {
		abs := builtin.Scalar(t.Name+"abs", t, mapFloats(math.Abs), t).WithOp("@").RunsOnShards().NeverFails()
		builtin.Register(
			abs, abs.Alias("abs"),
			builtin.Scalar(t.Name+"um", t, mapFloats(func(x float64) float64 { return -x }), t).WithOp("-").RunsOnShards().NeverFails(),
			builtin.Scalar(t.Name+"up", t, builtin.Stateless(builtin.CopyArgument), t).WithOp("+").RunsOnShards().NeverFails(),
		)
	}
}

func registerFloatPair[T Floating](prefix string, result, left, right types.Type) {
	builtin.Register(builtin.Comparisons(prefix, left, right)...)
	builtin.Register(
		builtin.Scalar(prefix+"pl", result, builtin.Stateless(addFloats[T](1)), left, right).WithOp("+").RunsOnShards(),
		builtin.Scalar(prefix+"mi", result, builtin.Stateless(addFloats[T](-1)), left, right).WithOp("-").RunsOnShards(),
		builtin.Scalar(prefix+"mul", result, builtin.Stateless(mulFloats[T]), left, right).WithOp("*").RunsOnShards(),
		builtin.Scalar(prefix+"div", result, builtin.Stateless(divFloats[T]), left, right).WithOp("/").RunsOnShards(),
	)
}

// Infinite reports whether x is an infinity of either sign.
func Infinite(x float64) bool { return math.Abs(x) > math.MaxFloat64 }

// Overflowed reports whether finite operands gave an infinite result.
func Overflowed(result, x, y float64) bool { return Infinite(result) && !Infinite(x) && !Infinite(y) }

// mapFloats is the Impl of a function of one float that cannot fail.
func mapFloats(f func(float64) float64) builtin.Impl {
	return builtin.Stateless(func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		results, a := out.Floats(), args[0].Floats()
		for _, i := range rows {
			results[i] = f(a[i])
		}
		return nil
	})
}

func addFloats[T Floating](sign float64) builtin.Kernel {
	return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		sums, a, b := out.Floats(), args[0].Floats(), args[1].Floats()
		for _, i := range rows {
			sum := float64(T(a[i] + sign*b[i]))
			if Overflowed(sum, a[i], b[i]) {
				return ErrFloatOverflow
			}
			sums[i] = sum
		}
		return nil
	}
}

func mulFloats[T Floating](out *vector.Vector, args []*vector.Vector, rows []int32) error {
	products, a, b := out.Floats(), args[0].Floats(), args[1].Floats()
	for _, i := range rows {
		x, y := a[i], b[i]
		product := float64(T(x * y))
		switch {
		case Overflowed(product, x, y):
			return ErrFloatOverflow
		case product == 0 && x != 0 && y != 0:
			return errFloatUnderflow
		}
		products[i] = product
	}
	return nil
}

func divFloats[T Floating](out *vector.Vector, args []*vector.Vector, rows []int32) error {
	quotients, a, b := out.Floats(), args[0].Floats(), args[1].Floats()
	for _, i := range rows {
		x, y := a[i], b[i]
		quotient := float64(T(x / y))
		switch {
		case y == 0 && !math.IsNaN(x):
			return errZeroDivisor
		case Overflowed(quotient, x, 0):
			return ErrFloatOverflow
		case quotient == 0 && x != 0 && !Infinite(y):
			return errFloatUnderflow
		}
		quotients[i] = quotient
	}
	return nil
}
