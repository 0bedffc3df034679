package window

import (
	"cmp"
	"context"
	"math/bits"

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

	pager *operator.Pager

	partition builtin.Span
	// levels has the nodes of those that a frame has needed.
	levels []columns
	picked *vector.Batch
}

// parents[i] is the node that has i as a child.
var parents = func() (parents [vector.MaxRows]int32) {
	for i := range parents {
		parents[i] = int32(i / 2)
	}
	return parents
}()

func newSegmentTree(call *expr.Expr, site *builtin.Site, pager *operator.Pager) (*segmentTree, error) {
	var kinds []vector.Kind
	for _, declared := range call.Func.Aggregate.State {
		actual, err := typing.ActualIn(call, declared)
		if err != nil {
			return nil, err
		}
		kinds = append(kinds, actual.Kind)
	}
	return &segmentTree{aggregate: call.Func.Aggregate, site: site, pager: pager, picked: vector.NewBatch(kinds)}, nil
}

func (t *segmentTree) clear() {
	for _, level := range t.levels {
		level.clear()
	}
	t.levels = nil
	operator.LetGo(t.picked)
}

// build makes the tree ready for a span of some width in a partition of args.
func (t *segmentTree) build(ctx context.Context, args columns, partition builtin.Span, width int32) error {
	if partition != t.partition {
		t.clear()
		t.partition = partition
	}
	for level := len(t.levels); level < bits.Len32(uint32(width)); level++ {
		t.levels = append(t.levels, newColumns(t.pager, t.picked.Kinds()))
		for from, count := int32(0), partition.Len()>>level; from < count; {
			n, err := t.addNodes(args, level, from, count)
			if err = cmp.Or(t.pager.Err(), err, operator.Stopped(ctx)); err != nil {
				return err
			}
			from += n
		}
	}
	return operator.Stopped(ctx)
}

// addNodes computes some of nodes from to to-1 of a level, starting with the first, and returns how many.
func (t *segmentTree) addNodes(args columns, level int, from, to int32) (int32, error) {
	state, nodes := t.aggregate.New(t.site), vector.NewBatch(t.picked.Kinds()).Cols
	below, start, children, groups, take := args, t.partition.Start+from, int32(1), vector.All(vector.MaxRows), state.Add
	if level > 0 {
		below, start, children, groups, take = t.levels[level-1], 2*from, 2, parents[:], state.Merge
	}
	n := max(1, (below.reach(start, start+children*(to-from))-start)/children)
	input := make([]*vector.Vector, len(below))
	for c, col := range below {
		input[c] = vector.New(col.Kind())
	}
	below.view(input, start, start+children*n)
	if err := t.pager.Err(); err != nil {
		return 0, err
	}
	state.Grow(int(n))
	if err := cmp.Or(take(input, vector.All(int(children*n)), groups), state.State(nodes, 0, int(n))); err != nil {
		return 0, err
	}
	t.levels[level].add(nodes, vector.All(int(n)))
	return n, nil
}

// cover returns the fewest states that make up a span, in order.
func (t *segmentTree) cover(span builtin.Span) *vector.Batch {
	t.picked.Reset(0)
	n := 0
	for from, to := span.Start-t.partition.Start, span.End-t.partition.Start; from < to; n++ {
		level := min(bits.TrailingZeros32(uint32(from)), bits.Len32(uint32(to-from))-1)
		for c, col := range t.levels[level] {
			t.picked.Cols[c].Append(col.Value(from >> level))
		}
		from += 1 << level
	}
	t.picked.Rows = vector.All(n)
	return t.picked
}
