package write

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/scan"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// columnsOf returns those of an input's columns that are a table's, in its order. One that the input lacks is nil.
func (s *rowSource) columnsOf(t *table, cols []*vector.Vector) []*vector.Vector {
	own := make([]*vector.Vector, len(t.inRoot))
	for c, position := range t.inRoot {
		if place := s.columns[position]; place >= 0 {
			own[c] = cols[place]
		}
	}
	return own
}

// remoteOf returns the changes to the foreign table or the shard that has a row of the input.
func (s *rowSource) remoteOf(t *table, cols []*vector.Vector, row int32) (*remoteTable, error) {
	holder, err := t.holderOf(s.columnsOf(t, cols), row)
	if err != nil {
		return nil, err
	}
	return holder.remote()
}

// lockRemote locks a row of a foreign table. It returns cols with that row and its id as they now are, or nil if it is gone or skipped.
func (s *rowSource) lockRemote(t *table, lock *plan.RowLock, cols []*vector.Vector, row int32) ([]*vector.Vector, error) {
	newest := vector.NewBatch(append(expr.Kinds(t.Vars), vector.Int))
	remote, err := s.remoteOf(t, cols, row)
	if err == nil {
		err = remote.Lock(t.ctx, cols[s.rowID].Words[row], lock, newest)
	}
	if err == nil && newest.Len() == 0 && lock.Wait != plan.SkipLocked &&
		slices.ContainsFunc(t.run.Remote.Moves.Moves(), func(move txn.Move) bool { return move.Table == uint32(t.OID) }) {
		err = scan.ErrMovedAway
	}
	if err != nil || newest.Len() == 0 {
		return nil, err
	}
	if s.passesChanges(t, lock, newest.Cols, cols, row) {
		cols = slices.Clone(cols)
	} else {
		cols = s.withValues(t, newest.Cols, cols, row)
	}
	cols[s.rowID] = vector.New(vector.Int)
	cols[s.rowID].Fill(newest.Cols[len(t.Vars)].Value(0), int(row)+1)
	return cols, nil
}

// passesChanges reports whether a row's newest version differs from it only in ways that the lock allows. The snapshot's version then stands.
func (s *rowSource) passesChanges(t *table, lock *plan.RowLock, newest, cols []*vector.Vector, row int32) bool {
	guarded, only := lock.Guarded()
	return only && !slices.ContainsFunc(guarded, func(position int) bool {
		return !cols[s.columns[position]].Value(row).Identical(newest[slices.Index(t.inRoot, position)].Value(0))
	})
}

// lockAndAlter is alter for rows of a foreign table that are yet to be locked. One that has
// changed since it was read is locked by itself, and altered if it still meets the condition.
func (m *modify) lockAndAlter(t *table, cols []*vector.Vector, rows []int32) error {
	return t.byHolder(m.columnsOf(t, cols), rows, func(holder *table, rows []int32) error { return m.lockAndAlterIn(t, holder, cols, rows) })
}

func (m *modify) lockAndAlterIn(t, holder *table, cols []*vector.Vector, rows []int32) error {
	remote, err := holder.remote()
	if err != nil {
		return err
	}
	ids := cols[m.rowID]
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return remote.wrote(ids.Words[row]) })
	if len(rows) == 0 {
		return nil
	}
	outdated, err := remote.LockUnchanged(m.ctx, ids, rows, m.node.LockLater)
	if rows = vector.Without(nil, rows, outdated); err == nil && len(rows) > 0 {
		err = m.alter(t, cols, rows, m.run.Snapshot)
	}
	for i := 0; i < len(outdated) && err == nil; i++ {
		if !remote.wrote(ids.Words[outdated[i]]) { // a join can yield a row twice
			err = m.retryRemote(t, remote, cols, outdated[i])
		}
	}
	return err
}

func (m *modify) retryRemote(t *table, remote *remoteTable, cols []*vector.Vector, row int32) error {
	newest, err := m.lockRemote(t, m.node.LockLater, cols, row)
	if newest == nil {
		return err
	}
	if rows, err := m.recheck(newest, vector.Only(row)); len(rows) == 0 || err != nil {
		return err
	}
	defer remote.claim(cols[m.rowID].Words[row])
	return m.alter(t, newest, vector.Only(row), m.run.Snapshot)
}
