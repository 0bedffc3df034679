package numberfuncs

import (
	"math"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	// Casts up this ladder are implicit.
	ladder := builtin.Types{types.Int2, types.Int4, types.Int8, types.Numeric, types.Float4, types.Float8}
	for i, from := range ladder {
		for _, to := range ladder[i+1:] {
			builtin.Register(
				numberCastRow(from, to, builtin.Implicit),
				numberCastRow(to, from, builtin.Assignment),
			)
		}
	}
	unsigned := builtin.MapValues(func(v vector.Value) vector.Value { return vector.IntValue(int64(uint32(v.Word))) })
	signed := builtin.MapValues(func(v vector.Value) vector.Value { return vector.IntValue(int64(int32(v.Word))) })
	for i, t := range append(builtin.Types{types.OIDType}, types.RegTypes()...) {
		names := [...][2]string{{"oid", "int8"}, {}}[min(i, 1)] // the reg types borrow oid's functions
		builtin.Register(
			builtin.CastOf("", types.Int2, t, builtin.Implicit, unsigned).NeverFails(),
			builtin.CastOf("", types.Int4, t, builtin.Implicit, unsigned).NeverFails(),
			builtin.CastOf(names[0], types.Int8, t, builtin.Implicit, builtin.TryValues(int8ToOID)),
			builtin.CastOf("", t, types.Int4, builtin.Assignment, signed).NeverFails(),
			builtin.CastOf(names[1], t, types.Int8, builtin.Assignment, nil),
		)
	}
	for _, t := range types.RegTypes() {
		builtin.Register(builtin.CastOf("", types.OIDType, t, builtin.Implicit, nil), builtin.CastOf("", t, types.OIDType, builtin.Implicit, nil))
	}
	builtin.Register(
		builtin.CastOf("", types.Regproc, types.Regprocedure, builtin.Implicit, nil),
		builtin.CastOf("", types.Regprocedure, types.Regproc, builtin.Implicit, nil),
		builtin.CastOf("int4", types.Bool, types.Int4, builtin.Explicit, nil),
		builtin.CastOf("bool", types.Int4, types.Bool, builtin.Explicit, builtin.MapValues(func(v vector.Value) vector.Value {
			return vector.BoolValue(v.Word != 0)
		})).NeverFails(),
	)
	builtin.Register(builtin.Comparisons("oid", types.OIDType, types.OIDType)...)
	builtin.Register(builtin.Comparisons("tid", types.TID, types.TID)...)
	builtin.Register(builtin.Comparisons("bool", types.Bool, types.Bool)...)
}

func numberCastRow(from, to types.Type, context builtin.CastContext) builtin.Function {
	f := builtin.CastOf(to.Name, from, to, context, numberCast(from, to))
	// A numeric holds any number, and may itself be out of the range of a float.
	f.Infallible = to.Kind == vector.Decimal || context == builtin.Implicit && from.Kind != vector.Decimal
	if from.Kind == vector.Decimal || from.Kind == vector.Float && to.Kind == vector.Decimal {
		f.Cost = 15
	}
	return f
}

func numberCast(from, to types.Type) builtin.Impl {
	switch [2]vector.Kind{from.Kind, to.Kind} {
	case [2]vector.Kind{vector.Int, vector.Int}:
		if to.Size < from.Size {
			return checked(narrowInts(to))
		}
	case [2]vector.Kind{vector.Int, vector.Decimal}:
		return builtin.Stateless(intsToNumeric)
	case [2]vector.Kind{vector.Int, vector.Float}:
		if to.Is(types.Float4) {
			return builtin.Stateless(intsToFloat[float32])
		}
		return builtin.Stateless(intsToFloat[float64])
	case [2]vector.Kind{vector.Decimal, vector.Int}:
		return builtin.PerRow(numericToInt)
	case [2]vector.Kind{vector.Decimal, vector.Float}:
		return builtin.PerRow(numericToFloat)
	case [2]vector.Kind{vector.Float, vector.Int}:
		return checked(floatsToInt(to))
	case [2]vector.Kind{vector.Float, vector.Decimal}:
		digits := 15
		if from.Is(types.Float4) {
			digits = 6
		}
		return builtin.TryValues(func(v vector.Value) (vector.Value, error) { return decimal.FromFloat64(v.Float(), digits) })
	case [2]vector.Kind{vector.Float, vector.Float}:
		if to.Size < from.Size {
			return builtin.TryValues(narrowFloat)
		}
	}
	return nil
}

// spareBits is how much of a word an integer type leaves unused.
func spareBits(t types.Type) uint { return uint(64 - 8*t.Size) }

func narrowInts(to types.Type) wordLoop {
	spare := spareBits(to)
	return func(out, a, _ []int64, rows []int32) (overflow int64) {
		for _, i := range rows {
			n := a[i]
			out[i], overflow = n, overflow|(n^n<<spare>>spare)
		}
		return overflow
	}
}

func floatsToInt(to types.Type) wordLoop {
	low := float64(int64(math.MinInt64) >> spareBits(to))
	return func(out, a, _ []int64, rows []int32) (overflow int64) {
		for _, i := range rows {
			f := math.RoundToEven(math.Float64frombits(uint64(a[i])))
			inRange := f >= low && f < -low
			out[i], overflow = int64(f), overflow|vector.BoolWord(!inRange)
		}
		return overflow
	}
}

func intsToNumeric(out *vector.Vector, args []*vector.Vector, rows []int32) error {
	numerics, a := out.Words, args[0].Words
	for _, i := range rows {
		if word, ok := PackDecimal(a[i], 0); ok {
			numerics[i] = word
		} else {
			out.Set(i, decimal.FromInt64(a[i]))
		}
	}
	return nil
}

func intsToFloat[T Floating](out *vector.Vector, args []*vector.Vector, rows []int32) error {
	floats, a := out.Floats(), args[0].Words
	for _, i := range rows {
		floats[i] = float64(T(a[i]))
	}
	return nil
}

func numericToInt(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	n, ok := decimal.ToInt64(args[0])
	switch spare := spareBits(site.Result); {
	case decimal.IsNaN(args[0]):
		return vector.Null, pgerr.New(pgerr.FeatureNotSupported, "cannot convert NaN to %s", site.Result.SQLName)
	case !decimal.Finite(args[0]):
		return vector.Null, pgerr.New(pgerr.FeatureNotSupported, "cannot convert infinity to %s", site.Result.SQLName)
	case !ok || n<<spare>>spare != n:
		return vector.Null, builtin.ErrIntRange(site.Result)
	}
	return vector.IntValue(n), nil
}

func numericToFloat(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	if site.Result.Is(types.Float8) && args[0].Word&vector.ScaleMask != vector.WideScale {
		return vector.FloatValue(decimal.ToFloat64(args[0])), nil
	}
	return site.Result.ParseText(decimal.Append(nil, args[0]), nil)
}

func narrowFloat(v vector.Value) (vector.Value, error) {
	narrow := float64(float32(v.Float()))
	switch {
	case Overflowed(narrow, v.Float(), 0):
		return vector.Null, ErrFloatOverflow
	case narrow == 0 && v.Float() != 0:
		return vector.Null, errFloatUnderflow
	}
	return vector.FloatValue(narrow), nil
}

func int8ToOID(v vector.Value) (vector.Value, error) {
	if v.Word>>32 != 0 {
		return vector.Null, pgerr.New(pgerr.NumericValueOutOfRange, "OID out of range")
	}
	return v, nil
}
