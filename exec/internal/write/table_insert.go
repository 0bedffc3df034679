package write

import (
	"cmp"

	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
)

// manyRows is the fewest inserted rows that are stored as a page of their own.
var manyRows = threshold.Of(256, 3)

// insert adds rows that have passed their checks. They are held back until they fill a page, or until flush.
func (t *table) insert(cols []*vector.Vector, rows []int32) (err error) {
	t.inserts += len(rows)
	for len(rows) > 0 && err == nil {
		n, full := t.run.Store.Room(t.page, cols, rows)
		t.page.AppendRows(cols, rows[:n])
		rows = rows[n:]
		if full {
			t.paged = true
			err = t.flush()
		}
	}
	// Beside a routine, rows are held back only once they are many and it has shown no interest in them.
	if err == nil && t.callsRoutines && (t.watched || t.inserts < manyRows) {
		return t.flush()
	}
	return err
}

// flush writes the rows that are held back: as a page if they are many, or else as row records.
func (t *table) flush() error {
	if t.page.Len() == 0 {
		return nil
	}
	defer t.page.Reset(0)
	if err := t.store(t.page, t.paged || t.page.Len() >= manyRows); err != nil {
		return err
	}
	for _, ix := range t.indexes {
		keys, err := ix.keys(ix.after, t.page.Cols, t.page.Rows)
		if err == nil {
			err = ix.add(storage.Entries{Keys: keys, IDs: &t.idWords, Rows: t.page.Rows, New: true}, t.run.Snapshot.Stamp())
		}
		if err != nil {
			return err
		}
	}
	t.queueReferenceChecks(t.page.Rows, &t.idWords, nil, t.page.Cols)
	return nil
}

// reveal is flush for a routine that is about to use the table. The rows, their events and any error stay the statement's:
// the routine may roll back to a savepoint, which would drop row records but not a page, and may catch errors.
func (t *table) reveal() error {
	t.paged, t.run.revealing = true, true
	err := t.flush()
	t.paged, t.run.revealing, t.watched = false, false, true
	t.run.revealFailure = cmp.Or(t.run.revealFailure, err)
	return err
}

// store puts rows in the heap, and their ids in idWords.
func (t *table) store(b *vector.Batch, asPage bool) (err error) {
	b = &vector.Batch{Cols: t.versioned(b.Cols, b.Rows), Rows: b.Rows}
	if asPage {
		t.ids, err = t.writer().InsertPage(t.heap, t.columns, b, t.run.Snapshot.Stamp(), t.ids[:0])
	} else {
		t.ids, err = t.writer().Insert(t.heap, t.columns, b, t.run.Snapshot.Stamp(), t.ids[:0])
	}
	t.idWords.Reset(vector.Extent(b.Rows))
	for k, id := range t.ids {
		t.idWords.Words[b.Rows[k]] = int64(id)
	}
	t.noteCopies(&t.idWords, b.Rows[:len(t.ids)], true)
	return stored.NameInError(err, t.Relation)
}

// noteCopies records the rows of a reference table that its copies will have to be sent.
func (t *table) noteCopies(ids *vector.Vector, rows []int32, added bool) {
	if t.IsReference() && len(rows) > 0 {
		t.run.Host.Copies().Note(t.txn(), t.Table, ids, rows, added)
	}
}

// flush ends a statement's inserts.
func (ts *tables) flush() error {
	for _, t := range ts.inOrder {
		if err := t.flush(); err != nil {
			return err
		}
	}
	return nil
}

// reset drops what a run that failed has left held back.
func (ts *tables) reset() {
	for _, t := range ts.inOrder {
		t.page.Reset(0)
		t.paged, t.watched, t.inserts = false, false, 0
	}
}
