package storage

import (
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

// loadChunk is parseChunk for bytes that come from the disk. Scans follow a chunk's
// codes and offsets without looking at them, so each is checked once, here.
func loadChunk(data []byte) (*chunk, error) {
	c, err := parseChunk(data)
	if err == nil && !c.sound() {
		return nil, errCorrupt("page")
	}
	return c, err
}

func (c *chunk) sound() bool {
	if c.shift >= 64 || len(c.marks) > 0 && (len(c.marks) != int(c.slots) || slices.Max(c.marks) > markLong) ||
		c.anyLong && c.kind != vector.Bytes {
		return false
	}
	switch c.kind {
	case vector.Int, vector.Float:
		return len(c.ends) == 0 && len(c.heap) == 0
	case vector.Bytes:
		return c.stringsSound() && c.stubsSound()
	case vector.Decimal:
		return len(c.ends) == 0 && c.decimalsSound()
	}
	return false
}

func (c *chunk) stringsSound() bool {
	count := len(c.ends)
	switch {
	case count == 0 || !slices.IsSorted(c.ends) || int(c.ends[count-1]) != len(c.heap):
		return false
	case count == int(c.slots):
		return c.width == 0
	case count > maxDictionary || c.width > 1 || c.shift >= 8 || c.base < 0 || c.base >= int64(count):
		return false
	}
	return len(c.codes) == 0 || c.base+int64(slices.Max(c.codes))<<c.shift < int64(count)
}

func (c *chunk) stubsSound() bool {
	for slot := int32(0); c.anyLong && slot < c.slots; slot++ {
		if c.marks[slot] == markLong && len(c.value(slot, nil).Bytes) != stubLen {
			return false
		}
	}
	return true
}

func (c *chunk) decimalsSound() bool {
	if c.shift >= vector.ScaleBits && !hasBytes(c.kind, c.base) { // all have the scale of the base
		return true
	}
	var words [maxSlots]int64
	c.expand(words[:c.slots])
	for _, word := range words[:c.slots] {
		if hasBytes(c.kind, word) {
			if _, end := vector.WideBounds(word); end > uint64(len(c.heap)) {
				return false
			}
		}
	}
	return true
}
