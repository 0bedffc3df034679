package index

import (
	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/row"
)

// A posting is a hint, since it may be of any state that its row has had. But most rows only ever have one set of terms.
// So a row gets a posting for revisedKey before its terms first change, and keeps that until it is gone.
// The postings of a row without one are exactly the terms of each of its states, and a search need not test it again.
//
// revisedKey is that of a term in a column that no index has.
var revisedKey = []byte{0xfe, 0, 1}

// markRevised comes before the postings of any but a row's first state are written. Rows that are left with no term need it too.
func (h *Handle) markRevised(e Entries) {
	h.whole.RLock()
	defer h.whole.RUnlock()
	b := h.set.db.NewBatch()
	for _, i := range e.Rows {
		h.entry = h.appendEntry(h.entry[:0], revisedKey, row.ID(e.IDs.Words[i])|singleBit)
		b.Put(h.entry, nil)
	}
	h.Footprint.Wrote(b.Len())
	b.Write(pebble.NoSync)
}
