package engine

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// portal is a statement with its parameters, whose rows can be fetched a few at a time. A cursor is one.
type portal struct {
	session   *Session
	statement *statement
	params    []vector.Value
	result    Result
	since     txn.Savepoint // rolling back to here closes it
	// broken is set while it runs, and so stays set if it fails.
	broken bool

	// execution yields the rows that are not yet read. It has no Tree once there are none.
	execution
	ctx    context.Context
	opened bool
	ran    bool // for a statement that runs to its end at once
	tag    string

	// It has the rows from number first up to read, counting from 0: in the operator's own batch, passing, or else in stash.
	passing     *vector.Batch
	stash       *operator.Stash
	reader      *operator.StashReader
	first, read int64
	keeps       keeping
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

// keeping says whether a portal keeps the rows that it has fetched, so that it can go back.
type keeping uint8

const (
	keepNone keeping = iota
	keepWhileCheap
	keepAll
)

func (p *portal) store(b *vector.Batch) error {
	if p.stash == nil {
		p.stash, p.reader = operator.NewStash(p.session, p.session.values), &operator.StashReader{}
	}
	err := p.stash.Add(b)
	p.read = p.first + p.stash.Rows()
	return err
}

func (p *portal) dropRows() {
	if p.stash != nil {
		p.stash.Clear()
	}
	p.passing, p.stash, p.reader, p.first = nil, nil, nil, p.read
}

// close may be called again.
func (p *portal) close() {
	p.end()
	p.dropRows()
	p.position = p.read
}

// pull reads one more batch, or reports that there is none. Unless the portal keeps
// its rows, the batch is the operator's own, and replaces those before it.
func (p *portal) pull() (bool, error) {
	if p.Tree == nil || p.pulling {
		return false, nil
	}
	r := &p.session.routines
	defer func(outer runningPlan) { r.calling, p.pulling = outer, false }(r.calling)
	r.calling, p.pulling = runningPlan{p.plan, p.Run.Snapshot, p.Tree}, true
	if !p.opened {
		p.opened = true
		if err := p.Open(p.ctx); err != nil {
			return false, err
		}
	}
	if p.keeps == keepNone || p.keeps == keepWhileCheap && p.stash != nil && p.stash.Full() {
		p.keeps = keepNone
		p.dropRows()
	}
	b, err := p.Next()
	switch {
	case p.watch != nil && p.watch.Met():
		return false, errMetCommit
	case errors.Is(err, io.EOF):
		p.end()
		return false, nil
	case err != nil:
		return false, err
	case p.keeps != keepNone:
		return true, p.store(b)
	}
	p.passing, p.read = b, p.read+int64(b.Len())
	return true, nil
}

// rowsAt returns the stored rows from a given one to the end of its batch.
func (p *portal) rowsAt(row int64) (_ *vector.Batch, err error) {
	if p.view, err = p.storedFrom(row); err != nil {
		return nil, err
	}
	p.view.Cols = p.view.Cols[:len(p.view.Cols)-2*len(p.tables)]
	return &p.view, nil
}

func (p *portal) storedFrom(row int64) (vector.Batch, error) {
	if b := p.passing; b != nil {
		return vector.Batch{Cols: b.Cols, Rows: b.Rows[row-p.first:]}, nil
	}
	b, err := p.reader.From(p.stash, row-p.first)
	if err != nil {
		return vector.Batch{}, err
	}
	return *b, nil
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
		b, err := p.rowsAt(p.position)
		if err != nil {
			return 0, err
		}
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
		p.close()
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
