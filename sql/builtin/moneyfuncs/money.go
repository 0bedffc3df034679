// Package moneyfuncs declares the functions, operators, casts and aggregates of money.
// It is not offered as API.
package moneyfuncs

import (
	"math"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/aggfuncs"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	money := types.Money
	operator := func(name, op string, f func(a, b vector.Value) (vector.Value, error), right types.Type) builtin.Function {
		return builtin.Scalar(name, money, builtin.TryPairs(f), money, right).WithOp(op).RunsOnShards()
	}
	builtin.Register(builtin.Comparisons("cash_", money, money)...)
	for _, t := range (builtin.Types{types.Int2, types.Int4, types.Int8, types.Float4, types.Float8}) {
		name, times, over := t.Name, multiply, divide
		if t.Kind == vector.Float {
			name, times, over = strings.Replace(name, "float", "flt", 1), multiplyByFloat, divideByFloat
		}
		product := operator("cash_mul_"+name, "*", times, t)
		builtin.Register(product, product.Flipped(name+"_mul_cash"), operator("cash_div_"+name, "/", over, t))
	}
	// In PostgreSQL the casts depend on lc_monetary, and so are stable.
	cast := func(from, to types.Type, f func(vector.Value) (vector.Value, error)) builtin.Function {
		return builtin.CastOf(to.Name, from, to, builtin.Assignment, builtin.TryValues(f)).WithVolatility(builtin.Stable)
	}
	fromInteger := func(v vector.Value) (vector.Value, error) { return fromNumeric(decimal.FromInt64(v.Word)) }
	pick := func(name string, f func(a, b int64) int64) builtin.Function {
		return operator(name, "", func(a, b vector.Value) (vector.Value, error) { return vector.IntValue(f(a.Word, b.Word)), nil }, money)
	}
	builtin.Register(
		operator("cash_pl", "+", add, money), operator("cash_mi", "-", subtract, money), aggfuncs.Combining("sum", money, add),
		builtin.Scalar("cash_div_cash", types.Float8, builtin.TryPairs(ratio), money, money).WithOp("/").RunsOnShards(),
		pick("cashlarger", func(a, b int64) int64 { return max(a, b) }), pick("cashsmaller", func(a, b int64) int64 { return min(a, b) }),
		builtin.Scalar("cash_words", types.Text, builtin.MapValues(inWords), money).NeverFails().WithCost(20),
		cast(types.Int4, money, fromInteger), cast(types.Int8, money, fromInteger), cast(types.Numeric, money, fromNumeric),
		cast(money, types.Numeric, func(v vector.Value) (vector.Value, error) { return decimal.New(v.Word, 2), nil }),
	)
}

var errDivisionByZero = pgerr.New(pgerr.DivisionByZero, "division by zero")

func unless(overflowed bool, cents int64) (vector.Value, error) {
	if overflowed {
		return vector.Null, builtin.ErrIntRange(types.Money)
	}
	return vector.IntValue(cents), nil
}

func add(a, b vector.Value) (vector.Value, error) {
	sum := a.Word + b.Word
	return unless(sum > a.Word != (b.Word > 0), sum)
}

func subtract(a, b vector.Value) (vector.Value, error) {
	difference := a.Word - b.Word
	return unless(difference < a.Word != (b.Word > 0), difference)
}

func multiply(a, b vector.Value) (vector.Value, error) {
	product := a.Word * b.Word
	return unless(b.Word != 0 && product/b.Word != a.Word || a.Word == math.MinInt64 && b.Word == -1, product)
}

func divide(a, b vector.Value) (vector.Value, error) {
	if b.Word == 0 {
		return vector.Null, errDivisionByZero
	}
	return unless(a.Word == math.MinInt64 && b.Word == -1, a.Word/b.Word)
}

func rounded(cents float64) (vector.Value, error) {
	cents = math.RoundToEven(cents)
	return unless(math.IsNaN(cents) || cents < -1<<63 || cents >= 1<<63, int64(cents))
}

func multiplyByFloat(a, b vector.Value) (vector.Value, error) {
	return rounded(float64(a.Word) * b.Float())
}

func divideByFloat(a, b vector.Value) (vector.Value, error) {
	if b.Float() == 0 {
		return vector.Null, errDivisionByZero
	}
	return rounded(float64(a.Word) / b.Float())
}

func ratio(a, b vector.Value) (vector.Value, error) {
	if b.Word == 0 {
		return vector.Null, errDivisionByZero
	}
	return vector.FloatValue(float64(a.Word) / float64(b.Word)), nil
}

func fromNumeric(v vector.Value) (vector.Value, error) {
	if !decimal.Finite(v) {
		return vector.Null, pgerr.New(pgerr.FeatureNotSupported, "cannot convert %s to bigint", strings.Replace(strings.TrimPrefix(string(decimal.Append(nil, v)), "-"), "I", "i", 1))
	}
	v, err := decimal.Mul(v, decimal.FromInt64(100))
	if err == nil {
		v, err = decimal.Round(v, 0)
	}
	if err != nil {
		return v, err
	}
	cents, fits := decimal.ToInt64(v)
	if !fits {
		return vector.Null, builtin.ErrIntRange(types.Int8)
	}
	return vector.IntValue(cents), nil
}
