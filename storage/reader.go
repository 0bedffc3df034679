package storage

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// PageReader reads some columns of one page after another. It serves one goroutine.
// Columns are decoded only when asked for, so a scan can filter on some before it pays for the rest.
type PageReader struct {
	columns  []Column
	heap     *Heap
	number   uint64
	snapshot *txn.Snapshot
	chunks   []*chunk.Chunk
	slots    int32
	rows     []int32
	// patches holds the rows that versions supply, in slot order. copies has those that came from the spill store.
	patches []patch
	copies  []byte
	// weights has each slot's bytes in strings that are costly to decode. It is empty if there are none.
	weights []int
	touched int // keeps the compiler from dropping prefetches

	// Cached and Loaded count the chunks that were found in memory, and those that were not.
	Cached, Loaded int64
}

type patch struct {
	slot int32
	// trimmed is set if the row's long strings have been left in the spill store.
	trimmed bool
	row.Finder
}

// NewPageReader returns a reader of the given columns.
func NewPageReader(columns []Column) *PageReader {
	return &PageReader{columns: columns, chunks: make([]*chunk.Chunk, len(columns))}
}

// Read moves to page i, and returns the slots whose rows the snapshot sees. It may leave out
// rows that are outside the ranges. The list is valid until the next Read, and must not be written.
func (r *PageReader) Read(pages Pages, i int, snapshot *txn.Snapshot, ranges []Range) (rows []int32, err error) {
	r.heap, r.number, r.snapshot = pages.heap, pages.set.At(i), snapshot
	r.slots, r.patches, r.copies, r.weights = 0, r.patches[:0], r.copies[:0], r.weights[:0]
	clear(r.chunks)
	p, err := r.heap.read(r.number)
	if p == nil {
		return nil, err
	}
	defer p.mu.RUnlock()
	useImage := snapshot.Sees(p.born) && !p.image.Excludes(ranges)
	switch r.slots = p.slots; {
	case p.spilled != nil || p.needsUndo(snapshot.Timestamp()):
		rows, err = r.overlaySpilled(p, useImage)
	case p.recent.Len() > 0 || useImage && p.image.Absent != nil:
		rows = r.overlay(p, useImage)
	case useImage:
		rows, r.slots = vector.All(int(p.image.Slots)), p.image.Slots
	}
	needsChunks := len(rows) > len(r.patches) || slices.ContainsFunc(r.patches, func(p patch) bool { return p.Row[0] == row.Partial })
	for c := 0; c < len(r.columns) && needsChunks && err == nil; c++ {
		column := p.image.Column(r.columns[c].ID)
		if column != nil && column.Cached() == nil {
			r.Loaded++
		} else {
			r.Cached++
		}
		r.chunks[c], err = p.chunk(column)
	}
	r.weigh()
	return rows, err
}

// overlay lays the versions that the snapshot sees over the image. The slots between them cost no more than a copy.
func (r *PageReader) overlay(p *page, useImage bool) []int32 {
	rows, next := r.rows[:0], int32(0)
	takeImageUpTo := func(end int32) {
		switch end = min(end, p.image.Slots); {
		case !useImage || next >= end:
		case p.image.Absent == nil:
			rows = append(rows, vector.All(int(end))[next:]...)
		default:
			for slot := next; slot < end; slot++ {
				if p.image.Has(slot) {
					rows = append(rows, slot)
				}
			}
		}
	}
	for slot := range p.recent.Changed {
		if state, sees := p.recent.Visible(slot, r.snapshot); sees {
			takeImageUpTo(slot)
			if next = slot + 1; len(state) > 0 {
				rows, r.patches = append(rows, slot), append(r.patches, patch{slot: slot, Finder: row.Finder{Row: state}})
			}
		}
	}
	takeImageUpTo(p.slots)
	if len(r.patches) > 0 {
		p.overlaid.Add(int64(len(r.patches)))
	}
	r.rows = rows
	return rows
}

// overlaySpilled is overlay for a page that has versions in the spill store.
func (r *PageReader) overlaySpilled(p *page, useImage bool) ([]int32, error) {
	var c cursors
	defer c.close()
	r.rows = r.rows[:0]
	for slot := range p.slots {
		switch state, err := p.visible(slot, r.snapshot, &c); {
		case err != nil:
			return nil, err
		case len(state) == 0 || row.IsInImage(state) && !useImage:
		case row.IsInImage(state):
			r.rows = append(r.rows, slot)
		default:
			r.rows, r.patches = append(r.rows, slot), append(r.patches, r.copyPatch(slot, state))
		}
	}
	return r.rows, nil
}

// copyPatch keeps a row past the cursor's next move. Its long strings are only weighed, as a page may have any amount of them.
func (r *PageReader) copyPatch(slot int32, state []byte) patch {
	start, trimmed := len(r.copies), false
	if len(state) < chunk.LongBytes {
		r.copies = append(r.copies, state...)
		return patch{slot: slot, Finder: row.Finder{Row: r.copies[start:]}}
	}
	r.copies = append(r.copies, state[0])
	for f := range row.Fields(state) {
		if !slices.ContainsFunc(r.columns, func(c Column) bool { return c.ID == f.ID }) {
			continue
		} else if f.Kind == vector.Bytes && len(f.Value.Bytes) >= chunk.LongBytes {
			r.addWeight(slot, len(f.Value.Bytes))
			f.Value.Bytes, trimmed = nil, true
		}
		r.copies = row.AppendField(r.copies, f)
	}
	return patch{slot, trimmed, row.Finder{Row: r.copies[start:]}}
}

func (r *PageReader) addWeight(slot int32, bytes int) {
	r.weights = append(r.weights, make([]int, int(r.slots)-len(r.weights))...)
	r.weights[slot] += bytes
}

func (r *PageReader) weigh() {
	for c, ch := range r.chunks {
		for slot := int32(0); ch != nil && ch.AnyLong && slot < ch.Slots; slot++ {
			if ch.Mark(slot) == chunk.MarkLong {
				r.addWeight(slot, ch.Length(slot))
			}
		}
		for k := 0; k < len(r.patches) && r.columns[c].Kind == vector.Bytes; k++ {
			if p := &r.patches[k]; len(p.Row) > row.PortionBytes/row.MaxSlots {
				value, _ := p.Value(&r.columns[c])
				r.addWeight(p.slot, len(value.Bytes))
			}
		}
	}
}

// Long reports whether a row of the page has long strings in the reader's columns.
func (r *PageReader) Long(slot int32) bool {
	return len(r.weights) > 0 && r.weights[slot] >= chunk.LongBytes
}

// Portion splits rows of the page into as many as should be decoded at once, which is at least one, and the rest.
func (r *PageReader) Portion(rows []int32) (portion, rest []int32) {
	bytes := 0
	for k := 0; k < len(rows) && len(r.weights) > 0; k++ {
		if bytes += r.weights[rows[k]]; bytes >= row.PortionBytes {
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
	ch.Decode(out, column, r.slots, rows)
	if len(r.patches) == 0 {
		ch.OfferCodes(out)
	}
	for k := range r.patches {
		if value, inRow := r.patches[k].Value(column); inRow {
			out.Set(r.patches[k].slot, value)
		}
	}
	return nil
}

// copyStrings is Decode for a page with long strings. It touches those of no other rows.
func (r *PageReader) copyStrings(out *vector.Vector, c int, rows []int32) error {
	column, ch := &r.columns[c], r.chunks[c]
	out.Reset(int(r.slots))
	for _, slot := range rows {
		value, inRow, trimmed := vector.Null, false, false
		if k, found := slices.BinarySearchFunc(r.patches, slot, func(p patch, slot int32) int { return cmp.Compare(p.slot, slot) }); found {
			value, inRow = r.patches[k].Value(column)
			trimmed = inRow && r.patches[k].trimmed && len(value.Bytes) == 0
		}
		switch {
		case trimmed || !inRow && ch.Mark(slot) == chunk.MarkLong:
			if err := r.lookUp(out, column, slot); err != nil {
				return err
			}
		case inRow:
			out.Set(slot, value)
		default:
			out.Set(slot, ch.Value(slot, column))
		}
	}
	return nil
}

// lookUp reads a long string under the latch, since a fold may have moved it after Read.
func (r *PageReader) lookUp(out *vector.Vector, column *Column, slot int32) error {
	out.SetBytes(slot, nil)
	return r.heap.withRow(row.At(r.number, slot), r.snapshot, func(p *page, state []byte) error {
		if value, inRow := row.Value(state, column); inRow {
			out.Set(slot, value)
			return nil
		}
		return p.withValue(column, slot, func(v vector.Value) { out.Set(slot, v) })
	})
}

// RowIDs makes out hold the ids of the given rows.
func (r *PageReader) RowIDs(out *vector.Vector, rows []int32) {
	out.Reset(int(r.slots))
	for _, slot := range rows {
		out.Words[slot] = int64(row.At(r.number, slot))
	}
}
