package storage

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/image"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// draft is a fold's next image while it is put together.
type draft struct {
	*fold
	present []bool // by slot
	columns []*draftColumn
	// replaced lists the columns in which the row in hand differs from the old image.
	replaced []*draftColumn
}

type draftColumn struct {
	old     *image.Column // nil if the column is new to the page
	chunk   *chunk.Chunk  // of old
	id      ColumnID
	values  vector.Vector
	marks   []byte // which slots are missing, and which hold stubs
	changed bool
	written bool // by the row in hand
}

// build lays the fold's rows over the old image, writes their undo, and encodes the columns that they change.
func (f *fold) build(encoder *chunk.Encoder) error {
	slots := f.old.Slots
	if len(f.rows) > 0 {
		slots = max(slots, f.rows[len(f.rows)-1].slot+1)
	}
	d := draft{fold: f, present: make([]bool, slots)}
	for slot := range slots {
		d.present[slot] = f.old.Has(slot)
	}
	for _, column := range f.old.Columns {
		ch, err := f.page.chunk(column)
		if err != nil {
			return err
		}
		d.addColumn(&draftColumn{old: column, chunk: ch, id: column.ID, changed: slots > f.old.Slots}, column.Kind)
	}
	if err := d.layRows(); err != nil {
		return err
	}
	return d.encode(encoder)
}

func (d *draft) layRows() (err error) {
	undo := undoWriter{draft: d}
	defer func() { err = cmp.Or(err, undo.close()) }()
	for i := 0; i < len(d.rows) && err == nil; i++ {
		r := &d.rows[i]
		if d.replaced = d.replaced[:0]; r.Deleted() {
			d.deleteRow(r.slot)
		} else {
			d.writeRow(r.slot, r.Row)
		}
		if !d.horizon.Settled(r.Stamp) {
			err = undo.preserve(r)
		}
	}
	return err
}

func (d *draft) slots() int32 { return int32(len(d.present)) }

// addColumn fills c from its chunk, which may be nil.
func (d *draft) addColumn(c *draftColumn, kind vector.Kind) {
	c.values.Kind, c.marks = kind, make([]byte, d.slots())
	c.chunk.Decode(&c.values, &Column{Missing: vector.Null}, d.slots(), vector.All(len(d.present)))
	for slot := range d.slots() {
		// A column that first turns up in one row is missing from those folded before it too.
		if mark := c.chunk.Mark(slot); mark == chunk.MarkMissing && d.present[slot] || mark == chunk.MarkLong {
			c.marks[slot] = mark
		}
	}
	d.columns = append(d.columns, c)
}

// position finds or adds a field's column. Most rows have their fields in the image's order, so a guess usually holds.
func (d *draft) position(f *row.Field, guess int) int {
	if guess < len(d.columns) && d.columns[guess].id == f.ID {
		return guess
	}
	if i := slices.IndexFunc(d.columns, func(c *draftColumn) bool { return c.id == f.ID }); i >= 0 {
		return i
	}
	d.addColumn(&draftColumn{id: f.ID, changed: true}, f.Kind)
	return len(d.columns) - 1
}

func (d *draft) writeRow(slot int32, state []byte) {
	d.present[slot] = true
	at := -1
	for f := range row.Fields(state) {
		at = d.position(f, at+1)
		d.set(d.columns[at], slot, f.Value, chunk.MarkValue)
		d.columns[at].written = true
	}
	for _, c := range d.columns {
		if !c.written && state[0] == row.Whole {
			d.set(c, slot, vector.Null, chunk.MarkMissing)
		}
		c.written = false
	}
}

// deleteRow leaves a row's words, which cost little until many have gone. Its strings are worth a rewrite.
func (d *draft) deleteRow(slot int32) {
	d.present[slot] = false
	for _, c := range d.columns {
		if len(c.values.Heap) > 0 {
			d.set(c, slot, vector.Null, chunk.MarkValue)
		}
	}
}

func (d *draft) set(c *draftColumn, slot int32, v vector.Value, mark byte) {
	if c.marks[slot] == chunk.MarkLong {
		d.dropLongValue(c, slot)
	}
	if c.marks[slot] != mark || !c.values.Value(slot).Identical(v) {
		c.values.Set(slot, v)
		c.marks[slot], c.changed, d.replaced = mark, true, append(d.replaced, c)
	}
}

func (d *draft) dropLongValue(c *draftColumn, slot int32) {
	d.obsolete = append(d.obsolete, keys.ForLong(d.page.heap.id, d.page.number, c.id, slot))
	d.freed += c.chunk.Length(slot)
}

// blank gives the slots that have no row the word of one that has, which makes them compress to almost nothing.
func (d *draft) blank(c *draftColumn, like int32) {
	if len(c.values.Heap) > 0 {
		return
	}
	for slot, present := range d.present {
		if !present {
			d.set(c, int32(slot), c.values.Value(like), c.marks[like])
		}
	}
}

func (d *draft) encode(encoder *chunk.Encoder) error {
	d.next, d.changed = &image.Image{Slots: d.slots(), Absent: absentBitmap(d.present)}, map[*image.Column]*chunk.Encoded{}
	rows := d.next.Rows()
	// Each time that the rows halve, a rewrite costs no more than their deletion did.
	thinned := d.keep != nil || 2*rows <= int(d.slots()) && bits.Len(uint(rows)) < bits.Len(uint(d.old.Rows()))
	for _, c := range d.columns {
		column, gone := c.old, rows == 0 || d.keep != nil && !slices.Contains(d.keep, c.id)
		if !gone && (thinned || c.changed) && d.next.Absent != nil {
			d.blank(c, int32(slices.Index(d.present, true)))
		}
		if c.chunk != nil && (gone || c.changed) {
			d.freed += c.chunk.Size
		}
		if gone {
			for slot, mark := range c.marks {
				if mark == chunk.MarkLong {
					d.dropLongValue(c, int32(slot))
				}
			}
			continue
		} else if c.changed {
			encoded, err := encoder.Encode(&c.values, c.marks)
			if err != nil {
				return err
			}
			column = &image.Column{ID: c.id, Summary: encoded.Summary}
			d.changed[column] = encoded
		}
		d.next.Columns = append(d.next.Columns, column)
	}
	return nil
}

// absentBitmap returns nil if every slot has a row.
func absentBitmap(present []bool) []byte {
	if !slices.Contains(present, false) {
		return nil
	}
	absent := make([]byte, (len(present)+7)/8)
	for slot, has := range present {
		if !has {
			absent[slot/8] |= 1 << (slot % 8)
		}
	}
	return absent
}
