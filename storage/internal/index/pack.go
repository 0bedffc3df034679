package index

import (
	"encoding/binary"
	"math/bits"

	"github.com/tributarydb/tributary/storage/internal/row"
)

// An inverted index has a posting for each term of each row. An entry's key is a term and a row id, whose slot says which of three kinds it is:
//   - A single is one posting, and has no value.
//   - A pack lists slots of one page. New rows that share a term share one, under the id of the first: a row is new only once, so no pack replaces another.
//   - A wide pack lists rows of an extent of pages, and sorts before the extent's other entries. Only a build or a VACUUM makes one.
//     It leaves a page with many postings to a pack, and so is never costly to rewrite when a row goes.
const (
	singleBit = 1 << 14
	packBit   = 1 << 15
	// mergedPack is the slot of a page's pack, and mergedWide of an extent's wide pack, if VACUUM made it. No writer or build uses them.
	mergedPack = packBit | singleBit
	mergedWide = extentPages

	// extentPages is as many as let two bytes name a row of an extent.
	extentPages = 1 << 16 / row.MaxSlots
	// maxWideSlots is the most rows of one page that a wide pack takes.
	maxWideSlots = 32
)

func isWide(id row.ID) bool { return id&(packBit|singleBit) == 0 }

// extentOf returns the first page of a page's extent.
func extentOf(page uint64) uint64 { return page - page%extentPages }

// slots is a set of those of one page. Most have few, so the work on one follows the words that it uses.
type slots struct {
	// used has a bit for each word that is not 0.
	used  uint32
	words [row.MaxSlots / 64]uint64
}

// bitmapLen is the length of a pack's value if that is a bitmap. Otherwise it has two bytes for each slot.
const bitmapLen = row.MaxSlots / 8

func (s *slots) empty() bool { return s.used == 0 }

func (s *slots) has(slot int32) bool { return s.words[slot>>6]>>(slot&63)&1 != 0 }

func (s *slots) add(slot int32) {
	s.words[slot>>6] |= 1 << (slot & 63)
	s.used |= 1 << (slot >> 6 & 31)
}

func (s *slots) clear() {
	for ; s.used != 0; s.used &= s.used - 1 {
		s.words[bits.TrailingZeros32(s.used)] = 0
	}
}

// setCommon makes s the slots that are in both a and b. s may be a, and must otherwise be empty.
func (s *slots) setCommon(a, b *slots) {
	used := a.used
	for s.used = 0; used != 0; used &= used - 1 {
		i := bits.TrailingZeros32(used)
		if s.words[i] = a.words[i] & b.words[i]; s.words[i] != 0 {
			s.used |= 1 << i
		}
	}
}

func (s *slots) appendTo(list []int32) []int32 {
	for used := s.used; used != 0; used &= used - 1 {
		i := bits.TrailingZeros32(used)
		for word := s.words[i]; word != 0; word &= word - 1 {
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

// addEntry adds the slots of a single or a pack.
func (s *slots) addEntry(id row.ID, value []byte) {
	switch {
	case id&packBit == 0:
		s.add(id.Slot() % row.MaxSlots)
	case len(value) == bitmapLen:
		for i := range s.words {
			if s.words[i] |= binary.LittleEndian.Uint64(value[8*i:]); s.words[i] != 0 {
				s.used |= 1 << i
			}
		}
	default:
		for ; len(value) >= 2; value = value[2:] {
			s.add(int32(binary.LittleEndian.Uint16(value)) % row.MaxSlots)
		}
	}
}

// widePack is the value of one, or the rest of it: two bytes for each row, in order.
type widePack []byte

func (w widePack) empty() bool { return len(w) < 2 }

// first returns the first row, given the first page of the extent.
func (w widePack) first(extent uint64) row.ID {
	n := binary.LittleEndian.Uint16(w)
	return row.At(extent+uint64(n/row.MaxSlots), int32(n%row.MaxSlots))
}

func (w widePack) with(id row.ID) widePack {
	return binary.LittleEndian.AppendUint16(w, uint16(id.Page()%extentPages*row.MaxSlots)+uint16(id.Slot()))
}

// appendPostings appends the rows of any entry, in order.
func appendPostings(ids []row.ID, id row.ID, value []byte) []row.ID {
	if isWide(id) {
		for w := widePack(value); !w.empty(); w = w[2:] {
			ids = append(ids, w.first(id.Page()))
		}
		return ids
	}
	var set slots
	var list [maxWideSlots]int32
	set.addEntry(id, value)
	for _, slot := range set.appendTo(list[:0]) {
		ids = append(ids, row.At(id.Page(), slot))
	}
	return ids
}

// valueOf is the reverse of appendPostings, for a pack or a wide one.
func valueOf(id row.ID, ids []row.ID) []byte {
	if isWide(id) {
		w := make(widePack, 0, 2*len(ids))
		for _, id := range ids {
			w = w.with(id)
		}
		return w
	}
	list := make([]int32, len(ids))
	for i, id := range ids {
		list[i] = id.Slot()
	}
	return appendPack(nil, list)
}

// extentPacker makes the fewest entries for the rows of one term and extent.
type extentPacker struct {
	wide  widePack
	dense [][]row.ID
}

// pack takes rows in order, and visits the entries in order. Their keys are VACUUM's if merged is set, and otherwise come from their first rows.
func (p *extentPacker) pack(ids []row.ID, merged bool, visit func(id row.ID, value []byte)) {
	p.wide, p.dense = p.wide[:0], p.dense[:0]
	for rest := ids; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Page() == rest[0].Page() {
			n++
		}
		if n > maxWideSlots {
			p.dense = append(p.dense, rest[:n])
		}
		for i := 0; i < n && n <= maxWideSlots; i++ {
			p.wide = p.wide.with(rest[i])
		}
		rest = rest[n:]
	}
	if !p.wide.empty() {
		number := int32(ids[0].Page() % extentPages)
		if merged {
			number = mergedWide
		}
		visit(row.At(extentOf(ids[0].Page()), number), p.wide)
	}
	for _, list := range p.dense {
		id := list[0] | packBit
		if merged {
			id = row.At(id.Page(), mergedPack)
		}
		visit(id, valueOf(id, list))
	}
}
