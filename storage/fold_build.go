package storage

import (
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

// draft is a fold's next image while it is put together.
type draft struct {
	*fold
	present []bool // by slot
	columns []*draftColumn
}

type draftColumn struct {
	old     *columnImage // nil if the column is new to the page
	id      ColumnID
	values  vector.Vector
	marks   []byte // which slots are missing, and which hold stubs
	changed bool
	written bool // by the row in hand
}

// build lays the fold's rows over the old image, and encodes the columns that they change.
func (f *fold) build(encoder *chunkEncoder) error {
	d := draft{fold: f, present: make([]bool, max(f.old.slots, f.rows[len(f.rows)-1].slot+1))}
	for slot := range d.slots() {
		d.present[slot] = f.old.has(slot)
	}
	for i, column := range f.old.columns {
		d.addColumn(&draftColumn{old: column, id: column.id, changed: d.slots() > f.old.slots}, column.kind, f.chunks[i])
	}
	for _, r := range f.rows {
		if len(r.row) == 0 {
			d.deleteRow(r.slot)
		} else {
			d.writeRow(r.slot, r.row)
		}
	}
	return d.encode(encoder)
}

func (d *draft) slots() int32 { return int32(len(d.present)) }

// addColumn fills c from its chunk, which may be nil.
func (d *draft) addColumn(c *draftColumn, kind vector.Kind, ch *chunk) {
	c.values.Kind, c.marks = kind, make([]byte, d.slots())
	ch.decode(&c.values, &Column{Missing: vector.Null}, d.slots(), vector.All(len(d.present)))
	for slot := range d.slots() {
		// A column that first turns up in one row is missing from those folded before it too.
		if mark := ch.mark(slot); mark == markMissing && d.present[slot] || mark == markLong {
			c.marks[slot] = mark
		}
	}
	d.columns = append(d.columns, c)
}

// position finds or adds a field's column. Most rows have their fields in the image's order, so a guess usually holds.
func (d *draft) position(f *field, guess int) int {
	if guess < len(d.columns) && d.columns[guess].id == f.id {
		return guess
	}
	if i := slices.IndexFunc(d.columns, func(c *draftColumn) bool { return c.id == f.id }); i >= 0 {
		return i
	}
	d.addColumn(&draftColumn{id: f.id, changed: true}, f.kind, nil)
	return len(d.columns) - 1
}

func (d *draft) writeRow(slot int32, row []byte) {
	d.present[slot] = true
	at := -1
	for f := range fields(row) {
		at = d.position(f, at+1)
		d.set(d.columns[at], slot, f.value, markValue)
		d.columns[at].written = true
	}
	for _, c := range d.columns {
		if !c.written && row[0] == rowWhole {
			d.set(c, slot, vector.Null, markMissing)
		}
		c.written = false
	}
}

// deleteRow leaves a row's words, which cost nothing where they are. Its strings are worth a rewrite.
func (d *draft) deleteRow(slot int32) {
	d.present[slot] = false
	for _, c := range d.columns {
		if len(c.values.Heap) > 0 {
			d.set(c, slot, vector.Null, markValue)
		}
	}
}

func (d *draft) set(c *draftColumn, slot int32, v vector.Value, mark byte) {
	if c.marks[slot] == markLong {
		d.obsolete = append(d.obsolete, longKey(d.page.heap.id, d.page.number, c.id, slot))
	}
	if c.marks[slot] != mark || !c.values.Value(slot).Identical(v) {
		c.values.Set(slot, v)
		c.marks[slot], c.changed = mark, true
	}
}

func (d *draft) encode(encoder *chunkEncoder) error {
	d.next = &image{slots: d.slots(), absent: absentBitmap(d.present)}
	if !slices.Contains(d.present, true) {
		return nil
	}
	for _, c := range d.columns {
		column := c.old
		if c.changed {
			encoded, err := encoder.encode(c.id, &c.values, c.marks)
			if err != nil {
				return err
			}
			column = encoded.column
			d.changed = append(d.changed, encoded)
		}
		d.next.columns = append(d.next.columns, column)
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
