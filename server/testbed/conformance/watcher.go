package conformance

import (
	"context"
	"errors"
	"runtime/pprof"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/server/testbed"
)

// watcher stands between the operators of a rule and their neighbours.
type watcher struct {
	runs, openInputs atomic.Int64
}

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
	return in.Operator.Open(ctx)
}

func (in *watchedInput) Close() {
	in.Operator.Close()
	if in.open {
		in.open = false
		in.openInputs.Add(-1)
	}
}

// operatorLabel marks the goroutines that an operator starts, which inherit it.
const operatorLabel = "tributary_checked_operator"

type watchedOperator struct {
	testbed.Operator
	*watcher
	ctx     context.Context
	columns int
}

func (op *watchedOperator) Open(ctx context.Context) (err error) {
	op.ctx = ctx
	op.runs.Add(1)
	pprof.Do(ctx, pprof.Labels(operatorLabel, "open"), func(context.Context) { err = op.Operator.Open(ctx) })
	return err
}

func (op *watchedOperator) Next() (b *testbed.Batch, err error) {
	pprof.Do(op.ctx, pprof.Labels(operatorLabel, "next"), func(context.Context) { b, err = op.Operator.Next() })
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
func strayGoroutines() bool {
	for range 200 {
		var profile strings.Builder
		if pprof.Lookup("goroutine").WriteTo(&profile, 1) != nil || !strings.Contains(profile.String(), operatorLabel) {
			return false
		}
		time.Sleep(10 * time.Millisecond)
	}
	return true
}
