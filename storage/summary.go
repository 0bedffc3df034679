package storage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/pageset"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// A heap's summary is what a start needs to know of it: as varints its next page, the end of the
// pages that it may have added since, and its committed rows; then the set of its pages.
// It is in the log ahead of anything about a page that it does not allow for. Otherwise it may lag by a round.

// save writes the summary. The caller holds h.mu.
func (h *Heap) save() {
	if h.outdated = false; h.dropped || h.store.options.ReadOnly {
		return
	}
	value := binary.AppendVarint(binary.AppendUvarint(binary.AppendUvarint(nil, h.nextPage), h.reserved), h.committedRows.Load())
	h.store.db.Put(keys.Object(keys.Summary, h.id), h.pages.Append(value), pebble.NoSync)
}

// reserve allows for more pages, in proportion to what saving the summary may cost. The caller holds h.mu.
func (h *Heap) reserve() {
	const share, most = 16, 64
	h.reserved = h.nextPage + uint64(min(h.pages.Len()/share, most))
	h.save()
}

// saveExactly gives back the reserve, so that a clean restart finds no page that does not exist.
func (h *Heap) saveExactly() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.outdated || h.reserved != h.nextPage {
		h.reserved = h.nextPage
		h.save()
	}
}

func (h *Heap) restore(summary []byte) error {
	in := bytes.NewReader(summary)
	next, errNext := binary.ReadUvarint(in)
	reserved, errReserved := binary.ReadUvarint(in)
	rows, errRows := binary.ReadVarint(in)
	pages, ok := pageset.Decode(summary[len(summary)-in.Len():])
	if cmp.Or(errNext, errReserved, errRows) != nil || !ok || pages.End() > next || next > reserved || reserved > row.None.Page() {
		return kv.ErrCorrupt("table summary")
	}
	h.pages, h.nextPage, h.reserved = pages.With(pageset.Run{First: next, End: reserved}), reserved, reserved
	h.rows.Store(rows)
	h.committedRows.Store(rows)
	return nil
}

// adopt adds a page that recovery has found.
func (h *Heap) adopt(number uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, known := h.pages.Find(number); !known {
		h.pages, h.outdated = h.pages.With(pageset.Run{First: number, End: number + 1}), true
		h.nextPage = max(h.nextPage, number+1)
		h.reserved = max(h.reserved, h.nextPage)
		h.queue()
	}
}

// countCommitted adds to the rows in the summary. A large change is saved at once, so that no crash leaves the estimate far off.
func (h *Heap) countCommitted(rows int64) {
	const large = 1000
	h.committedRows.Add(rows)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.outdated = true; max(rows, -rows) >= large {
		h.save()
	} else {
		h.queue()
	}
}

// queue has the janitor call settle. The caller holds h.mu.
func (h *Heap) queue() {
	if !h.queued {
		h.queued = true
		h.store.janitor.queueHeap(h)
	}
}

// settle forgets the loads that every snapshot sees, and saves the summary. It reports whether nothing is left to do.
func (h *Heap) settle(horizon txn.Horizon) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.loads = slices.DeleteFunc(h.loads, func(l load) bool { return horizon.Settled(l.stamp) })
	if h.outdated {
		h.save()
	}
	h.queued = len(h.loads) > 0
	return !h.queued
}

// recount corrects the estimate of the rows, which each crash may put off by a round's commits. It gives up if the heap is being written.
func (h *Heap) recount(ctx context.Context) error {
	t := h.store.txns.Begin(&txn.Owner{})
	defer t.Rollback()
	changes, estimate, rows := h.changes.Load(), h.committedRows.Load(), int64(0)
	quiet := h.rows.Load() == estimate
	snapshot := t.Snapshot()
	defer snapshot.Release()
	err := h.EachBatch(ctx, nil, snapshot, func(b *vector.Batch, _ *vector.Vector) error { rows += int64(b.Len()); return nil }, nil)
	if err == nil && quiet && h.changes.Load() == changes && rows != estimate {
		h.rows.Add(rows - estimate)
		h.countCommitted(rows - estimate)
	}
	return err
}
