package exec

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// remoteTable is a run's changes to a foreign table. All its writes of that table share it.
type remoteTable struct {
	fdw.Writer
	oid types.OID
	// changed has the ids of the rows that the run has written, which it must not write again.
	changed map[int64]struct{}
	server  types.OID
	// pending is set while it may hold changes back. undone is set if a routine has rolled back some that were sent for it.
	pending, undone bool
}

// claim reports whether the run has yet to write a row, and notes that it now does.
func (r *remoteTable) claim(id int64) bool {
	if r.wrote(id) {
		return false
	} else if r.changed == nil {
		r.changed = map[int64]struct{}{}
	}
	r.changed[id] = struct{}{}
	return true
}

func (r *remoteTable) wrote(id int64) bool {
	_, wrote := r.changed[id]
	return wrote
}

func (t *table) remote() (*remoteTable, error) {
	for _, r := range t.run.remotes {
		if r.oid == t.OID {
			r.pending = true
			return r, nil
		}
	}
	server := catalog.Get[*catalog.Server](t.run.Remote.Catalog, t.Server)
	writer, err := t.run.Host.Wrapper(server.Wrapper).NewWriter(t.run.Remote, t.Relation)
	if err != nil {
		return nil, err
	}
	r := &remoteTable{Writer: writer, oid: t.OID, server: t.Server, pending: true}
	t.run.remotes = append(t.run.remotes, r)
	return r, nil
}

// flushRemote completes the run's changes to foreign tables, once it has no more to read.
func (r *Run) flushRemote(ctx context.Context) error {
	writers := make([]fdw.Writer, len(r.remotes))
	for i, table := range r.remotes {
		writers[i] = table
		if table.undone {
			return pgerr.Unsupported("catching an error in a block that uses a foreign table which the calling statement is changing")
		}
	}
	r.remotes = nil
	return fdw.Flush(ctx, writers...)
}

// RevealWrites completes the changes so far to some tables, for a routine that the run has called.
func (r *Run) RevealWrites(wanted func(table types.OID) bool) error {
	for _, ts := range r.tables {
		for _, t := range ts.inOrder {
			if t.heap != nil && !t.watched && wanted(t.OID) {
				if err := t.reveal(); err != nil {
					return err
				}
			}
		}
	}
	for _, table := range r.remotes {
		if !table.pending || !wanted(table.oid) {
			continue
		}
		// They now fall under the routine's savepoints, if it has any.
		r.Remote.Txn.OnRollback(func() { table.undone = true })
		table.pending = false
		r.startScansOf(table.server)
		if err := fdw.Flush(r.ctx, table); err != nil {
			return err
		}
	}
	return nil
}

// applyRemote is apply for a foreign table. Its rows were locked as they were read, so none is outdated.
func (t *table) applyRemote(c *change) error {
	remote, err := t.remote()
	if err != nil {
		return err
	}
	c.done, c.outdated = c.done[:0], c.outdated[:0]
	for _, i := range c.rows {
		if remote.claim(c.ids.Words[i]) {
			c.done = append(c.done, i)
		}
	}
	if c.moved && len(c.done) > 0 {
		t.txn().NoteMove(uint32(t.OID), &vector.Batch{Cols: c.before, Rows: c.done})
	}
	if c.after == nil || c.moved {
		return remote.Delete(t.ctx, c.ids, c.done)
	}
	var assigned []int
	for position := range t.Columns {
		if c.before[position] != c.after[position] && !t.Columns[position].Generated {
			assigned = append(assigned, position)
		}
	}
	return remote.Update(t.ctx, c.ids, &vector.Batch{Cols: c.after, Rows: c.done}, assigned)
}

// insertReturning inserts rows into a foreign table, and keeps them for RETURNING as its server has stored them.
func (m *modify) insertReturning(t *table, cols []*vector.Vector, rows []int32) error {
	remote, err := t.remote()
	if err != nil {
		return err
	}
	t.fetched.Reset(vector.Extent(rows))
	dropped, err := remote.InsertReturning(t.ctx, &vector.Batch{Cols: cols, Rows: rows}, t.fetched.Cols)
	if err != nil {
		return err
	}
	rows = vector.Without(nil, rows, dropped)
	m.wrote(t, t.fetched.Cols, rows)
	return m.inserted(t, t.fetched.Cols, rows)
}

// remoteKey returns the key that the clause names, for a foreign table, or nil if it names none.
func (u *upsert) remoteKey(t *table) *plan.UniqueKey {
	key := u.clause.Key
	for _, ix := range u.root.Indexes {
		if slices.Contains(u.clause.Arbiters, ix.OID) {
			key = ix.UniqueKey()
		}
	}
	if key == nil {
		return nil
	}
	return key.Translate(u.root, t.Relation)
}

// remoteRows lets a foreign table's own index decide which rows conflict. DO UPDATE is then computed here.
func (u *upsert) remoteRows(t *table, cols []*vector.Vector, rows []int32) error {
	u.run.startScansOf(t.Server)
	remote, err := t.remote()
	if err != nil {
		return err
	}
	var holders []*vector.Vector
	if u.clause.Values != nil {
		batch := vector.NewBatch(append(expr.Kinds(t.Vars), vector.Int))
		batch.Reset(vector.Extent(rows))
		holders = batch.Cols
	}
	refused, err := remote.Propose(u.ctx, u.remoteKey(t), &vector.Batch{Cols: cols, Rows: rows}, holders)
	if err != nil {
		return err
	}
	inserted := vector.Without(nil, rows, refused)
	u.wrote(t, cols, inserted)
	if err := u.inserted(t, cols, inserted); err != nil || holders == nil {
		return err
	}
	ids, both := holders[len(cols)], make([]*vector.Vector, 2*len(cols))
	for _, row := range inserted {
		remote.claim(ids.Words[row])
	}
	for c, position := range t.inRoot {
		both[position], both[len(cols)+position] = holders[c], cols[c]
	}
	for i := 0; i < len(refused) && err == nil; i++ {
		switch row := refused[i]; {
		case ids.Words[row] == fdw.NoRow:
			err = pgerr.Unsupported(`ON CONFLICT DO UPDATE with a row that foreign table "%s" neither takes nor holds`, t.Name)
		case remote.wrote(ids.Words[row]):
			err = errUpsertedTwice()
		default:
			_, err = u.update(t, storage.RowID(ids.Words[row]), both, row, nil)
		}
	}
	return err
}

// lockRemote locks a row of a foreign table. It returns cols with that row as it now is, or nil if it is gone or skipped.
func (s *rowSource) lockRemote(t *table, lock *plan.RowLock, cols []*vector.Vector, row int32) ([]*vector.Vector, error) {
	remote, err := t.remote()
	if err == nil {
		err = remote.Lock(t.ctx, cols[s.rowID].Words[row], lock, t.fetched)
	}
	if err == nil && t.fetched.Len() == 0 && lock.Wait != plan.SkipLocked &&
		slices.ContainsFunc(t.run.Remote.Moves.Moves(), func(move txn.Move) bool { return move.Table == uint32(t.OID) }) {
		err = errMovedAway
	}
	if err != nil || t.fetched.Len() == 0 {
		return nil, err
	}
	return s.withValues(t, t.fetched.Cols, cols, row), nil
}
