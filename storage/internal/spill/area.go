package spill

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// Area holds values for some slots of one page. It knows in memory which slots count, so a value
// is written before its slot is marked, and is never deleted by itself. The page's latch guards the marks.
type Area struct {
	store  *Store
	db     *pebble.DB
	number uint64
	marks  [row.MaxSlots / 64]uint64
	count  int
}

// Has reports whether a slot has a value.
func (a *Area) Has(slot int32) bool { return a.marks[slot/64]>>(slot%64)&1 != 0 }

// Len counts the slots that have values.
func (a *Area) Len() int { return a.count }

// Mark says whether a slot has a value.
func (a *Area) Mark(slot int32, has bool) {
	if a.Has(slot) == has {
		return
	}
	a.marks[slot/64] ^= 1 << (slot % 64)
	if has {
		a.count++
	} else {
		a.count--
	}
}

// Free ends the area.
func (a *Area) Free() { a.store.free(a.number) }

func (a *Area) appendKey(dst []byte, slot int32) []byte {
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(dst, a.number), uint16(slot))
}

// Cursor makes reading an area's slots in order cheap. Its zero value is ready for any one area.
type Cursor struct {
	it  *pebble.Iterator
	key []byte
}

// Close ends the cursor, which can then be used again.
func (c *Cursor) Close() {
	if c.it != nil {
		_ = c.it.Close() // it only repeats the error of a read
		c.it = nil
	}
}

// Read returns a slot's value. With a cursor, that lasts until its next use.
func (a *Area) Read(slot int32, c *Cursor) ([]byte, error) {
	if c == nil {
		value, closer, err := a.db.Get(a.appendKey(make([]byte, 0, 10), slot))
		if err != nil {
			return nil, errSpill(err)
		}
		return slices.Clone(value), errSpill(closer.Close())
	}
	c.key = a.appendKey(c.key[:0], slot)
	found := c.it != nil && c.it.Next() && bytes.Equal(c.it.Key(), c.key)
	if c.it == nil {
		var err error
		if c.it, err = a.db.NewIter(&pebble.IterOptions{LowerBound: areaKey(a.number), UpperBound: areaKey(a.number + 1)}); err != nil {
			return nil, errSpill(err)
		}
	}
	if !found && (!c.it.SeekGE(c.key) || !bytes.Equal(c.it.Key(), c.key)) {
		return nil, errSpill(cmp.Or(c.it.Error(), pebble.ErrNotFound))
	}
	value, err := c.it.ValueAndErr()
	return value, errSpill(err)
}

var maxBatchBytes = threshold.Of(256<<10, 256)

// Writer sets the values of an area's slots. It does not mark them.
type Writer struct {
	area  *Area
	batch *pebble.Batch
	key   []byte
	err   error
}

// NewWriter returns one, which must be closed.
func (a *Area) NewWriter() *Writer { return &Writer{area: a, batch: a.db.NewBatch()} }

// Put sets a slot's value.
func (w *Writer) Put(slot int32, value []byte) {
	if w.err != nil {
		return
	}
	w.key = w.area.appendKey(w.key[:0], slot)
	if w.err = errSpill(w.batch.Set(w.key, value, nil)); w.batch.Len() >= maxBatchBytes {
		w.flush()
	}
}

func (w *Writer) flush() {
	if w.err == nil && !w.batch.Empty() {
		if w.err = w.area.store.options.Take(w.batch.Len()); w.err == nil {
			w.err = errSpill(w.batch.Commit(pebble.NoSync))
		}
		w.batch.Reset()
	}
}

// Close returns nil once all the values can be read.
func (w *Writer) Close() error {
	w.flush()
	return errors.Join(w.err, w.batch.Close())
}
