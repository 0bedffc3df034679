package storage

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/vector"
)

// maxSlots is the most rows in a page.
const maxSlots = vector.MaxRows

// image describes a page's chunks. It is immutable, and always in memory.
type image struct {
	slots int32
	// absent has a bit set for each slot that has no row here. It is nil if there is none.
	absent  []byte
	columns []*columnImage
}

// columnImage describes one chunk, and holds it while it is cached.
type columnImage struct {
	id              ColumnID
	kind            vector.Kind
	nulls, missing  uint16
	least, greatest int64 // of the words

	chunk atomic.Pointer[chunk]
	// held has the chunk and its long values for as long as Pebble does not.
	held       atomic.Pointer[encodedChunk]
	referenced atomic.Bool
	prev, next *columnImage // in the cache's ring
}

var emptyImage = &image{}

func (im *image) has(slot int32) bool {
	return slot < im.slots && (im.absent == nil || im.absent[slot/8]>>(slot%8)&1 == 0)
}

// present lists the slots that have rows. The list must not be written.
func (im *image) present() []int32 {
	all := vector.All(int(im.slots))
	if im.absent == nil {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(slot int32) bool { return !im.has(slot) })
}

func (im *image) column(id ColumnID) *columnImage {
	if guess := int(id) - 1; guess >= 0 && guess < len(im.columns) && im.columns[guess].id == id {
		return im.columns[guess]
	}
	for _, column := range im.columns {
		if column.id == id {
			return column
		}
	}
	return nil
}

// Range says that a scan wants only the rows where a column of kind Int is between two words, inclusive.
type Range struct {
	Column          ColumnID
	Least, Greatest int64
	// Meets, if set, reports whether it wants any word between two.
	Meets func(least, greatest int64) bool
}

// excludes reports whether no row of the image is within all the ranges.
func (im *image) excludes(ranges []Range) bool {
	for _, r := range ranges {
		column := im.column(r.Column)
		if column != nil && column.missing == 0 && (column.greatest < r.Least || column.least > r.Greatest ||
			r.Meets != nil && !r.Meets(column.least, column.greatest)) {
			return true
		}
	}
	return false
}

// A header is the number of slots and of columns, each column's storedColumn, then the absent bitmap if any.
// The header of a page that was written ahead of its commit is empty.
type storedColumn struct {
	ID              ColumnID
	Kind            vector.Kind
	Nulls, Missing  uint16
	Least, Greatest int64
}

const storedColumnLen = 2 + 1 + 2 + 2 + 8 + 8

func (im *image) header() []byte {
	le := binary.LittleEndian
	data := make([]byte, 0, 4+storedColumnLen*len(im.columns)+len(im.absent))
	data = le.AppendUint16(le.AppendUint16(data, uint16(im.slots)), uint16(len(im.columns)))
	for _, c := range im.columns {
		data = append(le.AppendUint16(data, uint16(c.id)), byte(c.kind))
		data = le.AppendUint16(le.AppendUint16(data, c.nulls), c.missing)
		data = le.AppendUint64(le.AppendUint64(data, uint64(c.least)), uint64(c.greatest))
	}
	return append(data, im.absent...)
}

func decodeHeader(data []byte) (*image, error) {
	le := binary.LittleEndian
	if len(data) < 4 {
		return nil, errCorrupt("page header")
	}
	im := &image{slots: int32(le.Uint16(data))}
	stored := make([]storedColumn, le.Uint16(data[2:]))
	n, err := binary.Decode(data[4:], le, stored)
	absent := data[4+n:]
	if err != nil || im.slots > maxSlots || len(absent) != 0 && len(absent) != int(im.slots+7)/8 {
		return nil, errCorrupt("page header")
	}
	if len(absent) > 0 {
		im.absent = slices.Clone(absent)
	}
	for _, c := range stored {
		im.columns = append(im.columns, &columnImage{
			id: c.ID, kind: c.Kind, nulls: c.Nulls, missing: c.Missing, least: c.Least, greatest: c.Greatest,
		})
	}
	return im, nil
}
