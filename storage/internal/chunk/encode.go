package chunk

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// maxDictionary is the most distinct strings in a chunk that shares them.
const maxDictionary = 256

// A column that has not repeated itself in dictionaryTrial rows will hardly start.
var dictionaryTrial = threshold.Of(128, 3)

// Encoder turns columns into chunks. It keeps its buffers from one to the next.
type Encoder struct {
	words      []int64
	marks      []byte
	ends       []uint32
	heap       []byte
	dictionary map[string]int64
	// stubs has, by slot, what stands for each string that is going out of line.
	stubs map[int32][]byte
}

// Summary is what a page's header says of a chunk.
type Summary struct {
	Kind            vector.Kind
	Nulls, Missing  uint16
	Least, Greatest int64 // of the words
}

// Encoded is a column as it is stored.
type Encoded struct {
	Summary
	Chunk *Chunk
	Data  []byte
	Long  []LongValue // in slot order. The values are the encoded vector's, and not copies
}

// LongValue returns the string of a slot that is marked long.
func (e *Encoded) LongValue(slot int32) []byte {
	i, _ := slices.BinarySearchFunc(e.Long, slot, func(v LongValue, slot int32) int { return cmp.Compare(v.Slot, slot) })
	return e.Long[i].Value
}

// Encode stores every row of v. marks, if it is not nil, says which rows are missing, and which hold stubs.
func (e *Encoder) Encode(v *vector.Vector, marks []byte) (*Encoded, error) {
	encoded := &Encoded{Summary: Summary{Kind: v.Kind}}
	column := &encoded.Summary
	e.markRows(column, v, marks)
	e.words = append(e.words[:0], v.Words...)
	e.ends = e.ends[:0]
	e.heap = e.heap[:0]
	switch {
	case v.Kind == vector.Bytes:
		encoded.Long = e.storeStrings(v)
	case len(v.Heap) > 0:
		e.moveWideDecimals(v)
	}
	var width, shift uint8
	column.Least, column.Greatest, width, shift = e.frame()

	data := make([]byte, headerLen, headerLen+len(e.words)*int(width)+4*len(e.ends)+len(e.marks)+len(e.heap))
	data[0], data[1], data[2], data[3] = byte(v.Kind), byte(min(len(e.marks), 1)), width, shift
	binary.LittleEndian.PutUint16(data[4:], uint16(v.Len()))
	binary.LittleEndian.PutUint16(data[6:], uint16(len(e.ends)))
	binary.LittleEndian.PutUint64(data[8:], uint64(column.Least))
	data = data[:headerLen+len(e.words)*int(width)]
	switch codes := data[headerLen:]; width {
	case 1:
		narrow(codes, e.words, shift, column.Least)
	case 2:
		narrow(view[uint16](codes), e.words, shift, column.Least)
	case 4:
		narrow(view[uint32](codes), e.words, shift, column.Least)
	case 8:
		narrow(view[uint64](codes), e.words, shift, column.Least)
	}
	for _, end := range e.ends {
		data = binary.LittleEndian.AppendUint32(data, end)
	}
	var err error
	encoded.Data = append(append(data, e.marks...), e.heap...)
	encoded.Chunk, err = parse(encoded.Data)
	return encoded, err
}

func (e *Encoder) markRows(column *Summary, v *vector.Vector, marks []byte) {
	e.marks = e.marks[:0]
	if !v.HasNulls() && marks == nil {
		return
	}
	for i := range int32(v.Len()) {
		mark := MarkValue
		if marks != nil {
			mark = marks[i]
		}
		if mark == MarkMissing {
			column.Missing++
		} else if v.IsNull(i) {
			mark, column.Nulls = MarkNull, column.Nulls+1
		}
		e.marks = append(e.marks, mark)
	}
	if !slices.ContainsFunc(e.marks, func(mark byte) bool { return mark != MarkValue }) {
		e.marks = e.marks[:0]
	}
}

func (e *Encoder) hasValue(i int) bool { return len(e.marks) == 0 || markHasValue(e.marks[i]) }

// storeStrings puts the strings that stay in the chunk in its heap, and returns the others.
func (e *Encoder) storeStrings(v *vector.Vector) (long []LongValue) {
	e.stubs = nil
	for _, least := range []int{LongBytes, max(MaxInlineBytes/row.MaxSlots, stubLen+1)} { // a stub must not get a stub
		e.moveOut(v, least)
		if !e.shareStrings(v) {
			e.listStrings(v)
		}
		if len(e.heap) <= MaxInlineBytes {
			break
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(e.stubs)) {
		long = append(long, LongValue{slot, v.Bytes(slot)})
	}
	return long
}

// moveOut gives stubs to the strings of at least the given length.
func (e *Encoder) moveOut(v *vector.Vector, least int) {
	for i := range int32(v.Len()) {
		if !e.hasValue(int(i)) || len(v.Bytes(i)) < least {
			continue
		}
		if e.stubs == nil {
			e.stubs, e.marks = map[int32][]byte{}, append(e.marks, make([]byte, v.Len()-len(e.marks))...)
		}
		e.marks[i], e.stubs[i] = MarkLong, appendStub(nil, v.Bytes(i))
	}
}

func (e *Encoder) stringAt(v *vector.Vector, i int) []byte {
	if len(e.marks) > 0 && e.marks[i] != MarkValue {
		if stub, moved := e.stubs[int32(i)]; moved || e.marks[i] != MarkLong {
			return stub
		}
	}
	return v.Bytes(int32(i))
}

func (e *Encoder) addString(s []byte) {
	e.heap = append(e.heap, s...)
	e.ends = append(e.ends, uint32(len(e.heap)))
}

// shareStrings stores each distinct string once, or reports that there are too many.
func (e *Encoder) shareStrings(v *vector.Vector) bool {
	if e.dictionary == nil {
		e.dictionary = map[string]int64{}
	}
	defer clear(e.dictionary)
	e.ends, e.heap = e.ends[:0], e.heap[:0]
	for i := range e.words {
		s := e.stringAt(v, i)
		n, found := e.dictionary[string(s)]
		if !found {
			if n = int64(len(e.ends)); n == maxDictionary || i == dictionaryTrial && n == int64(i) {
				return false
			}
			e.dictionary[vector.BytesValue(s).Text()] = n
			e.addString(s)
		}
		e.words[i] = n
	}
	return len(e.ends) < len(e.words)
}

func (e *Encoder) listStrings(v *vector.Vector) {
	e.ends, e.heap = e.ends[:0], e.heap[:0]
	clear(e.words)
	for i := range e.words {
		e.addString(e.stringAt(v, i))
	}
}

func (e *Encoder) moveWideDecimals(v *vector.Vector) {
	for i, word := range e.words {
		if e.hasValue(i) && row.HasBytes(v.Kind, word) {
			wide := v.Value(int32(i)).Bytes
			e.words[i] = vector.WideSpan(len(e.heap), len(wide))
			e.heap = append(e.heap, wide...)
		}
	}
}

// frame finds the range of the words that have values, and the narrowest codes for it.
// It gives the other words the least value.
func (e *Encoder) frame() (least, greatest int64, width, shift uint8) {
	least, greatest = math.MaxInt64, math.MinInt64
	for i, word := range e.words {
		if e.hasValue(i) {
			least, greatest = min(least, word), max(greatest, word)
		}
	}
	if least > greatest {
		least, greatest = 0, 0
	}
	var used uint64
	for i, word := range e.words {
		if e.hasValue(i) {
			used |= uint64(word - least)
		} else {
			e.words[i] = least
		}
	}
	if used == 0 {
		return least, greatest, 0, 0
	}
	shift = uint8(bits.TrailingZeros64(used))
	bytes := (bits.Len64(used>>shift) + 7) / 8
	return least, greatest, 1 << bits.Len(uint(bytes-1)), shift
}

func narrow[T uint8 | uint16 | uint32 | uint64](codes []T, words []int64, shift uint8, base int64) {
	for i, word := range words {
		codes[i] = T(uint64(word-base) >> (shift & 63))
	}
}
