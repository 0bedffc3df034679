package builtin

import (
	"slices"
	"unsafe"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// groupCells is embedded by accumulators that keep a cell for each group. The zero cell is an empty group.
type groupCells[C any] struct {
	cells []C
	extra int // bytes held outside the cells
}

func (g *groupCells[C]) Grow(n int) {
	if have := len(g.cells); n > have {
		if n > cap(g.cells) {
			g.cells = slices.Grow(g.cells, max(n-have, have))
		}
		g.cells = g.cells[:n]
	}
}

func (g *groupCells[C]) Size() int {
	var cell C
	return cap(g.cells)*int(unsafe.Sizeof(cell)) + g.extra
}

// at returns the cell of row i.
func (g *groupCells[C]) at(groups []int32, i int32) *C { return &g.cells[groupOf(groups, i)] }

func groupOf(groups []int32, i int32) int32 {
	if groups == nil {
		return 0
	}
	return groups[i]
}

func init() {
	start := func(*Site) Accumulator { return &counter{} }
	count := func(name string, args ...types.Type) Function {
		f := aggregateOf(name, types.Int8, Types{types.Int8}, start, args...).infallible()
		f.Aggregate.OnNoRows = new(vector.IntValue(0))
		return f
	}
	register(count("count"), count("count", types.Any), count("regr_count", types.Float8, types.Float8))
}

type counter struct{ groupCells[int64] }

func (c *counter) Add(_ []*vector.Vector, rows, groups []int32) error {
	switch counts := c.cells; {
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
		*c.at(groups, i) += state[0].Words[i]
	}
	return nil
}

func (c *counter) State(out []*vector.Vector, from, to int) error { return c.Result(out[0], from, to) }

func (c *counter) Result(out *vector.Vector, from, to int) error {
	first := out.Extend(to - from)
	copy(out.Words[first:], c.cells[from:to])
	return nil
}
