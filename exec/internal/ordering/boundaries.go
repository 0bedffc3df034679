package ordering

import (
	"bytes"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

// Boundaries finds where the keys change in a stream of rows.
type Boundaries struct {
	Keys *Keys
	// last has the keys of the row before the batch, if started.
	last    []vector.Value
	started bool
	starts  []bool
}

// Restart begins a new stream.
func (b *Boundaries) Restart() { b.started = false }

// Find takes the next batch. It reports, for each of rows by its index, whether it is the first with its keys.
// The list is valid until the next call.
func (b *Boundaries) Find(cols []*vector.Vector, rows []int32) ([]bool, error) {
	keys, err := b.Keys.Eval(cols, rows)
	if err != nil {
		return nil, err
	}
	b.starts, b.last = resized(b.starts, int32(len(rows))), slices.Grow(b.last[:0], len(keys))[:len(keys)]
	clear(b.starts)
	for c, key := range keys {
		b.starts[0] = b.starts[0] || !b.started || key.compare(rows[0], b.last[c]) != 0
		key.markChanges(b.starts[1:], rows)
		last := key.Values.Value(rows[len(rows)-1])
		last.Bytes = append(b.last[c].Bytes[:0], last.Bytes...)
		b.last[c] = last
	}
	b.starts[0], b.started = b.starts[0] || !b.started, true
	return b.starts, nil
}

// markChanges sets changes[k] if rows[k] and rows[k+1] differ.
func (c Column) markChanges(changes []bool, rows []int32) {
	v, previous := c.Values, rows[0]
	for k, i := range rows[1:] {
		switch differ := v.Words[i] != v.Words[previous]; {
		case v.HasNulls() && (v.Nulls[i] || v.Nulls[previous]):
			changes[k] = changes[k] || v.Nulls[i] != v.Nulls[previous]
		case v.Kind == vector.Int:
			changes[k] = vector.BoolWord(changes[k])|vector.BoolWord(differ) != 0
		case changes[k] || !differ:
		case v.Kind == vector.Bytes:
			changes[k] = !bytes.Equal(v.Bytes(i), v.Bytes(previous))
		default:
			changes[k] = compareValues(v.Kind, v.Value(i), v.Value(previous)) != 0
		}
		previous = i
	}
}
