package storage

import (
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/image"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// Insert adds rows to the heap's tail page, and appends their ids to ids.
func (w *Writer) Insert(h *Heap, columns []Column, b *vector.Batch, stamp txn.Stamp, ids []RowID) ([]RowID, error) {
	h.insertMu.Lock()
	defer h.insertMu.Unlock()
	for _, i := range b.Rows {
		if err := w.store.versions.makeRoom(); err != nil {
			return nil, err
		}
		w.row = row.Append(w.row[:0], columns, b.Cols, i, nil)
		p := h.tail
		if p == nil {
			p = h.addPage(image.Empty, txn.Recovered)
			h.tail, h.tailBytes, p.isTail = p, nil, true
		} else {
			p.mu.Lock()
		}
		slot := p.slots
		p.slots++
		w.install(p, slot, version.Version{Stamp: stamp, Row: w.row, Mode: txn.ForUpdate})
		p.mu.Unlock()
		ids = append(ids, row.At(p.number, slot))
		if h.growTail(b.Cols[:len(columns)], i, int(slot)+1) || int(slot)+1 >= w.store.options.PageRows {
			h.endTail()
		}
	}
	w.count(h, stamp, b.Len(), b.Len())
	return ids, nil
}

// endTail has the next small insert start a page. The caller holds h.insertMu.
func (h *Heap) endTail() {
	if p := h.tail; p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		h.tail, p.isTail = nil, false
		p.touch() // it may be empty, and have been kept only for being the tail
	}
}

var (
	targetChunkBytes = threshold.Of(32<<10, 128)
	// Each column costs a page a key and a place in the header, so a page of many columns is longer.
	targetBytesPerColumn = threshold.Of(2<<10, 8)
)

// fillsPage ends a page of wide rows early, given the strings in one column, so that reading one row never costs much more.
// Long ones will be out of line, and bound only what a writer holds back.
func fillsPage(bytes, rows, columns int) bool {
	return bytes >= row.PortionBytes || bytes >= max(targetChunkBytes, columns*targetBytesPerColumn) && bytes < rows*chunk.LongBytes
}

// growTail counts a row's strings against the tail page, which now has the given number of rows, and reports whether that fills it.
func (h *Heap) growTail(values []*vector.Vector, i int32, rows int) (full bool) {
	for len(h.tailBytes) < len(values) {
		h.tailBytes = append(h.tailBytes, 0)
	}
	for c, v := range values {
		h.tailBytes[c] += len(v.Value(i).Bytes)
		full = full || fillsPage(h.tailBytes[c], rows, len(values))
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
			if bytes += len(values[c].Value(i).Bytes); fillsPage(bytes, page.Len()+k+1, len(page.Cols)) {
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
		w.encoder = &chunk.Encoder{}
	}
	if err := w.store.db.Space.Take(b.Size()); err != nil {
		return nil, err
	}
	im := &image.Image{Slots: int32(b.Len())}
	for c := range columns {
		encoded, err := w.encoder.Encode(b.Cols[c], nil)
		if err != nil {
			return nil, err
		}
		for i := range encoded.Long {
			encoded.Long[i].Value = slices.Clone(encoded.Long[i].Value) // the caller's batch is about to be reused
		}
		column := &image.Column{ID: columns[c].ID, Summary: encoded.Summary}
		column.Held.Store(encoded)
		w.store.cache.Add(column, encoded.Chunk)
		im.Columns = append(im.Columns, column)
	}
	h.insertMu.Lock()
	h.endTail() // later rows go after these, so that a scan returns rows in the order they came
	p := h.addPage(im, stamp)
	p.unwritten = true
	p.mu.Unlock()
	h.insertMu.Unlock()

	ahead := heldPage{p, im, im.Header()}
	w.noteLoad(h, ahead.header)
	w.count(h, stamp, b.Len(), b.Len())
	for slot := range im.Slots {
		ids = append(ids, row.At(p.number, slot))
	}
	return ids, w.bulk.add(w.store, ahead)
}

// noteLoad counts a page that has been written in bulk.
func (w *Writer) noteLoad(h *Heap, header []byte) {
	const keysBytes = 48
	w.bytes += int64(len(header) + keysBytes)
	if n := len(w.loaded); n == 0 || w.loaded[n-1] != h {
		w.loaded = append(w.loaded, h)
	}
}
