package types

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// MaxDimensions is the most that an array has.
const MaxDimensions = 6

// Dimension is the extent of an array in one direction.
type Dimension struct{ Length, Lower int32 }

// Upper is the last subscript.
func (d Dimension) Upper() int32 { return d.Lower + d.Length - 1 }

// AppendBounds appends dimensions in the form [1:2][0:3].
func AppendBounds(dst []byte, dimensions []Dimension) []byte {
	for _, d := range dimensions {
		dst = fmt.Appendf(dst, "[%d:%d]", d.Lower, d.Upper())
	}
	return dst
}

// ErrDimensions refuses an array of n dimensions, which is too many.
func ErrDimensions(n int) error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", n, MaxDimensions)
}

// Array is an array value taken apart. An empty one has no dimensions.
//
// Its stored form is the number of dimensions, each one's length and lower bound as varints,
// and then the elements in row-major order, as by AppendItem.
type Array struct {
	Dimensions []Dimension
	// Elements share memory with the value that they were read from.
	Elements []vector.Value
}

// List returns the one-dimensional array of some elements, counted from 1.
func List(elements []vector.Value) Array {
	if len(elements) == 0 {
		return Array{}
	}
	return Array{[]Dimension{{int32(len(elements)), 1}}, elements}
}

// The first byte of an item.
const (
	itemNull byte = iota
	itemWord
	itemBytes // with a word too, which a wide decimal needs
)

// AppendItem appends a value of any kind, or NULL, in a form that needs no type to be read back.
func AppendItem(dst []byte, v vector.Value) []byte {
	switch {
	case v.Null:
		return append(dst, itemNull)
	case len(v.Bytes) == 0:
		return binary.AppendVarint(append(dst, itemWord), v.Word)
	}
	dst = binary.AppendVarint(append(dst, itemBytes), v.Word)
	return append(binary.AppendUvarint(dst, uint64(len(v.Bytes))), v.Bytes...)
}

// Items yields the values of a run of items. Each range over it starts at the first.
func Items(items []byte) iter.Seq[vector.Value] {
	return func(yield func(vector.Value) bool) {
		for data := items; len(data) > 0; {
			form, v := data[0], vector.Null
			data = data[1:]
			if form != itemNull {
				word, n := binary.Varint(data)
				v, data = vector.IntValue(word), data[n:]
			}
			if form == itemBytes {
				length, n := binary.Uvarint(data)
				end := n + int(length)
				v.Bytes, data = data[n:end:end], data[end:]
			}
			if !yield(v) {
				return
			}
		}
	}
}

// AppendShape appends what comes before the elements of an array.
func AppendShape(dst []byte, dimensions []Dimension) []byte {
	dst = append(dst, byte(len(dimensions)))
	for _, d := range dimensions {
		dst = binary.AppendVarint(binary.AppendVarint(dst, int64(d.Length)), int64(d.Lower))
	}
	return dst
}

// Value puts the array together.
func (a Array) Value() vector.Value {
	if len(a.Elements) == 0 {
		return vector.BytesValue([]byte{0})
	}
	data := AppendShape(nil, a.Dimensions)
	for _, element := range a.Elements {
		data = AppendItem(data, element)
	}
	return vector.BytesValue(data)
}

// ReadArray takes apart an array that is not NULL.
func ReadArray(v vector.Value) Array {
	dimensions, items := ReadShape(v)
	return Array{dimensions, slices.Collect(Items(items))}
}

// Elements yields the elements of an array that is not NULL.
func Elements(v vector.Value) iter.Seq[vector.Value] { return Items(itemsOf(v)) }

// AppendElements lists them, and allocates nothing if dst has room.
func AppendElements(dst []vector.Value, v vector.Value) []vector.Value {
	for element := range Items(itemsOf(v)) {
		dst = append(dst, element)
	}
	return dst
}

func itemsOf(v vector.Value) []byte {
	var room [MaxDimensions]Dimension
	_, items := readShapeInto(room[:0], v)
	return items
}

// ReadShape returns the dimensions of an array that is not NULL, and its elements as items.
func ReadShape(v vector.Value) (dimensions []Dimension, items []byte) { return readShapeInto(nil, v) }

func readShapeInto(dimensions []Dimension, v vector.Value) (_ []Dimension, items []byte) {
	data := v.Bytes[1:]
	for range v.Bytes[0] {
		length, n := binary.Varint(data)
		lower, m := binary.Varint(data[n:])
		dimensions = append(dimensions, Dimension{int32(length), int32(lower)})
		data = data[n+m:]
	}
	return dimensions, data
}

// Stack returns the array whose parts along a new first dimension are the given arrays.
func Stack(parts []vector.Value) (stacked Array, err error) {
	var inner []Dimension
	for i, v := range parts {
		var part Array
		if !v.Null {
			part = ReadArray(v)
		}
		if i > 0 && !slices.Equal(inner, part.Dimensions) {
			return stacked, pgerr.New(pgerr.ArraySubscriptError,
				"multidimensional arrays must have array expressions with matching dimensions")
		}
		inner = part.Dimensions
		stacked.Elements = append(stacked.Elements, part.Elements...)
	}
	stacked.Dimensions = append([]Dimension{{int32(len(parts)), 1}}, inner...)
	if len(inner) == MaxDimensions {
		err = errTooManyDimensions
	}
	return stacked, err
}

var errTooManyDimensions = pgerr.New(pgerr.ProgramLimitExceeded,
	"number of array dimensions exceeds the maximum allowed (%d)", MaxDimensions)
