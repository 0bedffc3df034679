package flow

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// scheduler is an Append with asynchronous inputs and one reader. A policy says which child starts, is read or is cancelled.
//   - The goroutines, the queues and the pruning are the scheduler's. No policy can lose a row, or have one read twice.
//   - The figures that a policy sees change only between its calls, or by what it does itself.
//   - The first error of a child stops them all.
type scheduler struct {
	run    *operator.Run
	node   *plan.Append
	memory *operator.Account
	wanted func() int64
	all    []*child

	ctx    context.Context
	fail   context.CancelCauseFunc
	policy operator.AppendPolicy
	hired  int
	// children are those that are not pruned, and figures runs beside it.
	children []*child
	figures  []operator.Child
	// starting has those that the policy has just started.
	starting []*child
	alarm    <-chan time.Time
	// changed has an element if some child may have more to show.
	changed chan struct{}
	spare   spareBatches
	lent    *vector.Batch
}

func newScheduler(b operator.Builder, n *plan.Append, inputs []operator.Operator) *scheduler {
	s := &scheduler{run: b.Run, node: n, memory: b.Run.Host.Memory(), changed: make(chan struct{}, 1)}
	if b.MayStopEarly {
		s.wanted = b.Wanted
	}
	for i, op := range inputs {
		c := &child{op: op, described: operator.Child{Local: !n.Async[i]}}
		if n.Policy != "" {
			c.described = describeChild(n, i)
		}
		s.all = append(s.all, c)
	}
	return s
}

func (s *scheduler) Open(ctx context.Context) error {
	s.ctx, s.fail = context.WithCancelCause(ctx)
	s.children, s.figures, s.starting = s.children[:0], s.figures[:0], s.starting[:0]
	background := 0
	for _, c := range s.all {
		if input, ok := c.op.(*prunable); ok && input.pruned {
			continue
		}
		s.children, s.figures = append(s.children, c), append(s.figures, c.described)
		if !c.described.Local {
			background++
			// A wrapper learns from this how many scans will share a server's snapshot.
			if err := c.open(s.ctx); err != nil {
				return err
			}
		}
	}
	s.spare = make(spareBatches, (s.run.Settings.PrefetchDepth+1)*background+1)
	switch {
	case s.node.Policy != "":
		s.policy = s.run.NewAppendPolicy(s.run.Settings)
	case s.node.Budgeted:
		s.hired = s.run.Workers.Take(max(0, background-1))
		s.policy = &eager{most: s.hired + 1}
	default:
		s.policy = &eager{most: background}
	}
	if len(s.children) == 0 {
		return nil
	}
	_, err := s.ask()
	return err
}

func (s *scheduler) Next() (*vector.Batch, error) {
	if s.lent != nil {
		s.spare.recycle(s.lent)
		s.lent = nil
	}
	for {
		if err := operator.Stopped(s.ctx); err != nil {
			return nil, err
		} else if !s.refresh() {
			return nil, io.EOF
		}
		i, err := s.ask()
		switch {
		case err != nil:
		case i != operator.Wait && s.figures[i].Local:
			if b, err := s.readLocal(i); !errors.Is(err, io.EOF) {
				return b, err
			}
		case i != operator.Wait && s.figures[i].Rows > s.figures[i].Read:
			s.lent = <-s.children[i].queue
			s.children[i].taken++
			s.figures[i].Read += int64(s.lent.Len())
			return s.lent, nil
		default:
			err = s.wait()
		}
		if err != nil {
			return nil, err
		}
	}
}

// refresh brings the figures up to date, and reports whether any child is not done.
func (s *scheduler) refresh() (more bool) {
	now := time.Now()
	for i, c := range s.children {
		f := &s.figures[i]
		if f.State == operator.Running {
			if c.fetched.Load() {
				f.State = operator.Fetched
			}
			c.shown = c.batches.Load()
			f.Rows, f.FirstRow, f.Elapsed = c.rows.Load(), time.Duration(c.firstRow.Load()), now.Sub(c.started)
		}
		if f.State == operator.Fetched && f.Read == f.Rows {
			f.State = operator.Done
		}
		more = more || f.State != operator.Done
	}
	return more
}

// ask calls the policy, and starts what it has asked for.
func (s *scheduler) ask() (int, error) {
	s.alarm = nil
	i := s.policy.Choose(s)
	if i != operator.Wait {
		if i < 0 || i >= len(s.children) || s.figures[i].State == operator.Done {
			return 0, pgerr.Internal(`append policy "%s" chose child %d, which is done or does not exist`, s.node.Policy, i)
		}
		s.Start(i)
	}
	for _, c := range s.starting {
		c.queue, c.exited = make(chan *vector.Batch, s.run.Settings.PrefetchDepth), make(chan struct{})
		go c.produce(s)
	}
	s.starting = s.starting[:0]
	return i, operator.Stopped(s.ctx)
}

func (s *scheduler) readLocal(i int) (*vector.Batch, error) {
	c := s.children[i]
	if c.cancel == nil {
		if err := c.open(s.ctx); err != nil {
			return nil, err
		}
	}
	b, err := c.op.Next()
	c.noteAnswer()
	if f := &s.figures[i]; err == nil {
		f.Read = c.rows.Add(int64(b.Len()))
	} else if errors.Is(err, io.EOF) {
		f.State, f.FirstRow = operator.Done, time.Duration(c.firstRow.Load())
		c.close()
	}
	return b, err
}

// wait returns once the policy may choose otherwise. It fails if that could never be.
func (s *scheduler) wait() error {
	live := s.alarm != nil
	for i := 0; i < len(s.children) && !live; i++ {
		c, f := s.children[i], &s.figures[i]
		live = !f.Local && f.State == operator.Running && c.shown-c.taken < int64(cap(c.queue))
	}
	if !live {
		return pgerr.Internal(`append policy "%s" waits, but no child can make progress`, s.node.Policy)
	}
	if len(s.changed) == 0 && slices.ContainsFunc(s.figures, func(f operator.Child) bool { return f.Read > 0 }) {
		s.run.Host.FlushRows()
	}
	select {
	case <-s.changed:
	case <-s.alarm:
	case <-s.ctx.Done():
	}
	return nil
}

func (s *scheduler) notify() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *scheduler) Close() {
	if s.fail == nil {
		return
	}
	s.fail(nil)
	for _, c := range s.children {
		c.close()
	}
	s.run.Workers.Return(s.hired)
	s.fail, s.policy, s.spare, s.lent, s.hired = nil, nil, nil, nil, 0
}

// Children implements operator.Schedule.
func (s *scheduler) Children() []operator.Child { return s.figures }

// Wanted implements operator.Schedule.
func (s *scheduler) Wanted() int64 {
	if s.wanted == nil {
		return math.MaxInt64
	}
	return s.wanted()
}

// Start implements operator.Schedule.
func (s *scheduler) Start(i int) {
	if c, f := s.children[i], &s.figures[i]; f.State == operator.Waiting {
		f.State, c.started = operator.Running, time.Now()
		if !f.Local {
			s.starting = append(s.starting, c)
		}
	}
}

// Cancel implements operator.Schedule.
func (s *scheduler) Cancel(i int) bool {
	c, f := s.children[i], &s.figures[i]
	if f.Read > 0 || f.State == operator.Waiting || f.State == operator.Done {
		return false
	}
	*f, s.starting = c.described, slices.DeleteFunc(s.starting, func(other *child) bool { return other == c })
	if c.queue != nil {
		c.close()
		if err := c.open(s.ctx); err != nil {
			s.fail(err)
		}
	}
	return true
}

// WakeAfter implements operator.Schedule.
func (s *scheduler) WakeAfter(d time.Duration) { s.alarm = time.After(d) }

// Count implements operator.Schedule.
func (s *scheduler) Count(label string, n int64) { s.run.Measures.Count(s.node, label, n) }
