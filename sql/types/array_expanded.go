package types

import "github.com/tributarydb/tributary/sql/vector"

// ExpandedArray is an array that is kept taken apart, so that an element can be read, replaced or added in constant time.
// The bytes of its elements are never written, so one that has been read stays as it was.
type ExpandedArray struct {
	Array
	// Bytes is the total length of the elements.
	Bytes int64
}

// Expand takes apart an array that is not NULL, and shares its memory.
func Expand(v vector.Value) ExpandedArray {
	x := ExpandedArray{Array: ReadArray(v)}
	for _, element := range x.Elements {
		x.Bytes += int64(len(element.Bytes))
	}
	return x
}

// Replace puts a copy of v at an offset.
func (x *ExpandedArray) Replace(offset int, v vector.Value) {
	x.Bytes += int64(len(v.Bytes) - len(x.Elements[offset].Bytes))
	x.Elements[offset] = v.Clone()
}

// Append adds a copy of v to the end of an array of one dimension.
func (x *ExpandedArray) Append(v vector.Value) {
	x.Bytes += int64(len(v.Bytes))
	x.Elements = append(x.Elements, v.Clone())
	x.Dimensions[0].Length++
}
