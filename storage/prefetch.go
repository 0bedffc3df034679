package storage

import (
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/image"
	"github.com/tributarydb/tributary/storage/internal/index"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// Prefetch implements index.Heap. A row is at the end of a chain of seven pointers, and for scattered rows each step misses the
// processor's cache. Taking one step for all the rows before the next lets those misses overlap. It reads nothing from disk.
func (h *Heap) Prefetch(ids []RowID, columns []Column) (touched int) {
	var pages [index.PrefetchRows]*page
	var images [index.PrefetchRows]*image.Image
	for i, id := range ids {
		if pages[i] = h.resident.get(id.Page()); pages[i] != nil { // a fetch reads the fields around these two
			touched += int(vector.BoolWord(pages[i].referenced.Load()) + pages[i].overlaid.Load())
		}
	}
	for i, p := range pages[:len(ids)] {
		if images[i] = image.Empty; p != nil && p.mu.TryRLock() {
			if p.image != nil && p.undo == nil {
				images[i] = p.image
			}
			p.mu.RUnlock()
		}
	}
	for _, im := range images[:len(ids)] {
		touched += len(im.Columns)
	}
	for c := range columns {
		touched += prefetchColumn(images[:len(ids)], ids, &columns[c])
	}
	return touched
}

// PrefetchPages is how many pages PageReader.Prefetch takes.
const PrefetchPages = 16

// Prefetch brings what leads to the chunks of some pages, from index first on, into the processor's cache.
// While the ranges rule out whole pages, it takes only their columns.
func (r *PageReader) Prefetch(pages Pages, first int, ranges []Range) {
	ids, columns := make([]RowID, 0, PrefetchPages), r.columns
	for i := first; i < min(first+PrefetchPages, pages.Len()); i++ {
		ids = append(ids, row.At(pages.set.At(i), 0))
	}
	if ruledOut := len(r.chunks) > 0 && r.chunks[0] == nil; ruledOut { // the last Read took no chunks
		columns = slices.DeleteFunc(slices.Clone(columns), func(c Column) bool {
			return !slices.ContainsFunc(ranges, func(wanted Range) bool { return wanted.Column == c.ID })
		})
	}
	r.touched += pages.heap.Prefetch(ids, columns)
}

func prefetchColumn(images []*image.Image, ids []RowID, column *Column) (touched int) {
	var chunks [index.PrefetchRows]*chunk.Chunk
	var values [index.PrefetchRows]vector.Value
	for _, im := range images {
		if at := int(column.ID) - 1; at >= 0 && at < len(im.Columns) && im.Columns[at] != nil {
			touched++
		}
	}
	for i, im := range images {
		if stored := im.Column(column.ID); stored != nil {
			chunks[i] = stored.Cached()
		}
	}
	for i, id := range ids {
		touched += int(chunks[i].Mark(id.Slot()))
	}
	for i, id := range ids {
		values[i] = chunks[i].Value(id.Slot(), column)
	}
	for _, v := range values[:len(ids)] {
		if touched += int(v.Word); len(v.Bytes) > 0 {
			touched += int(v.Bytes[0] + v.Bytes[min(len(v.Bytes)-1, 127)])
		}
	}
	return touched
}
