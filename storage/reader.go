package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// PageReader reads some columns of one page after another. It serves one goroutine.
// Columns are decoded only when asked for, so a scan can filter on some before it pays for the rest.
type PageReader struct {
	columns []Column
	page    *page
	image   *image
	chunks  []*chunk
	slots   int32
	rows    []int32
	// patches holds the rows that versions supply, in slot order.
	patches []patch
	// weights has each slot's bytes in strings that are costly to decode. It is empty if there are none.
	weights []int

	// Cached and Loaded count the chunks that were found in memory, and those that were not.
	Cached, Loaded int64
}

type patch struct {
	slot int32
	row  []byte
}

// NewPageReader returns a reader of the given columns.
func NewPageReader(columns []Column) *PageReader {
	return &PageReader{columns: columns, chunks: make([]*chunk, len(columns))}
}

// Read moves to page i, and returns the slots whose rows the snapshot sees. It may leave out
// rows that are outside the ranges. The list is valid until the next Read, and must not be written.
func (r *PageReader) Read(pages Pages, i int, snapshot *txn.Snapshot, ranges []Range) (rows []int32, err error) {
	p := pages.list[i]
	p.mu.RLock()
	defer p.mu.RUnlock()
	useImage := snapshot.Sees(p.born) && !p.image.excludes(ranges)
	r.page, r.image, r.slots, r.patches = p, p.image, p.slots, r.patches[:0]
	switch {
	case len(p.versions) > 0 || useImage && p.image.absent != nil:
		rows = r.overlay(p, snapshot, useImage)
	case useImage:
		rows, r.slots = vector.All(int(p.image.slots)), p.image.slots
	}
	clear(r.chunks)
	needsChunks := len(rows) > len(r.patches) || slices.ContainsFunc(r.patches, func(p patch) bool { return p.row[0] == rowPartial })
	for c := 0; c < len(r.columns) && needsChunks && err == nil; c++ {
		if column := p.image.column(r.columns[c].ID); column != nil && column.chunk.Load() == nil {
			r.Loaded++
		} else {
			r.Cached++
		}
		r.chunks[c], err = p.chunk(r.columns[c].ID)
	}
	r.weigh()
	return rows, err
}

func (r *PageReader) overlay(p *page, snapshot *txn.Snapshot, useImage bool) []int32 {
	rows := r.rows[:0]
	for slot := range p.slots {
		inImage := p.image.has(slot)
		if p.head(slot) != none {
			var row []byte
			if row, inImage = p.visible(slot, snapshot); len(row) > 0 {
				rows = append(rows, slot)
				r.patches = append(r.patches, patch{slot, row})
			}
		}
		if inImage && useImage {
			rows = append(rows, slot)
		}
	}
	r.rows = rows
	return rows
}

func (r *PageReader) weigh() {
	r.weights = r.weights[:0]
	add := func(slot int32, bytes int) {
		r.weights = append(r.weights, make([]int, int(r.slots)-len(r.weights))...)
		r.weights[slot] += bytes
	}
	for c, ch := range r.chunks {
		for slot := int32(0); ch != nil && ch.anyLong && slot < ch.slots; slot++ {
			if ch.mark(slot) == markLong {
				add(slot, ch.length(slot))
			}
		}
		for k := 0; k < len(r.patches) && r.columns[c].Kind == vector.Bytes; k++ {
			if p := r.patches[k]; len(p.row) > portionBytes/maxSlots {
				value, _ := rowValue(p.row, &r.columns[c])
				add(p.slot, len(value.Bytes))
			}
		}
	}
}

// Long reports whether a row of the page has long strings in the reader's columns.
func (r *PageReader) Long(row int32) bool { return len(r.weights) > 0 && r.weights[row] >= longBytes }

// Portion splits rows of the page into as many as should be decoded at once, which is at least one, and the rest.
func (r *PageReader) Portion(rows []int32) (portion, rest []int32) {
	bytes := 0
	for k := 0; k < len(rows) && len(r.weights) > 0; k++ {
		if bytes += r.weights[rows[k]]; bytes >= portionBytes {
			return rows[:k+1], rows[k+1:]
		}
	}
	return rows, nil
}

// Decode makes out hold column c of the given rows, which are among those that Read returned. Its snapshot must still be held.
func (r *PageReader) Decode(out *vector.Vector, c int, rows []int32) error {
	column, ch := &r.columns[c], r.chunks[c]
	if len(r.weights) > 0 && column.Kind == vector.Bytes {
		return r.copyStrings(out, c, rows)
	}
	ch.decode(out, column, r.slots, rows)
	if len(r.patches) == 0 {
		ch.offerCodes(out)
	}
	for _, p := range r.patches {
		if value, inRow := rowValue(p.row, column); inRow {
			out.Set(p.slot, value)
		}
	}
	return nil
}

// copyStrings is Decode for a page with long strings. It touches those of no other rows.
func (r *PageReader) copyStrings(out *vector.Vector, c int, rows []int32) error {
	column, ch, stored := &r.columns[c], r.chunks[c], r.image.column(r.columns[c].ID)
	out.Reset(int(r.slots))
	for _, slot := range rows {
		var row []byte
		if k, found := slices.BinarySearchFunc(r.patches, slot, func(p patch, slot int32) int { return cmp.Compare(p.slot, slot) }); found {
			row = r.patches[k].row
		}
		if value, inRow := rowValue(row, column); inRow {
			out.Set(slot, value)
		} else if err := r.page.withValue(column, stored, ch, slot, func(v vector.Value) { out.Set(slot, v) }); err != nil {
			return err
		}
	}
	return nil
}

// RowIDs makes out hold the ids of the given rows.
func (r *PageReader) RowIDs(out *vector.Vector, rows []int32) {
	out.Reset(int(r.slots))
	for _, slot := range rows {
		out.Words[slot] = int64(rowID(r.page.number, slot))
	}
}

// eachBatch decodes some columns of the rows that a snapshot sees, and their ids. It calls afterPage, if set, for each page.
func (h *Heap) eachBatch(
	ctx context.Context, columns []Column, snapshot *txn.Snapshot, visit func(b *vector.Batch, ids *vector.Vector) error, afterPage func(*page) error,
) error {
	reader, b, ids := NewPageReader(columns), vector.NewBatch(Kinds(columns)), vector.New(vector.Int)
	pages := h.Pages()
	for i := range pages.Len() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		rest, err := reader.Read(pages, i, snapshot, nil)
		for len(rest) > 0 && err == nil {
			b.Rows, rest = reader.Portion(rest)
			for c := 0; c < len(columns) && err == nil; c++ {
				err = reader.Decode(b.Cols[c], c, b.Rows)
			}
			if err == nil {
				reader.RowIDs(ids, b.Rows)
				err = visit(b, ids)
			}
		}
		if err == nil && afterPage != nil {
			err = afterPage(pages.list[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// appendRow adds a version's row to out, or with none the image's. The caller holds the latch.
func (p *page) appendRow(out *vector.Batch, columns []Column, slot int32, row []byte) error {
	for c := range columns {
		column := &columns[c]
		if value, inRow := rowValue(row, column); inRow {
			out.Cols[c].Append(value)
			continue
		}
		ch, err := p.chunk(column.ID)
		if err == nil {
			err = p.withValue(column, p.image.column(column.ID), ch, slot, out.Cols[c].Append)
		}
		if err != nil {
			return err
		}
	}
	out.Rows = vector.All(out.Len() + 1)
	return nil
}

// Fetch appends one row to a dense batch, if the snapshot sees it. The batch may have more columns, which are left alone.
func (h *Heap) Fetch(out *vector.Batch, columns []Column, id RowID, snapshot *txn.Snapshot) (bool, error) {
	p := h.page(id.Page())
	if p == nil {
		return false, nil
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	row, inImage := p.visible(id.Slot(), snapshot)
	if len(row) == 0 && !inImage {
		return false, nil
	}
	return true, p.appendRow(out, columns, id.Slot(), row)
}

// rowState is one of the states that a row has been in.
type rowState struct {
	stamp txn.Stamp
	row   []byte
	// exists is false if the row was deleted. Otherwise it is row, or the image's if that is empty.
	exists bool
}

// history visits a row's states, newest first, until visit returns false. It leaves out
// those that were rolled back. The caller holds the latch.
func (p *page) history(slot int32, visit func(rowState) bool) {
	for at := p.newestVersion(slot); at != none; at = p.skipAborted(p.versions[at].older) {
		if v := &p.versions[at]; !visit(rowState{v.stamp, p.row(v), !v.deleted()}) {
			return
		}
	}
	if p.image.has(slot) && !p.born.Aborted() {
		visit(rowState{stamp: p.born, exists: true})
	}
}

// Kinds returns the kind of each column.
func Kinds(columns []Column) []vector.Kind {
	kinds := make([]vector.Kind, len(columns))
	for c := range columns {
		kinds[c] = columns[c].Kind
	}
	return kinds
}
