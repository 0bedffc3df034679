package storage

import (
	"cmp"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/index"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// Fetch appends one row to a dense batch, if the snapshot sees it. The batch may have more columns, which are left alone.
func (h *Heap) Fetch(out *vector.Batch, columns []Column, id RowID, snapshot *txn.Snapshot) (bool, error) {
	p, err := h.read(id.Page())
	if p == nil {
		return false, err
	}
	defer p.mu.RUnlock()
	found, err := p.visible(id.Slot(), snapshot, nil)
	if len(found) == 0 {
		return false, err
	}
	return true, p.appendRow(out, columns, id.Slot(), found)
}

// FetchRows implements index.Heap. Neighbours share one visit to their page, and scattered rows wait for memory together.
func (h *Heap) FetchRows(out *vector.Batch, columns []Column, ids []RowID, snapshot *txn.Snapshot, found []int32) (tried int, _ []int32, err error) {
	const fewScattered = 3
	for prefetched := 0; tried < len(ids) && err == nil && (tried == 0 || out.Size() < row.PortionBytes); {
		rest := ids[tried:min(tried+index.PrefetchRows, len(ids))]
		run := 1
		for run < len(rest) && rest[run].Page() == rest[0].Page() {
			run++
		}
		if run == 1 && tried >= prefetched && len(rest) >= fewScattered {
			h.Prefetch(rest, columns)
			prefetched = tried + len(rest)
		}
		tried, found, err = h.fetchRun(out, columns, ids[:tried+run], tried, snapshot, found)
	}
	return tried, found, err
}

// fetchRun is FetchRows for the rows from a place on, which are all in one page.
func (h *Heap) fetchRun(out *vector.Batch, columns []Column, ids []RowID, at int, snapshot *txn.Snapshot, found []int32) (int, []int32, error) {
	p, err := h.read(ids[at].Page())
	if p == nil {
		return len(ids), found, err
	}
	defer p.mu.RUnlock()
	// Rows that are all in the image wait here, to be read a column at a time.
	var buffer [index.PrefetchRows]int32
	waiting, byColumn := buffer[:0], len(ids)-at > 1 && p.hasShortValues(columns)
	for full := false; at < len(ids) && !full; at++ {
		state, err := p.visible(ids[at].Slot(), snapshot, nil)
		if err != nil {
			return at, found, err
		} else if len(state) == 0 {
			continue
		}
		if found = append(found, int32(at)); byColumn && row.IsInImage(state) {
			waiting = append(waiting, ids[at].Slot())
			continue
		}
		if err := cmp.Or(p.appendSlots(out, columns, waiting), p.appendRow(out, columns, ids[at].Slot(), state)); err != nil {
			return at, found, err
		}
		waiting, full = waiting[:0], at+1 < len(ids) && out.Size() >= row.PortionBytes
	}
	return at, found, p.appendSlots(out, columns, waiting)
}

// hasShortValues reports whether the chunks of some columns are at hand, and have all their values in them.
func (p *page) hasShortValues(columns []Column) bool {
	for c := range columns {
		if stored := p.image.Column(columns[c].ID); stored != nil {
			if ch := stored.Cached(); ch == nil || ch.AnyLong {
				return false
			}
		}
	}
	return true
}

// appendSlots adds rows of an image that hasShortValues to out. The caller holds the latch.
func (p *page) appendSlots(out *vector.Batch, columns []Column, slots []int32) error {
	for c := 0; c < len(columns) && len(slots) > 0; c++ {
		ch, err := p.chunk(p.image.Column(columns[c].ID))
		if err != nil {
			return err
		}
		ch.AppendTo(out.Cols[c], &columns[c], slots)
	}
	out.Rows = vector.All(out.Len() + len(slots))
	return nil
}

// appendRow adds one state of a slot's row to out. The caller holds the latch.
func (p *page) appendRow(out *vector.Batch, columns []Column, slot int32, state []byte) error {
	finder := row.Finder{Row: state}
	for c := range columns {
		if value, inRow := finder.Value(&columns[c]); inRow {
			out.Cols[c].Append(value)
		} else if err := p.withValue(&columns[c], slot, out.Cols[c].Append); err != nil {
			return err
		}
	}
	out.Rows = vector.All(out.Len() + 1)
	return nil
}

// withValue calls use with the image's value of a slot, which lasts until use returns. No fold may replace the image meanwhile.
func (p *page) withValue(column *Column, slot int32, use func(vector.Value)) error {
	stored := p.image.Column(column.ID)
	ch, err := p.chunk(stored)
	if err != nil {
		return err
	} else if ch.Mark(slot) != chunk.MarkLong {
		use(ch.Value(slot, column))
		return nil
	} else if held := stored.Held.Load(); held != nil {
		use(vector.BytesValue(held.LongValue(slot)))
		return nil
	}
	return p.heap.store.db.View(keys.ForLong(p.heap.id, p.number, column.ID, slot), func(value []byte) error {
		if len(value) != ch.Length(slot) {
			return kv.ErrCorrupt("long value")
		}
		use(vector.BytesValue(value))
		return nil
	})
}

// withRow calls use, under the latch, with the state of a row that a snapshot sees, if it sees any.
func (h *Heap) withRow(id RowID, snapshot *txn.Snapshot, use func(p *page, state []byte) error) error {
	p, err := h.read(id.Page())
	if p == nil {
		return err
	}
	defer p.mu.RUnlock()
	state, err := p.visible(id.Slot(), snapshot, nil)
	if len(state) == 0 {
		return err
	}
	return use(p, state)
}
