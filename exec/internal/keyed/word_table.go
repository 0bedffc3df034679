package keyed

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// wordTable is the Table of a single key of kind Int, which its slot holds whole.
type wordTable struct {
	count  int32
	nullID int32
	slots  []wordSlot
	shift  uint

	// While all keys are close together, direct replaces the slots: it has the id of word base+i, or Absent.
	direct []int32
	base   int64
	// least and greatest bound the keys, once there is one.
	least, greatest int64
}

type wordSlot struct {
	tag uint64
	id  int32 // plus one, so that a new slot is empty
}

// maxDirect bounds the span of integer keys that index a table directly.
var maxDirect = threshold.Of[int64](1<<18, 8)

// home is where the search for a tag starts.
func (t *wordTable) home(tag uint64) uint64 { return spread(tag) >> (t.shift & 63) }

func (t *wordTable) place(slot wordSlot) {
	at := t.home(slot.tag)
	for t.slots[at].id != 0 {
		at = (at + 1) & uint64(len(t.slots)-1)
	}
	t.slots[at] = slot
}

// reserve keeps the slots at most half full after that many more keys.
func (t *wordTable) reserve(more int) {
	need := 2 * (int(t.count) + more)
	if need <= len(t.slots) {
		return
	}
	old, size := t.slots, bits.Len(uint(need-1))
	t.slots, t.shift = make([]wordSlot, 1<<size), uint(64-size)
	for _, slot := range old {
		if slot.id != 0 {
			t.place(slot)
		}
	}
	for i, id := range t.direct {
		if id != Absent {
			t.place(wordSlot{uint64(t.base + int64(i)), id + 1})
		}
	}
	t.direct = nil
}

// makeRoom lets the table take some more words without growing, in whichever form suits all its keys.
func (t *wordTable) makeRoom(words []int64, rows []int32) {
	if t.slots == nil && t.direct == nil {
		t.least, t.greatest = math.MaxInt64, math.MinInt64
	}
	t.least, t.greatest = widen(t.least, t.greatest, words, rows)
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

// find sets the ids of some rows. If it may stop at a word that the table lacks, it returns the rows from there on.
func (t *wordTable) find(ids []int32, words []int64, rows []int32, stop bool) []int32 {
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

// add sets the ids of some rows, and appends to added those whose words were new.
func (t *wordTable) add(ids []int32, words []int64, rows, added []int32) []int32 {
	if rows = t.find(ids, words, rows, true); len(rows) == 0 {
		return added
	}
	if t.makeRoom(words, rows); t.slots == nil {
		return t.addDirectly(ids, words, rows, added)
	}
	slots, mask, count := t.slots, uint64(len(t.slots)-1), t.count
	for _, i := range rows {
		tag := uint64(words[i])
		at := t.home(tag)
		for slots[at].tag != tag && slots[at].id != 0 {
			at = (at + 1) & mask
		}
		if slots[at].id == 0 {
			count, added = count+1, append(added, i)
			slots[at] = wordSlot{tag, count}
		}
		ids[i] = slots[at].id - 1
	}
	t.count = count
	return added
}

// addDirectly has no branch, as new words and known ones come in no pattern.
func (t *wordTable) addDirectly(ids []int32, words []int64, rows, added []int32) []int32 {
	direct, base, count, n := t.direct, t.base, t.count, len(added)
	added = slices.Grow(added, len(rows))[:n+len(rows)]
	for _, i := range rows {
		place := &direct[words[i]-base]
		isNew := int32(vector.BoolWord(*place == Absent))
		id := *place + isNew*(count-Absent)
		*place, ids[i], added[n] = id, id, i
		count, n = count+isNew, n+int(isNew)
	}
	t.count = count
	return added[:n]
}

// touch reads the slots at which some searches will start. It has no branch to wait on, so its cache misses overlap.
func (t *wordTable) touch(words []int64, rows []int32) (sum int32) {
	slots, shift := t.slots, t.shift&63
	for _, i := range rows {
		sum += slots[spread(uint64(words[i]))>>shift].id
	}
	return sum
}

// withoutPartBits is what tells apart the words of one part.
func (p *Probe) withoutPartBits(words []int64, rows []int32) []int64 {
	n := vector.Extent(rows)
	p.shifted = slices.Grow(p.shifted[:0], n)[:n]
	for _, i := range rows {
		p.shifted[i] = words[i] >> PartBits
	}
	return p.shifted
}

func (p *Probe) searchWords(table *Table, key *vector.Vector, rows []int32, add bool) {
	t, words := &table.words, key.Words
	if table.OnePart {
		words = p.withoutPartBits(words, rows)
	}
	if len(t.slots) > cachedSlots {
		p.touched += int64(t.touch(words, rows))
	}
	for len(rows) > 0 {
		values := len(rows) // up to the next NULL
		if key.HasNulls() {
			for values = 0; values < len(rows) && !key.Nulls[rows[values]]; {
				values++
			}
		}
		if add {
			p.Added = t.add(p.IDs, words, rows[:values], p.Added)
		} else {
			t.find(p.IDs, words, rows[:values], false)
		}
		for rows = rows[values:]; len(rows) > 0 && key.Nulls[rows[0]]; rows = rows[1:] {
			if t.nullID == Absent && add {
				t.nullID, t.count, p.Added = t.count, t.count+1, append(p.Added, rows[0])
			}
			p.IDs[rows[0]] = t.nullID
		}
	}
}
