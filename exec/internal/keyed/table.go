package keyed

import (
	"math/bits"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Table numbers distinct keys from 0, in the order that they are added. NULL equals NULL.
// Once it is filled, any number of Probes may search it at once.
type Table struct {
	// oneWord is set if words has the keys, and the other fields are unused.
	oneWord bool
	words   wordTable
	// OnePart promises that the hashes of all keys that are added or sought have the same lowest PartBits.
	OnePart bool

	keys Store // normalised
	// verbatim is set if keys has them all, and normalising changes none.
	verbatim bool
	// slots are at most half full, and are searched from a key's home onward.
	slots []slot
	shift uint
}

// A slot has a key's tag, which is 32 bits of its hash, above its number plus one. An empty one is 0.
// The tag's upper bits are the key's home, so a table grows without reading its keys.
type slot uint64

func newSlot(tag uint32, id int32) slot { return slot(tag)<<32 | slot(id+1) }
func (s slot) tag() uint32              { return uint32(s >> 32) }
func (s slot) id() int32                { return int32(s) - 1 }

func tagOf(hash uint64) uint32 { return uint32(hash >> 32) }

// Absent is the number of a key that a table lacks.
const Absent int32 = -1

func isOneWord(keyTypes []types.Type) bool {
	return len(keyTypes) == 1 && keyTypes[0].Kind == vector.Int
}

func NewTable(keyTypes []types.Type) *Table {
	kinds := make([]vector.Kind, len(keyTypes))
	for i, t := range keyTypes {
		kinds[i] = vector.Bytes
		if t.Kind == vector.Int {
			kinds[i] = vector.Int
		}
	}
	t := &Table{oneWord: isOneWord(keyTypes), keys: NewStore(kinds), words: wordTable{nullID: Absent}}
	t.verbatim = !t.oneWord && len(kinds) > 0 && verbatim(keyTypes)
	return t
}

// Keys returns the table's own copy of the keys, by their numbers, or nil if it keeps them in another form.
func (t *Table) Keys() *Store {
	if !t.verbatim {
		return nil
	}
	return &t.keys
}

// Len is the number of keys.
func (t *Table) Len() int32 { return t.keys.Rows + t.words.count }

// Clear drops the keys, and lets go of their memory.
func (t *Table) Clear() {
	t.keys.Clear()
	t.slots, t.words = nil, wordTable{nullID: Absent}
}

func (t *Table) Size() int64 {
	return t.keys.Size() + int64(8*len(t.slots)+16*len(t.words.slots)+4*len(t.words.direct))
}

// reserve makes room for that many more keys.
func (t *Table) reserve(more int) {
	need := 2 * (int(t.keys.Rows) + more)
	if need <= len(t.slots) {
		return
	}
	size := bits.Len(uint(need - 1))
	slots, mask, shift := make([]slot, 1<<size), uint32(1<<size-1), uint(32-size)&31
	for _, s := range t.slots {
		if s == 0 {
			continue
		}
		at := s.tag() >> shift
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = s
	}
	t.slots, t.shift = slots, shift
}
