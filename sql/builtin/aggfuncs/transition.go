package aggfuncs

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the steps of PostgreSQL's own aggregates, which users' aggregates are often made of. Ours keep their states in other forms.

// stateLayout says which of the moments each element of a float8[] is.
type stateLayout func(*moments) []*float64

func ofOne(m *moments) []*float64 { return []*float64{&m.n, &m.x, &m.xx} }

func ofPairs(m *moments) []*float64 { return []*float64{&m.n, &m.x, &m.xx, &m.y, &m.yy, &m.xy} }

func init() {
	double, state, sums := types.Float8, builtin.ArrayType(types.Float8), builtin.ArrayType(types.Int8)
	builtin.Register(
		builtin.Scalar("float4_accum", state, stateLayout(ofOne).accumulate(), state, types.Float4),
		builtin.Scalar("float8_accum", state, stateLayout(ofOne).accumulate(), state, double),
		builtin.Scalar("float8_combine", state, stateLayout(ofOne).combine(), state, state),
		builtin.Scalar("float8_regr_accum", state, stateLayout(ofPairs).accumulate(), state, double, double),
		builtin.Scalar("float8_regr_combine", state, stateLayout(ofPairs).combine(), state, state),
		finalFunction("avg", ofOne, func(m *moments) (float64, bool) { return m.x / m.n, true }),
		builtin.Scalar("int8_avg", types.Numeric, builtin.TryValues(averageOfSums), sums),
		builtin.Scalar("int8inc", types.Int8, addToCount(1), types.Int8),
		builtin.Scalar("int8inc_any", types.Int8, addToCount(1), types.Int8, types.Any),
		builtin.Scalar("int8dec", types.Int8, addToCount(-1), types.Int8),
		builtin.Scalar("int8dec_any", types.Int8, addToCount(-1), types.Int8, types.Any),
		builtin.Scalar("booland_statefunc", types.Bool, builtin.TestPairs(func(a, b vector.Value) bool { return a.True() && b.True() }), types.Bool, types.Bool).NeverFails(),
		builtin.Scalar("boolor_statefunc", types.Bool, builtin.TestPairs(func(a, b vector.Value) bool { return a.True() || b.True() }), types.Bool, types.Bool).NeverFails(),
	)
	for _, t := range (builtin.Types{types.Int2, types.Int4}) {
		builtin.Register(
			builtin.Scalar(t.Name+"_sum", types.Int8, builtin.PerRow(addToSum), types.Int8, t).NotStrict(),
			builtin.Scalar(t.Name+"_avg_accum", sums, addToSums(1), sums, t),
			builtin.Scalar(t.Name+"_avg_accum_inv", sums, addToSums(-1), sums, t),
		)
	}
}

// finalFunction is the one of an aggregate of floats.
func finalFunction(aggregate string, layout stateLayout, f statistic) builtin.Function {
	return builtin.Scalar("float8_"+aggregate, types.Float8, builtin.TryValues(func(state vector.Value) (vector.Value, error) {
		m, _, err := layout.read(state)
		return f.of(&m), err
	}), builtin.ArrayType(types.Float8))
}

func readState(state vector.Value, length int) (types.Array, error) {
	a := types.ReadArray(state)
	if len(a.Dimensions) != 1 || len(a.Elements) != length || slices.ContainsFunc(a.Elements, func(v vector.Value) bool { return v.Null }) {
		return a, pgerr.New(pgerr.InvalidParameterValue, "expected %d-element array", length)
	}
	return a, nil
}

func (layout stateLayout) read(state vector.Value) (m moments, a types.Array, err error) {
	fields := layout(&m)
	a, err = readState(state, len(fields))
	for i := 0; i < len(fields) && err == nil; i++ {
		*fields[i] = a.Elements[i].Float()
	}
	return m, a, err
}

// step returns a function that changes the state that is its first argument.
func (layout stateLayout) step(change func(m *moments, others []vector.Value) error) builtin.Impl {
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		m, a, err := layout.read(args[0])
		if err != nil {
			return vector.Null, err
		}
		err = change(&m, args[1:])
		for i, field := range layout(&m) {
			a.Elements[i] = vector.FloatValue(*field)
		}
		a.Dimensions[0].Lower = 1
		return a.Value(), err
	})
}

func (layout stateLayout) accumulate() builtin.Impl {
	return layout.step(func(m *moments, values []vector.Value) error {
		if len(values) == 1 {
			m.y, m.yy, m.xy = m.x, m.xx, m.xx
		}
		old := *m
		err := m.add(values[0].Float(), values[len(values)-1].Float(), len(values) == 1)
		if old.n == 0 { // an initial state may have sums, though it counts no row
			*m = moments{m.n, m.x + old.x, m.y + old.y, m.xx + old.xx, m.yy + old.yy, m.xy + old.xy}
		}
		return err
	})
}

func (layout stateLayout) combine() builtin.Impl {
	return layout.step(func(m *moments, others []vector.Value) error {
		o, _, err := layout.read(others[0])
		if err != nil {
			return err
		}
		return m.merge(o)
	})
}

func addToCount(n int64) builtin.Impl {
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		if count := args[0].Word; n > 0 && count == math.MaxInt64 || n < 0 && count == math.MinInt64 {
			return vector.Null, builtin.ErrIntRange(types.Int8)
		}
		return vector.IntValue(args[0].Word + n), nil
	})
}

// addToSum wraps around, as PostgreSQL's does: it takes four billion rows to get there.
func addToSum(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	switch {
	case args[0].Null:
		return args[1], nil
	case args[1].Null:
		return args[0], nil
	}
	return vector.IntValue(args[0].Word + args[1].Word), nil
}

// addToSums changes an array of a count and a sum.
func addToSums(sign int64) builtin.Impl {
	return builtin.TryPairs(func(state, value vector.Value) (vector.Value, error) {
		a, err := readState(state, 2)
		if err != nil {
			return vector.Null, err
		}
		a.Elements[0].Word += sign
		a.Elements[1].Word += sign * value.Word
		return a.Value(), nil
	})
}

func averageOfSums(state vector.Value) (vector.Value, error) {
	a, err := readState(state, 2)
	if err != nil || a.Elements[0].Word == 0 {
		return vector.Null, err
	}
	return decimal.Div(decimal.FromInt64(a.Elements[1].Word), decimal.FromInt64(a.Elements[0].Word))
}
