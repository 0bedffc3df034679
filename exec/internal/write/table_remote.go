package write

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
)

// remoteTable is a run's changes to a foreign table. All its writes of that table share it.
type remoteTable struct {
	fdw.Writer
	oid   types.OID
	shard catalog.ShardID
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
		if r.oid == t.OID && r.shard == t.Shard {
			r.pending = true
			return r, nil
		}
	}
	server := catalog.Get[*catalog.Server](t.run.Remote.Catalog, t.Server)
	writer, err := t.run.Host.Wrapper(server.Wrapper).NewWriter(t.run.Remote, t.Relation)
	if err != nil {
		return nil, err
	}
	r := &remoteTable{Writer: writer, oid: t.OID, shard: t.Shard, server: t.Server, pending: true}
	t.run.remotes = append(t.run.remotes, r)
	return r, nil
}

// flushRemote completes the run's changes to foreign tables, once it has no more to read.
func (r *Writes) flushRemote(ctx context.Context) error {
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
func (r *Writes) RevealWrites(wanted func(table types.OID) bool) error {
	for _, ts := range r.tables {
		for _, t := range ts.inOrder {
			if t.heap != nil && !t.watched && wanted(t.OID) {
				if err := t.reveal(); err != nil {
					return err
				}
			}
		}
	}
	return r.sendRemote(wanted)
}

// SendWrites completes the changes so far to all foreign tables.
func (r *Writes) SendWrites() error { return r.sendRemote(func(types.OID) bool { return true }) }

func (r *Writes) sendRemote(wanted func(table types.OID) bool) error {
	for _, table := range r.remotes {
		if !table.pending || !wanted(table.oid) {
			continue
		}
		// They now fall under the routine's savepoints, if it has any.
		r.Remote.Txn.OnRollback(func() { table.undone = true })
		table.pending = false
		r.scans.StartAll(table.server)
		if err := fdw.Flush(r.Ctx, table); err != nil {
			r.revealFailure = cmp.Or(r.revealFailure, err) // it is the statement's, and no routine's to catch
			return err
		}
	}
	return nil
}

// writeRemote makes a change to a foreign table, and returns the rows that it was made to, with their columns.
// If the statement does nothing more with them than count them, that is taken on trust until the server has answered.
func (t *table) writeRemote(change fdw.Change) (*vector.Batch, error) {
	remote, err := t.remote()
	if change.Command != plan.Delete {
		change.Key = t.key
	}
	if err != nil || change.Rows.Len() == 0 {
		return change.Rows, err
	} else if !t.returns && !t.fires && !change.Moves {
		return change.Rows, remote.Queue(t.ctx, change, t.count)
	}
	// After a change that is made at once, no scan of the table can start. So where there are scans, the server must give cause.
	if change.Command != plan.Insert || change.Moves || t.run.Remote.SharesConnections {
		if intervenes, err := remote.Intervenes(t.ctx); err != nil {
			return nil, err
		} else if !intervenes {
			return change.Rows, remote.Queue(t.ctx, change, nil)
		}
	}
	t.run.scans.StartAll(t.Server)
	made := &vector.Batch{Cols: change.Rows.Cols}
	if change.Command != plan.Delete {
		t.fetched.Reset(vector.Extent(change.Rows.Rows))
		made.Cols = t.fetched.Cols
	}
	skipped, err := remote.Apply(t.ctx, change, made.Cols)
	made.Rows = vector.Without(nil, change.Rows.Rows, skipped)
	if err == nil && change.Key != nil {
		err = t.checkStoredKeys(made.Cols, made.Rows)
	}
	return made, err
}

// checkStoredKeys fails if a foreign partition's server has stored a row outside the bound, where queries would not look for it.
func (t *table) checkStoredKeys(cols []*vector.Vector, rows []int32) error {
	if t.sharding != nil { // a shard has no triggers
		return nil
	}
	outsideBound, err := t.outsideBound(cols, rows)
	if len(outsideBound) == 0 {
		return err
	}
	return pgerr.New(pgerr.CheckViolation, `new row for relation "%s" violates partition constraint`, t.Name).
		WithDetail(`Server "%s" stored the row with a partition key that is outside the bound.`, catalog.Get[*catalog.Server](t.run.Remote.Catalog, t.Server).Name).
		WithHint("Look at the table's triggers and column types there.")
}

// applyRemote is apply for a foreign table. Its rows have been locked, so none is outdated.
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
	change := fdw.Change{Command: plan.Delete, Rows: &vector.Batch{Rows: c.done}, IDs: c.ids, Moves: c.moved}
	if c.after != nil && !c.moved {
		change.Command, change.Rows.Cols, change.Positions = plan.Update, c.after, t.sentPositions(c)
	}
	made, err := t.writeRemote(change)
	if err != nil {
		return err
	}
	if c.done = made.Rows; change.Command == plan.Update {
		c.after = made.Cols
	} else if c.moved && len(c.done) > 0 {
		t.txn().NoteMove(uint32(t.OID), &vector.Batch{Cols: c.before, Rows: c.done})
	}
	return nil
}

// sentPositions lists the columns that an update sets on a server. A foreign table's computes the generated ones itself.
func (t *table) sentPositions(c *change) (positions []int) {
	for position := range t.Columns {
		named := t.inRoot[position] < len(c.assigned) && c.assigned[t.inRoot[position]]
		if (named || c.before[position] != c.after[position]) && (!t.Columns[position].Generated || t.sharding != nil) {
			positions = append(positions, position)
		}
	}
	return positions
}

// insertRemote inserts rows into a foreign table.
func (m *modify) insertRemote(t *table, cols []*vector.Vector, rows []int32) error {
	made, err := t.writeRemote(fdw.Change{Command: plan.Insert, Rows: &vector.Batch{Cols: cols, Rows: rows}, Moves: m.node.Command == plan.Update})
	if err != nil {
		return err
	}
	m.wrote(t, counters.Inserted, made.Cols, made.Rows)
	return m.inserted(t, made.Cols, made.Rows)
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

// remoteRows lets the index of the foreign table that holds some rows decide which conflict. DO UPDATE is then computed here.
func (u *upsert) remoteRows(t, holder *table, cols []*vector.Vector, rows []int32) error {
	u.run.scans.StartAll(holder.Server)
	remote, err := holder.remote()
	if err != nil {
		return err
	}
	var holders []*vector.Vector
	updates := u.clause.Values != nil
	if updates || u.returns || u.fires || t.key != nil {
		kinds := expr.Kinds(t.Vars)
		if updates {
			kinds = append(kinds, vector.Int)
		}
		batch := vector.NewBatch(kinds)
		batch.Reset(vector.Extent(rows))
		holders = batch.Cols
	}
	refused, err := remote.Propose(u.ctx, u.remoteKey(t), &vector.Batch{Cols: cols, Rows: rows}, holders, updates)
	if err != nil {
		return err
	}
	inserted, stored := vector.Without(nil, rows, refused), holders[:min(len(holders), len(cols))]
	if t.sharding != nil {
		err = t.addedToShards(cols, inserted)
	} else {
		err = t.checkStoredKeys(stored, inserted)
	}
	if err != nil {
		return err
	}
	u.wrote(t, counters.Inserted, stored, inserted)
	if err := u.inserted(t, stored, inserted); err != nil || !updates {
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
