package window

import (
	"cmp"
	"math"
	"slices"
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
	// spans has the frame of each row of the stretch, before any exclusion.
	spans []builtin.Span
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
	// rows has where it is for each row of the stretch.
	rows []int32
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

// locate sets spans.
func (f *frame) locate(s *stretch) {
	starts, ends := f.place(&f.start, s), f.place(&f.end, s)
	f.spans = slices.Grow(f.spans[:0], len(starts))[:len(starts)]
	for k := range f.spans {
		f.spans[k] = builtin.Span{Start: starts[k], End: ends[k]}
	}
}

// exclude sets the frame of the current row to what is left of its span.
func (f *frame) exclude(w *builtin.WindowRow, whole builtin.Span) {
	within := func(start, end int32) builtin.Span {
		return builtin.Span{Start: max(start, whole.Start), End: min(end, whole.End)}
	}
	if f.Exclude == plan.ExcludeRow {
		w.Frame[0], w.Frame[2] = within(0, w.Row), within(w.Row+1, whole.End)
		return
	}
	w.Frame[0], w.Frame[2] = within(0, w.Peers.Start), within(w.Peers.End, whole.End)
	if f.Exclude == plan.ExcludeTies {
		w.Frame[1] = within(w.Row, w.Row+1)
	}
}

// place returns, for each row of a stretch, the first row of its frame, or for the end the row after the last.
func (f *frame) place(b *frameBound, s *stretch) []int32 {
	b.rows = slices.Grow(b.rows[:0], len(s.positions))[:len(s.positions)]
	rows, positions, steps := b.rows, s.positions, b.steps+vector.BoolWord(b.isEnd)
	switch {
	case b.Unbounded:
		for k := range positions {
			rows[k] = b.edge(positions[k].partition)
		}
	case f.Unit == plan.RowsUnit:
		for k := range positions {
			partition := positions[k].partition
			rows[k] = int32(min(max(int64(s.Start)+int64(k)+steps, int64(partition.Start)), int64(partition.End)))
		}
	case f.Unit == plan.GroupsUnit:
		for k := range positions {
			rows[k] = s.groupStart(&positions[k], steps)
		}
	case b.keys == nil:
		for k := range positions {
			rows[k] = b.edge(positions[k].peers)
		}
	default:
		for k := range positions {
			rows[k] = f.search(b, s.Start+int32(k), &positions[k])
		}
	}
	return rows
}

func (b *frameBound) edge(span builtin.Span) int32 {
	if b.isEnd {
		return span.End
	}
	return span.Start
}

// search places a bound of a RANGE with an offset.
func (f *frame) search(b *frameBound, row int32, at *position) int32 {
	if b.keys.Kind() == vector.Int && !b.keys.HasNulls() {
		flip := -vector.BoolWord(f.direction.Descending)
		limit := b.limit.Word(row) ^ flip
		b.last = searchNear(at.partition, b.last, func(row int32) bool {
			key := b.keys.Word(row) ^ flip
			return key > limit || key == limit && !b.isEnd
		})
		return b.last
	} else if b.keys.Value(row).Null {
		return b.edge(at.peers)
	}
	limit, past := b.limit.Value(row), vector.BoolWord(b.isEnd)
	b.last = searchNear(at.partition, b.last, func(row int32) bool { return int64(f.compare(b, b.keys.Value(row), limit)) >= past })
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
