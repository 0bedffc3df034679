package write

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// mergeInto is MERGE. It picks an action for each row, and locks the target's row before it commits to that choice.
type mergeInto struct {
	operator.Unary
	*rowSource
	joins   eval.Predicate
	actions []mergeAction
	// lockLater is for rows of foreign tables. Those of a batch are locked together, once their actions are chosen.
	lockLater *plan.RowLock
	chosen    map[int32]*modify
	outdated  []int32
}

type mergeAction struct {
	matched bool
	applies eval.Predicate
	write   *modify // nil for DO NOTHING
}

func (b builder) mergeInto(n *plan.Modify) operator.Operator {
	layout := n.Input.Columns()
	m := &mergeInto{
		Unary:     b.Eager().Input(n, n.Input),
		rowSource: b.rowSource(n.Target, layout),
		joins:     b.Over(layout).Predicate(n.Recheck),
		lockLater: n.LockLater,
		chosen:    map[int32]*modify{},
	}
	m.count = b.countOf(n)
	for _, action := range n.Actions {
		a := mergeAction{matched: action.Matched, applies: b.Over(layout).Predicate(action.Condition)}
		if action.Write != nil {
			a.write = b.writing(action.Write, layout)
			a.write.tables = m.tables
		}
		m.actions = append(m.actions, a)
	}
	return withTriggers(m, &m.Unary, m.tables, n)
}

func (m *mergeInto) Open(ctx context.Context) error {
	m.ctx = ctx
	return m.Input.Open(ctx)
}

func (m *mergeInto) Close() {
	m.Input.Close()
	m.reset()
}

func (m *mergeInto) Next() (*vector.Batch, error) {
	err := operator.Drain(m.Input, func(b *vector.Batch) (err error) {
		err = m.lockRemoteRows(b)
		for i := 0; i < b.Len() && err == nil; i++ {
			row := b.Rows[i]
			if write, isRemote := m.chosen[row]; isRemote {
				err = m.matchedRemote(write, b.Cols, row)
			} else if b.Cols[m.rowID].IsNull(row) {
				err = m.unmatched(b.Cols, row)
			} else {
				err = m.matched(b.Cols, row, m.run.Snapshot)
			}
		}
		return err
	})
	if err == nil {
		err = m.flush()
	}
	return nil, cmp.Or(err, io.EOF)
}

// choose returns the write of the first clause that applies to a row, or nil.
func (m *mergeInto) choose(matched bool, cols []*vector.Vector, row int32) (*modify, error) {
	for _, action := range m.actions {
		if action.matched != matched {
			continue
		}
		if rows, err := action.applies(cols, vector.Only(row)); err != nil {
			return nil, err
		} else if len(rows) > 0 {
			return action.write, nil
		}
	}
	return nil, nil
}

func (m *mergeInto) unmatched(cols []*vector.Vector, row int32) error {
	write, err := m.choose(false, cols, row)
	if write == nil {
		return err
	}
	return write.process(&vector.Batch{Cols: cols, Rows: vector.Only(row)})
}

func (m *mergeInto) matched(cols []*vector.Vector, row int32, snapshot *txn.Snapshot) error {
	write, err := m.choose(true, cols, row)
	if write == nil {
		return err
	}
	t, err := m.tableOf(cols, row)
	if err != nil {
		return err
	}
	claim := storage.Claim{
		Heap:     t.heap,
		Row:      m.idOf(cols, row),
		Mode:     txn.ForNoKeyUpdate,
		Snapshot: snapshot,
		Stamp:    m.run.Snapshot.Stamp(),
	}
	outcome, err := t.lock(claim)
	switch err = cmp.Or(err, judge(outcome, m.txn())); {
	case err != nil:
		return err
	case outcome == storage.Done:
		return write.alter(t, cols, vector.Only(row), snapshot)
	case outcome == storage.Deleted:
		return m.unmatched(cols, row)
	case outcome != storage.Updated:
		return errMergedTwice()
	}
	latest := m.txn().LatestSnapshot()
	defer latest.Release()
	fresh, err := m.withRow(t, claim.Row, latest, cols, row)
	if fresh == nil {
		return err
	}
	if rows, err := m.joins(fresh, vector.Only(row)); err != nil {
		return err
	} else if len(rows) == 0 {
		return m.unmatched(cols, row)
	}
	return m.matched(fresh, row, latest)
}

// lockRemoteRows chooses the action for each row of a foreign table, and locks those that have one.
func (m *mergeInto) lockRemoteRows(b *vector.Batch) error {
	clear(m.chosen)
	m.outdated = m.outdated[:0]
	var rowsOf map[*table][]int32
	for _, row := range b.Rows {
		if b.Cols[m.rowID].IsNull(row) {
			continue
		}
		t, err := m.tableOf(b.Cols, row)
		if err == nil && t.isRemote() {
			m.chosen[row], err = m.choose(true, b.Cols, row)
		}
		if err != nil {
			return err
		} else if m.chosen[row] == nil {
			continue
		} else if rowsOf == nil {
			rowsOf = map[*table][]int32{}
		}
		rowsOf[t] = append(rowsOf[t], row)
	}
	for _, t := range m.inOrder {
		if err := t.byHolder(m.columnsOf(t, b.Cols), rowsOf[t], func(holder *table, rows []int32) error {
			remote, err := holder.remote()
			if err != nil {
				return err
			}
			outdated, err := remote.LockUnchanged(m.ctx, b.Cols[m.rowID], rows, m.lockLater)
			m.outdated = append(m.outdated, outdated...)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// matchedRemote is matched for a row that lockRemoteRows has seen.
func (m *mergeInto) matchedRemote(write *modify, cols []*vector.Vector, row int32) error {
	t, err := m.tableOf(cols, row)
	if write == nil || err != nil {
		return err
	}
	remote, err := m.remoteOf(t, cols, row)
	id := cols[m.rowID].Words[row]
	switch {
	case err != nil:
		return err
	case remote.wrote(id):
		return errMergedTwice()
	case !slices.Contains(m.outdated, row):
		return write.alter(t, cols, vector.Only(row), m.run.Snapshot)
	}
	newest, err := m.lockRemote(t, m.lockLater, cols, row)
	var joined []int32
	if newest != nil {
		joined, err = m.joins(newest, vector.Only(row))
	}
	if err != nil {
		return err
	} else if len(joined) == 0 {
		return m.unmatched(cols, row)
	}
	if write, err = m.choose(true, newest, row); write == nil {
		return err
	}
	defer remote.claim(id)
	return write.alter(t, newest, vector.Only(row), m.run.Snapshot)
}

func errMergedTwice() error {
	return pgerr.New(pgerr.CardinalityViolation, "MERGE command cannot affect row a second time").
		WithHint("Ensure that not more than one source row matches any one target row.")
}
