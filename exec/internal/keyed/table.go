package keyed

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Table numbers distinct keys from 0, in the order that they are added. NULL equals NULL.
// Once it is filled, any number of Probes may search it at once.
type Table struct {
	// oneWord is set for a single key of kind Int, which is its own tag and needs no further comparing.
	oneWord bool
	keys    Store // normalised
	// verbatim is set if keys has them all, and normalising changes none.
	verbatim bool
	count    int32
	slots    []keySlot
	shift    uint
	nullID   int32 // of a oneWord key

	// While all oneWord keys are close together, direct replaces the slots: it has the id of word base+i, or absent.
	direct []int32
	base   int64
	// least and greatest bound the oneWord keys, once there is one.
	least, greatest int64
}

type keySlot struct {
	tag uint64
	id  int32 // plus one, so that a new slot is empty
}

// maxDirect bounds the span of integer keys that index a table directly.
var maxDirect = threshold.Of[int64](1<<18, 8)

const (
	Absent int32 = -1
)

func NewTable(keyTypes []types.Type) *Table {
	kinds := make([]vector.Kind, len(keyTypes))
	for i, t := range keyTypes {
		kinds[i] = vector.Bytes
		if t.Kind == vector.Int {
			kinds[i] = vector.Int
		}
	}
	t := &Table{oneWord: len(kinds) == 1 && kinds[0] == vector.Int, keys: NewStore(kinds), nullID: Absent}
	t.verbatim = !t.oneWord && len(kinds) > 0 && !slices.ContainsFunc(keyTypes, func(t types.Type) bool { return t.Kind != vector.Int && !t.EqualsBytewise() })
	return t
}

// Keys returns the table's own copy of the keys, by their numbers, or nil if it keeps them in another form.
func (t *Table) Keys() *Store {
	if !t.verbatim {
		return nil
	}
	return &t.keys
}

func (t *Table) Clear() {
	t.keys.Clear()
	t.count, t.nullID, t.slots, t.direct = 0, Absent, nil, nil
}

func (t *Table) Size() int64 {
	const slotBytes = 16
	return t.keys.Size() + int64(slotBytes*len(t.slots)+4*len(t.direct))
}

// home is where the search for a tag starts.
func (t *Table) home(tag uint64) uint64 { return spread(tag) >> (t.shift & 63) }

// spread is a hash whose upper bits are good.
func spread(word uint64) uint64 { return word * 0x9e3779b97f4a7c15 }

func (t *Table) place(slot keySlot) {
	at := t.home(slot.tag)
	for t.slots[at].id != 0 {
		at = (at + 1) & uint64(len(t.slots)-1)
	}
	t.slots[at] = slot
}

// reserve keeps the slots at most half full after that many more keys.
func (t *Table) reserve(more int) {
	need := 2 * (int(t.count) + more)
	if need <= len(t.slots) {
		return
	}
	old, size := t.slots, bits.Len(uint(need))
	t.slots, t.shift = make([]keySlot, 1<<size), uint(64-size)
	for _, slot := range old {
		if slot.id != 0 {
			t.place(slot)
		}
	}
	for i, id := range t.direct {
		if id != Absent {
			t.place(keySlot{uint64(t.base + int64(i)), id + 1})
		}
	}
	t.direct = nil
}

// makeRoom lets the table take some more words without growing, in whichever form suits all its keys.
func (t *Table) makeRoom(words []int64, rows []int32) {
	if t.slots == nil && t.direct == nil {
		t.least, t.greatest = math.MaxInt64, math.MinInt64
	}
	for _, i := range rows {
		t.least, t.greatest = min(t.least, words[i]), max(t.greatest, words[i])
	}
	const far = 1 << 62 // nearer the ends, the arithmetic below could overflow
	keys, span := int64(t.count)+int64(len(rows)), t.greatest-t.least+1
	switch {
	case t.direct != nil && t.least >= t.base && t.greatest < t.base+int64(len(t.direct)):
	case t.slots != nil && 2*int(keys) <= len(t.slots):
	case t.least < -far || t.greatest >= far || span < 0 || span > min(maxDirect, 128*keys)+10*keys:
		t.reserve(len(rows))
	default:
		base, direct := t.least-span/4, slices.Repeat([]int32{Absent}, int(2*span))
		if from := max(base, t.base); t.direct != nil {
			copy(direct[from-base:], t.direct[from-t.base:])
		}
		for _, slot := range t.slots {
			if slot.id != 0 {
				direct[int64(slot.tag)-base] = slot.id - 1
			}
		}
		t.direct, t.base, t.slots = direct, base, nil
	}
}

// findWords sets the ids of some rows. If it may stop at a word that the table lacks, it returns the rows from there on.
func (t *Table) findWords(ids []int32, words []int64, rows []int32, stop bool) []int32 {
	if t.slots == nil {
		direct, base := t.direct, t.base
		for k, i := range rows {
			id := Absent
			if at := uint64(words[i] - base); at < uint64(len(direct)) {
				id = direct[at]
			}
			ids[i] = id
			if id == Absent && stop {
				return rows[k:]
			}
		}
		return nil
	}
	slots, mask := t.slots, uint64(len(t.slots)-1)
	for k, i := range rows {
		tag := uint64(words[i])
		at := t.home(tag)
		for slots[at].tag != tag && slots[at].id != 0 {
			at = (at + 1) & mask
		}
		ids[i] = slots[at].id - 1
		if slots[at].id == 0 && stop {
			return rows[k:]
		}
	}
	return nil
}

// addWords sets the ids of some rows, and appends to added those whose words were new.
func (t *Table) addWords(ids []int32, words []int64, rows, added []int32) []int32 {
	if rows = t.findWords(ids, words, rows, true); len(rows) == 0 {
		return added
	}
	t.makeRoom(words, rows)
	slots, mask, direct, count := t.slots, uint64(len(t.slots)-1), t.direct, t.count
	for _, i := range rows {
		if slots == nil {
			id := &direct[words[i]-t.base]
			if *id == Absent {
				*id, count, added = count, count+1, append(added, i)
			}
			ids[i] = *id
			continue
		}
		tag := uint64(words[i])
		at := t.home(tag)
		for slots[at].tag != tag && slots[at].id != 0 {
			at = (at + 1) & mask
		}
		if slots[at].id == 0 {
			count, added = count+1, append(added, i)
			slots[at] = keySlot{tag, count}
		}
		ids[i] = slots[at].id - 1
	}
	t.count = count
	return added
}
