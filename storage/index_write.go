package storage

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// Entries is some rows' keys, and their ids: row i has the key Keys[i] and the id IDs.Words[i].
type Entries struct {
	Keys Keys
	IDs  *vector.Vector
	Rows []int32
}

// clash is another row that has a key, or may have it once the command waitFor ends.
type clash struct {
	found   bool
	row     RowID
	waitFor txn.Stamp
}

// probe looks for a row other than except that has the key in its newest state.
func (h *IndexHandle) probe(it *pebble.Iterator, key []byte, except RowID, t *txn.Txn) (clash, error) {
	h.entry = h.appendEntry(h.entry[:0], key, 0)
	for valid := h.heap.store.seekKey(it, h.entry); valid; valid = it.Next() {
		_, id := splitEntry(it.Key())
		if id == except {
			continue
		}
		c := clash{row: id}
		var err error
		// Another transaction's change may yet be undone, so the states below it count too.
		c.found, err = h.hasKey(id, key, func(stamp txn.Stamp) bool {
			undecided := !stamp.By(t) && (stamp.Live() || stamp.Aborted())
			if undecided && c.waitFor == (txn.Stamp{}) {
				c.waitFor = stamp
			}
			return !undecided
		})
		if c.found || err != nil {
			return c, err
		}
	}
	return clash{}, errRead(it.Error())
}

// NoRow is the id of no row.
const NoRow RowID = -1

// Holder finds the row other than except that has a key now, waiting for transactions that may decide it.
func (h *IndexHandle) Holder(ctx context.Context, t *txn.Txn, key []byte, except RowID) (RowID, error) {
	for {
		it, err := h.newIterator(nil, nil)
		if err != nil {
			return NoRow, err
		}
		c, err := h.probe(it, key, except, t)
		if err = errors.Join(err, errRead(it.Close())); err != nil || !c.found {
			return NoRow, err
		}
		if c.waitFor == (txn.Stamp{}) {
			return c.row, nil
		}
		if err := t.WaitFor(ctx, c.waitFor); err != nil {
			return NoRow, err
		}
	}
}

// Add writes the entries of rows whose versions are already installed, and returns the rows whose
// unique key another row has. It stops at the first, after waiting to be sure. If deferred,
// it writes every entry and returns every row in doubt, to be checked later with Holder.
func (h *IndexHandle) Add(ctx context.Context, w *Writer, e Entries, stamp txn.Stamp, deferred bool) (duplicates []int32, err error) {
	h.order = vector.NotNull(h.order[:0], e.Rows, e.Keys.Vector)
	if err := w.store.space.take(e.Keys.Size() + len(e.Rows)*objectKeyLen); err != nil {
		return nil, err
	}
	w.noteEntries(h.Index, e, h.order, stamp, true)
	// In key order Pebble's seeks and inserts are several times cheaper, and equal keys are neighbours.
	byKey := func(a, b int32) int { return bytes.Compare(e.Keys.Bytes(a), e.Keys.Bytes(b)) }
	if !slices.IsSortedFunc(h.order, byKey) {
		slices.SortStableFunc(h.order, byKey)
	}
	for rows := h.order; len(rows) > 0; {
		written, c, err := h.addUntilClash(w.txn, e, rows)
		if err != nil || !c.found {
			return duplicates, err
		}
		rows = rows[written:]
		switch {
		case deferred:
			duplicates = append(duplicates, rows[0])
			unchecked := Entries{Keys{Vector: e.Keys.Vector}, e.IDs, nil}
			_, _, err = h.addUntilClash(w.txn, unchecked, rows[:1])
			rows = rows[1:]
		case c.waitFor != (txn.Stamp{}):
			err = w.txn.WaitFor(ctx, c.waitFor)
		default:
			return rows[:1], nil
		}
		if err != nil {
			return nil, err
		}
	}
	return duplicates, nil
}

// addUntilClash writes entries, under the latch, until one clashes. They are unsynced, and ahead of the commit in the log.
func (h *IndexHandle) addUntilClash(t *txn.Txn, e Entries, rows []int32) (written int, c clash, err error) {
	defer h.latch(e.Keys.Vector, rows)()
	var it *pebble.Iterator
	if e.Keys.Unique != nil {
		if it, err = h.newIterator(nil, nil); err != nil {
			return 0, c, err
		}
		defer func() { err = errors.Join(err, errRead(it.Close())) }()
	}
	// Keys that ascend, as generated ones do, come where the index has none, and one seek shows that for them all.
	vacant := false
	// Hints for a large load would only push each other out.
	hinted := len(rows) == 1 || h.heap.Rows() < int64(len(h.heap.store.shortcuts))/4
	if it != nil && len(rows) > 1 {
		first, last := e.Keys.Bytes(rows[0]), e.Keys.Bytes(rows[len(rows)-1])
		vacant = !it.SeekGE(h.appendEntry(nil, first, 0)) || bytes.Compare(it.Key(), h.appendEntry(nil, last, NoRow)) > 0
		if err := it.Error(); err != nil {
			return 0, c, errRead(err)
		}
	}
	b := h.heap.store.newBatch()
	defer b.write(pebble.NoSync)
	for k, i := range rows {
		key, id := e.Keys.Bytes(i), RowID(e.IDs.Words[i])
		if it != nil && e.Keys.Unique[i] {
			if k > 0 && bytes.Equal(key, e.Keys.Bytes(rows[k-1])) {
				return k, clash{found: true}, nil
			}
			if !vacant {
				if c, err = h.probe(it, key, id, t); c.found || err != nil {
					return k, c, err
				}
			}
			if hinted {
				h.noteShortcut(key, id)
			}
		}
		h.entry = h.appendEntry(h.entry[:0], key, id)
		b.set(h.entry, nil)
	}
	return len(rows), clash{}, nil
}

// Retire says that rows have lost these keys, so that their entries are swept once no snapshot needs them.
func (h *IndexHandle) Retire(w *Writer, e Entries, stamp txn.Stamp) {
	h.order = vector.NotNull(h.order[:0], e.Rows, e.Keys.Vector)
	w.noteEntries(h.Index, e, h.order, stamp, false)
}

// Rewrite says that rows with these keys have changed in other columns. Only serializable transactions need to.
func (h *IndexHandle) Rewrite(t *txn.Txn, e Entries) {
	for _, i := range e.Rows {
		if !e.Keys.IsNull(i) {
			t.NoteWrite(h.item(e.Keys.Bytes(i)))
		}
	}
}

// Build fills a new index. Whoever writes the heap meanwhile must add to the index too.
// If two rows have one unique key, it returns one of them. progress, if set, is told of each page and its rows.
func (h *IndexHandle) Build(ctx context.Context, w *Writer, progress func(pages, rows int)) (duplicate RowID, err error) {
	snapshot := w.txn.LatestSnapshot()
	defer snapshot.Release()
	duplicate, errDuplicate := NoRow, errors.New("a duplicate ends the scan")
	err = h.heap.eachBatch(ctx, h.Keyer.Columns(), snapshot, func(b *vector.Batch, ids *vector.Vector) error {
		keys, err := h.Keyer.Keys(b)
		if err != nil {
			return err
		} else if progress != nil {
			progress(1, b.Len())
		}
		duplicates, err := h.Add(ctx, w, Entries{keys, ids, b.Rows}, txn.Stamp{}, false)
		if err == nil && len(duplicates) > 0 {
			duplicate, err = RowID(ids.Words[duplicates[0]]), errDuplicate
		}
		return err
	}, h.addOlderStates)
	if duplicate != NoRow {
		return duplicate, nil
	}
	return NoRow, err
}

// addOlderStates writes the entries that older snapshots need.
func (h *IndexHandle) addOlderStates(p *page) (failure error) {
	horizon := h.heap.store.txns.Horizon()
	b := h.heap.store.newBatch()
	defer b.write(pebble.NoSync)
	p.mu.RLock()
	defer p.mu.RUnlock()
	for slot := range int32(len(p.newest)) {
		if at := p.newestVersion(slot); at == none || horizon.Settled(p.versions[at].stamp) {
			continue
		}
		p.history(slot, func(state rowState) bool {
			if state.exists {
				// A row may have been deleted just because its key cannot be computed.
				if keys, err := h.keyOf(p, slot, state.row); IsReadFailure(err) {
					failure = err
				} else if err == nil && !keys.IsNull(0) {
					b.set(h.appendEntry(nil, keys.Bytes(0), rowID(p.number, slot)), nil)
				}
			}
			return !horizon.Settled(state.stamp)
		})
	}
	return failure
}
