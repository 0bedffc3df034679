// Package chunk encodes and decodes the columns of a page's image.
package chunk

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// Chunk is one column of a page's image. Its stored form is also the one that is scanned,
// and any row can be read without the others. All numbers are little-endian:
//
//	0  kind        2  width of a code: 0, 1, 2, 4 or 8 bytes   4  slots (2 bytes)
//	1  has marks   3  shift                                    6  strings (2 bytes)
//	8  base (8 bytes)
//	16 a code for each slot; the end of each string (4 bytes); a mark for each slot; the heap
//
// A word is base + code<<shift. In a Bytes chunk that word is the number of a string, so
// repeated strings are stored once; if strings equals slots, slot i has string i and there are no codes.
type Chunk struct {
	Kind         vector.Kind
	width, shift uint8
	Slots        int32
	base         int64
	codes        []byte
	ends         []uint32
	marks        []byte // empty if every slot has a value
	heap         []byte
	Size         int
	AnyLong      bool // some slot is marked long
	// marksAreNulls is set if there are marks, and each is MarkValue or MarkNull, which are false and true.
	marksAreNulls bool
}

const headerLen = 16

// The marks. A slot is missing if its row was written before the column was added.
// A long one has a string out of line, and here only a stub: that string's length.
const (
	MarkValue byte = iota
	MarkNull
	MarkMissing
	MarkLong
)

// view reinterprets bytes as numbers. Every platform that the server builds on is little-endian.
func view[T bool | uint8 | uint16 | uint32 | uint64](b []byte) []T {
	var zero T
	if len(b) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))/unsafe.Sizeof(zero))
}

func parse(data []byte) (*Chunk, error) {
	if len(data) < headerLen {
		return nil, kv.ErrCorrupt("page")
	}
	c := &Chunk{
		Kind: vector.Kind(data[0]), width: data[2], shift: data[3], Size: cap(data),
		Slots: int32(binary.LittleEndian.Uint16(data[4:])),
		base:  int64(binary.LittleEndian.Uint64(data[8:])),
	}
	ends := headerLen + int(c.Slots)*int(c.width)
	marks := ends + 4*int(binary.LittleEndian.Uint16(data[6:]))
	heap := marks + int(c.Slots)*int(data[1])
	if heap > len(data) || c.Slots > row.MaxSlots || c.width > 8 || c.width&(c.width-1) != 0 {
		return nil, kv.ErrCorrupt("page")
	}
	c.codes, c.ends, c.marks, c.heap = data[headerLen:ends], view[uint32](data[ends:marks]), data[marks:heap], data[heap:]
	c.AnyLong = bytes.IndexByte(c.marks, MarkLong) >= 0
	c.marksAreNulls = len(c.marks) > 0 && !c.AnyLong && bytes.IndexByte(c.marks, MarkMissing) < 0
	return c, nil
}

func (c *Chunk) word(slot int32) int64 {
	var code uint64
	switch c.width {
	case 1:
		code = uint64(c.codes[slot])
	case 2:
		code = uint64(view[uint16](c.codes)[slot])
	case 4:
		code = uint64(view[uint32](c.codes)[slot])
	case 8:
		code = view[uint64](c.codes)[slot]
	}
	word := c.base + int64(code<<c.shift)
	if c.Kind != vector.Bytes {
		return word
	}
	if len(c.ends) == int(c.Slots) {
		word = int64(slot)
	}
	return c.span(word)
}

// span is the vector word for string number n.
func (c *Chunk) span(n int64) int64 {
	var start uint32
	if n > 0 {
		start = c.ends[n-1]
	}
	return vector.Span(int(start), int(c.ends[n]-start))
}

// Mark says what a slot holds. c may be nil.
func (c *Chunk) Mark(slot int32) byte {
	switch {
	case c == nil || slot >= c.Slots:
		return MarkMissing
	case len(c.marks) == 0:
		return MarkValue
	}
	return c.marks[slot]
}

// HasValue reports whether a slot is neither NULL nor missing.
func (c *Chunk) HasValue(slot int32) bool { return markHasValue(c.Mark(slot)) }

func markHasValue(mark byte) bool { return mark == MarkValue || mark == MarkLong }

// Value returns one slot, or its stub. c may be nil.
func (c *Chunk) Value(slot int32, column *row.Column) vector.Value {
	switch c.Mark(slot) {
	case MarkNull:
		return vector.Null
	case MarkMissing:
		return column.Missing
	}
	switch word := c.word(slot); {
	case c.Kind == vector.Bytes:
		return vector.BytesValue(c.stringAt(word))
	case c.Kind == vector.Decimal && word&vector.ScaleMask == vector.WideScale:
		start, end := vector.WideBounds(word)
		return vector.Value{Word: vector.WideScale, Bytes: c.heap[start:end:end]}
	default:
		return vector.Value{Word: word}
	}
}

// stringAt is the reverse of span.
func (c *Chunk) stringAt(word int64) []byte {
	start := uint64(word) / (vector.MaxBytes + 1)
	end := start + uint64(word)&vector.MaxBytes
	return c.heap[start:end:end]
}

// AppendTo adds copies of some slots, or their stubs, to out. c may be nil.
func (c *Chunk) AppendTo(out *vector.Vector, column *row.Column, slots []int32) {
	first := out.Extend(len(slots))
	for k, slot := range slots {
		switch i := first + int32(k); {
		case c.Mark(slot) != MarkValue || c.Kind == vector.Decimal:
			out.Set(i, c.Value(slot, column))
		case c.Kind == vector.Bytes:
			out.SetBytes(i, c.stringAt(c.word(slot)))
		default:
			out.Words[i] = c.word(slot)
		}
	}
}

// Decode makes out hold the given rows, or their stubs, of a page with the given number of slots. c may be nil.
func (c *Chunk) Decode(out *vector.Vector, column *row.Column, slots int32, rows []int32) {
	if c == nil {
		out.Fill(column.Missing, int(slots))
		return
	}
	out.Reset(int(max(slots, c.Slots)))
	out.Borrow(c.heap)
	// Expanding every slot is several times cheaper for each than picking some out.
	if len(rows)*8 >= int(c.Slots) {
		c.expand(out.Words[:c.Slots])
		if c.marksAreNulls && slots <= c.Slots {
			out.Nulls = append(out.Nulls, view[bool](c.marks)...)
			return
		}
	} else {
		within := rows
		for len(within) > 0 && within[len(within)-1] >= c.Slots {
			within = within[:len(within)-1]
		}
		c.pick(out.Words, within)
	}
	if len(c.marks) == 0 && slots <= c.Slots {
		return
	}
	missing := int32(-1) // a row that already holds the missing value
	for _, i := range rows {
		switch mark := c.Mark(i); {
		case markHasValue(mark):
		case mark == MarkNull || column.Missing.Null:
			out.SetNull(i)
		case missing >= 0:
			out.Words[i] = out.Words[missing]
		default:
			out.Set(i, column.Missing)
			missing = i
		}
	}
}

// noCodes serves the chunks that have only one string.
var noCodes [row.MaxSlots]uint8

// OfferCodes tells a vector that has just been decoded which string each row has, if strings are shared. c may be nil.
func (c *Chunk) OfferCodes(out *vector.Vector) {
	if c == nil || c.Kind != vector.Bytes || len(c.ends) == int(c.Slots) ||
		len(c.marks) > 0 || out.Len() != int(c.Slots) || c.base != 0 || c.shift != 0 {
		return
	}
	out.Codes, out.Entries = c.codes, out.Entries[:0]
	if c.width == 0 {
		out.Codes = noCodes[:c.Slots]
	}
	for n := range c.ends {
		out.Entries = append(out.Entries, c.span(int64(n)))
	}
}

func (c *Chunk) expand(words []int64) {
	if c.Kind == vector.Bytes && len(c.ends) == len(words) {
		start := 0
		for i, end := range c.ends {
			words[i] = vector.Span(start, int(end)-start)
			start = int(end)
		}
		return
	}
	widen(words, c.codes, c.width, c.shift, c.base)
	if c.Kind == vector.Bytes {
		var spans [maxDictionary]int64
		for n := range c.ends {
			spans[n] = c.span(int64(n))
		}
		for i, n := range words {
			words[i] = spans[uint8(n)]
		}
	}
}

// pick is expand for a few slots. Its loops have no branch, so the processor waits for many at once.
func (c *Chunk) pick(words []int64, slots []int32) {
	listed := c.Kind == vector.Bytes && len(c.ends) == int(c.Slots)
	switch {
	case listed:
		for _, i := range slots {
			words[i] = int64(i)
		}
	case c.width == 0:
		for _, i := range slots {
			words[i] = c.base
		}
	case c.width == 1:
		pickCodes(words, c.codes, slots, c.shift, c.base)
	case c.width == 2:
		pickCodes(words, view[uint16](c.codes), slots, c.shift, c.base)
	case c.width == 4:
		pickCodes(words, view[uint32](c.codes), slots, c.shift, c.base)
	default:
		pickCodes(words, view[uint64](c.codes), slots, c.shift, c.base)
	}
	for k := 0; k < len(slots) && c.Kind == vector.Bytes; k++ {
		words[slots[k]] = c.span(words[slots[k]])
	}
}

func pickCodes[T uint8 | uint16 | uint32 | uint64](words []int64, codes []T, slots []int32, shift uint8, base int64) {
	for _, i := range slots {
		words[i] = base + int64(codes[i])<<(shift&63)
	}
}

// widenGeneric sets each word to base + code<<shift.
func widenGeneric(words []int64, codes []byte, width, shift uint8, base int64) {
	switch width {
	case 0:
		for i := range words {
			words[i] = base
		}
	case 1:
		widenCodes(words, codes, shift, base)
	case 2:
		widenCodes(words, view[uint16](codes), shift, base)
	case 4:
		widenCodes(words, view[uint32](codes), shift, base)
	default:
		widenCodes(words, view[uint64](codes), shift, base)
	}
}

func widenCodes[T uint8 | uint16 | uint32 | uint64](words []int64, codes []T, shift uint8, base int64) {
	codes = codes[:len(words)]
	for i, code := range codes {
		words[i] = base + int64(code)<<(shift&63)
	}
}
