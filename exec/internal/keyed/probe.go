package keyed

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Probe is one goroutine's means of searching a Table.
type Probe struct {
	types   []types.Type
	normal  []*vector.Vector
	own     []vector.Vector
	hashes  []uint64
	codes   keyCodes
	touched int64 // keeps the compiler from dropping touch's reads
	// IDs has the result for each row searched. Added lists the rows that Add found new.
	IDs, Added []int32
}

func NewProbe(keyTypes []types.Type) *Probe {
	return &Probe{types: keyTypes, normal: make([]*vector.Vector, len(keyTypes)), own: make([]vector.Vector, len(keyTypes))}
}

// normalise gives keys a form in which equal values are identical.
func (p *Probe) normalise(keys []*vector.Vector, rows []int32) {
	for c, t := range p.types {
		key := keys[c]
		p.normal[c] = key
		if t.Kind == vector.Int || t.EqualsBytewise() {
			continue
		}
		out, order, padded := &p.own[c], t.Order(), t.Is(types.Bpchar) && t.Collation.Deterministic()
		out.Kind, p.normal[c] = vector.Bytes, out
		out.Reset(vector.Extent(rows))
		if padded {
			out.Borrow(key.Heap)
		}
		for _, i := range rows {
			switch {
			case key.IsNull(i):
				out.SetNull(i)
			case padded: // the length is the low part of the word
				s := key.Bytes(i)
				out.Words[i] = key.Words[i] - int64(len(s)-len(types.TrimPadding(s)))
			case t.Kind == vector.Decimal && key.Words[i]&vector.ScaleMask != vector.WideScale:
				out.SetTail(i, appendDecimalWord(out.Heap, key.Words[i]))
			case t.Kind == vector.Decimal:
				out.SetTail(i, appendWideDecimal(out.Heap, key.Value(i)))
			default:
				out.SetTail(i, order.AppendKey(out.Heap, key.Value(i)))
			}
		}
	}
}

// appendDecimalWord appends the word of the least scale that has the same value.
func appendDecimalWord(dst []byte, word int64) []byte {
	coefficient, scale := word>>vector.ScaleBits, word&vector.ScaleMask
	for ; scale > 0 && coefficient%10 == 0; scale-- {
		coefficient /= 10
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(coefficient<<vector.ScaleBits|scale))
}

// appendWideDecimal does the same if any word has the value. Otherwise it appends more bytes than a word has.
func appendWideDecimal(dst []byte, v vector.Value) []byte {
	if decimal.Finite(v) {
		if least, err := decimal.Round(v, decimal.MinScale(v)); err == nil && least.Word&vector.ScaleMask != vector.WideScale {
			return appendDecimalWord(dst, least.Word)
		}
	}
	return decimal.AppendKey(binary.LittleEndian.AppendUint64(dst, 0), v)
}

var hashSeed = maphash.MakeSeed()

func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	return high ^ low
}

func hashBytes(s []byte) (word uint64) {
	if len(s) > 4 {
		return maphash.Bytes(hashSeed, s)
	}
	for _, b := range s {
		word = word<<9 | 256 | uint64(b)
	}
	return word
}

// Hash returns a hash for each row, by its number. Equal keys hash alike within one process.
func (p *Probe) Hash(keys []*vector.Vector, rows []int32) []uint64 {
	p.normalise(keys, rows)
	n := vector.Extent(rows)
	p.hashes = slices.Grow(p.hashes[:0], n)[:n]
	hashes := p.hashes
	clear(hashes)
	for _, key := range p.normal {
		if key.Kind == vector.Int && !key.HasNulls() {
			for _, i := range rows {
				hashes[i] = mix(hashes[i], uint64(key.Words[i]))
			}
			continue
		}
		for _, i := range rows {
			word := uint64(key.Words[i])
			if key.IsNull(i) {
				word = 0
			} else if key.Kind == vector.Bytes {
				word = hashBytes(key.Bytes(i))
			}
			hashes[i] = mix(hashes[i], word)
		}
	}
	return hashes
}

// equal compares row i with a key. One that this search has added is still only in the batch.
func (p *Probe) equal(t *Table, id, i int32) bool {
	holder := t.keys.Cols
	if id >= t.keys.Rows {
		holder, id = p.normal, p.Added[id-t.keys.Rows]
	}
	for c, key := range p.normal {
		switch stored := holder[c]; {
		case key.IsNull(i) || stored.IsNull(id):
			if key.IsNull(i) != stored.IsNull(id) {
				return false
			}
		case key.Kind == vector.Int:
			if key.Words[i] != stored.Words[id] {
				return false
			}
		case !bytes.Equal(key.Bytes(i), stored.Bytes(id)):
			return false
		}
	}
	return true
}

// Add numbers the keys of some rows, adding those that are new.
func (p *Probe) Add(t *Table, keys []*vector.Vector, rows []int32) {
	p.search(t, keys, rows, true)
}

// Find numbers the keys of some rows, giving absent for those that the table lacks.
func (p *Probe) Find(t *Table, keys []*vector.Vector, rows []int32) {
	p.search(t, keys, rows, false)
}

func (p *Probe) search(t *Table, keys []*vector.Vector, rows []int32, add bool) {
	n := vector.Extent(rows)
	p.IDs, p.Added = slices.Grow(p.IDs[:0], n)[:n], p.Added[:0]
	if t.oneWord {
		p.searchWords(t, keys[0], rows, add)
		return
	}
	if samples := p.codes.samples(keys, rows); samples != nil {
		p.searchValues(t, keys, samples, add)
		p.codes.spread(p.IDs, rows)
	} else {
		p.searchValues(t, keys, rows, add)
	}
}

func (p *Probe) searchValues(t *Table, keys []*vector.Vector, rows []int32, add bool) {
	if add {
		t.reserve(len(rows))
	}
	p.Hash(keys, rows)
	p.touch(t, rows)
	mask := uint64(len(t.slots) - 1)
	for _, i := range rows {
		id, tag := Absent, p.hashes[i]
		for at := t.home(tag); len(t.slots) > 0 && t.slots[at].id != 0; at = (at + 1) & mask {
			if slot := t.slots[at]; slot.tag == tag && p.equal(t, slot.id-1, i) {
				id = slot.id - 1
				break
			}
		}
		if id == Absent && add {
			id = p.number(t, i)
			t.place(keySlot{tag, id + 1})
		}
		p.IDs[i] = id
	}
	if len(p.Added) > 0 {
		t.keys.Add(p.normal, p.Added)
	}
}

// cachedSlots is the size of a table that stays in the processor's cache.
var cachedSlots = threshold.Of(1<<15, 2)

// touch reads what searching a large table will. These loops have no branch to wait on, so their cache misses overlap.
func (p *Probe) touch(t *Table, rows []int32) {
	if len(t.slots) <= cachedSlots || t.count == 0 {
		return
	}
	var sum int64
	for _, i := range rows {
		p.IDs[i] = max(t.slots[t.home(p.hashes[i])].id-1, 0)
	}
	for _, stored := range t.keys.Cols {
		for _, i := range rows {
			sum += stored.Words[p.IDs[i]]
		}
		for k := 0; k < len(rows) && len(stored.Heap) > 0 && !stored.HasNulls(); k++ {
			if text := stored.Bytes(p.IDs[rows[k]]); len(text) > 0 {
				sum += int64(text[0])
			}
		}
	}
	p.touched = sum
}

func (p *Probe) number(t *Table, row int32) int32 {
	p.Added = append(p.Added, row)
	t.count++
	return t.count - 1
}

func (p *Probe) searchWords(t *Table, key *vector.Vector, rows []int32, add bool) {
	for len(rows) > 0 {
		values := len(rows) // up to the next NULL
		if key.HasNulls() {
			for values = 0; values < len(rows) && !key.Nulls[rows[values]]; {
				values++
			}
		}
		if add {
			p.Added = t.addWords(p.IDs, key.Words, rows[:values], p.Added)
		} else {
			t.findWords(p.IDs, key.Words, rows[:values], false)
		}
		for rows = rows[values:]; len(rows) > 0 && key.Nulls[rows[0]]; rows = rows[1:] {
			if t.nullID == Absent && add {
				t.nullID = p.number(t, rows[0])
			}
			p.IDs[rows[0]] = t.nullID
		}
	}
}
