package write

import (
	"context"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// lockRows locks the rows that its input's came from, and yields them as they now are.
type lockRows struct {
	operator.Unary
	locks   []plan.RowLock
	sources []*rowSource
	recheck eval.Predicate
	out     *vector.Batch
}

var lockModes = [...]txn.Mode{
	plan.ForKeyShare: txn.ForKeyShare, plan.ForShare: txn.ForShare, plan.ForNoKeyUpdate: txn.ForNoKeyUpdate, plan.ForUpdate: txn.ForUpdate,
}

func (b builder) lockRows(n *plan.LockRows) operator.Operator {
	layout := n.Input.Columns()
	l := &lockRows{
		locks:   n.Locks,
		recheck: b.Over(layout).Predicate(n.Recheck),
		out:     vector.NewBatch(expr.Kinds(layout)),
	}
	if n.OnFetch {
		rows := &cursorRows{run: b.Run}
		b.writes.cursorRows = append(b.writes.cursorRows, rows) // before those below it, which reading it runs
		rows.Input, l.Input = b.Build(n.Input), rows
	} else {
		l.Unary = b.Input(n, n.Input)
	}
	for _, lock := range n.Locks {
		l.sources = append(l.sources, b.rowSource(lock.RowSource, layout))
	}
	return l
}

func (l *lockRows) Open(ctx context.Context) error {
	for _, source := range l.sources {
		source.ctx = ctx
	}
	return l.Input.Open(ctx)
}

func (l *lockRows) Next() (*vector.Batch, error) {
	for l.out.Reset(0); l.out.Len() == 0; {
		b, err := l.Input.Next()
		if err != nil {
			return nil, err
		}
		for _, row := range b.Rows {
			if cols, err := l.lock(b.Cols, row); err != nil {
				return nil, err
			} else if cols != nil {
				l.out.AppendRows(cols, vector.Only(row))
			}
		}
	}
	return l.out, nil
}

// lock returns columns that hold the locked row, or nil if it no longer qualifies.
func (l *lockRows) lock(cols []*vector.Vector, row int32) ([]*vector.Vector, error) {
	reread := false
	for i, source := range l.sources {
		t, err := source.tableOf(cols, row)
		if err != nil {
			return nil, err
		}
		lock, snapshot := &l.locks[i], t.run.Snapshot
		if t.isRemote() {
			if !lock.Pushed {
				if cols, err = source.lockRemote(t, lock, cols, row); cols == nil {
					return nil, err
				}
				reread = true
			}
			continue
		}
		claim := storage.Claim{
			Heap: t.heap, Row: source.idOf(cols, row), Mode: lockModes[lock.Strength],
			Snapshot: snapshot, Stamp: snapshot.Stamp(), NoWait: lock.Wait != plan.Wait,
		}
		outcome, err := t.lock(claim)
		if outcome == storage.Deleted && t.txn().Isolation != txn.ReadCommitted {
			err = errConcurrent("update")
		} else if err == nil {
			err = judge(outcome, t.txn())
		}
		switch {
		case outcome == storage.Busy && lock.Wait == plan.NoWait:
			return nil, pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on row in relation "%s"`, t.Name)
		case err != nil || outcome != storage.Done && outcome != storage.Updated:
			return nil, err
		case outcome == storage.Updated:
			latest := t.txn().LatestSnapshot()
			cols, err = source.withRow(t, claim.Row, latest, cols, row)
			latest.Release()
			if cols == nil {
				return nil, err
			}
			reread = true
		}
	}
	if reread {
		if rows, err := l.recheck(cols, vector.Only(row)); len(rows) == 0 || err != nil {
			return nil, err
		}
	}
	return cols, nil
}
