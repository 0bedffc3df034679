package window

import (
	"cmp"
	"context"
	"math/bits"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/typing"
	"github.com/tributarydb/tributary/sql/vector"
)

// segmentTree holds an aggregate's partial states over one partition. Node i of level k is the state of the
// 2^k rows from i*2^k on, so a span of n rows is covered by at most 2 log n nodes. Nodes are merged from left
// to right and nothing is ever subtracted, so aggregates that depend on order, or have no inverse, come out right.
type segmentTree struct {
	aggregate *builtin.Aggregate
	site      *builtin.Site

	partition builtin.Span
	// nodes has one level after another, and levels where each starts. Only those that a frame has needed are built.
	nodes  keyed.Store
	levels []int32

	numbers []int32
	picked  *vector.Batch
}

// parents[i] is the node that has i as a child.
var parents = func() (parents [vector.MaxRows]int32) {
	for i := range parents {
		parents[i] = int32(i / 2)
	}
	return parents
}()

func newSegmentTree(call *expr.Expr, site *builtin.Site) (*segmentTree, error) {
	var kinds []vector.Kind
	for _, declared := range call.Func.Aggregate.State {
		actual, err := typing.ActualIn(call, declared)
		if err != nil {
			return nil, err
		}
		kinds = append(kinds, actual.Kind)
	}
	return &segmentTree{aggregate: call.Func.Aggregate, site: site, nodes: keyed.NewStore(kinds), picked: vector.NewBatch(kinds)}, nil
}

func (t *segmentTree) clear() {
	t.nodes.Clear()
	t.levels = t.levels[:0]
	operator.LetGo(t.picked)
}

// build makes the tree ready for a span of some width in a partition of args.
func (t *segmentTree) build(ctx context.Context, held *operator.Holding, args []*vector.Vector, partition builtin.Span, width int32) error {
	if partition != t.partition {
		t.clear()
		t.partition = partition
	}
	for level := len(t.levels); level < bits.Len32(uint32(width)); level++ {
		t.levels = append(t.levels, t.nodes.Rows)
		const step = vector.MaxRows / 2
		for from, count := int32(0), partition.Len()>>level; from < count; from += step {
			before := t.nodes.Size()
			err := t.addNodes(args, level, from, min(from+step, count))
			if err = cmp.Or(err, held.Add(t.nodes.Size()-before), operator.Stopped(ctx)); err != nil {
				return err
			}
		}
	}
	return operator.Stopped(ctx)
}

// addNodes computes nodes from to to-1 of a level.
func (t *segmentTree) addNodes(args []*vector.Vector, level int, from, to int32) (err error) {
	n, state := int(to-from), t.aggregate.New(t.site)
	state.Grow(n)
	if level == 0 {
		err = state.Add(views(args, t.partition.Start+from, t.partition.Start+to), vector.All(n), vector.All(n))
	} else {
		below := t.levels[level-1]
		err = state.Merge(views(t.nodes.Cols, below+2*from, below+2*to), vector.All(2*n), parents[:])
	}
	if err != nil {
		return err
	}
	t.nodes.Rows += int32(n)
	return state.State(t.nodes.Cols, 0, n)
}

func views(cols []*vector.Vector, from, to int32) []*vector.Vector {
	parts := make([]*vector.Vector, len(cols))
	for c, col := range cols {
		parts[c] = vector.New(col.Kind)
		parts[c].View(col, from, to)
	}
	return parts
}

// cover returns the fewest states that make up a span, in order.
func (t *segmentTree) cover(span builtin.Span) *vector.Batch {
	t.numbers = t.numbers[:0]
	for from, to := span.Start-t.partition.Start, span.End-t.partition.Start; from < to; {
		level := min(bits.TrailingZeros32(uint32(from)), bits.Len32(uint32(to-from))-1)
		t.numbers = append(t.numbers, t.levels[level]+from>>level)
		from += 1 << level
	}
	t.nodes.Gather(t.picked.Cols, t.numbers)
	t.picked.Rows = vector.All(len(t.numbers))
	return t.picked
}
