package index

import (
	"hash/maphash"
	"math/bits"
	"sync/atomic"

	"github.com/tributarydb/tributary/storage/internal/row"
)

// shortcuts remembers where unique keys were last seen, which spares most lookups their search of Pebble.
// Like an index entry, a shortcut is only a hint, so none is ever locked or invalidated.
// Each slot holds the top bits of a key's hash above a row id.
type shortcuts []atomic.Uint64

const shortcutRowBits = 48

func newShortcuts(cacheBytes int64) shortcuts {
	slots := uint64(min(max(cacheBytes/256, 64), 8<<20))
	return make(shortcuts, 1<<(bits.Len64(slots)-1))
}

func (ix *Index) shortcutSlot(key []byte) (slot *atomic.Uint64, tag uint64) {
	table := ix.set.shortcuts
	hash := maphash.Bytes(keySeed, key) ^ uint64(ix.id)*0x9e3779b97f4a7c15
	return &table[hash&uint64(len(table)-1)], hash>>shortcutRowBits | 1
}

func (ix *Index) noteShortcut(key []byte, id row.ID) {
	if slot, tag := ix.shortcutSlot(key); id>>shortcutRowBits == 0 {
		slot.Store(tag<<shortcutRowBits | uint64(id))
	}
}

// shortcut returns a row that may have the key, or row.None.
func (ix *Index) shortcut(key []byte) row.ID {
	slot, tag := ix.shortcutSlot(key)
	if entry := slot.Load(); entry>>shortcutRowBits == tag {
		return row.ID(entry & (1<<shortcutRowBits - 1))
	}
	return row.None
}
