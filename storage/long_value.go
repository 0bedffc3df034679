package storage

import (
	"bytes"
	"encoding/binary"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// A long string is stored out of line, under a key of its own, and its slot in the chunk holds its length.
// So neither a chunk nor a fold grows with the size of the values. It is not cached here.
//
// It may be read without the latch. Only a fold replaces it, by a version that every snapshot
// sees, and whoever saw the image's value does not see that version.
var (
	// longBytes is the length from which a string is always out of line.
	longBytes = threshold.Of(8<<10, 24)
	// maxInlineBytes bounds the strings in a chunk. Only updates can make a page's rows that much longer.
	maxInlineBytes = threshold.Of(2<<20, 256)
	// keptBytes is the length from which an update's record leaves out a string that has not changed.
	keptBytes = threshold.Of(1<<10, 8)
	// portionBytes is about how much of such strings a batch holds.
	portionBytes = threshold.Of(1<<20, 512)
)

const stubLen = 4

// longValue is a string on its way out of line.
type longValue struct {
	slot  int32
	value []byte
}

func appendStub(dst, value []byte) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(len(value)))
}

// length is that of a slot's string, wherever it is. The slot must have one.
func (c *chunk) length(slot int32) int {
	s := c.value(slot, nil).Bytes
	if c.mark(slot) == markLong {
		return int(binary.LittleEndian.Uint32(s))
	}
	return len(s)
}

// withValue calls use with the image's value of a slot, which lasts until use returns.
// stored and ch describe and hold the column in that image, or are both nil.
func (p *page) withValue(column *Column, stored *columnImage, ch *chunk, slot int32, use func(vector.Value)) error {
	if ch.mark(slot) != markLong {
		use(ch.value(slot, column))
		return nil
	}
	if held := stored.held.Load(); held != nil {
		use(vector.BytesValue(held.longValue(slot)))
		return nil
	}
	return p.heap.store.view(longKey(p.heap.id, p.number, column.ID, slot), func(value []byte) error {
		if len(value) != ch.length(slot) {
			return errCorrupt("long value")
		}
		use(vector.BytesValue(value))
		return nil
	})
}

// keptColumns marks the strings of an update that are the image's, and that its record can leave out.
// The version that it replaces must leave them out too: then no fold changes the image's value before the new version's.
// It returns nil if there are none.
func (c Claim) keptColumns(columns []Column, values []*vector.Vector, i int32) (kept []bool, err error) {
	for k := range columns {
		if columns[k].Kind != vector.Bytes || values[k].IsNull(i) || len(values[k].Bytes(i)) < keptBytes {
			continue
		}
		if same, err := c.readsFromImage(&columns[k], values[k].Bytes(i)); err != nil {
			return nil, err
		} else if same {
			if kept == nil {
				kept = make([]bool, len(columns))
			}
			kept[k] = true
		}
	}
	return kept, nil
}

// readsFromImage reports whether the claimed row takes a column from the image, which has the given string.
func (c Claim) readsFromImage(column *Column, s []byte) (same bool, err error) {
	p, slot := c.Heap.page(c.Row.Page()), c.Row.Slot()
	if p == nil {
		return false, nil
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	if row, inImage := p.visible(slot, c.Snapshot); len(row) == 0 && !inImage {
		return false, nil
	} else if _, inRow := rowValue(row, column); inRow {
		return false, nil
	}
	ch, err := p.chunk(column.ID)
	if err != nil || !ch.hasValue(slot) || ch.length(slot) != len(s) {
		return false, err
	}
	err = p.withValue(column, p.image.column(column.ID), ch, slot, func(v vector.Value) { same = bytes.Equal(v.Bytes, s) })
	return same, err
}
