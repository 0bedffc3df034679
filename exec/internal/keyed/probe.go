package keyed

import (
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Probe is one goroutine's means of searching a Table.
type Probe struct {
	comparer
	types  []types.Type
	normal []*vector.Vector
	own    []vector.Vector
	hashes []uint64
	codes  keyCodes
	runs   keyRuns
	// shifted has the words that a table of one part is searched for.
	shifted []int64
	// tagged has the rows whose tag the table has, and unknown the others.
	tagged, unknown []int32
	// IDs has the result for each row searched. Added lists the rows that Add found new.
	IDs, Added []int32
}

func NewProbe(keyTypes []types.Type) *Probe {
	return &Probe{types: keyTypes, normal: make([]*vector.Vector, len(keyTypes)), own: make([]vector.Vector, len(keyTypes))}
}

// Add numbers the keys of some rows, adding those that are new.
func (p *Probe) Add(t *Table, keys []*vector.Vector, rows []int32) {
	p.search(t, keys, rows, true)
}

// Find numbers the keys of some rows, giving absent for those that the table lacks.
func (p *Probe) Find(t *Table, keys []*vector.Vector, rows []int32) {
	p.search(t, keys, rows, false)
}

// AddHashed is Add for the rows that Hash was last given, or for those of them that are in some parts.
func (p *Probe) AddHashed(t *Table, rows []int32) { p.searchAgain(t, rows, true) }

// FindHashed is to Find what AddHashed is to Add.
func (p *Probe) FindHashed(t *Table, rows []int32) { p.searchAgain(t, rows, false) }

func (p *Probe) searchAgain(t *Table, rows []int32, add bool) {
	p.IDs, p.Added = slices.Grow(p.IDs[:0], len(p.hashes))[:len(p.hashes)], p.Added[:0]
	if t.oneWord {
		p.searchWords(t, p.normal[0], rows, add)
	} else {
		p.searchRuns(t, rows, add)
	}
}

func (p *Probe) search(t *Table, keys []*vector.Vector, rows []int32, add bool) {
	n := vector.Extent(rows)
	p.IDs, p.Added = slices.Grow(p.IDs[:0], n)[:n], p.Added[:0]
	if t.oneWord {
		p.searchWords(t, keys[0], rows, add)
	} else if samples := p.codes.samples(keys, rows); samples != nil {
		p.Hash(keys, samples)
		p.searchRuns(t, samples, add)
		p.codes.spread(p.IDs, rows)
	} else {
		p.Hash(keys, rows)
		p.searchRuns(t, rows, add)
	}
}

func (p *Probe) searchRuns(t *Table, rows []int32, add bool) {
	p.searchHashed(t, p.runs.headsOf(rows), add)
	spreadOverRuns(&p.runs, p.IDs, rows)
}

// Repeats reports whether many of the rows that Hash was last given have the keys of the row before, and so cost no search.
func (p *Probe) Repeats() bool { return p.runs.found }

// cachedSlots is the size of a table that stays in the processor's cache.
var cachedSlots = threshold.Of(1<<12, 2)

// searchHashed takes the first key with a row's tag for its own, and checks all those guesses together.
// Only new keys and wrong guesses are then searched for one by one.
func (p *Probe) searchHashed(t *Table, rows []int32, add bool) {
	if t.keys.Rows > 0 {
		p.findTags(t, rows)
		wrong := p.mismatches(p.normal, t.keys.Cols, p.IDs, p.tagged)
		if rows = p.unknown; !add {
			rows = wrong
		} else if len(wrong) > 0 {
			rows = append(rows, wrong...)
			slices.Sort(rows)
		}
	} else if !add {
		for _, i := range rows {
			p.IDs[i] = Absent
		}
		return
	}
	if add {
		t.reserve(len(rows))
	}
	p.searchEach(t, rows, add)
	if len(p.Added) > 0 {
		t.keys.Add(p.normal, p.Added)
	}
}

// findTags divides rows into tagged, in no order, and unknown, and sets their IDs.
func (p *Probe) findTags(t *Table, rows []int32) {
	p.tagged, p.unknown = slices.Grow(p.tagged[:0], len(rows)), slices.Grow(p.unknown[:0], len(rows))
	tagged, away := p.tagged[:len(rows)], p.unknown[:len(rows)]
	slots, mask, shift, hashes, ids := t.slots, uint32(len(t.slots)-1), t.shift&31, p.hashes, p.IDs
	if len(slots) > cachedSlots {
		p.touched += touchSlots(slots, shift, hashes, rows)
	}
	n := 0
	for k, i := range rows { // most keys are at home, and this finds them with no branch
		tag := tagOf(hashes[i])
		s := slots[tag>>shift]
		ids[i], tagged[n], away[k-n] = s.id(), i, i
		n += int(vector.BoolWord(s.tag() == tag) & vector.BoolWord(s != 0))
	}
	p.tagged = tagged[:n]
	for _, i := range away[:len(rows)-n] {
		tag := tagOf(hashes[i])
		at := tag >> shift
		for slots[at] != 0 && slots[at].tag() != tag {
			at = (at + 1) & mask
		}
		if ids[i] = slots[at].id(); ids[i] == Absent {
			p.unknown = append(p.unknown, i)
		} else {
			p.tagged = append(p.tagged, i)
		}
	}
}

// touchSlots reads the slots at which some searches will start. It waits for none of them, so its cache misses overlap.
func touchSlots(slots []slot, shift uint, hashes []uint64, rows []int32) (sum int64) {
	for _, i := range rows {
		sum += int64(slots[tagOf(hashes[i])>>(shift&31)])
	}
	return sum
}

func (p *Probe) searchEach(t *Table, rows []int32, add bool) {
	slots, mask := t.slots, uint32(len(t.slots)-1)
	for _, i := range rows {
		tag := tagOf(p.hashes[i])
		at := tag >> (t.shift & 31)
		for slots[at] != 0 && (slots[at].tag() != tag || !p.equal(t, slots[at].id(), i)) {
			at = (at + 1) & mask
		}
		if slots[at] == 0 && add {
			slots[at], p.Added = newSlot(tag, t.keys.Rows+int32(len(p.Added))), append(p.Added, i)
		}
		p.IDs[i] = slots[at].id()
	}
}

// equal compares row i with a key. One that this search has added is still only in the batch.
func (p *Probe) equal(t *Table, id, i int32) bool {
	if id >= t.keys.Rows {
		return equalRows(p.normal, i, p.normal, p.Added[id-t.keys.Rows])
	}
	return equalRows(p.normal, i, t.keys.Cols, id)
}
