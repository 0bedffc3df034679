package storage

import (
	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// Refill puts a heap's rows back under the IDs that they had, outside any transaction. Every snapshot will see them.
// The heap must be empty, and no one may use it meanwhile.
type Refill struct {
	heap    *Heap
	columns []Column
	pages   map[uint64]struct{}
	rows    int64
}

// Refill starts one.
func (h *Heap) Refill(columns []Column) *Refill {
	return &Refill{heap: h, columns: columns, pages: map[uint64]struct{}{}}
}

// Add writes some rows as records, like those that recovery finds.
func (r *Refill) Add(b *vector.Batch, ids *vector.Vector) error {
	db := r.heap.store.db
	if err := db.Space.Take(b.Size()); err != nil {
		return err
	}
	batch := db.NewBatch()
	var key, record []byte
	for _, i := range b.Rows {
		id := RowID(ids.Words[i])
		key, record = keys.AppendRecord(key[:0], r.heap.id, id), row.Append(record[:0], r.columns, b.Cols, i, nil)
		batch.Put(key, record)
		r.pages[id.Page()] = struct{}{}
	}
	batch.Write(pebble.NoSync)
	r.rows += int64(b.Len())
	return nil
}

// Finish makes the rows part of the heap.
func (r *Refill) Finish() {
	for number := range r.pages {
		r.heap.adoptRecords(number)
	}
	r.heap.rows.Add(r.rows)
	r.heap.countCommitted(r.rows)
}
