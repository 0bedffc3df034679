package exec

import (
	"cmp"
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// shuffle moves rows between the workers of a Gather so that equal keys meet. Each worker deals all of its rows
// into parts of its own. Once all have, they take turns at claiming one part number, and read it from everyone.
type shuffle struct {
	file    spillFile // each worker's is like it
	depth   int
	mu      sync.Mutex
	dealing int
	dealt   []*spillParts
	failure error
	over    chan struct{}
	claimed atomic.Int32
}

func (s *shuffle) prepare(context.Context) error {
	s.dealing, s.failure, s.over = 0, nil, make(chan struct{})
	s.claimed.Store(0)
	return nil
}

func (s *shuffle) release() {
	for _, parts := range s.dealt {
		parts.runs[0].file.close()
	}
	s.dealt = nil
}

// enter reports whether a worker is in time to deal. One that is not has no rows, since the others have read them all.
func (s *shuffle) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dealing <= 0 && s.dealt != nil {
		return false
	}
	s.dealing++
	return true
}

// deal reads all the input of a worker that has entered, of which room bytes may stay in memory.
func (s *shuffle) deal(input Operator, kinds []vector.Kind, room int64, probe *keyed.Probe, keys *eval.List) (err error) {
	parts := newSpillParts(&spillFile{room: room, held: s.file.run.Host.Memory().Holding(), run: s.file.run, node: s.file.node}, kinds, s.depth)
	defer func() {
		if value := recover(); value != nil {
			err = pgerr.Recovered(value)
		}
		s.leave(parts, err)
	}()
	if err := Drain(input, func(b *vector.Batch) error {
		values, err := keys.Eval(b.Cols, b.Rows)
		if err != nil {
			return err
		}
		return parts.add(probe, values, b.Cols, b.Rows)
	}); err != nil {
		return err
	}
	return parts.finish()
}

// leave ends the dealing if this worker is the last, or the first to fail.
func (s *shuffle) leave(parts *spillParts, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dealt = append(s.dealt, parts)
	if s.dealing--; s.dealing == 0 || s.dealing > 0 && err != nil {
		s.dealing, s.failure = 0, err
		close(s.over)
	}
}

// claim waits for the dealing to end, and returns the rows of a part that no one else has had. It returns io.EOF if there is none.
func (s *shuffle) claim(ctx context.Context) (int32, Operator, error) {
	select {
	case <-s.over:
	case <-ctx.Done():
		return 0, nil, context.Cause(ctx)
	}
	part := s.claimed.Add(1) - 1
	if part >= spillFanOut || s.failure != nil {
		return 0, nil, cmp.Or(s.failure, io.EOF)
	}
	all := &appender{}
	for _, parts := range s.dealt {
		all.inputs = append(all.inputs, parts.runs[part])
	}
	return part, all, nil
}
