package index

import (
	"bytes"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// A search of Pebble for a unique key is the greatest cost of a small insert. An index knows enough to do without it
// for a key that is above all the others, as generated ones are, and for one that was written a moment ago.
// Unlike a shortcut, that knowledge is exact: every write of an entry keeps it so, under the latch of its key.

// highWater bounds the keys of an index.
type highWater struct {
	once sync.Once
	mu   sync.Mutex
	// key is no less than any that has an entry. It is nil until it has been read, and for good if it could not be.
	key []byte
}

// readHighWater comes before the first probe. The caller holds no latch.
func (h *Handle) readHighWater() {
	h.high.once.Do(func() {
		h.whole.Lock()
		defer h.whole.Unlock()
		if h.cursor.open(txn.Latest) != nil {
			return
		}
		defer h.cursor.close()
		var key []byte
		if h.cursor.seek(h.appendKey(nil, nil), keys.Object(keys.Index, h.id+1), true) {
			key, _ = splitEntry(h.cursor.entry())
		}
		if h.cursor.err() == nil {
			h.high.key = append([]byte{}, key...)
		}
	})
}

// raise comes before keys from least to greatest are written. It reports whether they are above all the others.
func (w *highWater) raise(least, greatest []byte) (above bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.key == nil || bytes.Compare(greatest, w.key) <= 0 {
		return false
	}
	above, w.key = bytes.Compare(least, w.key) > 0, append(w.key[:0], greatest...)
	return above
}

// claimants has every row that has a key, or may get it back by a rollback, or is about to be given it.
type claimants struct {
	key  []byte
	rows []row.ID
	// batches is the index's count when they were noted. A later batch may have written the key.
	batches uint64
}

const maxClaimants, maxClaimedKey = 4, 256

// claim is probe for a row that is about to get a key's entry, unless there is a clash. The caller holds the key's stripe.
func (h *Handle) claim(s *stripe, key []byte, id row.ID, t *txn.Txn) (c clash, err error) {
	last := s.last
	if h.undoable = h.undoable[:0]; last != nil && last.batches == h.batches && bytes.Equal(last.key, key) {
		for _, other := range last.rows {
			if c, err = h.meet(other, key, id, t); c.found || err != nil {
				return c, err
			}
		}
	} else if c, err = h.probeForWrite(key, id, t); c.found || err != nil {
		return c, err
	}
	if len(key) > maxClaimedKey || len(h.undoable) >= maxClaimants {
		s.last = nil
		return c, nil
	} else if last == nil {
		last = &claimants{}
	}
	last.key, last.rows, last.batches = append(last.key[:0], key...), append(append(last.rows[:0], h.undoable...), id), h.batches
	s.last = last
	return c, nil
}

// meet is holds for a probe, which passes over except. It notes a row that the transaction has changed, since that can be undone.
func (h *Handle) meet(id row.ID, key []byte, except row.ID, t *txn.Txn) (clash, error) {
	if id == except {
		return clash{}, nil
	}
	c, err := h.holds(id, key, t)
	if c.own && len(h.undoable) < maxClaimants && !slices.Contains(h.undoable, id) {
		h.undoable = append(h.undoable, id)
	}
	return c, err
}
