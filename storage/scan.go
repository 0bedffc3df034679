package storage

import (
	"context"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// EachBatch implements index.Heap.
func (h *Heap) EachBatch(ctx context.Context, columns []Column, snapshot *txn.Snapshot,
	visit func(b *vector.Batch, ids *vector.Vector) error, afterPage func(changed []RowID) error,
) error {
	reader, b, ids := NewPageReader(columns), vector.NewBatch(row.Kinds(columns)), vector.New(vector.Int)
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
			var changed []RowID
			if changed, err = h.changedRows(pages.set.At(i)); err == nil {
				err = afterPage(changed)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Check reads every value of every row that the snapshot sees.
func (h *Heap) Check(ctx context.Context, columns []Column, snapshot *txn.Snapshot) error {
	return h.EachBatch(ctx, columns, snapshot, func(*vector.Batch, *vector.Vector) error { return nil }, nil)
}
