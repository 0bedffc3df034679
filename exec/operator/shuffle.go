package operator

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// Shuffle moves rows between the workers of a Gather so that equal keys meet. Each worker deals all of its rows
// into parts of its own. Once all have, they take turns at claiming one part number, and read it from everyone.
type Shuffle struct {
	File    SpillFile // each worker's is like it
	Depth   int
	mu      sync.Mutex
	dealing int
	dealt   []*SpillParts
	failure error
	Over    chan struct{}
	// order has the largest part first, so that no worker is left to start on it when the others are done.
	order   [SpillFanOut]int32
	claimed atomic.Int32
}

func (s *Shuffle) Prepare(context.Context) error {
	s.dealing, s.failure, s.Over = 0, nil, make(chan struct{})
	s.claimed.Store(0)
	return nil
}

func (s *Shuffle) Release() {
	for _, parts := range s.dealt {
		parts.Runs[0].file.Close()
	}
	s.dealt = nil
}

// Enter reports whether a worker is in time to deal. One that is not has no rows, since the others have read them all.
func (s *Shuffle) Enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dealing <= 0 && s.dealt != nil {
		return false
	}
	s.dealing++
	return true
}

// Deal reads all the input of a worker that has entered, of which room bytes may stay in memory.
func (s *Shuffle) Deal(input Operator, kinds []vector.Kind, room int64, probe *keyed.Probe, keys *eval.List) error {
	return s.DealWith(input, kinds, room, func(b *vector.Batch, parts *SpillParts) error {
		values, err := keys.Eval(b.Cols, b.Rows)
		if err != nil {
			return err
		}
		return parts.Add(probe, values, b.Cols, b.Rows)
	})
}

// DealWith is Deal for a worker that decides for itself which rows go to the parts.
func (s *Shuffle) DealWith(input Operator, kinds []vector.Kind, room int64, deal func(*vector.Batch, *SpillParts) error) (err error) {
	parts := NewSpillParts(&SpillFile{room: room, held: s.File.run.Host.Memory().Holding(), run: s.File.run, node: s.File.node}, kinds, s.Depth)
	defer func() {
		if value := recover(); value != nil {
			err = pgerr.Recovered(value)
		}
		s.leave(parts, err)
	}()
	if err := Drain(input, func(b *vector.Batch) error { return deal(b, parts) }); err != nil {
		return err
	}
	return parts.Finish()
}

// leave ends the dealing if this worker is the last, or the first to fail.
func (s *Shuffle) leave(parts *SpillParts, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dealt = append(s.dealt, parts)
	if s.dealing--; s.dealing == 0 || s.dealing > 0 && err != nil {
		s.dealing, s.failure = 0, err
		s.orderParts()
		close(s.Over)
	}
}

func (s *Shuffle) orderParts() {
	var blocks [SpillFanOut]int
	for part := range s.order {
		s.order[part] = int32(part)
		for _, parts := range s.dealt {
			blocks[part] += len(parts.Runs[part].blocks)
		}
	}
	slices.SortStableFunc(s.order[:], func(a, b int32) int { return blocks[b] - blocks[a] })
}

// Claim waits for the dealing to end, and returns the rows of a part that no one else has had. It returns io.EOF if there is none.
func (s *Shuffle) Claim(ctx context.Context) (int32, Operator, error) {
	select {
	case <-s.Over:
	case <-ctx.Done():
		return 0, nil, context.Cause(ctx)
	}
	turn := s.claimed.Add(1) - 1
	if turn >= SpillFanOut || s.failure != nil {
		return 0, nil, cmp.Or(s.failure, io.EOF)
	}
	part, all := s.order[turn], &runList{}
	for _, parts := range s.dealt {
		all.runs = append(all.runs, parts.Runs[part])
	}
	return part, all, nil
}

// runList reads one run after another.
type runList struct {
	ctx  context.Context
	runs []*spillRun
	open bool // the first of them
}

func (l *runList) Open(ctx context.Context) error {
	l.ctx = ctx
	return nil
}

func (l *runList) Next() (*vector.Batch, error) {
	for ; len(l.runs) > 0; l.runs = l.runs[1:] {
		if !l.open {
			l.open = true
			if err := l.runs[0].Open(l.ctx); err != nil {
				return nil, err
			}
		}
		if b, err := l.runs[0].Next(); !errors.Is(err, io.EOF) {
			return b, err
		}
		l.Close()
	}
	return nil, io.EOF
}

func (l *runList) Close() {
	if l.open {
		l.runs[0].Close()
		l.open = false
	}
}
