package join

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// methodJoin runs a join by an extension's method, which only proposes pairs. The keys and conditions are tested here.
// The method's probe is a coroutine of the reader, so that it can be written as a plain loop.
type methodJoin struct {
	pairing
	left     *methodInput
	build    *methodBuild
	parallel bool

	next    func() (*vector.Batch, bool)
	stop    func()
	emit    func(*vector.Batch) bool
	failure error
	scratch vector.Batch
}

func newMethodJoin(b operator.Builder, n *plan.Join) operator.Operator {
	build := operator.Shared(b, n, n.Parallel, func() *methodBuild { return newMethodBuild(b, n) })
	b = withFilters(b, n, build.filters)
	// Any pair may be proposed, so the equalities are conditions like the others.
	return &methodJoin{pairing: newPairing(b, n, n.Conditions()), left: newMethodInput(b, n, n.Left, n.LeftKeys), build: build, parallel: n.Parallel}
}

func (j *methodJoin) Open(ctx context.Context) error {
	j.ctx, j.failure = ctx, nil
	if !j.parallel {
		if err := j.build.Prepare(ctx); err != nil {
			return err
		}
	}
	j.next, j.stop = iter.Pull(func(emit func(*vector.Batch) bool) {
		j.emit = emit
		if j.build.right.rows > 0 || j.kind.KeepsUnmatchedLeft() {
			j.failure = j.left.readBy(func() error { return j.build.table(j.left, j) })
		}
	})
	return j.left.open(ctx)
}

func (j *methodJoin) Next() (*vector.Batch, error) {
	if b, ok := j.next(); ok {
		return b, nil
	}
	return nil, cmp.Or(j.failure, io.EOF)
}

var errClosed = errors.New("the join has been closed")

// send hands the reader a batch, and returns once it has done with that.
func (j *methodJoin) send(b *vector.Batch) error {
	if j.left.failure == nil && !j.emit(b) {
		j.left.failure = errClosed
	}
	return j.left.failure
}

// Pairs implements operator.JoinOutput.
func (j *methodJoin) Pairs(left []*vector.Vector, lefts []int32, right []*vector.Vector, rights []int32, matched []bool) error {
	for len(lefts) > 0 {
		if err := cmp.Or(j.left.failure, operator.Stopped(j.ctx)); err != nil {
			return err
		}
		n := min(len(lefts), vector.MaxRows)
		j.gatherLeft(left, lefts[:n])
		gatherSide(j.right, right, rights[:n])
		passed, err := j.holds(j.cols, vector.All(n))
		for k := 0; k < len(passed) && matched != nil; k++ {
			matched[lefts[passed[k]]] = true
		}
		if err == nil && len(passed) > 0 && j.yieldsPairs() {
			err = j.send(j.yield(passed))
		}
		if err != nil {
			return err
		}
		lefts, rights = lefts[n:], rights[n:]
	}
	return nil
}

// Finish implements operator.JoinOutput.
func (j *methodJoin) Finish(left *vector.Batch, matched []bool) error {
	if b := j.leftOver(&vector.Batch{Cols: left.Cols[:len(j.pairing.left)], Rows: left.Rows}, matched, &j.scratch); b != nil {
		return j.send(b)
	}
	return nil
}

func (j *methodJoin) Close() {
	if j.stop != nil {
		j.stop()
		j.next, j.stop, j.emit = nil, nil, nil
	}
	j.left.close()
	j.letGo()
	if !j.parallel {
		j.build.Release()
	}
}
