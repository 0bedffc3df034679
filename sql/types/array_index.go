package types

import (
	"bytes"
	"encoding/binary"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// ElementOffset returns the place in row-major order that some subscripts name, if an array has it.
func ElementOffset(dimensions []Dimension, subscripts []vector.Value) (offset int, found bool) {
	if len(dimensions) != len(subscripts) {
		return 0, false
	}
	for i, d := range dimensions {
		index := subscripts[i].Word - int64(d.Lower)
		if subscripts[i].Null || index < 0 || index >= int64(d.Length) {
			return 0, false
		}
		offset = offset*int(d.Length) + int(index)
	}
	return offset, true
}

// ArrayIndex finds elements by their subscripts. Items vary in length, so finding one means passing over all before it.
// The index remembers where the items of the last array start, and so passes over each only once.
type ArrayIndex struct {
	dimensions []Dimension
	items      []byte
	// indexed is a copy of the items that starts describes. current is set once items is known to equal it.
	indexed []byte
	starts  []int32
	current bool
}

// fewItems is how many it is cheaper to pass over than to look up.
var fewItems = threshold.Of(32, 1)

// Use turns to an array that is not NULL, which must not change while its elements are read.
func (x *ArrayIndex) Use(array vector.Value) {
	x.dimensions, x.items = readShapeInto(x.dimensions[:0], array)
	x.current = false
}

// Element is NULL if the subscripts are out of range.
func (x *ArrayIndex) Element(subscripts []vector.Value) vector.Value {
	offset, found := ElementOffset(x.dimensions, subscripts)
	if !found {
		return vector.Null
	}
	start := 0
	if offset > fewItems {
		start = x.start(offset)
	} else {
		for range offset {
			start += itemLength(x.items[start:])
		}
	}
	for v := range Items(x.items[start:]) {
		return v
	}
	return vector.Null
}

func (x *ArrayIndex) start(offset int) int {
	if !x.current && !bytes.Equal(x.items, x.indexed) {
		x.indexed, x.starts = append(x.indexed[:0], x.items...), append(x.starts[:0], 0)
	}
	x.current = true
	for len(x.starts) <= offset {
		last := x.starts[len(x.starts)-1]
		x.starts = append(x.starts, last+int32(itemLength(x.items[last:])))
	}
	return int(x.starts[offset])
}

// itemLength is the size of the first of some items.
func itemLength(items []byte) int {
	if items[0] == itemNull {
		return 1
	}
	_, word := binary.Uvarint(items[1:])
	if items[0] == itemWord {
		return 1 + word
	}
	length, n := binary.Uvarint(items[1+word:])
	return 1 + word + n + int(length)
}
