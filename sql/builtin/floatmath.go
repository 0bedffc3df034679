package builtin

import (
	"math"
	"math/big"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const radiansPerDegree = math.Pi / 180

var errInputRange = pgerr.New(pgerr.NumericValueOutOfRange, "input is out of range")

func init() {
	t := types.Float8
	total := func(name string, f func(float64) float64) { register(scalar(name, t, mapFloats(f), t)) }
	total("round", math.RoundToEven)
	total("trunc", math.Trunc)
	total("ceil", math.Ceil)
	total("ceiling", math.Ceil)
	total("floor", math.Floor)
	total("sign", func(x float64) float64 { return float64(step(x > 0) - step(x < 0)) })
	total("atan", math.Atan)
	total("atand", inDegrees(math.Atan))
	total("sinh", math.Sinh)
	total("cosh", math.Cosh)
	total("tanh", math.Tanh)
	total("asinh", math.Asinh)
	total("erf", math.Erf)
	total("erfc", math.Erfc)

	// These give NaN exactly where their argument is outside their domain.
	partial := func(name string, f func(float64) float64) {
		register(scalar(name, t, tryFloats(func(x float64) (float64, error) {
			if y := f(x); !math.IsNaN(y) || math.IsNaN(x) {
				return y, nil
			}
			return 0, errInputRange
		}), t))
	}
	partial("sin", math.Sin)
	partial("cos", math.Cos)
	partial("tan", math.Tan)
	partial("cot", func(x float64) float64 { return 1 / math.Tan(x) })
	partial("asin", math.Asin)
	partial("acos", math.Acos)
	partial("acosh", math.Acosh)
	partial("atanh", math.Atanh)
	partial("sind", sinDegrees)
	partial("cosd", cosDegrees)
	partial("tand", func(x float64) float64 { return plainZero(sinDegrees(x) / cosDegrees(x)) })
	partial("cotd", func(x float64) float64 { return plainZero(cosDegrees(x) / sinDegrees(x)) })
	partial("asind", inDegrees(math.Asin))
	partial("acosd", inDegrees(math.Acos))

	sqrt := scalar("dsqrt", t, tryFloats(floatSqrt), t).withOp("|/")
	cbrt := scalar("dcbrt", t, mapFloats(math.Cbrt), t).withOp("||/")
	power := scalar("dpow", t, floatPair(floatPower), t, t).withOp("^")
	log := scalar("log", t, logarithm(commonLog), t)
	register(
		sqrt, sqrt.alias("sqrt"), cbrt, cbrt.alias("cbrt"), power, power.alias("power"), power.alias("pow"), log, log.alias("log10"),
		scalar("ln", t, logarithm(naturalLog), t),
		scalar("exp", t, inFloatRange(math.Exp), t),
		scalar("degrees", t, inFloatRange(func(x float64) float64 { return x / radiansPerDegree }), t),
		scalar("radians", t, inFloatRange(func(x float64) float64 { return x * radiansPerDegree }), t),
		scalar("atan2", t, floatPair(func(y, x float64) (float64, error) { return math.Atan2(y, x), nil }), t, t),
		scalar("atan2d", t, floatPair(func(y, x float64) (float64, error) { return math.Atan2(y, x) / radiansPerDegree, nil }), t, t),
		scalar("pi", t, perRow(func(*Site, []vector.Value) (vector.Value, error) { return vector.FloatValue(math.Pi), nil })),
	)
}

func floatPair(f func(x, y float64) (float64, error)) Impl {
	return stateless(func(out *vector.Vector, args []*vector.Vector, rows []int32) (err error) {
		results, a, b := out.Floats(), args[0].Floats(), args[len(args)-1].Floats()
		for _, i := range rows {
			if results[i], err = f(a[i], b[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func tryFloats(f func(float64) (float64, error)) Impl {
	return floatPair(func(x, _ float64) (float64, error) { return f(x) })
}

// checkFloatRange refuses an infinite or zero result of a finite x that is not zero.
func checkFloatRange(result, x float64) (float64, error) {
	switch {
	case infinite(x) || x == 0:
	case infinite(result):
		return 0, errFloatOverflow
	case result == 0:
		return 0, errFloatUnderflow
	}
	return result, nil
}

func inFloatRange(f func(float64) float64) Impl {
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
	case infinite(y):
		return math.Pow(x, y), nil
	case y == math.Floor(y) && math.Abs(y) > 2 && math.Abs(y) < 1<<20 && math.Abs(x) > 0 && !infinite(x):
		return checkFloatRange(integerPower(x, int(y)), x)
	}
	return checkFloatRange(math.Pow(x, y), x)
}

// integerPower rounds once, as C does. math.Pow rounds at every squaring, which shows even in 10^-5.
func integerPower(x float64, n int) float64 {
	const precision = 128
	result, square := big.NewFloat(1).SetPrec(precision), big.NewFloat(x).SetPrec(precision)
	if n < 0 {
		square, n = square.Quo(result, square), -n
	}
	for ; n > 0; n >>= 1 {
		if n&1 != 0 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	f, _ := result.Float64()
	return f
}

func logarithm(f func(float64) float64) Impl {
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

// naturalLog scales subnormal numbers up, since math.Log mistakes them on some processors.
func naturalLog(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// commonLog is exact for powers of ten, which math.Log10 is not.
func commonLog(x float64) float64 {
	y := naturalLog(x) / math.Ln10
	if whole := math.Round(y); math.Abs(whole) < 400 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func plainZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

// inDegrees converts an inverse function's result, exactly for the angles whose ratios are exact.
func inDegrees(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		degrees := f(x) / radiansPerDegree
		if whole := math.Round(degrees); 2*x == math.Round(2*x) && math.Abs(degrees-whole) < 1e-13 {
			return whole
		}
		return degrees
	}
}

// sinDegrees reduces the angle before converting it, so that multiples of 30 come out exact.
func sinDegrees(x float64) float64 {
	x = math.Mod(x, 360)
	sign := math.Copysign(1, x)
	if x = math.Abs(x); x > 180 {
		x, sign = x-180, -sign
	}
	if x = min(x, 180-x); x == 30 {
		return sign / 2
	}
	return sign * math.Sin(x*radiansPerDegree)
}

func cosDegrees(x float64) float64 { return sinDegrees(90 - math.Abs(math.Remainder(x, 360))) }
