package builtin

import (
	"math"
	"math/big"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	t := types.Numeric
	power := scalar("numeric_power", t, numericPair(decimal.Power), t, t).withOp("^")
	ceil := scalar("ceil", t, tryValues(decimal.Ceil), t)
	log := scalar("log", t, tryValues(func(v vector.Value) (vector.Value, error) { return decimal.Log(decimal.FromInt64(10), v) }), t)
	register(
		power, power.alias("power"), power.alias("pow"), ceil, ceil.alias("ceiling"), log, log.alias("log10"),
		scalar("floor", t, tryValues(decimal.Floor), t),
		scalar("sign", t, mapValues(numericSign), t),
		scalar("sqrt", t, tryValues(decimal.Sqrt), t),
		scalar("exp", t, tryValues(decimal.Exp), t),
		scalar("ln", t, tryValues(decimal.Ln), t),
		scalar("log", t, numericPair(decimal.Log), t, t),
		scalar("div", t, numericPair(decimal.DivTrunc), t, t),
		scalar("gcd", t, numericPair(decimal.GCD), t, t),
		scalar("lcm", t, numericPair(decimal.LCM), t, t),
		scalar("scale", types.Int4, measureScale(decimal.Scale), t),
		scalar("min_scale", types.Int4, measureScale(decimal.MinScale), t),
		scalar("trim_scale", t, tryValues(trimScale), t),
		scalar("factorial", t, tryValues(factorial), types.Int8),
		scalar("width_bucket", types.Int4, perRow(widthBucket), t, t, t, types.Int4),
		scalar("width_bucket", types.Int4, perRow(widthBucket), types.Float8, types.Float8, types.Float8, types.Int4),
	)
	registerOptional(scalar("round", t, toScale(decimal.Round), t, types.Int4), 1)
	registerOptional(scalar("trunc", t, toScale(decimal.Trunc), t, types.Int4), 1)
}

func toScale(f func(vector.Value, int) (vector.Value, error)) Impl {
	return perRow(func(_ *Site, args []vector.Value) (vector.Value, error) { return f(args[0], int(wordOr(args, 1, 0))) })
}

func measureScale(f func(vector.Value) int) Impl {
	return mapValues(func(v vector.Value) vector.Value {
		if !decimal.Finite(v) {
			return vector.Null
		}
		return vector.IntValue(int64(f(v)))
	})
}

func numericSign(v vector.Value) vector.Value {
	if decimal.IsNaN(v) {
		return v
	}
	return decimal.FromInt64(int64(decimal.Sign(v)))
}

func trimScale(v vector.Value) (vector.Value, error) {
	if !decimal.Finite(v) {
		return v, nil
	}
	return decimal.Trunc(v, decimal.MinScale(v))
}

func factorial(n vector.Value) (vector.Value, error) {
	const firstTooLarge = 32178
	if n.Word < 0 {
		return vector.Null, pgerr.New(pgerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	}
	return decimal.FromBig(new(big.Int).MulRange(1, min(n.Word, firstTooLarge)), 0)
}

func widthBucket(site *Site, args []vector.Value) (vector.Value, error) {
	x, from, to, count := args[0], args[1], args[2], args[3].Word
	order, exact := site.Args[0].Order(), site.Args[0].Is(types.Numeric)
	nan := func(v vector.Value) bool { return exact && decimal.IsNaN(v) || !exact && math.IsNaN(v.Float()) }
	finite := func(v vector.Value) bool { return exact && decimal.Finite(v) || !exact && !infinite(v.Float()) }
	invalid := func(problem string) (vector.Value, error) {
		return vector.Null, pgerr.New(pgerr.InvalidArgumentForWidthBucketFunction, "%s", problem)
	}
	switch direction := order.Compare(to, from); {
	case count <= 0:
		return invalid("count must be greater than zero")
	case nan(x) || nan(from) || nan(to):
		return invalid("operand, lower bound, and upper bound cannot be NaN")
	case !finite(from) || !finite(to):
		return invalid("lower and upper bounds must be finite")
	case direction == 0:
		return invalid("lower bound cannot equal upper bound")
	case order.Compare(from, x) == direction:
		return vector.IntValue(0), nil
	case order.Compare(to, x) != direction:
		if count == math.MaxInt32 {
			return vector.Null, errIntRange(types.Int4)
		}
		return vector.IntValue(count + 1), nil
	case exact:
		var c calculation
		before := c.apply(decimal.Mul, c.apply(decimal.Sub, x, from), decimal.FromInt64(count))
		bucket, _ := decimal.ToInt64(c.apply(decimal.DivTrunc, before, c.apply(decimal.Sub, to, from)))
		return vector.IntValue(bucket + 1), c.err
	}
	offset, width := x.Float()-from.Float(), to.Float()-from.Float()
	if infinite(width) {
		offset, width = x.Float()/2-from.Float()/2, to.Float()/2-from.Float()/2
	}
	return vector.IntValue(min(int64(float64(count)*(offset/width))+1, count)), nil
}

// calculation chains numeric operations, and keeps the first error.
type calculation struct{ err error }

func (c *calculation) apply(f combiner, a, b vector.Value) (result vector.Value) {
	if c.err == nil {
		result, c.err = f(a, b)
	}
	return result
}
