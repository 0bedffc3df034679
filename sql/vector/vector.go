// Package vector holds the columns that flow between operators.
//   - Every value is one 64-bit word, which for long values points into the vector's heap.
//     So copying, gathering and storing work alike for all types, and hold no pointer per row.
//   - A list of rows is strictly ascending unless a function says otherwise.
//   - The word of a NULL or unselected row means nothing, and must not be followed into the heap.
//
// It is not offered as API.
package vector

import (
	"slices"
	"unsafe"

	"github.com/tributarydb/tributary/sql/threshold"
)

// Vector is a column of values of one kind.
type Vector struct {
	Kind  Kind
	Words []int64
	// Nulls is empty when no row is NULL, and otherwise as long as Words.
	Nulls []bool
	// Heap only grows between resets, so slices of it stay valid until the next Reset.
	Heap []byte
	// Codes is empty, or says that no row is NULL and that row i has the word Entries[Codes[i]].
	// Work on a string can then be done once for each entry. Only a scan sets them.
	Codes   []uint8
	Entries []int64

	borrowed bool
	spare    []byte // the vector's own heap, while it borrows another
}

// New returns an empty vector.
func New(kind Kind) *Vector { return &Vector{Kind: kind} }

// Len is the number of rows.
func (v *Vector) Len() int { return len(v.Words) }

// Size is the memory that the rows take, in bytes.
func (v *Vector) Size() int { return 8*len(v.Words) + len(v.Nulls) + len(v.Heap) }

// Reset makes v hold n rows, none NULL, with undefined words and an empty heap.
func (v *Vector) Reset(n int) {
	if cap(v.Words) < n {
		v.Words = make([]int64, n)
	}
	v.Words, v.Nulls, v.Codes = v.Words[:n], v.Nulls[:0], v.Codes[:0]
	if v.borrowed {
		v.Heap, v.borrowed = v.spare, false
	}
	v.Heap = v.Heap[:0]
}

// IsOneWord reports whether v is as Reset(1) would leave it.
func (v *Vector) IsOneWord() bool {
	return len(v.Words) == 1 && len(v.Nulls)|len(v.Heap)|len(v.Codes) == 0 && !v.borrowed
}

// Borrow makes v's words refer to a heap that belongs to another, until the next Reset.
// That heap is never written: a value set afterwards goes to a copy.
func (v *Vector) Borrow(heap []byte) {
	if !v.borrowed {
		v.spare, v.borrowed = v.Heap, true
	}
	v.Heap = slices.Clip(heap)
}

// HasNulls reports whether any row may be NULL.
func (v *Vector) HasNulls() bool { return len(v.Nulls) != 0 }

// Coded reports whether Codes and Entries are set.
func (v *Vector) Coded() bool { return len(v.Codes) != 0 }

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int32) bool { return len(v.Nulls) != 0 && v.Nulls[i] }

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int32) { v.Nullable()[i] = true }

// Nullable returns Nulls at its full length.
func (v *Vector) Nullable() []bool {
	if have := len(v.Nulls); have < len(v.Words) {
		v.Nulls = slices.Grow(v.Nulls, len(v.Words)-have)[:len(v.Words)]
		clear(v.Nulls[have:])
	}
	return v.Nulls
}

// Floats views the words of a Float vector.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words))
}

// Bytes returns row i of a Bytes vector.
func (v *Vector) Bytes(i int32) []byte {
	word := uint64(v.Words[i])
	start := word >> lengthBits
	end := start + word&MaxBytes
	return v.Heap[start:end:end]
}

// SetBytes copies b into row i of a Bytes vector. It does not clear a NULL.
func (v *Vector) SetBytes(i int32, b []byte) {
	v.Words[i] = Span(len(v.Heap), len(b))
	v.Heap = append(v.Heap, b...)
}

// SetTail adopts heap, which is v.Heap with one value appended, and makes that value row i.
func (v *Vector) SetTail(i int32, heap []byte) {
	v.Words[i] = Span(len(v.Heap), len(heap)-len(v.Heap))
	v.Heap = heap
}

// Value returns row i.
func (v *Vector) Value(i int32) Value {
	word := v.Words[i]
	switch {
	case v.IsNull(i):
		return Null
	case v.Kind == Bytes:
		return Value{Bytes: v.Bytes(i)}
	case v.Kind == Decimal && word&ScaleMask == WideScale:
		start, end := WideBounds(word)
		return Value{Word: WideScale, Bytes: v.Heap[start:end:end]}
	}
	return Value{Word: word}
}

// Set copies value into row i.
func (v *Vector) Set(i int32, value Value) {
	if value.Null {
		v.SetNull(i)
		return
	}
	if len(v.Nulls) != 0 {
		v.Nulls[i] = false
	}
	switch {
	case v.Kind == Bytes:
		v.SetBytes(i, value.Bytes)
	case v.Kind == Decimal && value.Word&ScaleMask == WideScale:
		v.Words[i] = WideSpan(len(v.Heap), len(value.Bytes))
		v.Heap = append(v.Heap, value.Bytes...)
	default:
		v.Words[i] = value.Word
	}
}

// Fill makes v hold n copies of value.
func (v *Vector) Fill(value Value, n int) {
	v.Reset(n)
	if n == 0 {
		return
	}
	v.Set(0, value)
	for i := 1; i < n; i *= 2 {
		copy(v.Words[i:], v.Words[:i])
	}
	for i := range v.Nulls {
		v.Nulls[i] = true
	}
}

// Shared is the length from which Repeat borrows a string.
var Shared = threshold.Of(4<<10, 4)

// Repeat is Fill for a value that will not change while v is in use, so that a long one need not be copied.
func (v *Vector) Repeat(value Value, n int) {
	if v.Kind != Bytes || len(value.Bytes) < Shared || value.Null {
		v.Fill(value, n)
		return
	}
	v.Reset(n)
	v.Borrow(value.Bytes)
	for i := range v.Words {
		v.Words[i] = Span(0, len(value.Bytes))
	}
}
