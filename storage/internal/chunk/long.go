package chunk

import (
	"encoding/binary"

	"github.com/tributarydb/tributary/sql/threshold"
)

// A long string is stored out of line, under a key of its own, and its slot in the chunk holds its length.
// So neither a chunk nor a fold grows with the size of the values.
var (
	// LongBytes is the length from which a string is always out of line.
	LongBytes = threshold.Of(8<<10, 24)
	// MaxInlineBytes bounds the strings in a chunk. Only updates can make a page's rows that much longer.
	MaxInlineBytes = threshold.Of(2<<20, 256)
)

const stubLen = 4

// LongValue is a string on its way out of line.
type LongValue struct {
	Slot  int32
	Value []byte
}

func appendStub(dst, value []byte) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(len(value)))
}

// Length is that of a slot's string, wherever it is. The slot must have one.
func (c *Chunk) Length(slot int32) int {
	s := c.Value(slot, nil).Bytes
	if c.Mark(slot) == MarkLong {
		return int(binary.LittleEndian.Uint32(s))
	}
	return len(s)
}
