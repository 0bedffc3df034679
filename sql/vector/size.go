package vector

import (
	"unsafe"

	"github.com/tributarydb/tributary/sql/threshold"
)

// Large is the size from which one allocation is worth asking the server about.
var Large = threshold.Of(4<<20, 16)

// ValueBytes is the size of a Value, apart from its bytes.
const ValueBytes = int64(unsafe.Sizeof(Value{}))

// Size is the memory that a value takes in a list.
func (v Value) Size() int64 { return ValueBytes + int64(len(v.Bytes)) }

// SizeOf is the memory that a copy of some rows would take. Unlike Batch.Size, it counts
// only its part of a borrowed heap, and counts a string as often as rows share it.
func SizeOf(cols []*Vector, rows []int32) int64 { return sizeOf(cols, rows, false) }

// SharedSizeOf is SizeOf for the copy that AppendShared makes.
func SharedSizeOf(cols []*Vector, rows []int32) int64 { return sizeOf(cols, rows, true) }

func sizeOf(cols []*Vector, rows []int32, sharing bool) (size int64) {
	for _, v := range cols {
		size += 8*int64(len(rows)) + v.heapSizeOf(rows, sharing)
	}
	return size
}

// measure returns the bytes that some rows have in the heap, and the most that one has.
func (v *Vector) measure(rows []int32) (size, longest int64) {
	switch words := v.Words; {
	case len(v.Heap) == 0:
	case v.Kind == Bytes && !v.HasNulls():
		for _, i := range rows {
			length := words[i] & MaxBytes
			size, longest = size+length, max(longest, length)
		}
	case v.Kind == Bytes:
		for _, i := range rows {
			length := words[i] & MaxBytes & -BoolWord(!v.Nulls[i])
			size, longest = size+length, max(longest, length)
		}
	default:
		for _, i := range rows {
			length := int64(len(v.Value(i).Bytes))
			size, longest = size+length, max(longest, length)
		}
	}
	return size, longest
}

func (v *Vector) heapSizeOf(rows []int32, sharing bool) int64 {
	size, longest := v.measure(rows)
	for k := 1; sharing && v.Kind == Bytes && longest >= int64(Shared) && k < len(rows); k++ {
		if v.sharesWithPrevious(rows, k) {
			size -= v.Words[rows[k]] & MaxBytes
		}
	}
	return size
}

// LargestRow is at least the size of the large strings of any one row. It costs next to nothing if there are none.
func LargestRow(cols []*Vector, rows []int32) (size int64) {
	for _, v := range cols {
		if len(v.Heap) >= Large/8 {
			_, longest := v.measure(rows)
			size += longest
		}
	}
	return size
}

// growth is how many elements a full slice should gain. Append's gentler growth would copy
// a large column many times, and doubling a huge one would take three times its size at once.
func growth(length, elementSize int) int {
	if length*elementSize < 16*Large {
		return length
	}
	return length / 4
}
