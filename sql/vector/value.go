package vector

import (
	"math"
	"unsafe"
)

// Kind says how a type's values sit in their 64-bit words.
type Kind uint8

// The kinds. Their numbers are part of the stored format.
const (
	// Int words are the value: integers of every width, booleans (0 or 1), dates and times.
	Int Kind = iota
	// Float words are the bits of a float64. A float4 is held widened.
	Float
	// Bytes words are an offset and a length in the heap.
	Bytes
	// Decimal words are coefficient<<ScaleBits | scale. A number that does not fit has
	// the scale WideScale, and its bytes are in the heap.
	Decimal
)

// The layout of a Decimal word.
const (
	ScaleBits = 6
	ScaleMask = 1<<ScaleBits - 1
	WideScale = ScaleMask
)

// MaxBytes is the length of the longest value, as in PostgreSQL.
const MaxBytes = 1<<lengthBits - 1

const (
	lengthBits     = 30
	wideLengthBits = 24
)

// Span is the Bytes word for heap[offset : offset+length].
func Span(offset, length int) int64 { return int64(offset)<<lengthBits | int64(length) }

// WideSpan is the Decimal word for a number held in heap[offset : offset+length].
func WideSpan(offset, length int) int64 {
	return (int64(offset)<<wideLengthBits|int64(length))<<ScaleBits | WideScale
}

// WideBounds is the place in the heap that a WideSpan names.
func WideBounds(word int64) (start, end uint64) {
	span := uint64(word) >> ScaleBits
	start = span >> wideLengthBits
	return start, start + span&(1<<wideLengthBits-1)
}

// Value is one value outside a vector. Its type is known from context.
// Word is unused for Bytes values, and is WideScale for a Decimal held in Bytes.
// A Value read from a vector shares the vector's heap: Clone it to keep it.
type Value struct {
	Word  int64
	Bytes []byte
	Null  bool
}

// Null is the NULL of any type.
var Null = Value{Null: true}

// IntValue returns a value of kind Int.
func IntValue(n int64) Value { return Value{Word: n} }

// BoolValue returns a boolean.
func BoolValue(b bool) Value { return Value{Word: BoolWord(b)} }

// FloatValue returns a value of kind Float.
func FloatValue(f float64) Value { return Value{Word: int64(math.Float64bits(f))} }

// BytesValue returns a value of kind Bytes that shares b.
func BytesValue(b []byte) Value { return Value{Bytes: b} }

// StringValue returns a value of kind Bytes.
func StringValue(s string) Value { return Value{Bytes: []byte(s)} }

// BoolWord is 1 for true and 0 for false. It compiles without a branch.
func BoolWord(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Float returns a value of kind Float.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Word)) }

// True reports whether a boolean is neither false nor NULL.
func (v Value) True() bool { return !v.Null && v.Word != 0 }

// Text views Bytes as a string without copying, so the string lasts no longer than the value.
func (v Value) Text() string { return unsafe.String(unsafe.SliceData(v.Bytes), len(v.Bytes)) }

// Identical reports whether two values of one type have the same representation.
func (v Value) Identical(o Value) bool {
	if v.Null || o.Null {
		return v.Null == o.Null
	}
	return v.Word == o.Word && string(v.Bytes) == string(o.Bytes)
}

// Clone returns a value that shares no memory with v.
func (v Value) Clone() Value {
	if v.Bytes != nil {
		v.Bytes = append(make([]byte, 0, len(v.Bytes)), v.Bytes...)
	}
	return v
}

// ViewString views a string as bytes without copying. They must not be written.
func ViewString(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
