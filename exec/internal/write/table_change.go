package write

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// change is an update or a delete of some rows of one table.
type change struct {
	rows []int32
	ids  *vector.Vector
	// before has the rows as snapshot saw them. after is nil for a delete.
	before, after []*vector.Vector
	snapshot      *txn.Snapshot
	// moved marks the delete of rows that go to another partition, where they will be after.
	moved bool
	// assigned marks the root's columns that an update names.
	assigned []bool
	// overtakes is set for an update that yields only a count, and so need not wait for the disk on behalf of a row's last writer.
	overtakes bool

	// done lists the rows that were changed. outdated lists those that another transaction had
	// updated: they are now locked, and have not been changed.
	done, outdated []int32
}

func errConcurrent(what string) error {
	return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent %s", what)
}

// judge returns the error, if any, of meeting a row that has been changed since it was read.
func judge(outcome storage.Outcome, t *txn.Txn) error {
	switch {
	case outcome == storage.Deleted && t.Isolation != txn.ReadCommitted:
		return errConcurrent("delete")
	case (outcome == storage.Updated || outcome == storage.Moved) && t.Isolation != txn.ReadCommitted:
		return errConcurrent("update")
	case outcome == storage.Moved:
		return pgerr.New(pgerr.SerializationFailure, "tuple to be locked was already moved to another partition due to concurrent update")
	}
	return nil
}

// indexChange is the keys of the changed rows in one index.
type indexChange struct {
	*tableIndex
	before, after storage.Keys
}

func (c *indexChange) differs(i int32) bool {
	// Values that differ may have the same terms, and yet conflict with other rows.
	return c.after.Vector == nil || c.Excludes != nil || !c.before.Value(i).Identical(c.after.Value(i))
}

// touches reports whether a change may alter any of some columns. One that passes through is the very same vector.
func (c *change) touches(positions []int) bool {
	return c.after == nil || slices.ContainsFunc(positions, func(p int) bool { return c.before[p] != c.after[p] })
}

func (t *table) indexChanges(c *change) (changes []indexChange, err error) {
	for _, ix := range t.indexes {
		if !c.moved && !c.touches(ix.before.Positions) && t.txn().Isolation != txn.Serializable {
			continue
		}
		keys := indexChange{tableIndex: ix}
		if keys.before, err = ix.keys(ix.before, c.before, c.rows); err == nil && c.after != nil && !c.moved {
			keys.after, err = ix.keys(ix.after, c.after, c.rows)
		}
		if err != nil {
			return nil, err
		}
		changes = append(changes, keys)
	}
	return changes, nil
}

// apply makes a change whose new rows have passed their checks.
func (t *table) apply(c *change) (err error) {
	switch t.Kind {
	case catalog.Foreign:
		err = t.applyRemote(c)
	case catalog.Sharded:
		err = t.applySharded(c)
	default:
		err = t.applyLocal(c)
	}
	if err != nil {
		return err
	}
	return t.changed(c)
}

func (t *table) applyLocal(c *change) error {
	verb := "updated"
	if c.after == nil {
		verb = "deleted"
	}
	indexes, err := t.indexChanges(c)
	if err != nil {
		return err
	}
	c.done, c.outdated = c.done[:0], c.outdated[:0]
	writer := t.writer()
	var after []*vector.Vector
	if c.after != nil {
		after = t.versioned(c.after, c.rows)
	} else if len(c.rows) > 0 {
		t.txn().ID() // as any writer has one
	}
	claim := storage.Claim{Heap: t.heap, Snapshot: c.snapshot, Stamp: t.run.Snapshot.Stamp()}
	// The snapshot's version of a row is not tried against other rows, so a conflict with those would tell of the overtaken one.
	claim.Overtake = c.overtakes && !c.moved && !t.hasSideEffects && t.txn().Isolation == txn.ReadCommitted &&
		!slices.ContainsFunc(indexes, func(ix indexChange) bool { return ix.Unique || ix.Excludes != nil })
	for _, i := range c.rows {
		var outcome storage.Outcome
		claim.Row, claim.Mode = storage.RowID(c.ids.Words[i]), txn.ForUpdate
		if c.after == nil || c.moved {
			outcome, err = writer.Delete(t.ctx, claim, c.moved)
		} else {
			// Only a change of key conflicts with the locks that foreign keys take.
			if !slices.ContainsFunc(indexes, func(ix indexChange) bool { return ix.Unique && ix.differs(i) }) {
				claim.Mode = txn.ForNoKeyUpdate
			}
			outcome, err = writer.Update(t.ctx, claim, t.columns, after, i)
		}
		if err == nil {
			err = cmp.Or(judge(outcome, t.txn()), refuseRetouched(outcome, verb))
		}
		switch {
		case err != nil:
			return stored.NameInError(err, t.Relation)
		case outcome == storage.Done:
			c.done = append(c.done, i)
		case outcome == storage.Updated:
			c.outdated = append(c.outdated, i)
		}
	}
	t.noteCopies(c.ids, c.done, false)
	for i := 0; i < len(indexes) && err == nil; i++ {
		err = indexes[i].apply(c, claim.Stamp)
	}
	if err := t.queueReferentActions(c); err != nil {
		return err
	}
	if c.after != nil && !c.moved {
		t.queueReferenceChecks(c.done, c.ids, c.before, c.after)
	}
	return err
}

func (c *indexChange) apply(change *change, stamp txn.Stamp) error {
	if t := c.table.txn(); t.Isolation == txn.Serializable {
		c.handle.Rewrite(t, storage.Entries{Keys: c.before, Rows: change.done})
	}
	rekeyed := slices.DeleteFunc(slices.Clone(change.done), func(i int32) bool { return !c.differs(i) })
	c.handle.Retire(c.table.writer().IndexLog(), storage.Entries{Keys: c.before, IDs: change.ids, Rows: rekeyed})
	if c.after.Vector == nil {
		return nil
	}
	return c.add(storage.Entries{Keys: c.after, IDs: change.ids, Rows: rekeyed}, stamp)
}
