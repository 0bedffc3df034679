package keyed

import (
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

// keyCodes spares a search most of its rows, where every key comes with a dictionary: rows with equal codes have equal keys.
type keyCodes struct {
	combined []uint16
	// first has, for each combination, the first row that has it, or absent.
	first []int32
	rows  []int32
}

// samples returns one row for each combination of codes, or nil if that would not help.
func (k *keyCodes) samples(keys []*vector.Vector, rows []int32) []int32 {
	combinations := 1
	for _, key := range keys {
		if combinations *= len(key.Entries); !key.Coded() || 2*combinations > len(rows) {
			return nil
		}
	}
	n := vector.Extent(rows)
	k.combined = slices.Grow(k.combined[:0], n)[:n]
	combined := k.combined
	clear(combined)
	for _, key := range keys {
		entries := uint16(len(key.Entries))
		for i, code := range key.Codes[:n] {
			combined[i] = combined[i]*entries + uint16(code)
		}
	}
	k.first, k.rows = slices.Grow(k.first[:0], combinations)[:combinations], k.rows[:0]
	for c := range k.first {
		k.first[c] = Absent
	}
	for _, i := range rows {
		if k.first[combined[i]] == Absent {
			k.first[combined[i]], k.rows = i, append(k.rows, i)
			if len(k.rows) == combinations {
				break
			}
		}
	}
	return k.rows
}

// spread gives every row the result of its sample.
func (k *keyCodes) spread(ids, rows []int32) {
	results := k.first
	for _, i := range k.rows {
		results[k.combined[i]] = ids[i]
	}
	for _, i := range rows {
		ids[i] = results[k.combined[i]]
	}
}
