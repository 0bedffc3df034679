package exec

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// keyProbe is one goroutine's means of searching a keyTable.
type keyProbe struct {
	types   []types.Type
	normal  []*vector.Vector
	own     []vector.Vector
	hashes  []uint64
	codes   keyCodes
	touched int64 // keeps the compiler from dropping touch's reads
	// ids has the result for each row searched. added lists the rows that add found new.
	ids, added []int32
}

func newKeyProbe(keyTypes []types.Type) *keyProbe {
	return &keyProbe{types: keyTypes, normal: make([]*vector.Vector, len(keyTypes)), own: make([]vector.Vector, len(keyTypes))}
}

// normalise gives keys a form in which equal values are identical.
func (p *keyProbe) normalise(keys []*vector.Vector, rows []int32) {
	for c, t := range p.types {
		key := keys[c]
		if p.normal[c] = key; t.Kind == vector.Int || t.Bytewise() {
			continue
		}
		out, order, padded := &p.own[c], t.Order(), t.Is(types.Bpchar)
		out.Kind, p.normal[c] = vector.Bytes, out
		if out.Reset(vector.Extent(rows)); padded {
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

func (p *keyProbe) hash(rows []int32) {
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
}

func (p *keyProbe) equal(t *keyTable, id, i int32) bool {
	for c, key := range p.normal {
		switch stored := t.keys.cols[c]; {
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

// add numbers the keys of some rows, adding those that are new.
func (p *keyProbe) add(t *keyTable, keys []*vector.Vector, rows []int32) {
	p.search(t, keys, rows, true)
}

// find numbers the keys of some rows, giving absent for those that the table lacks.
func (p *keyProbe) find(t *keyTable, keys []*vector.Vector, rows []int32) {
	p.search(t, keys, rows, false)
}

func (p *keyProbe) search(t *keyTable, keys []*vector.Vector, rows []int32, add bool) {
	n := vector.Extent(rows)
	p.ids, p.added = slices.Grow(p.ids[:0], n)[:n], p.added[:0]
	if t.oneWord {
		p.searchWords(t, keys[0], rows, add)
		return
	}
	if samples := p.codes.samples(keys, rows); samples != nil {
		p.searchValues(t, keys, samples, add)
		p.codes.spread(p.ids, rows)
	} else {
		p.searchValues(t, keys, rows, add)
	}
}

func (p *keyProbe) searchValues(t *keyTable, keys []*vector.Vector, rows []int32, add bool) {
	if add {
		t.reserve(len(rows))
	}
	p.normalise(keys, rows)
	p.hash(rows)
	p.touch(t, rows)
	mask := uint64(len(t.slots) - 1)
	for _, i := range rows {
		id, tag := absent, p.hashes[i]
		for at := t.home(tag); len(t.slots) > 0 && t.slots[at].id != 0; at = (at + 1) & mask {
			if slot := t.slots[at]; slot.tag == tag && p.equal(t, slot.id-1, i) {
				id = slot.id - 1
				break
			}
		}
		if id == absent && add {
			id = p.number(t, i)
			t.place(keySlot{tag, id + 1})
			t.keys.add(p.normal, vector.Only(i))
		}
		p.ids[i] = id
	}
}

// touch reads what searching a large table will. These loops have no branch to wait on, so their cache misses overlap.
func (p *keyProbe) touch(t *keyTable, rows []int32) {
	const cached = 1 << 15 // slots
	if len(t.slots) <= cached || t.count == 0 {
		return
	}
	var sum int64
	for _, i := range rows {
		p.ids[i] = max(t.slots[t.home(p.hashes[i])].id-1, 0)
	}
	for _, stored := range t.keys.cols {
		for _, i := range rows {
			sum += stored.Words[p.ids[i]]
		}
		for k := 0; k < len(rows) && len(stored.Heap) > 0 && !stored.HasNulls(); k++ {
			if text := stored.Bytes(p.ids[rows[k]]); len(text) > 0 {
				sum += int64(text[0])
			}
		}
	}
	p.touched = sum
}

func (p *keyProbe) number(t *keyTable, row int32) int32 {
	p.added = append(p.added, row)
	t.count++
	return t.count - 1
}

func (p *keyProbe) searchWords(t *keyTable, key *vector.Vector, rows []int32, add bool) {
	for len(rows) > 0 {
		values := len(rows) // up to the next NULL
		if key.HasNulls() {
			for values = 0; values < len(rows) && !key.Nulls[rows[values]]; {
				values++
			}
		}
		if add {
			p.added = t.addWords(p.ids, key.Words, rows[:values], p.added)
		} else {
			t.findWords(p.ids, key.Words, rows[:values], false)
		}
		for rows = rows[values:]; len(rows) > 0 && key.Nulls[rows[0]]; rows = rows[1:] {
			if t.nullID == absent && add {
				t.nullID = p.number(t, rows[0])
			}
			p.ids[rows[0]] = t.nullID
		}
	}
}
