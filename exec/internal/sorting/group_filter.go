package sorting

import (
	"context"
	"math"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/internal/ordering"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// groupFilter drops, ahead of a Sort with a GroupBound, the rows that enough others of their group are known to come before.
// It judges by an abbreviation of one key, and follows only so many groups, so it may pass any number of unwanted rows.
type groupFilter struct {
	operator.Unary
	bound     *plan.GroupBound
	groupKeys *eval.List
	orderKey  *ordering.Keys
	table     *keyed.Table
	probe     *keyed.Probe
	room      int64
	held      operator.Holding

	// best has, for each group, the least abbreviations seen, in order. There are bound.Rows of them, at first the greatest possible.
	best        []int64
	abbreviator ordering.Abbreviator
	// It rests for some batches whenever it has not been worth its cost.
	seen, passed, resting int
	out                   vector.Batch
	kept                  []int32
}

// groupFilterBytes keeps its table in the processor's cache.
var groupFilterBytes = threshold.Of[int64](8<<20, 256)

func newGroupFilter(b operator.Builder, n *plan.Sort, input operator.Operator) *groupFilter {
	compiler, count := b.Over(n.Columns()), n.GroupBound.Keys
	keys := plan.KeyExprs(n.Keys[:count])
	f := &groupFilter{
		Unary: operator.Unary{Input: input}, bound: n.GroupBound, orderKey: ordering.NewKeys(compiler, n.Keys[count:count+1]),
		room: min(groupFilterBytes, b.Run.WorkMem()), held: b.Holding(),
	}
	if count > 0 {
		f.groupKeys, f.table, f.probe = compiler.CompileList(keys), keyed.NewTable(expr.Types(keys)), keyed.NewProbe(expr.Types(keys))
	}
	return f
}

func (f *groupFilter) Open(ctx context.Context) error {
	f.seen, f.passed, f.resting = 0, 0, 0
	return f.Input.Open(ctx)
}

func (f *groupFilter) Next() (*vector.Batch, error) {
	for {
		b, err := f.Input.Next()
		if f.resting--; err != nil || f.resting >= 0 {
			return b, err
		}
		f.out.Cols = b.Cols
		if f.out.Rows, err = f.narrow(b); err != nil {
			return nil, err
		}
		const trial, rest = 32 * vector.MaxRows, 256
		if f.seen, f.passed = f.seen+b.Len(), f.passed+f.out.Len(); f.seen >= trial {
			if f.passed > f.seen*7/8 && f.held.Size >= f.room {
				f.resting = rest
			}
			f.seen, f.passed = 0, 0
		}
		if f.out.Len() > 0 {
			return &f.out, nil
		}
	}
}

// oneGroup numbers the rows of a bound that has no keys.
var oneGroup [vector.MaxRows]int32

// groups numbers the group of each row. One that there is no room for is keyed.Absent.
func (f *groupFilter) groups(b *vector.Batch) ([]int32, error) {
	if f.table == nil {
		f.addGroups(1 - len(f.best)/f.bound.Rows)
		return oneGroup[:], nil
	}
	keys, err := f.groupKeys.Eval(b.Cols, b.Rows)
	if err != nil {
		return nil, err
	}
	if f.held.Size >= f.room || vector.LargestRow(keys, b.Rows) > f.room {
		f.probe.Find(f.table, keys, b.Rows)
		return f.probe.IDs, nil
	}
	f.probe.Add(f.table, keys, b.Rows)
	f.addGroups(len(f.probe.Added))
	return f.probe.IDs, f.held.Set(f.table.Size() + 8*int64(len(f.best)))
}

func (f *groupFilter) addGroups(n int) {
	for range n * f.bound.Rows {
		f.best = append(f.best, math.MaxInt64)
	}
}

func (f *groupFilter) narrow(b *vector.Batch) ([]int32, error) {
	groups, err := f.groups(b)
	if err != nil {
		return nil, err
	}
	key, err := f.orderKey.Eval(b.Cols, b.Rows)
	if err != nil {
		return nil, err
	}
	short, width := f.abbreviator.Abbreviate(key[0], b.Rows), f.bound.Rows
	f.kept = f.kept[:0]
	for _, i := range b.Rows {
		if groups[i] != keyed.Absent {
			best := f.best[int(groups[i])*width:][:width]
			if short[i] > best[width-1] {
				continue
			} else if at, ties := slices.BinarySearch(best, short[i]); !ties || !f.bound.Dense {
				copy(best[at+1:], best[at:])
				best[at] = short[i]
			}
		}
		f.kept = append(f.kept, i)
	}
	// Rows that later ones of the batch have overtaken go too.
	return slices.DeleteFunc(f.kept, func(i int32) bool {
		return groups[i] != keyed.Absent && short[i] > f.best[int(groups[i]+1)*width-1]
	}), nil
}

func (f *groupFilter) Close() {
	f.Input.Close()
	f.best = nil
	f.held.Release()
	if f.table != nil {
		f.table.Clear()
	}
}
