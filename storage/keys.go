package storage

import (
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"
)

// The first byte of a key says what it holds. Numbers follow in big-endian order.
const (
	prefixCatalog  = 'c' // the caller's key → the caller's value
	prefixDecision = 'd' // global id → the participants that must commit it
	prefixEnlisted = 'e' // participant → nothing
	prefixHeader   = 'h' // heap, page → image header
	prefixIndex    = 'i' // index, key, row id → nothing
	prefixMeta     = 'm' // name → number
	prefixOutcome  = 'o' // run, number of a two-phase commit → the last of those from it on that all committed
	prefixChunk    = 'p' // heap, page, column → chunk
	prefixRecord   = 'r' // heap, row id → row, or nothing for a deleted one
	prefixSequence = 's' // sequence → state
	prefixPrepared = 't' // global id → prepared transaction
	// It is last, so that no key that is often read shares a block with a long value.
	prefixLong = 'v' // heap, page, column, slot → string
)

// objectPrefixes are those that an ID follows.
var objectPrefixes = []byte{prefixHeader, prefixIndex, prefixChunk, prefixRecord, prefixSequence, prefixLong}

// startUpPrefixes are those whose keys are all read when a server starts.
var startUpPrefixes = []byte{prefixCatalog, prefixDecision, prefixEnlisted, prefixHeader, prefixMeta, prefixRecord, prefixPrepared}

const (
	objectKeyLen = 1 + 8
	rowIDLen     = 8
)

// ID names a heap, an index or a sequence. IDs are never reused.
type ID uint64

// RowID is a row's page number and slot. A row keeps it for life.
type RowID int64

const slotBits = 16

func rowID(page uint64, slot int32) RowID { return RowID(page<<slotBits | uint64(slot)) }

// Page is the number of the row's page.
func (id RowID) Page() uint64 { return uint64(id) >> slotBits }

// Slot is the row's position in its page.
func (id RowID) Slot() int32 { return int32(id & (1<<slotBits - 1)) }

func appendObjectKey(dst []byte, prefix byte, id ID) []byte {
	return binary.BigEndian.AppendUint64(append(dst, prefix), uint64(id))
}

func objectKey(prefix byte, id ID) []byte { return appendObjectKey(make([]byte, 0, 32), prefix, id) }

func headerKey(heap ID, page uint64) []byte {
	return binary.BigEndian.AppendUint64(objectKey(prefixHeader, heap), page)
}

func pageChunksKey(heap ID, page uint64) []byte {
	return binary.BigEndian.AppendUint64(objectKey(prefixChunk, heap), page)
}

func chunkKey(heap ID, page uint64, column ColumnID) []byte {
	return binary.BigEndian.AppendUint16(pageChunksKey(heap, page), uint16(column))
}

func pageLongKey(heap ID, page uint64) []byte {
	return binary.BigEndian.AppendUint64(objectKey(prefixLong, heap), page)
}

func longKey(heap ID, page uint64, column ColumnID, slot int32) []byte {
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(pageLongKey(heap, page), uint16(column)), uint16(slot))
}

func appendRecordKey(dst []byte, heap ID, id RowID) []byte {
	return binary.BigEndian.AppendUint64(appendObjectKey(dst, prefixRecord, heap), uint64(id))
}

// splitObjectKey reads a header's or a record's key.
func splitObjectKey(key []byte) (ID, uint64, error) {
	if len(key) != objectKeyLen+8 {
		return 0, 0, errCorrupt("key")
	}
	return ID(binary.BigEndian.Uint64(key[1:])), binary.BigEndian.Uint64(key[objectKeyLen:]), nil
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

// comparer is bytewise. It tells Pebble that an index entry's row id is a suffix, so that bloom
// filters serve key lookups. Separators are never shortened, since Split knows only whole keys.
var comparer = func() *pebble.Comparer {
	c := *pebble.DefaultComparer
	c.Name = "tributary.v1"
	c.Separator = func(dst, a, _ []byte) []byte { return append(dst, a...) }
	c.Successor = func(dst, a []byte) []byte { return append(dst, a...) }
	c.Split = func(key []byte) int {
		if hasFilters && len(key) > objectKeyLen+rowIDLen && key[0] == prefixIndex {
			return len(key) - rowIDLen
		}
		return len(key)
	}
	return &c
}()
