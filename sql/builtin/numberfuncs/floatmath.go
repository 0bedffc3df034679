package numberfuncs

import (
	"math"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/internal/libm"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const radiansPerDegree = math.Pi / 180

var errInputRange = pgerr.New(pgerr.NumericValueOutOfRange, "input is out of range")

func init() {
	t := types.Float8
	rounding := func(name string, f func(float64) float64) {
		builtin.Register(builtin.Scalar(name, t, mapFloats(f), t).RunsOnShards().NeverFails().WithCost(2))
	}
	rounding("round", math.RoundToEven)
	rounding("trunc", math.Trunc)
	rounding("ceil", math.Ceil)
	rounding("ceiling", math.Ceil)
	rounding("floor", math.Floor)
	rounding("sign", func(x float64) float64 { return float64(builtin.OneIf(x > 0) - builtin.OneIf(x < 0)) })

	// These are defined for every argument.
	total := func(name string, f func(float64) float64) {
		builtin.Register(builtin.Scalar(name, t, mapFloats(f), t).NeverFails().WithCost(20))
	}
	total("atan", libm.Atan)
	total("atand", func(x float64) float64 { return inDegrees(libm.Atan(x)) })
	total("sinh", libm.Sinh)
	total("cosh", libm.Cosh)
	total("tanh", libm.Tanh)
	total("asinh", libm.Asinh)
	total("erf", libm.Erf)
	total("erfc", libm.Erfc)

	// These give NaN exactly where their argument is outside their domain.
	partial := func(name string, f func(float64) float64) {
		builtin.Register(builtin.Scalar(name, t, tryFloats(func(x float64) (float64, error) {
			if y := f(x); !math.IsNaN(y) || math.IsNaN(x) {
				return y, nil
			}
			return 0, errInputRange
		}), t).WithCost(20))
	}
	partial("sin", libm.Sin)
	partial("cos", libm.Cos)
	partial("tan", libm.Tan)
	partial("cot", func(x float64) float64 { return 1 / libm.Tan(x) })
	partial("asin", libm.Asin)
	partial("acos", libm.Acos)
	partial("acosh", libm.Acosh)
	partial("atanh", libm.Atanh)
	partial("sind", sinDegrees)
	partial("cosd", cosDegrees)
	partial("tand", func(x float64) float64 { return ratioInDegrees(sinDegrees, cosDegrees, x) })
	partial("cotd", func(x float64) float64 { return ratioInDegrees(cosDegrees, sinDegrees, x) })
	partial("asind", asinDegrees)
	partial("acosd", acosDegrees)

	sqrt := builtin.Scalar("dsqrt", t, tryFloats(floatSqrt), t).WithOp("|/").WithCost(4)
	cbrt := builtin.Scalar("dcbrt", t, mapFloats(libm.Cbrt), t).WithOp("||/").NeverFails().WithCost(20)
	power := builtin.Scalar("dpow", t, floatPair(floatPower), t, t).WithOp("^").WithCost(20)
	log := builtin.Scalar("log", t, logarithm(libm.Log10), t).WithCost(20)
	builtin.Register(
		sqrt, sqrt.Alias("sqrt"), cbrt, cbrt.Alias("cbrt"), power, power.Alias("power"), power.Alias("pow"), log, log.Alias("log10"),
		builtin.Scalar("ln", t, logarithm(libm.Log), t).WithCost(20),
		builtin.Scalar("exp", t, inFloatRange(libm.Exp), t).WithCost(20),
		builtin.Scalar("degrees", t, inFloatRange(func(x float64) float64 { return x / radiansPerDegree }), t),
		builtin.Scalar("radians", t, inFloatRange(func(x float64) float64 { return x * radiansPerDegree }), t),
		builtin.Scalar("atan2", t, floatPair(func(y, x float64) (float64, error) { return libm.Atan2(y, x), nil }), t, t).NeverFails().WithCost(20),
		builtin.Scalar("atan2d", t, floatPair(func(y, x float64) (float64, error) { return inDegrees(libm.Atan2(y, x)), nil }), t, t).NeverFails().WithCost(20),
		builtin.Scalar("pi", t, builtin.PerRow(func(*builtin.Site, []vector.Value) (vector.Value, error) { return vector.FloatValue(math.Pi), nil })).NeverFails(),
	)
}

func floatPair(f func(x, y float64) (float64, error)) builtin.Impl {
	return builtin.Stateless(func(out *vector.Vector, args []*vector.Vector, rows []int32) (err error) {
		results, a, b := out.Floats(), args[0].Floats(), args[len(args)-1].Floats()
		for _, i := range rows {
			if results[i], err = f(a[i], b[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func tryFloats(f func(float64) (float64, error)) builtin.Impl {
	return floatPair(func(x, _ float64) (float64, error) { return f(x) })
}

// checkFloatRange refuses an infinite or zero result of a finite x that is not zero.
func checkFloatRange(result, x float64) (float64, error) {
	switch {
	case Infinite(x) || x == 0:
	case Infinite(result):
		return 0, ErrFloatOverflow
	case result == 0:
		return 0, errFloatUnderflow
	}
	return result, nil
}

func inFloatRange(f func(float64) float64) builtin.Impl {
	return tryFloats(func(x float64) (float64, error) { return checkFloatRange(f(x), x) })
}

func floatSqrt(x float64) (float64, error) {
	if x < 0 {
		return 0, decimal.ErrNegativeRoot
	}
	return math.Sqrt(x), nil
}

func floatPower(x, y float64) (float64, error) {
	switch {
	case x == 0 && y < 0:
		return 0, decimal.ErrZeroPower
	case x < 0 && y > math.Floor(y):
		return 0, decimal.ErrComplexPower
	case Infinite(y):
		return libm.Pow(x, y), nil
	}
	return checkFloatRange(libm.Pow(x, y), x)
}

func logarithm(f func(float64) float64) builtin.Impl {
	return tryFloats(func(x float64) (float64, error) {
		switch {
		case x == 0:
			return 0, decimal.ErrLogOfZero
		case x < 0:
			return 0, decimal.ErrLogOfNegative
		}
		return f(x), nil
	})
}
