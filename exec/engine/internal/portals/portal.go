package portals

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/routines"
	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// Portal is a statement with its parameters, whose rows can be fetched a few at a time. A cursor is one.
type Portal struct {
	set       *Set
	Statement *plancache.Statement
	Params    []vector.Value
	Result    Result
	Since     txn.Savepoint // rolling back to here closes it
	// Failed is set while it runs, and so stays set if it fails.
	Failed bool

	// Execution yields the rows that are not yet read. It has no Tree once there are none.
	plancache.Execution
	Context context.Context
	opened  bool
	Ran     bool // for a statement that runs to its end at once
	Tag     string
	// Binding is the work of its Bind. Counted is set once that has gone to the statistics.
	Binding counters.Work
	Counted bool

	// It has the rows from number first up to read, counting from 0: in the operator's own batch, current, or else in stored.
	current     *vector.Batch
	stored      *operator.TupleStore
	reader      *operator.TupleReader
	first, read int64
	Retention   Retention
	// position is the number of the row last fetched, counting from 1. It is read+1 past the end.
	position int64

	// Tables lists those whose rows a cursor can locate. Its batches have two columns for each, after those of its result.
	Tables []types.OID

	// pulling is set while its plan runs, and pinned while a routine's loop reads it. No routine may close it then.
	pulling, pinned bool
	// Hold is set by WITH HOLD, and held once it has outlived its transaction.
	Hold, held bool
	Created    int64
	view       vector.Batch
}

// All is the count that stands for every row.
const All = math.MaxInt64

// Retention says whether a portal keeps the rows that it has fetched, so that it can go back.
type Retention uint8

const (
	// keepNone is for NO SCROLL.
	keepNone Retention = iota
	// KeepWhileCheap keeps them until they would spill to disk.
	KeepWhileCheap
	// KeepAll is for SCROLL.
	KeepAll
)

// Store adds rows to those that can be fetched.
func (p *Portal) Store(b *vector.Batch) error {
	if p.stored == nil {
		values, _, _ := p.set.session.SettingValues()
		p.stored, p.reader = operator.NewTupleStore(p.set.session, values), &operator.TupleReader{}
	}
	err := p.stored.Add(b)
	p.read = p.first + p.stored.Rows()
	return err
}

func (p *Portal) dropRows() {
	if p.stored != nil {
		p.stored.Clear()
	}
	p.current, p.stored, p.reader, p.first = nil, nil, nil, p.read
}

// Close ends the run and drops the rows. It may be called again.
func (p *Portal) Close() {
	p.End()
	p.dropRows()
	p.position = p.read
}

// pull reads one more batch, or reports that there is none. Unless the portal keeps
// its rows, the batch is the operator's own, and replaces those before it.
func (p *Portal) pull() (bool, error) {
	if p.Tree == nil || p.pulling {
		return false, nil
	}
	if p.Retention == keepNone || p.Retention == KeepWhileCheap && p.stored != nil && p.stored.Full() {
		p.Retention = keepNone
		p.dropRows()
	}
	var b *vector.Batch
	err := p.whilePulling(func() (err error) {
		b, err = p.Next()
		return err
	})
	switch {
	case p.Watch != nil && p.Watch.Met():
		return false, plancache.ErrMetCommit
	case errors.Is(err, io.EOF):
		p.End()
		return false, nil
	case err != nil:
		return false, err
	case p.Retention != keepNone:
		return true, p.Store(b)
	}
	p.current, p.read = b, p.read+int64(b.Len())
	return true, nil
}

// whilePulling has work run the plan, which it opens first if need be.
func (p *Portal) whilePulling(work func() error) error {
	r := p.set.calls
	defer func(outer routines.RunningPlan) { r.Calling, p.pulling = outer, false }(r.Calling)
	r.Calling, p.pulling = routines.RunningPlan{Plan: p.Plan, Snapshot: p.Run.Snapshot, Tree: p.Tree}, true
	if !p.opened {
		p.opened = true
		if err := p.Open(p.Context); err != nil {
			return err
		}
	}
	return work()
}

// rowsAt returns the stored rows from a given one to the end of its batch.
func (p *Portal) rowsAt(row int64) (_ *vector.Batch, err error) {
	if p.view, err = p.storedFrom(row); err != nil {
		return nil, err
	}
	p.view.Cols = p.view.Cols[:len(p.view.Cols)-2*len(p.Tables)]
	return &p.view, nil
}

func (p *Portal) storedFrom(row int64) (vector.Batch, error) {
	if b := p.current; b != nil {
		return vector.Batch{Cols: b.Cols, Rows: b.Rows[row-p.first:]}, nil
	}
	b, err := p.reader.From(p.stored, row-p.first)
	if err != nil {
		return vector.Batch{}, err
	}
	return *b, nil
}

// Forward passes up to count rows to consume, and returns how many there were.
func (p *Portal) Forward(count int64, consume func(*vector.Batch) error) (fetched int64, err error) {
	if p.Tree != nil {
		p.Run.Stepwise = count < All
	}
	for p.Failed = true; fetched < count; {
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
	p.Failed = false
	return fetched, nil
}

// Constants binds a portal's parameters as their values.
func (p *Portal) Constants() binder.Params {
	return binder.Params{Types: p.Statement.ParamTypes, Values: p.Params, Variables: p.Statement.Variables}
}

// StoreText is Store for rows whose columns are all text.
func (p *Portal) StoreText(rows [][]string) error {
	for chunk := range slices.Chunk(rows, vector.MaxRows) {
		b := vector.NewBatch(slices.Repeat([]vector.Kind{vector.Bytes}, len(chunk[0])))
		b.Reset(len(chunk))
		for i, row := range chunk {
			for c, text := range row {
				b.Cols[c].SetBytes(int32(i), []byte(text))
			}
		}
		if err := p.Store(b); err != nil {
			return err
		}
	}
	return nil
}
