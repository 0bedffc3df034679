package index

import (
	"bytes"
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// Entries is some rows' keys, and their ids: row i has the key Keys[i] and the id IDs.Words[i].
type Entries struct {
	Keys Keys
	IDs  *vector.Vector
	Rows []int32
	// New says that the rows have had no entries yet.
	New bool
}

// clash is a row that has a key. If it is undecided, that depends on how the command waitFor ends.
type clash struct {
	found, undecided bool
	// own says that the row's newest state is the asking transaction's.
	own     bool
	row     row.ID
	waitFor txn.Stamp
}

// holds finds out whether a row has a key in its newest state.
func (h *Handle) holds(id row.ID, key []byte, t *txn.Txn) (clash, error) {
	c, err := h.meets(id, t, func() bool { return h.stateHas(key) })
	if err == nil && c.found && !c.undecided && h.keyErr != nil {
		return clash{}, h.keyErr
	}
	return c, err
}

// meets finds out whether a row's newest state, when it is in h.state, passes a test.
func (h *Handle) meets(id row.ID, t *txn.Txn, test func() bool) (clash, error) {
	c := clash{row: id}
	// Another transaction's change may yet be undone, so the states below it count too.
	err := h.heap.States(h.state, h.Keyer.Columns(), id, txn.Latest, func(stamp txn.Stamp) bool {
		undecided := !stamp.By(t) && (stamp.Live() || stamp.Aborted())
		if undecided && !c.undecided {
			c.undecided, c.waitFor = true, stamp
		}
		c.found, c.own = test(), c.own || stamp.By(t)
		return undecided && !c.found
	})
	return c, err
}

// probe looks for a row other than except that holds the key. The handle's cursor is open.
func (h *Handle) probe(key []byte, except row.ID, t *txn.Txn) (clash, error) {
	for valid := h.cursor.seekKey(key); valid; valid = h.cursor.next() {
		if _, id := splitEntry(h.cursor.entry()); id != except {
			if c, err := h.meet(id, key, except, t); c.found || err != nil {
				return c, err
			}
			h.cursor.dead++
		}
	}
	return clash{}, h.cursor.err()
}

// probeForWrite is probe, and opens the cursor if need be.
func (h *Handle) probeForWrite(key []byte, except row.ID, t *txn.Txn) (clash, error) {
	if !h.cursor.isOpen() {
		h.cursor.openCached(txn.Latest)
	}
	return h.probe(key, except, t)
}

// skipWaste has later probes skip a key's dead entries, if the last ones have wasted many steps.
func (h *Handle) skipWaste(wasteful [][]byte) error {
	for _, key := range wasteful {
		if err := h.findGaps(h.appendEntry(nil, key, 0), h.appendEntry(nil, key, row.None)); err != nil {
			return err
		}
	}
	return nil
}

// Holder finds a row other than except that now conflicts with row i of some keys, waiting for transactions that may decide it.
func (h *Handle) Holder(ctx context.Context, t *txn.Txn, keys Keys, i int32, except row.ID) (row.ID, error) {
	if keys.Excluder != nil {
		return h.awaitConflict(ctx, t, keys.Excluder, i, except)
	}
	key := keys.Bytes(i)
	if id := h.shortcut(key); id != row.None && id != except {
		if c, err := h.holds(id, key, t); err != nil {
			return row.None, err
		} else if c.found && !c.undecided {
			return id, nil
		}
	}
	for {
		h.cursor.openCached(txn.Latest)
		c, err := h.probe(key, except, t)
		waste := h.cursor.takeWaste()
		if h.cursor.close(); err == nil && h.gaps.worthSearching(waste, 0) {
			err = h.skipWaste([][]byte{key})
		}
		if err != nil || !c.found {
			return row.None, err
		} else if !c.undecided {
			h.noteShortcut(key, c.row)
			return c.row, nil
		}
		if err := t.WaitFor(ctx, c.waitFor); err != nil {
			return row.None, err
		}
	}
}

// Add writes the entries of rows whose versions are already installed, and returns the rows whose
// unique key another row has. It stops at the first, after waiting to be sure. If deferred,
// it writes every entry and returns every row in doubt, to be checked later with Holder.
func (h *Handle) Add(ctx context.Context, log *Log, e Entries, deferred bool) (duplicates []int32, err error) {
	h.order = vector.NotNull(h.order[:0], e.Rows, e.Keys.Vector)
	log.note(h.Index, e, h.order, true)
	if h.Keyer.Inverted() && !e.New {
		h.markRevised(e)
	}
	return h.add(ctx, log.txn, e, deferred)
}

// add is Add for the rows in h.order.
func (h *Handle) add(ctx context.Context, t *txn.Txn, e Entries, deferred bool) (duplicates []int32, err error) {
	if err := h.set.db.Space.Take(e.Keys.Size() + len(e.Rows)*keys.ObjectLen); err != nil {
		return nil, err
	}
	// In key order Pebble's seeks and inserts are several times cheaper, and equal keys are neighbours.
	byKey := func(a, b int32) int { return bytes.Compare(e.Keys.Bytes(a), e.Keys.Bytes(b)) }
	if !h.Keyer.Inverted() && !slices.IsSortedFunc(h.order, byKey) {
		slices.SortStableFunc(h.order, byKey)
	}
	for rows := h.order; len(rows) > 0; {
		var wasteful [][]byte
		written, c, err := h.addUntilClash(t, e, rows, &wasteful)
		if err == nil {
			err = h.skipWaste(wasteful)
		}
		if err != nil || !c.found {
			return duplicates, err
		}
		rows = rows[written:]
		switch {
		case deferred:
			duplicates = append(duplicates, rows[0])
			unchecked := Entries{Keys: Keys{Vector: e.Keys.Vector}, IDs: e.IDs}
			_, _, err = h.addUntilClash(t, unchecked, rows[:1], nil)
			rows = rows[1:]
		case c.undecided:
			err = t.WaitFor(ctx, c.waitFor)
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
// The rows of an ordered index are in the order of their keys. It adds to wasteful the keys that had many dead entries.
func (h *Handle) addUntilClash(t *txn.Txn, e Entries, rows []int32, wasteful *[][]byte) (written int, c clash, err error) {
	if h.Keyer.Inverted() {
		return h.addTerms(t, e, rows)
	}
	unique := e.Keys.Unique != nil
	if unique {
		h.readHighWater()
	}
	stripe := h.latch(e.Keys.Vector, rows)
	defer h.unlatch(stripe)
	defer h.cursor.close()
	first, last := e.Keys.Bytes(rows[0]), e.Keys.Bytes(rows[len(rows)-1])
	vacant := h.high.raise(first, last)
	// Keys that ascend often come where the index has none, and one seek shows that for them all.
	if unique && !vacant && len(rows) > 1 {
		if err := h.cursor.open(txn.Latest); err != nil {
			return 0, c, err
		}
		vacant = !h.cursor.seek(h.appendEntry(nil, first, 0), h.appendEntry(nil, last, row.None), false)
		if err := h.cursor.err(); err != nil {
			return 0, c, err
		}
		h.cursor.takeWaste()
	}
	if stripe != nil && (!unique || !e.Keys.Unique[rows[0]]) {
		stripe.last = nil
	}
	// Hints for a large load would only push each other out.
	hinted := len(rows) == 1 || h.heap.Rows() < int64(len(h.set.shortcuts))/4
	b := h.set.db.NewBatch()
	defer func() {
		h.Footprint.Wrote(b.Len())
		h.write(b)
	}()
	for k, i := range rows {
		key, id := e.Keys.Bytes(i), row.ID(e.IDs.Words[i])
		if unique && e.Keys.Unique[i] {
			if k > 0 && bytes.Equal(key, e.Keys.Bytes(rows[k-1])) {
				return k, clash{found: true}, nil
			}
			if !vacant {
				if stripe != nil {
					c, err = h.claim(stripe, key, id, t)
				} else {
					c, err = h.probe(key, id, t)
				}
				if c.found || err != nil {
					return k, c, err
				} else if h.cursor.isOpen() && h.gaps.worthSearching(h.cursor.takeWaste(), 0) {
					*wasteful = append(*wasteful, key)
				}
			}
			if hinted {
				h.noteShortcut(key, id)
			}
		}
		h.entry = h.appendEntry(h.entry[:0], key, id)
		h.gaps.cut(h.entry)
		b.Put(h.entry, nil)
	}
	return len(rows), clash{}, nil
}

// Retire says that rows have lost these keys, so that their entries are swept once no snapshot needs them.
func (h *Handle) Retire(log *Log, e Entries) {
	h.order = vector.NotNull(h.order[:0], e.Rows, e.Keys.Vector)
	log.note(h.Index, e, h.order, false)
}

// Rewrite says that rows with these keys have changed in other columns. Only serializable transactions need to.
func (h *Handle) Rewrite(t *txn.Txn, e Entries) {
	for _, i := range e.Rows {
		if !e.Keys.IsNull(i) {
			t.NoteWrite(h.item(e.Keys.Bytes(i)))
		}
	}
}
