package index

import (
	"encoding/binary"
	"math/bits"

	"github.com/tributarydb/tributary/storage/internal/row"
)

// An inverted index has an entry, or posting, for each term of each row. The new rows of one page that share a term share
// a pack instead: an entry whose row id is the first's with packBit set, and whose value lists the slots.
// A row is new only once, so no pack takes the place of another.
const packBit = 1 << 15

// slots is a set of those of one page.
type slots [row.MaxSlots / 64]uint64

// bitmapLen is the length of a pack's value if that is a bitmap. Otherwise it has two bytes for each slot.
const bitmapLen = row.MaxSlots / 8

func (s *slots) has(slot int32) bool { return s[slot/64]>>(slot%64)&1 != 0 }

func (s *slots) add(slot int32) { s[slot/64] |= 1 << (slot % 64) }

func (s *slots) appendTo(list []int32) []int32 {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			list = append(list, int32(i*64+bits.TrailingZeros64(word)))
		}
	}
	return list
}

func appendPack(dst []byte, list []int32) []byte {
	if 2*len(list) < bitmapLen {
		for _, slot := range list {
			dst = binary.LittleEndian.AppendUint16(dst, uint16(slot))
		}
		return dst
	}
	var bitmap [bitmapLen]byte
	for _, slot := range list {
		bitmap[slot/8] |= 1 << (slot % 8)
	}
	return append(dst, bitmap[:]...)
}

// addEntry adds the slots of an entry.
func (s *slots) addEntry(id row.ID, value []byte) {
	switch {
	case id&packBit == 0:
		s.add(id.Slot() % row.MaxSlots)
	case len(value) == bitmapLen:
		for i := range s {
			s[i] |= binary.LittleEndian.Uint64(value[8*i:])
		}
	default:
		for ; len(value) >= 2; value = value[2:] {
			s.add(int32(binary.LittleEndian.Uint16(value)) % row.MaxSlots)
		}
	}
}
