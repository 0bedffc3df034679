package index

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// removePostings takes the rows that are dead out of an entry, and returns its value. That is nil if none is left.
func removePostings(b kv.Batch, entry, value []byte, dead func(row.ID) bool) []byte {
	ids := appendPostings(nil, idOfListed(entry), value)
	switch left := slices.DeleteFunc(ids, dead); len(left) {
	case len(ids):
		return value
	case 0:
		b.Remove(entry)
		return nil
	default:
		value = valueOf(idOfListed(entry), left)
		b.Put(entry, value)
		return value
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
	// The iterator does not see the batch, and the rows of several pages may leave one wide pack.
	rewritten := map[string][]byte{}
	err = h.eachList(dead, vector.Sequence(nil, 0, int32(len(items))), func(key []byte, page uint64, list []int32) error {
		return h.eachEntry(it, key, page, func(entry, value []byte) {
			if newer, found := rewritten[string(entry)]; found {
				value = newer
			}
			after := removePostings(b, entry, value, func(id row.ID) bool {
				_, found := slices.BinarySearch(list, id.Slot())
				return found && id.Page() == page
			})
			if len(after) != len(value) && isWide(idOfListed(entry)) {
				rewritten[string(entry)] = after
			}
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
