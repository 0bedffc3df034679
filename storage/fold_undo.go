package storage

import (
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/spill"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// undoWriter saves the states that a fold takes from old snapshots.
// What it writes is true beside the old image too, so readers may meet it before the fold is applied.
type undoWriter struct {
	*draft
	cursor    spill.Cursor
	out       *spill.Writer
	states    []version.Version
	row, data []byte
}

// preserve follows the laying of a row over the old image.
func (u *undoWriter) preserve(r *foldedRow) error {
	if err := u.gather(r); err != nil || len(u.states) == 0 {
		return err
	}
	u.data = u.data[:0]
	for i, v := range u.states {
		switch v.Stamp = txn.CommittedAt(v.Stamp.Timestamp()); {
		case v.Deleted():
		case i == 0:
			v.Row = row.InImage
		case v.Row[0] == row.Partial:
			if err := u.detach(r, v.Row); err != nil {
				return err
			}
			v.Row = u.row
		}
		u.data = undoCodec.AppendVersion(u.data, v)
	}
	if u.undo == nil {
		area, err := u.page.heap.store.spill.NewArea()
		if err != nil {
			return err
		}
		u.undo = &undo{Area: area}
	}
	if u.out == nil {
		u.out = u.undo.NewWriter()
	}
	u.out.Put(r.slot, u.data)
	r.hasUndo = true
	return nil
}

// gather lists the states of a row that some snapshot sees. There are none if it came and went between two.
func (u *undoWriter) gather(r *foldedRow) error {
	u.states = append(u.states[:0], r.Version)
	add := func(v version.Version) bool {
		if newer := &u.states[len(u.states)-1]; u.horizon.Hidden(v.Stamp, newer.Stamp) {
			newer.Mode = max(newer.Mode, v.Mode) // an older snapshot must still learn that the key changed on the way
		} else {
			u.states = append(u.states, v)
		}
		return true
	}
	for _, v := range r.older {
		add(v)
	}
	if u.undo != nil && u.undo.Has(r.slot) {
		data, err := u.undo.Read(r.slot, &u.cursor)
		if err != nil {
			return err
		}
		undoCodec.Walk(data, add)
	} else if u.old.Has(r.slot) {
		add(version.Version{Stamp: u.born, Row: row.InImage})
	}
	if len(u.states) == 1 && r.Deleted() {
		u.states = u.states[:0]
	}
	return nil
}

// detach puts in u.row a partial row, with the values that it took from the old image and that the next will lack.
func (u *undoWriter) detach(r *foldedRow, partial []byte) error {
	u.row = append(u.row[:0], partial...)
	columns := u.replaced
	missing := func(c *draftColumn) bool { return c.chunk.Mark(r.slot) == chunk.MarkMissing }
	if r.Deleted() || slices.ContainsFunc(columns, missing) { // only a whole row can lack a column
		u.row[0], columns = row.Whole, u.columns
	}
	finder := row.Finder{Row: partial}
	for _, c := range columns {
		column := Column{ID: c.id, Kind: c.values.Kind}
		if _, inRow := finder.Value(&column); inRow || missing(c) {
			continue
		}
		err := u.page.withValue(&column, r.slot, func(v vector.Value) {
			u.row = row.AppendField(u.row, &row.Field{ID: c.id, Kind: column.Kind, Value: v})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *undoWriter) close() error {
	if u.cursor.Close(); u.out == nil {
		return nil
	}
	return u.out.Close()
}
