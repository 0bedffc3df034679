package types

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/tributarydb/tributary/sql/vector"
)

// wordOrder is embedded by the codecs of all types of kind Int: they order as their words do.
type wordOrder struct{}

func (wordOrder) Compare(a, b vector.Value) int { return cmp.Compare(a.Word, b.Word) }

func (wordOrder) AppendKey(dst []byte, v vector.Value) []byte { return appendWordKey(dst, v.Word) }

// appendWordKey appends the key of a value of kind Int.
func appendWordKey(dst []byte, word int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(word)^1<<63)
}

// byteOrder is embedded by the codecs of types that order as their bytes do.
type byteOrder struct{}

func (byteOrder) bytewise() {}

func (byteOrder) Compare(a, b vector.Value) int { return bytes.Compare(a.Bytes, b.Bytes) }

func (byteOrder) AppendKey(dst []byte, v vector.Value) []byte { return AppendBytesKey(dst, v.Bytes) }

// AppendBytesKey ends the key with 00 00, and writes a zero within it as 00 FF.
func AppendBytesKey(dst, b []byte) []byte {
	for {
		before, after, found := bytes.Cut(b, []byte{0})
		dst = append(dst, before...)
		if !found {
			return append(dst, 0, 0)
		}
		dst, b = append(dst, 0, 0xff), after
	}
}

// Bytewise reports whether t's values order as their bytes do, so that kernels can bypass the codec.
func (t Type) Bytewise() bool {
	_, ok := t.Codec.(interface{ bytewise() })
	return ok && !t.Collation.Linguistic()
}

// EqualsBytewise reports whether two of t's values are equal only if their bytes are, whatever their order.
func (t Type) EqualsBytewise() bool {
	return t.WithCollation(nil).Bytewise() && t.Collation.Deterministic()
}

// Direction is how one sort or index column is ordered.
type Direction struct {
	Descending bool
	NullsFirst bool
}

// The first byte of a column's key.
const (
	KeyNullFirst byte = iota
	KeyValue
	KeyNullLast
)

// AppendKey appends the key of v, which may be NULL, as one column of a longer key.
func (d Direction) AppendKey(dst []byte, order Ordered, v vector.Value) []byte {
	switch {
	case v.Null && d.NullsFirst:
		return append(dst, KeyNullFirst)
	case v.Null:
		return append(dst, KeyNullLast)
	}
	start := len(dst) + 1
	dst = order.AppendKey(append(dst, KeyValue), v)
	if d.Descending {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

// AppendWordKey is AppendKey for a value of kind Int that is not NULL.
func (d Direction) AppendWordKey(dst []byte, word int64) []byte {
	return appendWordKey(append(dst, KeyValue), word^-vector.BoolWord(d.Descending))
}
