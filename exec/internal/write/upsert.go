package write

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// upsert is INSERT ... ON CONFLICT. It goes row by row, since each may conflict with the last.
type upsert struct {
	*modify
	clause *plan.Conflict
	// set and where read the existing row's columns, and then the proposed row's.
	set            *eval.List
	where          eval.Predicate
	existing       *rowSource
	updatePolicies policyChecks
	mode           txn.Mode
	arbiters       map[*table][]*tableIndex
}

func (b builder) upsert(m *modify) *upsert {
	n := m.node
	layout := slices.Concat(n.Target.Vars, n.Conflict.Excluded)
	u := &upsert{
		modify: m, clause: n.Conflict, set: b.Over(layout).CompileList(n.Conflict.Values),
		where: b.Over(layout).Predicate(n.Conflict.Where), existing: b.rowSource(n.Target, layout),
		updatePolicies: b.policyChecks(n.Conflict.Checks, n.Checked), mode: txn.ForNoKeyUpdate, arbiters: map[*table][]*tableIndex{},
	}
	for _, ix := range m.root.Indexes {
		keys := expr.Columns(plan.KeyExprs(ix.Keys)...)
		for c, assigned := range n.Conflict.Assigned {
			if ix.Unique && assigned && keys.Has(m.root.Vars[c].ID) {
				u.mode = txn.ForUpdate
			}
		}
	}
	return u
}

// arbitersOf finds a leaf's own parts of the indexes that the clause names.
func (u *upsert) arbitersOf(t *table) ([]*tableIndex, error) {
	arbiters, known := u.arbiters[t]
	for i := 0; i < len(t.indexes) && !known; i++ {
		ix, named := t.indexes[i], len(u.clause.Arbiters) == 0
		if key := u.clause.Key; key != nil {
			named = !ix.Invalid && ix.Enforces(key.Translate(u.root, t.Relation))
		}
		for above := ix.Index.Index; above != nil; above = catalog.Get[*catalog.Index](u.run.Remote.Catalog, above.Parent) {
			named = named || slices.Contains(u.clause.Arbiters, above.OID)
		}
		if named && ix.Deferrable() {
			return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState,
				"ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters")
		} else if named && ix.Excludes != nil && u.clause.Values != nil {
			return nil, pgerr.New(pgerr.WrongObjectType, "ON CONFLICT DO UPDATE not supported with exclusion constraints")
		} else if named && (ix.Unique || ix.Excludes != nil) {
			arbiters = append(arbiters, ix)
		}
	}
	if u.clause.Key != nil && arbiters == nil {
		return nil, pgerr.New(pgerr.InvalidColumnReference,
			"there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	u.arbiters[t] = arbiters
	return arbiters, nil
}

func (u *upsert) rows(t *table, cols []*vector.Vector, rows []int32) error {
	// An update computes the generated columns again, into the vectors that now hold the proposed rows'.
	for c, proposed := range cols {
		if t.generated[c] != nil {
			cols[c] = vector.New(proposed.Kind)
			cols[c].Reset(vector.Extent(rows))
			cols[c].CopyRows(proposed, rows)
		}
	}
	switch t.Kind {
	case catalog.Foreign:
		return u.remoteRows(t, t, cols, rows)
	case catalog.Sharded:
		return u.shardedRows(t, cols, rows)
	}
	arbiters, err := u.arbitersOf(t)
	for i := 0; i < len(rows) && err == nil; i++ {
		// A concurrent change between two steps makes the row start again.
		for settled := false; !settled && err == nil; {
			var holder storage.RowID
			switch holder, err = u.holder(arbiters, cols, rows[i]); {
			case err != nil:
			case holder == storage.NoRow:
				settled, err = u.tryInsert(t, arbiters, cols, rows[i])
			case u.clause.Values == nil:
				settled, err = true, u.checkSeen(t, holder)
			default:
				settled, err = u.tryUpdate(t, holder, cols, rows[i])
			}
		}
	}
	return err
}

// holder finds the row that a proposed row conflicts with.
func (u *upsert) holder(arbiters []*tableIndex, cols []*vector.Vector, row int32) (storage.RowID, error) {
	for _, ix := range arbiters {
		keys, err := ix.keys(ix.after, cols, vector.Only(row))
		if err != nil {
			return storage.NoRow, err
		}
		if !keys.Constrains(row) {
			continue
		}
		ix.handle.NoteRead(u.txn(), storage.Span{Lower: keys.Bytes(row), Exact: !ix.Inverted()})
		if id, err := ix.holder(u.ctx, keys, row, storage.NoRow); id != storage.NoRow || err != nil {
			return id, err
		}
	}
	return storage.NoRow, operator.Stopped(u.ctx)
}

// checkSeen refuses, above READ COMMITTED, a conflict with a row that the transaction cannot see.
func (u *upsert) checkSeen(t *table, id storage.RowID) error {
	if u.txn().Isolation == txn.ReadCommitted {
		return nil
	}
	now := u.txn().Snapshot()
	defer now.Release()
	if cols, err := t.fetch(id, now); cols != nil || err != nil {
		return err
	}
	return errConcurrent("update")
}

func (u *upsert) tryInsert(t *table, arbiters []*tableIndex, cols []*vector.Vector, row int32) (bool, error) {
	if won, err := u.tryStore(t, arbiters, cols, row); !won {
		return false, err
	}
	rows := vector.Only(row)
	t.queueReferenceChecks(rows, &t.idWords, nil, cols)
	u.wrote(t, counters.Inserted, cols, rows)
	return true, u.inserted(t, cols, rows)
}

// tryStore stores a row, and takes it back if it loses a race for an arbiter's key.
func (u *upsert) tryStore(t *table, arbiters []*tableIndex, cols []*vector.Vector, row int32) (bool, error) {
	rows, stamp := vector.Only(row), u.run.Snapshot.Stamp()
	if err := t.store(&vector.Batch{Cols: cols, Rows: rows}, false); err != nil {
		return false, err
	}
	// The arbiters go first: a conflict on them is no error, whatever other keys the row repeats.
	others := slices.DeleteFunc(slices.Clone(t.indexes), func(ix *tableIndex) bool { return slices.Contains(arbiters, ix) })
	for i, ix := range slices.Concat(arbiters, others) {
		keys, err := ix.keys(ix.after, cols, rows)
		if err == nil {
			err = ix.add(storage.Entries{Keys: keys, IDs: &t.idWords, Rows: rows, New: true}, stamp)
		}
		if i < len(arbiters) && (pgerr.Is(err, pgerr.UniqueViolation) || pgerr.Is(err, pgerr.ExclusionViolation)) {
			now := u.txn().LatestSnapshot()
			defer now.Release()
			_, err = t.writer().Delete(u.ctx, storage.Claim{
				Heap:     t.heap,
				Row:      t.ids[0],
				Mode:     txn.ForUpdate,
				Snapshot: now,
				Stamp:    stamp,
			}, false)
			return false, err
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (u *upsert) tryUpdate(t *table, id storage.RowID, proposed []*vector.Vector, row int32) (bool, error) {
	snapshot := u.run.Snapshot
	if own, err := t.heap.WrittenBy(id, snapshot); err != nil {
		return false, err
	} else if own {
		return false, errUpsertedTwice()
	}
	now := u.txn().Snapshot()
	defer now.Release()
	outcome, err := t.lock(storage.Claim{Heap: t.heap, Row: id, Mode: u.mode, Snapshot: now, Stamp: snapshot.Stamp()})
	if outcome != storage.Done && u.txn().Isolation != txn.ReadCommitted {
		return false, errConcurrent("update")
	} else if outcome != storage.Done || err != nil {
		return false, err
	}
	// The row may have been given another key before the lock was granted.
	if holder, err := u.holder(u.arbiters[t], proposed, row); holder != id || err != nil {
		return false, err
	}
	width := len(proposed)
	cols := make([]*vector.Vector, 2*width)
	for c, position := range t.inRoot {
		cols[width+position] = proposed[c]
	}
	if cols, err = u.existing.withRow(t, id, now, cols, row); cols == nil {
		return false, cmp.Or(err, u.checkSeen(t, id))
	}
	return u.update(t, id, cols, row, now)
}

func errUpsertedTwice() error {
	return pgerr.New(pgerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
		WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
}

// update applies DO UPDATE to a locked row. cols has the existing row's columns, and then the proposed row's.
func (u *upsert) update(t *table, id storage.RowID, cols []*vector.Vector, row int32, now *txn.Snapshot) (settled bool, err error) {
	rows := vector.Only(row)
	if passed, err := u.where(cols, rows); len(passed) == 0 || err != nil {
		return true, err
	}
	values, err := u.set.Eval(cols, rows)
	if err != nil {
		return true, err
	}
	c := &change{rows: rows, ids: vector.New(vector.Int), before: t.own(nil, cols), after: t.own(nil, values), snapshot: now}
	c.ids.Fill(vector.IntValue(int64(id)), int(row)+1)
	c.assigned = u.clause.Assigned
	if u.fires {
		var proceed bool
		if c.after, proceed, err = t.fireBefore(&rowEvent{plan.Update, c.before, c.after, row, c.assigned}); !proceed {
			return true, err
		}
	}
	if err := u.checkUpdate(t, c); err != nil {
		return true, err
	}
	err = t.apply(c)
	u.wrote(t, counters.Updated, c.after, c.done)
	u.markLocked(c.done)
	return len(c.outdated) == 0, err
}

func (u *upsert) checkUpdate(t *table, c *change) error {
	if err := t.generate(c.after, c.rows); err != nil {
		return err
	}
	if outsideBound, err := t.outsideBound(c.after, c.rows); err != nil {
		return err
	} else if len(outsideBound) > 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "invalid ON UPDATE specification").
			WithDetail("The result tuple would appear in a different partition than the original tuple.")
	}
	if err := u.updatePolicies.check(t, c.after, c.rows); err != nil {
		return err
	}
	return t.check(c.after, c.rows)
}
