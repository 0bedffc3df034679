package aggfuncs_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/tributarydb/tributary/sql/builtin"
	_ "github.com/tributarydb/tributary/sql/builtin/all"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func TestSplitAggregateEqualsUnsplit(t *testing.T) {
	const n = 101
	r := rand.New(rand.NewPCG(5, 6))
	for _, f := range builtin.All() {
		if f.Aggregate == nil || len(f.Args) != 1 || f.Args[0].Category != types.CategoryNumeric || f.Args[0].Kind == vector.Float {
			continue
		}
		for scales := 1; scales <= 2; scales++ {
			column := vector.New(f.Args[0].Kind)
			for range n {
				if word := int64(r.Uint64()); column.Kind == vector.Decimal {
					column.Append(decimal.New(word>>(12-6*scales), 2+r.IntN(scales)))
				} else if f.Args[0].Is(types.Money) { // its sum is no wider than it is
					column.Append(vector.IntValue(word / n))
				} else {
					column.Append(vector.IntValue(word >> (64 - 8*f.Args[0].Size)))
				}
			}
			start := func(groups int) builtin.Accumulator {
				a := f.Aggregate.New(&builtin.Site{Args: f.Args, Result: f.Result, Session: unlimited{}})
				a.Grow(groups)
				return a
			}
			groups := make([]int32, n)
			for i := range groups {
				groups[i] = r.Int32N(3) // the fourth stays empty
			}
			whole, parts, merged := start(1), start(4), start(1)
			args := []*vector.Vector{column}
			state := vector.NewBatch(types.Kinds(f.Aggregate.State)).Cols
			out := vector.New(f.Result.Kind)
			for _, err := range []error{
				whole.Add(args, vector.All(n), nil), whole.Result(out, 0, 1),
				parts.Add(args, vector.All(n), groups), parts.State(state, 0, 4),
				merged.Merge(state, vector.All(4), nil), merged.Result(out, 0, 1),
			} {
				if err != nil {
					t.Fatal(err)
				}
			}
			if !out.Value(0).Identical(out.Value(1)) {
				t.Errorf("%s(%s) is %v whole but %v split", f.Name, f.Args[0], out.Value(0), out.Value(1))
			}
		}
	}
}

// unlimited is the session of a kernel that needs only not to be stopped.
type unlimited struct{ builtin.Session }

func (unlimited) Context() context.Context { return context.Background() }
