package storage

import (
	"context"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// sweep lists entries that will be stale if a command is rolled back, or else if it commits.
type sweep struct {
	index     *Index
	stamp     txn.Stamp
	ifAborted bool
	// entries is nil if there were too many to list; then the whole index is swept.
	entries *vector.Vector
}

var (
	maxSweepBytes = threshold.Of(1<<20, 256)
	// sweepStep is how many entries are swept under one hold of the latch.
	sweepStep = threshold.Of(256, 3)
)

// noteEntries records that a command has added entries, or made them obsolete. An index build has no stamp.
func (w *Writer) noteEntries(ix *Index, e Entries, rows []int32, stamp txn.Stamp, added bool) {
	if stamp == (txn.Stamp{}) || len(rows) == 0 {
		return
	}
	if w.txn.Isolation == txn.Serializable {
		for _, i := range rows {
			w.txn.NoteWrite(ix.item(e.Keys.Bytes(i)))
		}
	}
	var s *sweep
	for _, recent := range slices.Backward(w.sweeps) {
		if recent.stamp != stamp {
			break
		} else if recent.index == ix && recent.ifAborted == added {
			s = recent
			break
		}
	}
	if s == nil {
		s = &sweep{index: ix, stamp: stamp, ifAborted: added, entries: vector.New(vector.Bytes)}
		w.sweeps = append(w.sweeps, s)
	}
	if s.entries == nil {
		return
	}
	for _, i := range rows {
		s.entries.SetTail(s.entries.Extend(1), ix.appendEntry(s.entries.Heap, e.Keys.Bytes(i), RowID(e.IDs.Words[i])))
	}
	if s.entries.Size() > maxSweepBytes {
		s.entries = nil
	}
}

func (s *sweep) run(ctx context.Context) error {
	if s.entries == nil {
		return s.index.Sweep(ctx)
	}
	return s.index.Handle().removeStale(s.entries)
}

// Sweep removes every entry that no snapshot needs.
func (ix *Index) Sweep(ctx context.Context) error {
	h, entries := ix.Handle(), vector.New(vector.Bytes)
	err := ix.heap.store.scan(objectKey(prefixIndex, ix.id), func(entry, _ []byte) error {
		entries.Append(vector.BytesValue(entry))
		if entries.Len() < vector.MaxRows {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		defer entries.Reset(0)
		return h.removeStale(entries)
	})
	if err != nil {
		return err
	}
	return h.removeStale(entries)
}

// removeStale deletes those of the entries whose row has their key in no state that can still be seen.
// A writer installs its version before it takes the latch, so an entry that it is about to rewrite is kept.
func (h *IndexHandle) removeStale(entries *vector.Vector) error {
	store := h.heap.store
	store.janitor.workMu.Lock()
	defer store.janitor.workMu.Unlock()
	if h.dropped || h.heap.dropped {
		return nil
	}
	horizon := store.txns.Horizon()
	for first := 0; first < entries.Len(); first += sweepStep {
		if err := h.removeStaleRange(entries, first, min(first+sweepStep, entries.Len()), horizon); err != nil {
			return err
		}
	}
	return nil
}

func (h *IndexHandle) removeStaleRange(entries *vector.Vector, from, to int, horizon txn.Horizon) error {
	h.whole.Lock()
	defer h.whole.Unlock()
	b := h.heap.store.newBatch()
	defer b.write(pebble.NoSync)
	for i := from; i < to; i++ {
		entry := entries.Bytes(int32(i))
		key, id := splitEntry(entry)
		if needed, err := h.hasKey(id, key, horizon.Settled); err != nil {
			return err
		} else if !needed {
			b.remove(entry)
		}
	}
	return nil
}
