package window

import (
	"cmp"
	"math"
	"sort"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// frame finds the rows that a window call sees from each row.
type frame struct {
	plan.Frame
	start, end frameBound
	direction  types.Direction
}

type frameBound struct {
	plan.FrameBound
	isEnd            bool
	offset, negative eval.Evaluator
	// steps is the offset in rows or groups, signed.
	steps       int64
	keys, limit *operator.PagedColumn
	// last is where the search of the keys last ended.
	last  int32
	order types.Ordered
}

func newFrame(fixed eval.Compiler, spec plan.Frame, order []plan.SortKey, stored storeFunc) frame {
	bound := func(spec plan.FrameBound, isEnd bool) frameBound {
		b := frameBound{
			FrameBound: spec, isEnd: isEnd, offset: fixed.Compile(spec.Offset), negative: fixed.Compile(spec.Negative),
			keys: stored(spec.Key), limit: stored(spec.Limit),
		}
		if spec.Key != nil {
			b.order = spec.Key.Type.Order()
		}
		return b
	}
	f := frame{Frame: spec, start: bound(spec.Start, false), end: bound(spec.End, true)}
	if len(order) > 0 {
		f.direction = order[0].Direction
	}
	return f
}

func (f *frame) open() error { return cmp.Or(f.start.open("starting"), f.end.open("ending")) }

func (b *frameBound) open(which string) error {
	if b.offset == nil {
		return nil
	}
	offset, err := b.offset.Value()
	if err != nil {
		return err
	} else if offset.Null {
		return pgerr.New(pgerr.NullValueNotAllowed, "frame %s offset must not be null", which)
	}
	switch negative, err := b.negative.Value(); {
	case err != nil:
		return err
	case negative.True() && b.keys != nil:
		return pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")
	case negative.True():
		return pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", which)
	}
	b.steps = min(offset.Word, math.MaxInt32)
	if b.Preceding {
		b.steps = -b.steps
	}
	return nil
}

// locate sets the frame of the current row.
func (f *frame) locate(w *builtin.WindowRow, at *position) {
	whole := builtin.Span{Start: f.place(&f.start, w, at), End: f.place(&f.end, w, at)}
	within := func(start, end int32) builtin.Span {
		return builtin.Span{Start: max(start, whole.Start), End: min(end, whole.End)}
	}
	switch f.Exclude {
	case plan.ExcludeNothing:
		w.Frame[0] = whole
	case plan.ExcludeRow:
		w.Frame[0], w.Frame[2] = within(0, w.Row), within(w.Row+1, whole.End)
	default:
		w.Frame[0], w.Frame[2] = within(0, w.Peers.Start), within(w.Peers.End, whole.End)
		if f.Exclude == plan.ExcludeTies {
			w.Frame[1] = within(w.Row, w.Row+1)
		}
	}
}

// place returns the first row of the frame, or for its end the row after the last.
func (f *frame) place(b *frameBound, w *builtin.WindowRow, at *position) int32 {
	past := vector.BoolWord(b.isEnd)
	switch {
	case b.Unbounded && b.isEnd:
		return w.Partition.End
	case b.Unbounded:
		return w.Partition.Start
	case f.Unit == plan.RowsUnit:
		return int32(min(max(int64(w.Row)+b.steps+past, int64(w.Partition.Start)), int64(w.Partition.End)))
	case f.Unit == plan.GroupsUnit:
		return at.groupStart(int64(w.Group) + b.steps + past)
	case b.keys == nil || b.keys.Value(w.Row).Null:
		if b.isEnd {
			return w.Peers.End
		}
		return w.Peers.Start
	}
	limit := b.limit.Value(w.Row)
	b.last = searchNear(w.Partition, b.last, func(row int32) bool { return int64(f.compare(b, b.keys.Value(row), limit)) >= past })
	return b.last
}

// searchNear finds the first row of a span that passes a test, as all later ones do, or else its end.
// It looks in doubling steps from a guess, so a bound that moves little reads few pages.
func searchNear(span builtin.Span, guess int32, passes func(int32) bool) int32 {
	start, end := int(span.Start), int(span.End)
	low := min(max(int(guess), start), end)
	high := low
	for step := 1; high < end && !passes(int32(high)); step *= 2 {
		low, high = high+1, min(high+step, end)
	}
	for step := 1; low > start && passes(int32(low-1)); step *= 2 {
		low, high = max(low-step, start), low-1
	}
	return int32(low + sort.Search(high-low, func(i int) bool { return passes(int32(low + i)) }))
}

// compare says whether a key comes before or after a limit, in the window's order.
func (f *frame) compare(b *frameBound, key, limit vector.Value) int {
	switch {
	case key.Null && f.direction.NullsFirst:
		return -1
	case key.Null:
		return 1
	case f.direction.Descending:
		return b.order.Compare(limit, key)
	}
	return b.order.Compare(key, limit)
}
