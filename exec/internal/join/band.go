package join

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// fewestBanded is the number of right rows that repay being searched.
var fewestBanded = threshold.Of[int32](16, 2)

// bandIndex orders the right rows of a nested loop by the starts of their ranges, so that those which may overlap a left row's are one run.
// The join still tests its conditions on each pair. So if a bound cannot be computed it tries them all, and fails only where it would have.
type bandIndex struct {
	bounds *eval.List
	// stored has the start and the end of each right row. failed says that some are missing.
	stored  keyed.Store
	failed  bool
	compare func(a, b vector.Value) int
	// order has the rows with both bounds, and then keyed.Absent. It is nil if the index is not in use.
	order []int32
	// starts ascend with it, and so do reaches: the greatest end of each row and all before it.
	starts, reaches []vector.Value
}

// bandBytesPerRow covers a row's bounds in all their forms.
const bandBytesPerRow = 100

func newBandIndex(b operator.Builder, n *plan.Join) *bandIndex {
	if n.Band == nil {
		return nil
	}
	bounds := n.Band.Right[:]
	x := &bandIndex{bounds: b.Over(n.Right.Columns()).CompileList(bounds), compare: bounds[0].Type.Order().Compare}
	if x.stored = keyed.NewStore([]vector.Kind{bounds[0].Type.Kind, bounds[1].Type.Kind}); bounds[0].Type.Kind == vector.Int {
		x.compare = func(a, b vector.Value) int { return cmp.Compare(a.Word, b.Word) }
	}
	return x
}

func (x *bandIndex) add(b *vector.Batch) {
	bounds, err := x.bounds.Eval(b.Cols, b.Rows)
	if x.failed = x.failed || err != nil; !x.failed {
		x.stored.Add(bounds, b.Rows)
	}
}

func (x *bandIndex) size() int64 { return x.stored.Size() + bandBytesPerRow*int64(x.stored.Rows) }

func (x *bandIndex) usable() bool { return !x.failed && x.stored.Rows >= fewestBanded }

// link chains the rows in order. A row with a NULL bound matches nothing, and comes after them all.
func (x *bandIndex) link() keyed.Chains {
	start, end := x.stored.Cols[0], x.stored.Cols[1]
	all := vector.Sequence(nil, 0, x.stored.Rows)
	rows, unbounded := expr.Partition(all, func(row int32) bool { return !start.IsNull(row) && !end.IsNull(row) })
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Or(x.compare(start.Value(a), start.Value(b)), cmp.Compare(a, b)) })
	for k, row := range rows {
		reach := end.Value(row)
		if k > 0 && x.compare(x.reaches[k-1], reach) > 0 {
			reach = x.reaches[k-1]
		}
		x.starts, x.reaches = append(x.starts, start.Value(row)), append(x.reaches, reach)
	}
	x.order = slices.Concat(rows, unbounded, []int32{keyed.Absent})
	next := all
	for k, row := range x.order[:len(all)] {
		next[row] = x.order[k+1]
	}
	return keyed.Chains{Next: next}
}

// find sets the first right row of each left row's run, and the one after its last. With no bounds, each run has all the rows.
func (x *bandIndex) find(bounds []*vector.Vector, rows, heads, stops []int32) {
	for _, i := range rows {
		from, to := 0, len(x.order)-1
		if bounds != nil {
			from, to = x.run(bounds[0].Value(i), bounds[1].Value(i))
		}
		heads[i], stops[i] = x.order[from], x.order[to]
	}
}

func (x *bandIndex) run(start, end vector.Value) (from, to int) {
	if start.Null || end.Null {
		return 0, 0
	}
	to = sort.Search(len(x.starts), func(k int) bool { return x.compare(x.starts[k], end) > 0 })
	return sort.Search(to, func(k int) bool { return x.compare(x.reaches[k], start) >= 0 }), to
}

func (x *bandIndex) clear() {
	x.stored.Clear()
	x.failed, x.order, x.starts, x.reaches = false, nil, nil, nil
}
