// Package jsonb reads, writes and changes JSON documents, as text and in the stored form of jsonb.
//   - A nil Value or Text is a part that does not exist.
//   - Parts share memory with the document that they were read from.
package jsonb

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"sort"

	"github.com/tributarydb/tributary/sql/vector"
)

// Kind is what a document is at its top. The numbers are stored, and give the order of jsonb.
type Kind byte

// The kinds.
const (
	Null Kind = iota + 1
	String
	Number
	Bool
	Array
	Object
)

// String is the name that json_typeof gives.
func (k Kind) String() string {
	return [...]string{Null: "null", String: "string", Number: "number", Bool: "boolean", Array: "array", Object: "object"}[k]
}

// Scalar reports whether the kind has no parts.
func (k Kind) Scalar() bool { return k < Array }

// Value is a document in stored form. Its first byte is its Kind, after which comes:
//   - for a string its bytes, and for a boolean 0 or 1;
//   - for a number, the word of a decimal as a varint, and its bytes;
//   - for a container, the width of an offset, the count of its parts, the offset of each one's end,
//     and the parts. An object's are its keys and values in turn, shorter keys first.
type Value []byte

// Member is a part of a container. In an array it has no key.
type Member[D any] struct {
	Key   []byte
	Value D
}

// Kind is what v is.
func (v Value) Kind() Kind { return Kind(v[0]) }

// True returns a boolean.
func (v Value) True() bool { return v[1] != 0 }

// Decimal returns a number.
func (v Value) Decimal() vector.Value {
	word, n := binary.Varint(v[1:])
	if len(v) == 1+n {
		return vector.Value{Word: word}
	}
	return vector.Value{Word: word, Bytes: v[1+n:]}
}

// field reads the count of a container, or for n from 1, the end of that many parts.
func (v Value) field(n int) (value int) {
	width := int(v[1])
	for _, b := range v[2+n*width:][:width] {
		value = value<<8 | int(b)
	}
	return value
}

func (v Value) part(i int) Value {
	parts, start, end := v[2+(v.field(0)+1)*int(v[1]):], 0, v.field(i+1)
	if i > 0 {
		start = v.field(i)
	}
	return parts[start:end:end]
}

// Len counts the members of a container.
func (v Value) Len() int {
	if v.Kind() == Object {
		return v.field(0) / 2
	}
	return v.field(0)
}

// Members yields the members of a container, and nothing for a scalar.
func (v Value) Members() iter.Seq[Member[Value]] {
	return func(yield func(Member[Value]) bool) {
		for i := 0; !v.Kind().Scalar() && i < v.Len(); i++ {
			if !yield(v.member(i)) {
				return
			}
		}
	}
}

func (v Value) member(i int) Member[Value] {
	if v.Kind() == Object {
		return Member[Value]{v.part(2 * i), v.part(2*i + 1)}
	}
	return Member[Value]{Value: v.part(i)}
}

// Index returns an element of an array, counting from the end if i is negative.
func (v Value) Index(i int) Value {
	if v.Kind() != Array || i >= v.Len() || i < -v.Len() {
		return nil
	}
	return v.part((i + v.Len()) % v.Len())
}

func compareKeys(a, b []byte) int { return cmp.Or(cmp.Compare(len(a), len(b)), bytes.Compare(a, b)) }

// Field returns a member of an object.
func (v Value) Field(key []byte) Value {
	if v.Kind() != Object {
		return nil
	}
	if i, found := sort.Find(v.Len(), func(i int) int { return compareKeys(key, v.part(2*i)) }); found {
		return v.part(2*i + 1)
	}
	return nil
}

// RepeatsKeys is false: a stored object has each key once.
func (Value) RepeatsKeys() bool { return false }

// Build returns an array or an object. It reorders an object's members, and of those with one key keeps the last.
func Build(kind Kind, members []Member[Value]) Value { return appendContainer(nil, kind, members) }

func appendContainer(dst []byte, kind Kind, members []Member[Value]) []byte {
	count, size := len(members), 0
	if kind == Object {
		slices.Reverse(members)
		slices.SortStableFunc(members, func(a, b Member[Value]) int { return compareKeys(a.Key, b.Key) })
		members = slices.CompactFunc(members, func(a, b Member[Value]) bool { return bytes.Equal(a.Key, b.Key) })
		count = 2 * len(members)
	}
	for _, m := range members {
		size += len(m.Key) + len(m.Value)
	}
	width := 1
	for max(size, count)>>(8*width) > 0 {
		width++
	}
	put := func(n int) {
		for i := width - 1; i >= 0; i-- {
			dst = append(dst, byte(n>>(8*i)))
		}
	}
	dst = append(slices.Grow(dst, 2+(count+1)*width+size), byte(kind), byte(width))
	put(count)
	end := 0
	for _, m := range members {
		if kind == Object {
			put(end + len(m.Key))
		}
		end += len(m.Key) + len(m.Value)
		put(end)
	}
	for _, m := range members {
		dst = append(append(dst, m.Key...), m.Value...)
	}
	return dst
}
