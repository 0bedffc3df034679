package window

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// frameAggregator computes an aggregate over one frame after another, in the cheapest of four ways:
//   - A frame that has not changed shares the last result.
//   - A frame that has only grown at its end adds the new rows to the last state.
//   - A wide frame merges a few states from a segment tree, if the aggregate has a partial state.
//   - Any other frame adds all its rows to a new state.
//
// The commonest aggregates need none of those, as long as a wordAggregator will do the work.
//
// Its spans count only the rows that the aggregate takes in, and not those dropped by FILTER or for a NULL argument.
type frameAggregator struct {
	function *builtin.Function
	site     *builtin.Site
	tree     *segmentTree // nil if the aggregate has no partial state
	// narrow is the most rows that a frame has without using the tree.
	narrow int32

	words *wordAggregator // or nil
	// byWords is set until words declines the rows that the window holds.
	byWords     bool
	takenFrames []builtin.Span

	pager  *operator.Pager
	all    columns
	filter *operator.PagedColumn // or nil
	// args has the rows that are taken in: all, or else kept. Then row i of before counts those taken in before the window's row i.
	args, kept columns
	before     *operator.PagedColumn

	// Each new state is the next group of one accumulator, which saves allocating one for every frame.
	state  builtin.Accumulator
	group  int
	groups []int32
	// covered is the frame that the group holds, and last its result.
	covered [3]builtin.Span
	last    vector.Value
	view    []*vector.Vector
}

var (
	narrowFrame = threshold.Of[int32](32, 2)
	// Floats round by the order in which they are added. Up to this width, that is PostgreSQL's order.
	narrowFloatFrame = threshold.Of[int32](1024, 32)
)

// An accumulator is replaced once it has this many groups or bytes, since only its last group is of use.
const (
	frameGroups     = 256
	frameGroupBytes = 64 << 10
)

func newFrameAggregator(call *expr.Expr, site *builtin.Site, pager *operator.Pager, args columns, filter *operator.PagedColumn) (a *frameAggregator, err error) {
	kinds := types.Kinds(site.Args)
	a = &frameAggregator{
		function: call.Func, site: site, narrow: narrowFrame, pager: pager, all: args, filter: filter,
		kept: newColumns(pager, kinds), before: pager.Column(vector.Int), view: vector.NewBatch(kinds).Cols,
	}
	if len(call.Func.Aggregate.State) == 0 {
		return a, nil
	}
	if a.tree, err = newSegmentTree(call, site, pager); err == nil && slices.Contains(a.tree.picked.Kinds(), vector.Float) {
		a.narrow = narrowFloatFrame
	}
	return a, err
}

// load starts on the n rows that the window holds.
func (a *frameAggregator) load(ctx context.Context, n int32) error {
	err := a.takeIn(ctx, n)
	a.byWords = err == nil && a.words != nil && a.words.load(a.args)
	return err
}

// takeIn sets args.
func (a *frameAggregator) takeIn(ctx context.Context, n int32) error {
	strict := !a.function.CalledOnNull
	if a.args = a.all; a.filter == nil && (!strict || !slices.ContainsFunc(a.all, (*operator.PagedColumn).HasNulls)) {
		return nil
	}
	a.args = a.kept
	var rows []int32
	var counts vector.Vector
	taken := int64(0)
	for from, to := int32(0), int32(0); from < n; from = to {
		to = a.all.reach(from, n)
		a.all.view(a.view, from, to)
		if rows = vector.Sequence(rows, 0, to-from); a.filter != nil {
			rows = slices.DeleteFunc(rows, func(i int32) bool { return !a.filter.Value(from + i).True() })
		}
		for c := 0; strict && c < len(a.view); c++ {
			rows = vector.NotNull(rows[:0], rows, a.view[c])
		}
		a.kept.add(a.view, rows)
		counts.Reset(int(to - from))
		for i, rest := int32(0), rows; i < to-from; i++ {
			if counts.Words[i] = taken; len(rest) > 0 && rest[0] == i {
				taken, rest = taken+1, rest[1:]
			}
		}
		a.before.AppendRows(&counts, vector.All(counts.Len()))
		if err := cmp.Or(a.pager.Err(), operator.Stopped(ctx)); err != nil {
			return err
		}
	}
	a.before.Append(vector.IntValue(taken))
	return nil
}

func (a *frameAggregator) clear() {
	a.state, a.last = nil, vector.Null
	a.kept.clear()
	a.before.Clear()
	forget(a.view)
	if a.words != nil {
		a.words.clear()
	}
	if a.tree != nil {
		a.tree.clear()
	}
}

func (a *frameAggregator) size() (size int64) {
	if a.state != nil {
		size = int64(a.state.Size())
	}
	if a.words != nil {
		size += a.words.size()
	}
	return size
}

// computeByWords makes results hold the aggregate of each frame, or else clears byWords.
func (a *frameAggregator) computeByWords(results *vector.Vector, frames []builtin.Span) (err error) {
	if a.before.Len() > 0 {
		a.takenFrames = a.takenFrames[:0]
		for _, frame := range frames {
			a.takenFrames = append(a.takenFrames, a.taken(frame))
		}
		frames = a.takenFrames
	}
	a.byWords, err = a.words.compute(results, frames)
	return err
}

// taken translates a span of the window's rows to one of args.
func (a *frameAggregator) taken(span builtin.Span) builtin.Span {
	if a.before.Len() == 0 {
		return span
	}
	return builtin.Span{Start: int32(a.before.Word(span.Start)), End: int32(a.before.Word(span.End))}
}

// spans returns a row's frame with no empty span before another, and no two that touch.
func (a *frameAggregator) spans(w *builtin.WindowRow) (frame [3]builtin.Span, rows int32) {
	n := 0
	for _, span := range w.Frame {
		if span.Len() == 0 {
			continue
		}
		span = a.taken(span)
		rows += span.Len()
		if n > 0 && frame[n-1].End == span.Start {
			frame[n-1].End = span.End
		} else if span.Len() > 0 {
			frame[n] = span
			n++
		}
	}
	return frame, rows
}

// append adds the aggregate of a row's frame to results. Between calls, results may only be reset.
func (a *frameAggregator) append(ctx context.Context, results *vector.Vector, w *builtin.WindowRow) (err error) {
	frame, rows := a.spans(w)
	was := a.covered
	a.covered = frame
	switch {
	case a.state != nil && frame == was:
		a.repeat(results)
		return nil
	case a.state != nil && frame[1].Len() == 0 && was[1].Len() == 0 && frame[0].Start == was[0].Start && frame[0].End > was[0].End:
		err = a.add(ctx, builtin.Span{Start: was[0].End, End: frame[0].End})
	default:
		a.restart()
		// Most frames span their partition or grow from its first row's, and are not worth building a tree for.
		partition := a.taken(w.Partition)
		merges := a.tree != nil && rows > a.narrow && frame[0] != partition && w.Row > w.Partition.Start
		for i := 0; i < len(frame) && frame[i].Len() > 0 && err == nil; i++ {
			if merges {
				err = a.merge(ctx, partition, frame[i])
			} else {
				err = a.add(ctx, frame[i])
			}
		}
	}
	if err == nil {
		err = a.state.Result(results, a.group, a.group+1)
	}
	if err == nil {
		a.last = results.Value(int32(results.Len() - 1))
	}
	return err
}

// repeat appends the last result again. Within a batch, its rows share one copy of a long value.
func (a *frameAggregator) repeat(results *vector.Vector) {
	i := results.Extend(1)
	if i > 0 && !a.last.Null {
		results.Words[i] = results.Words[i-1]
		return
	}
	results.Set(i, a.last) // a reset leaves the heap's bytes in place, so last is still whole
	a.last = results.Value(i)
}

func (a *frameAggregator) restart() {
	if a.group++; a.state == nil || a.group == frameGroups || a.state.Size() > frameGroupBytes {
		a.state, a.group = a.function.Aggregate.New(a.site), 0
	}
	a.state.Grow(a.group + 1)
}

// inGroup puts n rows in the current group.
func (a *frameAggregator) inGroup(n int) []int32 {
	if a.group == 0 {
		return nil
	}
	a.groups = slices.Grow(a.groups[:0], n)[:n]
	for i := range a.groups {
		a.groups[i] = int32(a.group)
	}
	return a.groups
}

func (a *frameAggregator) add(ctx context.Context, span builtin.Span) error {
	for from, to := span.Start, int32(0); from < span.End; from = to {
		to = a.args.reach(from, span.End)
		a.args.view(a.view, from, to)
		if err := cmp.Or(a.pager.Err(), operator.Stopped(ctx)); err != nil {
			return err
		}
		if err := a.state.Add(a.view, vector.All(int(to-from)), a.inGroup(int(to-from))); err != nil {
			return err
		}
		if to < span.End { // a state may be as large as its frame
			if err := a.site.Session.Reserve(a.size()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *frameAggregator) merge(ctx context.Context, partition, span builtin.Span) error {
	if err := a.tree.build(ctx, a.args, partition, span.Len()); err != nil {
		return err
	}
	states := a.tree.cover(span)
	if err := a.pager.Err(); err != nil {
		return err
	}
	return a.state.Merge(states.Cols, states.Rows, a.inGroup(states.Len()))
}
