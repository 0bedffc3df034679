package index

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// postingMerger is VACUUM's pass over an inverted index. It merges the entries of each term and extent, and drops the postings of rows that are gone.
// Computing a row's terms for each of its postings would take too long, and the lists of the sweeps have the others that are dead.
type postingMerger struct {
	*Handle
	// term and extent are those of the entries in hand, and rows is what they list.
	term    []byte
	extent  uint64
	entries []row.ID
	rows    []row.ID
	packer  extentPacker

	since   txn.Timestamp
	pages   map[uint64]*verdicts
	none    *vector.Batch
	failure error
}

type verdicts struct{ known, gone slots }

func (h *Handle) mergePostings(ctx context.Context) error {
	m := &postingMerger{Handle: h, pages: map[uint64]*verdicts{}, none: vector.NewBatch(nil)}
	for lower := h.appendKey(nil, nil); lower != nil; {
		var err error
		if lower, err = m.step(lower); cmp.Or(m.failure, context.Cause(ctx), err) != nil {
			return cmp.Or(m.failure, context.Cause(ctx), err)
		}
	}
	return nil
}

// step takes whole extents, in one batch, and returns where the next starts.
func (m *postingMerger) step(lower []byte) (next []byte, err error) {
	m.whole.Lock()
	defer m.whole.Unlock()
	if m.dropped {
		return nil, errDropped
	}
	b, count := m.set.db.NewBatch(), 0
	defer b.Write(pebble.NoSync)
	m.since = m.set.txns.Horizon()[0]
	err = m.set.db.ScanRange(lower, keys.Object(keys.Index, m.id+1), func(entry, value []byte) error {
		term, id := splitEntry(entry)
		if extentOf(id.Page()) != m.extent || !bytes.Equal(term, m.term) {
			if m.merge(b); count >= sweepStep {
				next = slices.Clone(entry)
				return errEnough
			}
			m.term, m.extent = append(m.term[:0], term...), extentOf(id.Page())
		}
		count++
		m.entries, m.rows = append(m.entries, id), appendPostings(m.rows, id, value)
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err // the extent may not have been read to its end
	}
	m.merge(b)
	return next, nil
}

// merge rewrites the entries in hand, if that leaves fewer of them or fewer rows.
func (m *postingMerger) merge(b kv.Batch) {
	defer func() { m.entries, m.rows = m.entries[:0], m.rows[:0] }()
	slices.Sort(m.rows)
	rows, needed := slices.DeleteFunc(slices.Compact(m.rows), m.isGone), 0
	if len(rows) == len(m.rows) && len(m.entries) <= 1 {
		return
	}
	m.packer.pack(rows, true, func(row.ID, []byte) { needed++ })
	if len(rows) == len(m.rows) && needed >= len(m.entries) {
		return
	}
	start := b.Len()
	for _, id := range m.entries {
		m.entry = m.appendEntry(m.entry[:0], m.term, id)
		b.Remove(m.entry)
	}
	m.Footprint.Freed(b.Len() - start)
	m.packer.pack(rows, true, func(id row.ID, value []byte) {
		m.entry = m.appendEntry(m.entry[:0], m.term, id)
		b.Put(m.entry, value)
		m.Footprint.Wrote(len(m.entry) + len(value))
	})
}

func (m *postingMerger) isGone(id row.ID) bool {
	const maxPages = 1 << 14
	v := m.pages[id.Page()]
	if v == nil {
		if len(m.pages) == maxPages {
			clear(m.pages)
		}
		v = &verdicts{}
		m.pages[id.Page()] = v
	}
	// A row that is gone stays so, and one that goes meanwhile is listed.
	if !v.known.has(id.Slot()) {
		exists := false
		err := m.heap.States(m.none, nil, id, m.since, func(txn.Stamp) bool { exists = m.none.Len() > 0; return !exists })
		if v.known.add(id.Slot()); !exists && err == nil {
			v.gone.add(id.Slot())
		}
		m.failure = cmp.Or(m.failure, err)
	}
	return v.gone.has(id.Slot())
}
