package storage

import (
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// Insert adds rows to the heap's tail page, and appends their ids to ids.
func (w *Writer) Insert(h *Heap, columns []Column, b *vector.Batch, stamp txn.Stamp, ids []RowID) ([]RowID, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, i := range b.Rows {
		w.row = appendRow(w.row[:0], columns, b.Cols, i, nil)
		if err := w.charge(w.row); err != nil {
			return nil, err
		}
		if h.tail == nil {
			h.tail, h.tailBytes = h.addPage(), nil
		}
		p := h.tail
		p.mu.Lock()
		slot := p.slots
		p.slots++
		p.install(slot, version{stamp: stamp, mode: txn.ForUpdate}, w.row)
		p.mu.Unlock()
		w.rows, ids = append(w.rows, rowRef{p, slot}), append(ids, rowID(p.number, slot))
		if h.growTail(b.Cols[:len(columns)], i, int(slot)+1) || int(slot)+1 >= w.store.options.PageRows {
			h.tail = nil
		}
	}
	w.count(h, stamp, b.Len(), b.Len())
	return ids, nil
}

var targetChunkBytes = threshold.Of(32<<10, 128)

// fillsPage ends a page of wide rows early, given the strings in one column, so that reading one row never costs much more.
// Long ones will be out of line, and bound only what a writer holds back.
func fillsPage(bytes, rows int) bool {
	return bytes >= targetChunkBytes && (bytes < rows*longBytes || bytes >= portionBytes)
}

// growTail counts a row's strings against the tail page, which now has the given number of rows, and reports whether that fills it.
func (h *Heap) growTail(values []*vector.Vector, i int32, rows int) (full bool) {
	for len(h.tailBytes) < len(values) {
		h.tailBytes = append(h.tailBytes, 0)
	}
	for c, v := range values {
		h.tailBytes[c] += len(v.Value(i).Bytes)
		full = full || fillsPage(h.tailBytes[c], rows)
	}
	return full
}

// Room returns how many of the given rows to add to page, a dense batch that is being filled
// for InsertPage, and whether it is then full.
func (s *Store) Room(page *vector.Batch, values []*vector.Vector, rows []int32) (n int, full bool) {
	n = min(len(rows), s.options.PageRows-page.Len())
	full = page.Len()+n == s.options.PageRows
	for c, column := range page.Cols {
		if len(values[c].Heap) == 0 {
			continue
		}
		bytes := len(column.Heap)
		for k, i := range rows[:n] {
			if bytes += len(values[c].Value(i).Bytes); fillsPage(bytes, page.Len()+k+1) {
				n, full = k+1, true
				break
			}
		}
	}
	return n, full
}

// InsertPage adds a dense batch as a page of its own, and appends the rows' ids to ids.
// The chunks are written ahead, so that a load of any size takes little memory. The commit publishes them.
func (w *Writer) InsertPage(h *Heap, columns []Column, b *vector.Batch, stamp txn.Stamp, ids []RowID) ([]RowID, error) {
	if w.encoder == nil {
		w.encoder = &chunkEncoder{}
	}
	if err := w.store.space.take(b.Size()); err != nil {
		return nil, err
	}
	h.mu.Lock()
	p := h.addPage()
	if tail := h.tail; tail != nil {
		h.tail = nil // later rows go after these, so that a scan returns rows in the order they came
		tail.mu.Lock()
		tail.touch() // it may be empty, and have been kept only for being the tail
		tail.mu.Unlock()
	}
	h.mu.Unlock()

	im := &image{slots: int32(b.Len())}
	ahead := heldPage{page: p}
	for c := range columns {
		encoded, err := w.encoder.encode(columns[c].ID, b.Cols[c], nil)
		if err != nil {
			return nil, err
		}
		im.columns, ahead.columns = append(im.columns, encoded.column), append(ahead.columns, encoded)
	}
	failure := w.bulk.add(w.store, ahead)
	for _, encoded := range ahead.columns {
		w.store.cache.add(encoded.column, encoded.chunk)
	}
	p.mu.Lock()
	p.image, p.born, p.slots = im, stamp, im.slots
	p.mu.Unlock()

	w.pages = append(w.pages, p)
	w.count(h, stamp, b.Len(), b.Len())
	for slot := range im.slots {
		ids = append(ids, rowID(p.number, slot))
	}
	return ids, failure
}
