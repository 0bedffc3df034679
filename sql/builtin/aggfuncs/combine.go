package aggfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Combining is the row of an aggregate that applies an associative operation to its values.
func Combining(name string, t types.Type, combine func(a, b vector.Value) (vector.Value, error)) builtin.Function {
	fold := builtin.Fold{
		Initial: vector.Null, Strict: true,
		Step:   func(args []vector.Value) (vector.Value, error) { return combine(args[0], args[1]) },
		Finish: func(args []vector.Value) (vector.Value, error) { return args[0], nil },
	}
	start := func(*builtin.Site) builtin.Accumulator { return combination{fold.Accumulator()} }
	return builtin.AggregateOf(name, t, builtin.Types{t}, start, t).SelfMerging()
}

// combination is a fold whose state is its result.
type combination struct{ builtin.Accumulator }

func (c combination) Merge(state []*vector.Vector, rows, groups []int32) error {
	return mergeAsRows(c, state, rows, groups)
}

func (c combination) State(out []*vector.Vector, from, to int) error {
	return c.Result(out[0], from, to)
}
