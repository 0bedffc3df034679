package exec

import (
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// keyTable numbers distinct keys from 0, in the order that they are added. NULL equals NULL.
// Once it is filled, any number of keyProbes may search it at once.
type keyTable struct {
	// oneWord is set for a single key of kind Int, which is its own tag and needs no further comparing.
	oneWord bool
	keys    rowStore // normalised
	count   int32
	slots   []keySlot
	shift   uint
	nullID  int32 // of a oneWord key

	// While all oneWord keys are close together, direct replaces the slots: it has the id of word base+i, or absent.
	direct []int32
	base   int64
}

type keySlot struct {
	tag uint64
	id  int32 // plus one, so that a new slot is empty
}

const (
	absent    int32 = -1
	maxDirect       = 1 << 16
)

func newKeyTable(keyTypes []types.Type) *keyTable {
	kinds := make([]vector.Kind, len(keyTypes))
	for i, t := range keyTypes {
		if kinds[i] = vector.Bytes; t.Kind == vector.Int {
			kinds[i] = vector.Int
		}
	}
	return &keyTable{oneWord: len(kinds) == 1 && kinds[0] == vector.Int, keys: newRowStore(kinds), nullID: absent}
}

func (t *keyTable) clear() {
	t.keys.clear()
	t.count, t.nullID, t.slots, t.direct = 0, absent, nil, nil
}

func (t *keyTable) size() int64 {
	const slotBytes = 16
	return t.keys.size() + int64(slotBytes*len(t.slots)+4*len(t.direct))
}

// home is where the search for a tag starts.
func (t *keyTable) home(tag uint64) uint64 { return spread(tag) >> (t.shift & 63) }

// spread is a hash whose upper bits are good.
func spread(word uint64) uint64 { return word * 0x9e3779b97f4a7c15 }

func (t *keyTable) place(slot keySlot) {
	at := t.home(slot.tag)
	for t.slots[at].id != 0 {
		at = (at + 1) & uint64(len(t.slots)-1)
	}
	t.slots[at] = slot
}

// reserve keeps the slots at most half full after that many more keys.
func (t *keyTable) reserve(more int) {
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
		if id != absent {
			t.place(keySlot{uint64(t.base + int64(i)), id + 1})
		}
	}
	t.direct = nil
}

// cover widens direct to hold a word, or reports that it would be too large.
func (t *keyTable) cover(word int64) bool {
	const far = 1 << 62 // nearer the ends, the arithmetic below could overflow
	if word < -far || word >= far {
		return false
	}
	if t.direct == nil {
		t.base = word
	}
	end := t.base + int64(len(t.direct))
	span := max(end, word+1) - min(t.base, word)
	if span < 0 || span > maxDirect+10*int64(t.count) {
		return false
	}
	base := t.base
	if word < base {
		base = end - 2*span
	}
	direct := slices.Repeat([]int32{absent}, int(2*span))
	copy(direct[t.base-base:], t.direct)
	t.direct, t.base = direct, base
	return true
}
