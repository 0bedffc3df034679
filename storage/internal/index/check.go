package index

import (
	"bytes"
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// Check verifies that every entry can be read, that each row that the snapshot sees has one, and that no two share a unique key.
// Nothing may be writing the heap.
func (ix *Index) Check(ctx context.Context, snapshot *txn.Snapshot) (err error) {
	if err := ix.set.db.Scan(ix.appendKey(nil, nil), func(_, _ []byte) error { return context.Cause(ctx) }); err != nil {
		return err
	}
	h, found := ix.Handle(ix.newKeyer()), damage{}
	if err := h.cursor.open(txn.Latest); err != nil {
		return err
	}
	defer h.cursor.close()
	err = ix.heap.EachBatch(ctx, h.Keyer.Columns(), snapshot, func(b *vector.Batch, ids *vector.Vector) error {
		keys, err := h.Keyer.Keys(b)
		if err != nil {
			return err
		}
		if h.Keyer.Inverted() {
			return h.checkTerms(Entries{Keys: keys, IDs: ids, Rows: b.Rows}, &found)
		}
		return h.checkEntries(Entries{Keys: keys, IDs: ids, Rows: b.Rows}, snapshot.Txn(), &found)
	}, nil)
	switch {
	case err != nil || found == damage{}:
		return err
	case found.duplicates == 0:
		return pgerr.New(pgerr.DataCorrupted, "rows with no entry: %d", found.missing)
	}
	return pgerr.New(pgerr.DataCorrupted, "rows with no entry: %d; rows whose unique key another has: %d", found.missing, found.duplicates)
}

type damage struct{ missing, duplicates int }

func (h *Handle) checkEntries(e Entries, t *txn.Txn, found *damage) error {
	h.order = vector.NotNull(h.order[:0], e.Rows, e.Keys.Vector)
	slices.SortFunc(h.order, func(a, b int32) int { return bytes.Compare(e.Keys.Bytes(a), e.Keys.Bytes(b)) })
	for _, i := range h.order {
		key, id := e.Keys.Bytes(i), row.ID(e.IDs.Words[i])
		if e.Keys.Unique != nil && e.Keys.Unique[i] {
			// A prepared transaction may hold the key as well, if it takes it from this row.
			if c, err := h.probe(key, id, t); err != nil {
				return err
			} else if c.found && !c.undecided {
				found.duplicates++
			}
		}
		h.entry = h.appendEntry(h.entry[:0], key, id)
		if !h.cursor.seek(h.entry, successor(h.entry), false) {
			if err := h.cursor.err(); err != nil {
				return err
			}
			found.missing++
		}
	}
	return nil
}
