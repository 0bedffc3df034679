package engine

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// portal is a statement with its parameters, whose rows can be fetched a few at a time. A cursor is one.
type portal struct {
	statement *statement
	params    []vector.Value
	result    Result
	since     txn.Savepoint // rolling back to here closes it
	// broken is set while it runs, and so stays set if it fails.
	broken bool

	// execution yields the rows that are not yet in batches. It has no Tree once there are none.
	execution
	ctx    context.Context
	opened bool
	ran    bool // for a statement that runs to its end at once
	tag    string

	// batches holds the rows from number first on, counting from 0. Earlier ones are dropped once keepBytes are held.
	batches     []*vector.Batch
	first, read int64
	bytes       int64
	keepBytes   int64
	// position is the number of the row last fetched, counting from 1. It is read+1 past the end.
	position int64

	// tables lists those whose rows a cursor can locate. Its batches have two columns for each, after those of its result.
	tables []types.OID

	// pulling is set while its plan runs, and pinned while a routine's loop reads it. No routine may close it then.
	pulling, pinned bool
	hold, held      bool
	created         int64
	view            vector.Batch
}

// all is the count that stands for every row.
const all = math.MaxInt64

func (p *portal) store(b *vector.Batch) {
	p.batches, p.read, p.bytes = append(p.batches, b), p.read+int64(b.Len()), p.bytes+int64(b.Size())
}

func (p *portal) storeCopy(b *vector.Batch) error {
	p.store(b.Clone())
	return nil
}

// pull reads one more batch, or reports that there is none. Unless the portal keeps
// its rows, the batch is the operator's own, and replaces those before it.
func (p *portal) pull() (bool, error) {
	if p.Tree == nil || p.pulling {
		return false, nil
	}
	r := &p.Run.Host.(*Session).routines
	defer func(outer runningPlan) { r.calling, p.pulling = outer, false }(r.calling)
	r.calling, p.pulling = runningPlan{p.plan, p.Run.Snapshot, p.Tree}, true
	if !p.opened {
		p.opened = true
		if err := p.Open(p.ctx); err != nil {
			return false, err
		}
	}
	if p.bytes >= p.keepBytes {
		p.batches, p.first, p.keepBytes = p.batches[:0], p.read, 0
	}
	b, err := p.Next()
	switch {
	case errors.Is(err, io.EOF):
		p.end()
		return false, nil
	case err != nil:
		return false, err
	case p.keepBytes > 0:
		b = b.Clone()
	}
	p.store(b)
	return true, nil
}

// rowsAt returns the stored rows from a given one to the end of its batch.
func (p *portal) rowsAt(row int64) *vector.Batch {
	p.view = p.storedFrom(row)
	p.view.Cols = p.view.Cols[:len(p.view.Cols)-2*len(p.tables)]
	return &p.view
}

func (p *portal) storedFrom(row int64) vector.Batch {
	i, start := len(p.batches), p.read
	for start > row {
		i--
		start -= int64(p.batches[i].Len())
	}
	return vector.Batch{Cols: p.batches[i].Cols, Rows: p.batches[i].Rows[row-start:]}
}

// forward passes up to count rows to consume, and returns how many there were.
func (p *portal) forward(count int64, consume func(*vector.Batch) error) (fetched int64, err error) {
	for p.broken = true; fetched < count; {
		if p.position >= p.read {
			if more, err := p.pull(); err != nil {
				return 0, err
			} else if !more {
				p.position = p.read + 1
				break
			}
		}
		b := p.rowsAt(p.position)
		b.Rows = b.Rows[:min(int64(b.Len()), count-fetched)]
		p.position, fetched = p.position+int64(b.Len()), fetched+int64(b.Len())
		if err := consume(b); err != nil {
			return 0, err
		}
	}
	p.broken = false
	return fetched, nil
}

func (s *Session) sender(p *portal) func(*vector.Batch) error {
	return func(b *vector.Batch) error { return s.client.Rows(&p.result, b) }
}

// ClosePortal closes a portal, if there is one of that name.
func (s *Session) ClosePortal(name string) {
	if p := s.portals[name]; p != nil {
		p.end()
		delete(s.portals, name)
	}
}

func (s *Session) closePortals(which func(*portal) bool) {
	if len(s.portals) == 0 {
		return
	}
	for name, p := range s.portals {
		if which(p) {
			s.ClosePortal(name)
		}
	}
}
