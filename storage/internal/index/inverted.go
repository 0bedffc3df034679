package index

import (
	"bytes"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// postingLists groups some rows of one page by term.
type postingLists struct {
	numbers map[string]int32
	terms   [][]byte
	slots   [][]int32
}

func (l *postingLists) reset() {
	if clear(l.numbers); l.numbers == nil {
		l.numbers = map[string]int32{}
	}
	l.terms, l.slots = l.terms[:0], l.slots[:0]
}

// add keeps the key, and takes the slots of a term together or in order.
func (l *postingLists) add(key []byte, slot int32) {
	n, known := l.numbers[string(key)]
	if !known {
		n = int32(len(l.terms))
		l.numbers[vector.BytesValue(key).Text()], l.terms = n, append(l.terms, key)
		l.slots = slices.Grow(l.slots, 1)[:n+1]
		l.slots[n] = l.slots[n][:0]
	}
	if list := l.slots[n]; len(list) == 0 || list[len(list)-1] != slot {
		l.slots[n] = append(list, slot)
	}
}

// eachList visits, a page at a time and in the order of the terms, the slots of some rows that have each term.
func (h *Handle) eachList(e Entries, rows []int32, visit func(key []byte, page uint64, slots []int32) error) error {
	for l := &h.lists; len(rows) > 0; {
		page := row.ID(e.IDs.Words[rows[0]]).Page()
		for l.reset(); len(rows) > 0 && row.ID(e.IDs.Words[rows[0]]).Page() == page; rows = rows[1:] {
			for key := range term.Keys(e.Keys.Bytes(rows[0])) {
				l.add(key, row.ID(e.IDs.Words[rows[0]]).Slot())
			}
		}
		order := vector.Sequence(nil, 0, int32(len(l.terms)))
		slices.SortFunc(order, func(a, b int32) int { return bytes.Compare(l.terms[a], l.terms[b]) })
		for _, n := range order {
			if err := visit(l.terms[n], page, l.slots[n]); err != nil {
				return err
			}
		}
	}
	return nil
}

// addTerms is addUntilClash for an inverted index.
func (h *Handle) addTerms(t *txn.Txn, e Entries, rows []int32) (written int, c clash, err error) {
	if e.Keys.Excluder == nil {
		h.whole.RLock()
		defer h.whole.RUnlock()
		return len(rows), c, h.writePostings(e, rows)
	}
	// The search and the write are one step, so that of two rows that conflict, only the later waits for the other.
	for e.New = false; written < len(rows) && !c.found && err == nil; {
		h.whole.Lock()
		if c, err = h.findConflict(t, e.Keys.Excluder, rows[written], row.ID(e.IDs.Words[rows[written]])); !c.found && err == nil {
			err = h.writePostings(e, rows[written:written+1])
			written++
		}
		h.whole.Unlock()
	}
	return written, c, err
}

func (h *Handle) writePostings(e Entries, rows []int32) error {
	b := h.set.db.NewBatch()
	defer func() {
		h.Footprint.Wrote(b.Len())
		b.Write(pebble.NoSync)
	}()
	var pack []byte
	return h.eachList(e, rows, func(key []byte, page uint64, slots []int32) error {
		if e.New && len(slots) > 1 {
			h.entry, pack = h.appendEntry(h.entry[:0], key, row.At(page, slots[0]|packBit)), appendPack(pack[:0], slots)
			b.Put(h.entry, pack)
			return nil
		}
		for _, slot := range slots {
			h.entry = h.appendEntry(h.entry[:0], key, row.At(page, slot|singleBit))
			b.Put(h.entry, nil)
		}
		return nil
	})
}

// eachEntry visits the entries of one term that may have rows of a page.
func (h *Handle) eachEntry(it *pebble.Iterator, key []byte, page uint64, visit func(entry, value []byte)) error {
	extent := extentOf(page)
	it.SetBounds(h.appendEntry(nil, key, row.At(extent, 0)), h.appendEntry(nil, key, row.At(page+1, 0)))
	valid := it.First()
	for ; valid && isWide(idOfListed(it.Key())); valid = it.Next() {
		visit(it.Key(), it.Value())
	}
	if valid && idOfListed(it.Key()).Page() < page {
		valid = it.SeekGE(h.appendEntry(nil, key, row.At(page, 0)))
	}
	for ; valid; valid = it.Next() {
		visit(it.Key(), it.Value())
	}
	return kv.ErrRead(it.Error())
}

// checkTerms counts the rows that lack a posting.
func (h *Handle) checkTerms(e Entries, found *damage) error {
	lacking := map[row.ID]bool{}
	var ids []row.ID
	err := h.eachList(e, vector.NotNull(nil, e.Rows, e.Keys.Vector), func(key []byte, page uint64, list []int32) error {
		var stored slots
		err := h.eachEntry(h.cursor.it, key, page, func(entry, value []byte) {
			ids = appendPostings(ids[:0], idOfListed(entry), value)
			for _, id := range ids {
				if id.Page() == page {
					stored.add(id.Slot())
				}
			}
		})
		for _, slot := range list {
			if !stored.has(slot) {
				lacking[row.At(page, slot)] = true
			}
		}
		return err
	})
	found.missing += len(lacking)
	return err
}
