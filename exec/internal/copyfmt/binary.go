package copyfmt

import (
	"encoding/binary"
	"io"

	"github.com/tributarydb/tributary/sql/vector"
)

const (
	signature = "PGCOPY\n\xff\r\n\x00"
	flagOIDs  = 1 << 16 // this bit and those above it may not be ignored
)

var errTruncated = errFormat("unexpected EOF in COPY data")

func (in *input) takeInt32() (int, bool) {
	if !in.has(4) {
		return 0, false
	}
	return int(int32(binary.BigEndian.Uint32(in.take(4)))), true
}

func (r *Reader) readBinaryHeader() error {
	in := &r.lines.input
	unrecognized := errFormat("COPY file signature not recognized")
	if !in.has(len(signature)) {
		return in.short(unrecognized)
	}
	if string(in.take(len(signature))) != signature {
		return unrecognized
	}
	switch flags, ok := in.takeInt32(); {
	case !ok:
		return in.short(errFormat("invalid COPY file header (missing flags)"))
	case flags&flagOIDs != 0:
		return errFormat("invalid COPY file header (WITH OIDS)")
	case uint32(flags) > flagOIDs:
		return errFormat("unrecognized critical flags in COPY file header")
	}
	noLength := errFormat("invalid COPY file header (missing length)")
	switch extension, ok := in.takeInt32(); {
	case !ok:
		return in.short(noLength)
	case extension < 0:
		return noLength
	case !in.skip(extension):
		return in.short(errFormat("invalid COPY file header (wrong length)"))
	}
	return nil
}

func (r *Reader) readBinaryRows(out *vector.Batch, limit int) (err error) {
	out.Reset(limit)
	r.rowLines = r.rowLines[:0]
	for full := r.lines.taken + batchBytes; err == nil && len(r.rowLines) < limit && r.lines.taken < full; {
		if err = r.readBinaryRow(out.Cols, int32(len(r.rowLines))); err == nil {
			r.rowLines = append(r.rowLines, r.lines.number)
		}
	}
	truncate(out, len(r.rowLines))
	return err
}

func (r *Reader) readBinaryRow(cols []*vector.Vector, row int32) error {
	in := &r.lines.input
	r.lines.number++
	if !in.has(1) { // some clients send no trailer
		return in.short(io.EOF)
	} else if !in.has(2) {
		return r.locateUnlessSource(in.short(errTruncated), &r.lines, "")
	}
	switch count := int(int16(binary.BigEndian.Uint16(in.take(2)))); {
	case count == -1 && in.has(1):
		return r.locateUnlessSource(errFormat("received copy data after EOF marker"), &r.lines, "")
	case count == -1:
		return in.short(io.EOF)
	case count != len(cols):
		return r.locateUnlessSource(errFormat("row field count is %d, expected %d", count, len(cols)), &r.lines, "")
	}
	for c, col := range cols {
		value, err := r.readBinaryValue(c)
		if err != nil {
			return r.locateUnlessSource(err, &r.lines, ", column "+r.columns[c].Name)
		}
		col.Set(row, value)
	}
	return nil
}

func (r *Reader) readBinaryValue(column int) (vector.Value, error) {
	in := &r.lines.input
	size, ok := in.takeInt32()
	switch {
	case size == -1:
		return vector.Null, nil
	case size < 0 || size > vector.MaxBytes:
		return vector.Null, errFormat("invalid field size")
	case !ok || !in.has(size):
		return vector.Null, in.short(errTruncated)
	}
	if err := in.allow(size); err != nil {
		return vector.Null, err
	}
	return r.columns[column].Type.ParseBinary(in.take(size))
}

func (w *Writer) appendBinaryRow(dst []byte, cols []*vector.Vector, row int32) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(w.columns)))
	for c := range w.columns {
		dst = append(dst, 0xff, 0xff, 0xff, 0xff) // the length of NULL
		if start := len(dst); !cols[c].IsNull(row) {
			dst = w.columns[c].Type.AppendBinary(dst, cols[c].Value(row))
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}
