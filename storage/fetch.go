package storage

import (
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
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
