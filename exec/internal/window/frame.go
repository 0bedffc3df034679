package window

import (
	"cmp"
	"math"
	"sort"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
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
	keys, limit *vector.Vector
	order       types.Ordered
}

func newFrame(fixed eval.Compiler, spec plan.Frame, order []plan.SortKey, stored func(*expr.Expr) *vector.Vector) frame {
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
func (f *frame) locate(w *builtin.WindowRow, groups []int32) {
	whole := builtin.Span{Start: f.place(&f.start, w, groups), End: f.place(&f.end, w, groups)}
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
func (f *frame) place(b *frameBound, w *builtin.WindowRow, groups []int32) int32 {
	past := vector.BoolWord(b.isEnd)
	switch {
	case b.Unbounded && b.isEnd:
		return w.Partition.End
	case b.Unbounded:
		return w.Partition.Start
	case f.Unit == plan.RowsUnit:
		return int32(min(max(int64(w.Row)+b.steps+past, int64(w.Partition.Start)), int64(w.Partition.End)))
	case f.Unit == plan.GroupsUnit:
		return groups[min(max(int64(w.Group)+b.steps+past, 0), int64(len(groups)-1))]
	case b.keys == nil || b.keys.IsNull(w.Row):
		return groups[int64(w.Group)+past]
	}
	limit := b.limit.Value(w.Row)
	return w.Partition.Start + int32(sort.Search(int(w.Partition.Len()), func(i int) bool {
		return int64(f.compare(b, b.keys.Value(w.Partition.Start+int32(i)), limit)) >= past
	}))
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
