package numberfuncs

import (
	"math"
	"math/big"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	t := types.Numeric
	power := builtin.Scalar("numeric_power", t, numericPair(decimal.Power), t, t).WithOp("^").WithCost(1000)
	ceil := builtin.Scalar("ceil", t, builtin.TryValues(decimal.Ceil), t).RunsOnShards().WithCost(15)
	log := builtin.Scalar("log", t, builtin.TryValues(func(v vector.Value) (vector.Value, error) { return decimal.Log(decimal.FromInt64(10), v) }), t).WithCost(1000)
	builtin.Register(
		power, power.Alias("power"), power.Alias("pow"), ceil, ceil.Alias("ceiling"), log, log.Alias("log10"),
		builtin.Scalar("floor", t, builtin.TryValues(decimal.Floor), t).RunsOnShards().WithCost(15),
		builtin.Scalar("sign", t, builtin.MapValues(numericSign), t).RunsOnShards().NeverFails(),
		builtin.Scalar("sqrt", t, builtin.TryValues(decimal.Sqrt), t).WithCost(1000),
		builtin.Scalar("exp", t, builtin.TryValues(decimal.Exp), t).WithCost(1000),
		builtin.Scalar("ln", t, builtin.TryValues(decimal.Ln), t).WithCost(1000),
		builtin.Scalar("log", t, numericPair(decimal.Log), t, t).WithCost(1000),
		builtin.Scalar("div", t, numericPair(decimal.DivTrunc), t, t).RunsOnShards().WithCost(40),
		builtin.Scalar("gcd", t, numericPair(decimal.GCD), t, t).WithCost(40),
		builtin.Scalar("lcm", t, numericPair(decimal.LCM), t, t).WithCost(40),
		builtin.Scalar("scale", types.Int4, measureScale(decimal.Scale), t).RunsOnShards().NeverFails(),
		builtin.Scalar("min_scale", types.Int4, measureScale(decimal.MinScale), t).RunsOnShards().NeverFails(),
		builtin.Scalar("trim_scale", t, builtin.TryValues(trimScale), t).RunsOnShards().NeverFails(),
		builtin.Scalar("factorial", t, builtin.TryValues(factorial), types.Int8).WithCost(1000),
		builtin.Scalar("width_bucket", types.Int4, builtin.PerRow(widthBucket), t, t, t, types.Int4).RunsOnShards().AvailableSince(16).WithCost(40),
		builtin.Scalar("width_bucket", types.Int4, builtin.PerRow(widthBucket), types.Float8, types.Float8, types.Float8, types.Int4).WithCost(40),
	)
	builtin.RegisterOptional(builtin.Scalar("round", t, toScale(decimal.Round), t, types.Int4).RunsOnShards().WithCost(15), 1)
	builtin.RegisterOptional(builtin.Scalar("trunc", t, toScale(decimal.Trunc), t, types.Int4).RunsOnShards().WithCost(15), 1)
}

func toScale(f func(vector.Value, int) (vector.Value, error)) builtin.Impl {
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		return f(args[0], int(builtin.WordOr(args, 1, 0)))
	})
}

func measureScale(f func(vector.Value) int) builtin.Impl {
	return builtin.MapValues(func(v vector.Value) vector.Value {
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

func widthBucket(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	x, from, to, count := args[0], args[1], args[2], args[3].Word
	order, exact := site.Args[0].Order(), site.Args[0].Is(types.Numeric)
	nan := func(v vector.Value) bool { return exact && decimal.IsNaN(v) || !exact && math.IsNaN(v.Float()) }
	finite := func(v vector.Value) bool { return exact && decimal.Finite(v) || !exact && !Infinite(v.Float()) }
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
			return vector.Null, builtin.ErrIntRange(types.Int4)
		}
		return vector.IntValue(count + 1), nil
	case exact:
		var c Calculation
		before := c.Apply(decimal.Mul, c.Apply(decimal.Sub, x, from), decimal.FromInt64(count))
		bucket, _ := decimal.ToInt64(c.Apply(decimal.DivTrunc, before, c.Apply(decimal.Sub, to, from)))
		return vector.IntValue(bucket + 1), c.Err
	}
	offset, width := x.Float()-from.Float(), to.Float()-from.Float()
	if Infinite(width) {
		offset, width = x.Float()/2-from.Float()/2, to.Float()/2-from.Float()/2
	}
	return vector.IntValue(min(int64(float64(count)*(offset/width))+1, count)), nil
}
