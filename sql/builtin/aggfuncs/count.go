package aggfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	start := func(*builtin.Site) builtin.Accumulator { return &counter{} }
	count := func(name string, args ...types.Type) builtin.Function {
		f := builtin.AggregateOf(name, types.Int8, builtin.Types{types.Int8}, start, args...).NeverFails()
		f.Aggregate.OnNoRows, f.Aggregate.Total = new(vector.IntValue(0)), builtin.Count
		return f
	}
	builtin.Register(count("count").SelfMerging(), count("count", types.Any).SelfMerging(), count("regr_count", types.Float8, types.Float8))
}

type counter struct{ builtin.GroupCells[int64] }

func (c *counter) Add(_ []*vector.Vector, rows, groups []int32) error {
	switch counts := c.Cells; {
	case groups == nil:
		counts[0] += int64(len(rows))
	case vector.Dense(rows):
		for _, g := range groups[:len(rows)] {
			counts[g]++
		}
	default:
		for _, i := range rows {
			counts[groups[i]]++
		}
	}
	return nil
}

func (c *counter) Merge(state []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		*c.At(groups, i) += state[0].Words[i]
	}
	return nil
}

func (c *counter) State(out []*vector.Vector, from, to int) error { return c.Result(out[0], from, to) }

func (c *counter) Result(out *vector.Vector, from, to int) error {
	first := out.Extend(to - from)
	copy(out.Words[first:], c.Cells[from:to])
	return nil
}
