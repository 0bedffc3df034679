package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/pprof"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/server/testbed"
)

// watcher stands between the operators of rules and wrappers, and their neighbours.
type watcher struct {
	openInputs atomic.Int64
}

func (w *watcher) watchAll(x testbed.Extensions) testbed.Extensions {
	x.Rules, x.Wrappers = slices.Clone(x.Rules), maps.Clone(x.Wrappers)
	for i, rule := range x.Rules {
		x.Rules[i].Apply = func(n testbed.Node) *testbed.Placement { return w.watch(rule.Apply(n)) }
	}
	for name, wrapper := range x.Wrappers {
		scan := wrapper.Scan
		wrapper.Scan = func(t testbed.Table) testbed.Operator {
			return &watchedOperator{Operator: scan(t), watcher: w, columns: len(t.Columns())}
		}
		x.Wrappers[name] = wrapper
	}
	return x
}

// verdict comes after the last query.
func (w *watcher) verdict() error {
	if w.openInputs.Load() != 0 {
		return errors.New("the operator left an input open when it was closed")
	} else if strayGoroutines(w.label()) {
		return errors.New("a goroutine that the operator started is still running")
	}
	return nil
}

// label marks the goroutines that its operators start, which inherit it. Other checks may be running in the process.
func (w *watcher) label() string { return fmt.Sprintf("tributary_checked_%p", w) }

func (w *watcher) watch(placement *testbed.Placement) *testbed.Placement {
	if placement == nil {
		return nil
	}
	watched := *placement
	watched.New = func(b testbed.Builder) testbed.Operator {
		parts := builder{Builder: b}
		for _, input := range b.Inputs() {
			parts.inputs = append(parts.inputs, &watchedInput{Operator: input, watcher: w})
		}
		return &watchedOperator{Operator: placement.New(parts), watcher: w, columns: len(b.NewBatch().Cols)}
	}
	return &watched
}

type builder struct {
	testbed.Builder
	inputs []testbed.Operator
}

func (b builder) Inputs() []testbed.Operator { return b.inputs }

type watchedInput struct {
	testbed.Operator
	*watcher
	open bool
}

func (in *watchedInput) Open(ctx context.Context) error {
	if in.open {
		return errors.New("an input was opened twice without being closed")
	}
	in.open = true
	in.openInputs.Add(1)
	return unlabelled(func() error { return in.Operator.Open(ctx) }, in.watcher)
}

func (in *watchedInput) Next() (b *testbed.Batch, err error) {
	err = unlabelled(func() (err error) { b, err = in.Operator.Next(); return err }, in.watcher)
	return b, err
}

// unlabelled calls an input, whose goroutines, such as those of a pool of connections, are not the operator's.
func unlabelled(call func() error, w *watcher) error {
	pprof.SetGoroutineLabels(context.Background())
	defer pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels(w.label(), "input")))
	return call()
}

func (in *watchedInput) Close() {
	in.Operator.Close()
	if in.open {
		in.open = false
		in.openInputs.Add(-1)
	}
}

type watchedOperator struct {
	testbed.Operator
	*watcher
	ctx     context.Context
	columns int
}

func (op *watchedOperator) Open(ctx context.Context) (err error) {
	op.ctx = ctx
	pprof.Do(ctx, pprof.Labels(op.label(), "open"), func(context.Context) { err = op.Operator.Open(ctx) })
	return err
}

func (op *watchedOperator) Next() (b *testbed.Batch, err error) {
	pprof.Do(op.ctx, pprof.Labels(op.label(), "next"), func(context.Context) { b, err = op.Operator.Next() })
	switch {
	case err != nil:
		return nil, err
	case b == nil || b.Len() == 0 || b.Rows[b.Len()-1] >= testbed.MaxRows:
		return nil, errors.New("the operator returned a batch with no rows, or with too many")
	case len(b.Cols) != op.columns || !slices.IsSorted(b.Rows):
		return nil, errors.New("the operator returned a batch with the wrong columns, or whose Rows do not ascend")
	}
	return b, nil
}

func (op *watchedOperator) Close() {
	op.Operator.Close()
	op.Operator.Close()
}

// strayGoroutines reports whether any that an operator started is still running, once all have had time to end.
func strayGoroutines(label string) bool {
	for range 200 {
		var profile strings.Builder
		if pprof.Lookup("goroutine").WriteTo(&profile, 1) != nil || !strings.Contains(profile.String(), label) {
			return false
		}
		time.Sleep(10 * time.Millisecond)
	}
	return true
}
