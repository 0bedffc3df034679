// Package row has the names of rows and columns, and the form of a row outside a page's chunks.
package row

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

// Kinds returns the kind of each column.
func Kinds(columns []Column) []vector.Kind {
	kinds := make([]vector.Kind, len(columns))
	for c := range columns {
		kinds[c] = columns[c].Kind
	}
	return kinds
}

// A row is a mark, then for each column the varint id<<3 | kind<<1 | null, and,
// unless it is NULL, the word as a varint, or a length and bytes, or for a wide decimal both.
// The mark keeps a row with no columns apart from a deleted one, which is empty.
const (
	// Whole lacks only the columns that were added after it was written.
	Whole = 1
	// Partial takes the columns that it lacks from the page's image.
	Partial = 2
)

// HasBytes reports whether a value has more to it than its word.
func HasBytes(kind vector.Kind, word int64) bool {
	return kind == vector.Bytes || kind == vector.Decimal && word&vector.ScaleMask == vector.WideScale
}

// Append leaves out the columns that kept marks, if it is not nil.
func Append(dst []byte, columns []Column, values []*vector.Vector, i int32, kept []bool) []byte {
	if kept == nil {
		dst = append(dst, Whole)
	} else {
		dst = append(dst, Partial)
	}
	for c := range columns {
		if kept == nil || !kept[c] {
			dst = AppendField(dst, &Field{columns[c].ID, columns[c].Kind, values[c].Value(i)})
		}
	}
	return dst
}

// AppendField adds a column to a row.
func AppendField(dst []byte, f *Field) []byte {
	v := &f.Value
	dst = binary.AppendUvarint(dst, uint64(f.ID)<<3|uint64(f.Kind)<<1|uint64(vector.BoolWord(v.Null)))
	if v.Null {
		return dst
	}
	if f.Kind != vector.Bytes {
		dst = binary.AppendVarint(dst, v.Word)
	}
	if HasBytes(f.Kind, v.Word) {
		dst = append(binary.AppendUvarint(dst, uint64(len(v.Bytes))), v.Bytes...)
	}
	return dst
}

// InImage is a row that takes every column from the page's image. It must not be written.
var InImage = []byte{Partial}

// IsInImage reports whether a row is InImage, or equal to it.
func IsInImage(row []byte) bool { return len(row) == 1 && row[0] == Partial }

// Field is one column of a row.
type Field struct {
	ID    ColumnID
	Kind  vector.Kind
	Value vector.Value
}

// read decodes the field at the start of data, and returns its length, or 0 if it is malformed.
func (f *Field) read(data []byte) int {
	tag, at := binary.Uvarint(data)
	if at <= 0 {
		return 0
	}
	f.ID, f.Kind, f.Value = ColumnID(tag>>3), vector.Kind(tag>>1&3), vector.Value{Null: tag&1 != 0}
	if f.Value.Null {
		return at
	}
	if f.Kind != vector.Bytes {
		word, n := binary.Varint(data[at:])
		if n <= 0 {
			return 0
		}
		f.Value.Word, at = word, at+n
	}
	if HasBytes(f.Kind, f.Value.Word) {
		length, n := binary.Uvarint(data[at:])
		if at += n; n <= 0 || length > uint64(len(data)-at) {
			return 0
		}
		f.Value.Bytes = data[at : at+int(length)]
		at += int(length)
	}
	return at
}

// Fields yields the columns of a valid row.
func Fields(row []byte) iter.Seq[*Field] {
	return func(yield func(*Field) bool) {
		var f Field
		for data := row[1:]; len(data) > 0; {
			data = data[f.read(data):]
			if !yield(&f) {
				return
			}
		}
	}
}

// Valid reports whether row, which may be a deleted one, is well formed.
func Valid(row []byte) bool {
	var f Field
	for at := 1; at < len(row); {
		n := f.read(row[at:])
		if n == 0 {
			return false
		}
		at += n
	}
	return len(row) == 0 || row[0] == Whole || row[0] == Partial
}

// Finder reads the columns of a valid row. Each search starts where the last ended, so asking in the row's order is cheap.
type Finder struct {
	Row []byte
	at  int
}

// Value returns one column, or false if the image has it.
func (r *Finder) Value(column *Column) (value vector.Value, inRow bool) {
	var f Field
	for data, left := r.Row[1:], len(r.Row)-1; left > 0; {
		if r.at == len(data) {
			r.at = 0
		}
		n := f.read(data[r.at:])
		if r.at, left = r.at+n, left-n; f.ID == column.ID {
			return f.Value, true
		}
	}
	return column.Missing, r.Row[0] == Whole
}

// Value is Finder.Value for one column.
func Value(row []byte, column *Column) (value vector.Value, inRow bool) {
	return (&Finder{Row: row}).Value(column)
}
