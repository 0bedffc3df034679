package index

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// removeSlots takes the slots that are dead out of an entry.
func removeSlots(b kv.Batch, entry, value []byte, dead func(slot int32) bool) {
	var set slots
	_, id := splitEntry(entry)
	set.addEntry(id, value)
	list := set.appendTo(nil)
	switch before := len(list); len(slices.DeleteFunc(slices.Clone(list), dead)) {
	case before:
	case 0:
		b.Remove(entry)
	default:
		b.Put(entry, appendPack(nil, slices.DeleteFunc(list, dead)))
	}
}

// removeDeadTerms is removeDeadNow for rows with the sets of terms that they have had.
func (h *Handle) removeDeadTerms(b kv.Batch, items [][]byte, horizon txn.Horizon, left []byte) ([]byte, error) {
	dead := Entries{Keys: Keys{Vector: vector.New(vector.Bytes)}, IDs: vector.New(vector.Int)}
	for _, item := range items {
		set, id := item[:len(item)-keys.RowIDLen], idOfListed(item)
		needed, exists, err := h.neededTerms(id, horizon)
		if err != nil {
			return nil, err
		} else if h.keyErr != nil { // its terms are unknown, so they all stay
			dead.IDs.Append(vector.IntValue(int64(id)))
			dead.Keys.Append(vector.BytesValue(nil))
			continue
		}
		var unneeded []byte
		drop := func(key []byte) { unneeded = append(binary.BigEndian.AppendUint16(unneeded, uint16(len(key))), key...) }
		if !exists {
			drop(revisedKey)
		}
		lasting := true
		for key := range term.Keys(set) {
			if stays, found := needed[string(key)]; found {
				lasting = lasting && stays
			} else {
				drop(key)
			}
		}
		if dead.IDs.Append(vector.IntValue(int64(id))); !lasting {
			left = appendListed(left, item)
		}
		dead.Keys.Append(vector.BytesValue(unneeded))
	}
	it, err := h.set.db.Pebble.NewIter(nil)
	if err != nil {
		return nil, kv.ErrRead(err)
	}
	err = h.eachList(dead, vector.Sequence(nil, 0, int32(len(items))), func(key []byte, page uint64, list []int32) error {
		return h.eachEntry(it, key, page, func(entry, value []byte) {
			removeSlots(b, entry, value, func(slot int32) bool { _, found := slices.BinarySearch(list, slot); return found })
		})
	})
	return left, cmp.Or(err, kv.ErrRead(it.Close()))
}

func idOfListed(item []byte) row.ID {
	return row.ID(binary.BigEndian.Uint64(item[len(item)-keys.RowIDLen:]))
}

// byRow is the order in which an inverted index sweeps, so that it rewrites each pack once.
func byRow(a, b []byte) int {
	return cmp.Or(cmp.Compare(idOfListed(a), idOfListed(b)), bytes.Compare(a, b))
}

// neededTerms has the terms of the states of a row that a snapshot can see, and for each whether the newest has it and is committed.
// It also reports whether there is any such state.
func (h *Handle) neededTerms(id row.ID, horizon txn.Horizon) (needed map[string]bool, exists bool, err error) {
	var newer txn.Stamp
	first := true
	h.keyErr = nil
	err = h.heap.States(h.state, h.Keyer.Columns(), id, horizon[0], func(stamp txn.Stamp) bool {
		if h.state.Len() > 0 && (first || !horizon.Hidden(stamp, newer)) {
			exists = true
			for key := range term.Keys(h.stateKey()) {
				if needed == nil {
					needed = map[string]bool{}
				}
				needed[string(key)] = needed[string(key)] || first && stamp.Timestamp() != 0
			}
		}
		first, newer = false, stamp
		return h.keyErr == nil
	})
	return needed, exists, err
}

// sweepPostings removes those of rows that are gone. Computing a row's terms for each of its postings would take too long, and the lists have the others.
func (h *Handle) sweepPostings(ctx context.Context) error {
	type verdicts struct{ known, gone slots }
	pages, none := map[uint64]*verdicts{}, vector.NewBatch(nil)
	var failure error
	isGone := func(id row.ID, since txn.Timestamp) bool {
		const maxPages = 1 << 14
		if pages[id.Page()] == nil {
			if len(pages) == maxPages {
				clear(pages)
			}
			pages[id.Page()] = &verdicts{}
		}
		// A row that is gone stays so, and one that goes meanwhile is listed.
		v, exists := pages[id.Page()], false
		if !v.known.has(id.Slot()) {
			err := h.heap.States(none, nil, id, since, func(txn.Stamp) bool { exists = none.Len() > 0; return !exists })
			if v.known.add(id.Slot()); !exists && err == nil {
				v.gone.add(id.Slot())
			}
			failure = cmp.Or(failure, err)
		}
		return v.gone.has(id.Slot())
	}
	for lower, err := h.appendKey(nil, nil), errEnough; ; {
		if !errors.Is(err, errEnough) || failure != nil || ctx.Err() != nil {
			return cmp.Or(failure, context.Cause(ctx), err)
		}
		h.whole.Lock()
		b, since, count := h.set.db.NewBatch(), h.set.txns.Horizon()[0], 0
		err = h.set.db.ScanRange(lower, keys.Object(keys.Index, h.id+1), func(entry, value []byte) error {
			if count++; h.dropped {
				return errDropped
			} else if count > sweepStep {
				lower = slices.Clone(entry)
				return errEnough
			}
			_, id := splitEntry(entry)
			removeSlots(b, entry, value, func(slot int32) bool { return isGone(row.At(id.Page(), slot), since) })
			return nil
		})
		h.Footprint.Freed(b.Len())
		b.Write(pebble.NoSync)
		h.whole.Unlock()
	}
}
