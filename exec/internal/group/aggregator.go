package group

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// aggregator feeds one aggregate function, applying its FILTER, DISTINCT and ORDER BY.
type aggregator struct {
	function *builtin.Function
	site     *builtin.Site
	state    builtin.Accumulator
	merges   bool
	filter   eval.Predicate
	args     *eval.List
	live     []int32

	// For DISTINCT and ORDER BY, a row is its arguments and then its group.
	withGroup []*vector.Vector
	group     vector.Vector
	seen      *keyed.Table
	probe     *keyed.Probe
	order     *keyed.Encoder
	held      *keyed.Sorter
}

func newAggregator(compiler eval.Compiler, call *plan.AggregateCall, phase plan.Phase) *aggregator {
	a := &aggregator{function: call.Call.Func, site: compiler.Site(call.Call), merges: phase.ReadsStates()}
	if a.merges {
		a.filter, a.args = compiler.Predicate(call.StateFilter), compiler.CompileList(expr.Exprs(call.State))
		return a
	}
	a.filter, a.args = compiler.Predicate(call.Filter), compiler.CompileList(call.Call.Args)
	rowTypes := append(expr.Types(call.Call.Args), types.Int4)
	order := call.Order
	if call.Distinct {
		a.seen, a.probe = keyed.NewTable(rowTypes), keyed.NewProbe(rowTypes)
		if call.ShowsOrder() {
			order = slices.Concat(order, plan.Ascending(call.Call.Args))
		}
	}
	if len(order) > 0 {
		a.order, a.held = keyed.NewEncoder(compiler, order), keyed.NewSorter(types.Kinds(rowTypes))
	}
	return a
}

func (a *aggregator) start(groups int) {
	a.state = a.function.Aggregate.New(a.site)
	a.state.Grow(groups)
}

func (a *aggregator) size() int64 {
	size := int64(a.state.Size())
	if a.seen != nil {
		size += a.seen.Size()
	}
	if a.held != nil {
		size += a.held.Footprint()
	}
	return size
}

func (a *aggregator) clear() {
	a.state = nil
	if a.seen != nil {
		a.seen.Clear()
	}
	if a.held != nil {
		a.held.Clear()
	}
}

// add takes in rows, of which row i is in group groups[i], or in the only group if groups is nil.
func (a *aggregator) add(cols []*vector.Vector, rows, groups []int32) (err error) {
	if rows, err = a.filter(cols, rows); err != nil || len(rows) == 0 {
		return err
	}
	args, err := a.args.Eval(cols, rows)
	switch {
	case err != nil:
		return err
	case a.merges:
		return a.state.Merge(args, rows, groups)
	case !a.function.CalledOnNull:
		rows = eval.NonNull(&a.live, args, rows)
	}
	if a.seen != nil || a.held != nil {
		a.group.Fill(vector.IntValue(0), vector.Extent(rows))
		for i := 0; i < len(rows) && groups != nil; i++ {
			a.group.Words[rows[i]] = int64(groups[rows[i]])
		}
		a.withGroup = append(append(a.withGroup[:0], args...), &a.group)
		if err := a.site.Session.Reserve(vector.SizeOf(args, rows)); err != nil {
			return err
		}
	}
	if a.seen != nil {
		a.probe.Add(a.seen, a.withGroup, rows)
		rows = a.probe.Added
	}
	switch {
	case len(rows) == 0:
		return nil
	case a.held == nil:
		return a.state.Add(args, rows, groups)
	}
	keys, err := a.order.Encode(cols, rows)
	if err == nil {
		a.held.AddKeyed(a.withGroup, keys, rows)
	}
	return err
}

// finish feeds the rows that were held back to be sorted.
func (a *aggregator) finish(ctx context.Context) error {
	if a.held == nil {
		return nil
	}
	order, err := a.held.Order(ctx)
	width := len(a.site.Args)
	args := vector.NewBatch(types.Kinds(a.site.Args)).Cols
	groups := make([]int32, min(len(order), vector.MaxRows))
	for rows := range slices.Chunk(order, vector.MaxRows) {
		for c, arg := range args {
			arg.Gather(a.held.Cols[c], rows)
		}
		for k, i := range rows {
			groups[k] = int32(a.held.Cols[width].Words[i])
		}
		if err := a.state.Add(args, vector.All(len(rows)), groups); err != nil {
			return err
		}
	}
	return err
}
