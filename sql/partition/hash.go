package partition

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/tributarydb/tributary/sql/internal/pghash"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// These hashes must equal those of a little-endian PostgreSQL, which may have placed the
// rows on the shards.
const seed uint64 = HashSeed

// HashSeed is what an operator class's hash function is given.
const HashSeed = 0x7a5b22367996dcfd

var words = pghash.ForWords(seed)

// hasher hashes a value that is not NULL, and may use scratch as it likes.
type hasher func(v vector.Value, scratch *[]byte) uint64

// CanHash reports whether a column of type t can be part of a hash partition key.
func CanHash(t types.Type) bool { return hasherOf(t) != nil }

func hasherOf(t types.Type) hasher {
	if t = t.Base(); t.Category == types.CategoryEnum { // by rank, where PostgreSQL hashes an OID
		t = types.Int8
	}
	if t.Elem != nil && !t.IsVector() {
		return arrayHasher(hasherOf(t.Element()))
	}
	if builtin, ok := types.ByOID(t.OID); !ok || builtin.Def != t.Def || !t.Collation.Deterministic() {
		return nil
	}
	switch t.Name {
	case "bool", "int2", "int4", "int8", "oid", "date", "time", "timestamp", "timestamptz":
		return func(v vector.Value, _ *[]byte) uint64 { return hashWord(v.Word) }
	case "float4", "float8":
		return func(v vector.Value, _ *[]byte) uint64 { return hashFloat(v.Float()) }
	case "text", "varchar", "name", "bytea", "uuid":
		return func(v vector.Value, _ *[]byte) uint64 { return hashBytes(v.Bytes) }
	case "bpchar":
		return func(v vector.Value, _ *[]byte) uint64 { return hashBytes(bytes.TrimRight(v.Bytes, " ")) }
	case "numeric":
		return viaBinary(t, hashNumeric)
	case "interval":
		return viaBinary(t, hashInterval)
	}
	return nil
}

// arrayHasher is nil if that of the elements is. It ignores the dimensions.
func arrayHasher(element hasher) hasher {
	if element == nil {
		return nil
	}
	return func(array vector.Value, scratch *[]byte) uint64 {
		hash := uint64(1)
		for v := range types.Elements(array) {
			if hash *= 31; !v.Null {
				hash += element(v, scratch)
			}
		}
		return hash
	}
}

// viaBinary hashes a value's wire form, which has the fields that PostgreSQL keeps in memory.
func viaBinary(t types.Type, hash func([]byte) uint64) hasher {
	return func(v vector.Value, scratch *[]byte) uint64 {
		*scratch = t.AppendBinary((*scratch)[:0], v)
		return hash(*scratch)
	}
}

// WithPrehashed completes a new scheme, in which the marked columns of the key are hashes already.
func (s *Scheme) WithPrehashed(marks []bool) *Scheme {
	s.prehashed = marks
	for c, marked := range marks {
		if marked {
			s.hashers[c] = func(v vector.Value, _ *[]byte) uint64 { return uint64(v.Word) }
		}
	}
	return s
}

// Hash is that of a key, whose remainder picks its partition.
func (s *Scheme) Hash(key []vector.Value) uint64 { return s.hashKey(key, new([]byte)) }

func (s *Scheme) hashKey(key []vector.Value, scratch *[]byte) (hash uint64) {
	for c, v := range key {
		if !v.Null {
			hash = combine(hash, s.hashers[c](v, scratch))
		}
	}
	return hash
}

func combine(a, b uint64) uint64 { return a ^ (b + 0x49a0f4dd15e5a8e3 + a<<54 + a>>7) }

func hashWord(n int64) uint64 { return words.Word(n) }

func hashFloat(f float64) uint64 {
	word := math.Float64bits(f)
	switch {
	case f == 0:
		return seed
	case math.IsNaN(f):
		word = 0x7ff8 << 48
	}
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], word)
	return hashBytes(b[:])
}

// hashNumeric ignores the sign and the scale. The wire form has no zero digit at either end.
func hashNumeric(wire []byte) uint64 {
	const specialSign = 0xc0 // NaN and the infinities
	weight, digits := int16(binary.BigEndian.Uint16(wire[2:])), wire[8:]
	switch {
	case wire[4]&specialSign == specialSign:
		return seed
	case len(digits) == 0:
		return seed - 1
	}
	for i := 0; i < len(digits); i += 2 {
		digits[i], digits[i+1] = digits[i+1], digits[i]
	}
	return hashBytes(digits) ^ uint64(int64(weight))
}

// hashInterval hashes the low 64 bits of the length in microseconds, at 30 days a month.
func hashInterval(wire []byte) uint64 {
	const microsPerDay = 86400e6
	days := int32(binary.BigEndian.Uint32(wire[8:]))
	months := int32(binary.BigEndian.Uint32(wire[12:]))
	return hashWord(int64(binary.BigEndian.Uint64(wire)) + (int64(months)*30+int64(days))*microsPerDay)
}

func hashBytes(key []byte) uint64 { return pghash.Bytes(key, seed) }
