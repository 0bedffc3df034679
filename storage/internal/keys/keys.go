// Package keys is the layout of the keys in Pebble.
package keys

import (
	"encoding/binary"

	"github.com/tributarydb/tributary/storage/internal/row"
)

// The first byte of a key says what it holds. Numbers follow in big-endian order.
const (
	Ahead    = 'a' // heap, page → header of a page that is written ahead of its commit
	Catalog  = 'c' // the caller's key → the caller's value
	Decision = 'd' // global id → the participants that must commit it
	Enlisted = 'e' // participant → nothing
	Sweep    = 'g' // index, number → entries that may be stale, or nothing if any may be
	Header   = 'h' // heap, page → image header
	Index    = 'i' // index, key, row id → nothing
	Meta     = 'm' // name → number
	Summary  = 'n' // heap → its pages, and about how many rows
	Outcome  = 'o' // run, number of a two-phase commit → the last of those from it on that all committed
	Chunk    = 'p' // heap, page, column → chunk
	Record   = 'r' // heap, row id → row, or nothing for a deleted one
	Sequence = 's' // sequence → state
	Prepared = 't' // global id → prepared transaction
	Part     = 'u' // id, number → more of a prepared transaction
	// It is last, so that no key that is often read shares a block with a long value.
	Long = 'v' // heap, page, column, slot → string
)

// OfObjects are the prefixes that an ID follows.
var OfObjects = []byte{Ahead, Sweep, Header, Index, Summary, Chunk, Record, Sequence, Part, Long}

// AtStartUp are the prefixes whose keys are read when a server starts. None grows with the data.
var AtStartUp = []byte{Ahead, Catalog, Decision, Enlisted, Meta, Summary, Record, Prepared, Part}

// The lengths of a prefix with its ID, and of a row id.
const (
	ObjectLen = 1 + 8
	RowIDLen  = 8
)

// ID names a heap, an index or a sequence. IDs are never reused.
type ID uint64

// AppendObject appends what all of an object's keys under a prefix start with.
func AppendObject(dst []byte, prefix byte, id ID) []byte {
	return binary.BigEndian.AppendUint64(append(dst, prefix), uint64(id))
}

// Object returns what all of an object's keys under a prefix start with.
func Object(prefix byte, id ID) []byte { return AppendObject(make([]byte, 0, 32), prefix, id) }

// ObjectOf returns the ID in a key that has one.
func ObjectOf(key []byte) ID { return ID(binary.BigEndian.Uint64(key[1:])) }

// Numbered returns the key of a page, a row or another numbered part of an object.
func Numbered(prefix byte, id ID, number uint64) []byte {
	return binary.BigEndian.AppendUint64(Object(prefix, id), number)
}

// Split is the reverse of Numbered.
func Split(key []byte) (id ID, number uint64, ok bool) {
	if len(key) != ObjectLen+8 {
		return 0, 0, false
	}
	return ObjectOf(key), binary.BigEndian.Uint64(key[ObjectLen:]), true
}

// ForChunk returns the key of a page's column.
func ForChunk(heap ID, page uint64, column row.ColumnID) []byte {
	return binary.BigEndian.AppendUint16(Numbered(Chunk, heap, page), uint16(column))
}

// ForLong returns the key of a long value.
func ForLong(heap ID, page uint64, column row.ColumnID, slot int32) []byte {
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(Numbered(Long, heap, page), uint16(column)), uint16(slot))
}

// AppendRecord appends the key of a row's record.
func AppendRecord(dst []byte, heap ID, id row.ID) []byte {
	return binary.BigEndian.AppendUint64(AppendObject(dst, Record, heap), uint64(id))
}

// PrefixEnd returns the least key that is greater than all that start with prefix, or nil if there is none.
func PrefixEnd(prefix []byte) []byte {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return append(prefix[:i:i], prefix[i]+1)
		}
	}
	return nil
}
