// Package image describes the chunks of a page, and caches them.
package image

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// Image describes a page's chunks. It is immutable.
type Image struct {
	Slots int32
	// Absent has a bit set for each slot that has no row here. It is nil if there is none.
	Absent  []byte
	Columns []*Column
}

// Column describes one chunk, and holds it while it is cached.
type Column struct {
	ID row.ColumnID
	chunk.Summary
	// Held has the chunk and its long values for as long as Pebble does not.
	Held atomic.Pointer[chunk.Encoded]

	cached     atomic.Pointer[chunk.Chunk]
	referenced atomic.Bool
	prev, next *Column // in the cache's ring
}

// Empty is the image of a page that has never been folded.
var Empty = &Image{}

// Has reports whether a slot has a row.
func (im *Image) Has(slot int32) bool {
	return slot < im.Slots && (im.Absent == nil || im.Absent[slot/8]>>(slot%8)&1 == 0)
}

// Rows counts the slots that have rows.
func (im *Image) Rows() int {
	rows := int(im.Slots)
	for _, b := range im.Absent {
		rows -= bits.OnesCount8(b)
	}
	return rows
}

// Bytes is the memory that it takes, without its chunks.
func (im *Image) Bytes() int64 {
	return int64(len(im.Absent) + len(im.Columns)*int(unsafe.Sizeof(Column{})+8))
}

// Column finds a column, or returns nil.
func (im *Image) Column(id row.ColumnID) *Column {
	if guess := int(id) - 1; guess >= 0 && guess < len(im.Columns) && im.Columns[guess].ID == id {
		return im.Columns[guess]
	}
	for _, column := range im.Columns {
		if column.ID == id {
			return column
		}
	}
	return nil
}

// Range says that a scan wants only the rows where a column of kind Int is between two words, inclusive.
type Range struct {
	Column          row.ColumnID
	Least, Greatest int64
	// OrNull says that it wants the rows where the column is NULL too.
	OrNull bool
	// Meets, if set, reports whether it wants any word between two.
	Meets func(least, greatest int64) bool
}

// Excludes reports whether no row of the image is within all the ranges.
func (im *Image) Excludes(ranges []Range) bool {
	for _, r := range ranges {
		column := im.Column(r.Column)
		if column != nil && column.Missing == 0 && (!r.OrNull || column.Nulls == 0) && (column.Greatest < r.Least || column.Least > r.Greatest ||
			r.Meets != nil && !r.Meets(column.Least, column.Greatest)) {
			return true
		}
	}
	return false
}

// storedColumnLen is that of a column's id, kind, NULLs, missing rows, least word and greatest.
const storedColumnLen = 2 + 1 + 2 + 2 + 8 + 8

// Header is the stored form: the number of slots and of columns, each column, then the absent bitmap if any.
func (im *Image) Header() []byte {
	le := binary.LittleEndian
	data := make([]byte, 0, 4+storedColumnLen*len(im.Columns)+len(im.Absent))
	data = le.AppendUint16(le.AppendUint16(data, uint16(im.Slots)), uint16(len(im.Columns)))
	for _, c := range im.Columns {
		data = append(le.AppendUint16(data, uint16(c.ID)), byte(c.Kind))
		data = le.AppendUint16(le.AppendUint16(data, c.Nulls), c.Missing)
		data = le.AppendUint64(le.AppendUint64(data, uint64(c.Least)), uint64(c.Greatest))
	}
	return append(data, im.Absent...)
}

// Decode is the reverse of Header.
func Decode(data []byte) (*Image, error) {
	le := binary.LittleEndian
	if len(data) < 4 {
		return nil, kv.ErrCorrupt("page header")
	}
	im, count := &Image{Slots: int32(le.Uint16(data))}, int(le.Uint16(data[2:]))
	absent := len(data) - 4 - count*storedColumnLen
	if im.Slots > row.MaxSlots || absent != 0 && absent != int(im.Slots+7)/8 {
		return nil, kv.ErrCorrupt("page header")
	}
	if absent > 0 {
		im.Absent = slices.Clone(data[len(data)-absent:])
	}
	columns := make([]Column, count)
	im.Columns = slices.Grow(im.Columns, count)
	for i := range columns {
		c, stored := &columns[i], data[4+i*storedColumnLen:]
		c.ID, c.Kind = row.ColumnID(le.Uint16(stored)), vector.Kind(stored[2])
		c.Nulls, c.Missing = le.Uint16(stored[3:]), le.Uint16(stored[5:])
		c.Least, c.Greatest = int64(le.Uint64(stored[7:])), int64(le.Uint64(stored[15:]))
		im.Columns = append(im.Columns, c)
	}
	return im, nil
}
