package storage

import (
	"encoding/binary"
	"iter"

	"github.com/tributarydb/tributary/sql/vector"
)

// ColumnID names a column within its table. It is never reused.
type ColumnID uint16

// Column is what storage needs to know of a column.
type Column struct {
	ID   ColumnID
	Kind vector.Kind
	// Missing is the value in rows that were written before the column was added.
	Missing vector.Value
}

// A row is a mark, then for each column the varint id<<3 | kind<<1 | null, and,
// unless it is NULL, the word as a varint, or a length and bytes, or for a wide decimal both.
// The mark keeps a row with no columns apart from a deleted one, which is empty.
const (
	// rowWhole lacks only the columns that were added after it was written.
	rowWhole = 1
	// rowPartial takes the columns that it lacks from the page's image.
	rowPartial = 2
)

func hasBytes(kind vector.Kind, word int64) bool {
	return kind == vector.Bytes || kind == vector.Decimal && word&vector.ScaleMask == vector.WideScale
}

// appendRow leaves out the columns that kept marks, if it is not nil.
func appendRow(dst []byte, columns []Column, values []*vector.Vector, i int32, kept []bool) []byte {
	if kept == nil {
		dst = append(dst, rowWhole)
	} else {
		dst = append(dst, rowPartial)
	}
	for c := range columns {
		if kept != nil && kept[c] {
			continue
		}
		kind, v := columns[c].Kind, values[c].Value(i)
		dst = binary.AppendUvarint(dst, uint64(columns[c].ID)<<3|uint64(kind)<<1|uint64(vector.BoolWord(v.Null)))
		if v.Null {
			continue
		}
		if kind != vector.Bytes {
			dst = binary.AppendVarint(dst, v.Word)
		}
		if hasBytes(kind, v.Word) {
			dst = append(binary.AppendUvarint(dst, uint64(len(v.Bytes))), v.Bytes...)
		}
	}
	return dst
}

// field is one column of a row.
type field struct {
	id    ColumnID
	kind  vector.Kind
	value vector.Value
}

// read decodes the field at the start of data, and returns its length, or 0 if it is malformed.
func (f *field) read(data []byte) int {
	tag, at := binary.Uvarint(data)
	if at <= 0 {
		return 0
	}
	f.id, f.kind, f.value = ColumnID(tag>>3), vector.Kind(tag>>1&3), vector.Value{Null: tag&1 != 0}
	if f.value.Null {
		return at
	}
	if f.kind != vector.Bytes {
		word, n := binary.Varint(data[at:])
		if n <= 0 {
			return 0
		}
		f.value.Word, at = word, at+n
	}
	if hasBytes(f.kind, f.value.Word) {
		length, n := binary.Uvarint(data[at:])
		if at += n; n <= 0 || length > uint64(len(data)-at) {
			return 0
		}
		f.value.Bytes = data[at : at+int(length)]
		at += int(length)
	}
	return at
}

// fields yields the columns of a valid row.
func fields(row []byte) iter.Seq[*field] {
	return func(yield func(*field) bool) {
		var f field
		for data := row[1:]; len(data) > 0; {
			data = data[f.read(data):]
			if !yield(&f) {
				return
			}
		}
	}
}

// validRow reports whether row, which may be a deleted one, is well formed.
func validRow(row []byte) bool {
	var f field
	for at := 1; at < len(row); {
		n := f.read(row[at:])
		if n == 0 {
			return false
		}
		at += n
	}
	return len(row) == 0 || row[0] == rowWhole || row[0] == rowPartial
}

// rowValue returns one column of a valid row, or false if the image has it. An empty row stands for the image's.
func rowValue(row []byte, column *Column) (value vector.Value, inRow bool) {
	if len(row) == 0 {
		return vector.Null, false
	}
	var f field
	for data := row[1:]; len(data) > 0; {
		data = data[f.read(data):]
		if f.id == column.ID {
			return f.value, true
		}
	}
	return column.Missing, row[0] == rowWhole
}
