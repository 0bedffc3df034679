package chunk

import (
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// Load is parse for bytes that come from the disk. Scans follow a chunk's
// codes and offsets without looking at them, so each is checked once, here.
func Load(data []byte) (*Chunk, error) {
	c, err := parse(data)
	if err == nil && !c.sound() {
		return nil, kv.ErrCorrupt("page")
	}
	return c, err
}

func (c *Chunk) sound() bool {
	if c.shift >= 64 || len(c.marks) > 0 && (len(c.marks) != int(c.Slots) || slices.Max(c.marks) > MarkLong) ||
		c.AnyLong && c.Kind != vector.Bytes {
		return false
	}
	switch c.Kind {
	case vector.Int, vector.Float:
		return len(c.ends) == 0 && len(c.heap) == 0
	case vector.Bytes:
		return c.stringsSound() && c.stubsSound()
	case vector.Decimal:
		return len(c.ends) == 0 && c.decimalsSound()
	}
	return false
}

func (c *Chunk) stringsSound() bool {
	count := len(c.ends)
	switch {
	case count == 0 || !slices.IsSorted(c.ends) || int(c.ends[count-1]) != len(c.heap):
		return false
	case count == int(c.Slots):
		return c.width == 0
	case count > maxDictionary || c.width > 1 || c.shift >= 8 || c.base < 0 || c.base >= int64(count):
		return false
	}
	return len(c.codes) == 0 || c.base+int64(slices.Max(c.codes))<<c.shift < int64(count)
}

func (c *Chunk) stubsSound() bool {
	for slot := int32(0); c.AnyLong && slot < c.Slots; slot++ {
		if c.marks[slot] == MarkLong && len(c.Value(slot, nil).Bytes) != stubLen {
			return false
		}
	}
	return true
}

func (c *Chunk) decimalsSound() bool {
	if c.shift >= vector.ScaleBits && !row.HasBytes(c.Kind, c.base) { // all have the scale of the base
		return true
	}
	var words [row.MaxSlots]int64
	c.expand(words[:c.Slots])
	for _, word := range words[:c.Slots] {
		if row.HasBytes(c.Kind, word) {
			if _, end := vector.WideBounds(word); end > uint64(len(c.heap)) {
				return false
			}
		}
	}
	return true
}
