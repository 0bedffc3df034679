package copyfmt

import (
	"strings"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Writer turns rows into the data of a COPY TO.
type Writer struct {
	columns []types.Field
	options *Options
	format  *types.Format
	special [256]bool // the bytes that call for an escape, or in CSV for quotes
	scratch []byte
}

// NewWriter writes values of the given columns.
func NewWriter(columns []types.Field, o *Options, f *types.Format) *Writer {
	w := &Writer{columns: columns, options: o, format: f}
	special := []byte(controls + `\`)
	if o.csv {
		special = []byte{'\n', '\r', o.quote}
	}
	for _, c := range append(special, o.delimiter) {
		w.special[c] = true
	}
	return w
}

// AppendHeader appends what comes before the rows, which may be nothing.
func (w *Writer) AppendHeader(dst []byte) []byte {
	if w.options.Binary {
		return append(append(dst, signature...), make([]byte, 8)...) // no flags, no extension
	}
	if !w.options.Header {
		return dst
	}
	start := len(dst)
	for c, column := range w.columns {
		dst = w.separate(dst, c)
		dst = w.protect(append(dst, column.Name...), len(dst), false)
	}
	dst, _ = w.endLine(dst, start) // ParseOptions saw that the names can be encoded
	return dst
}

// AppendRow appends one row of cols.
func (w *Writer) AppendRow(dst []byte, cols []*vector.Vector, row int32) ([]byte, error) {
	if w.options.Binary {
		return w.appendBinaryRow(dst, cols, row), nil
	}
	start := len(dst)
	for c := range w.columns {
		dst = w.separate(dst, c)
		if cols[c].IsNull(row) {
			dst = append(dst, w.options.null...)
		} else {
			dst = w.protect(w.columns[c].Type.AppendText(dst, cols[c].Value(row), w.format), len(dst), w.options.forceQuote[c])
		}
	}
	return w.endLine(dst, start)
}

// AppendTrailer appends what comes after the rows, which may be nothing.
func (w *Writer) AppendTrailer(dst []byte) []byte {
	if w.options.Binary {
		return append(dst, 0xff, 0xff)
	}
	return dst
}

func (w *Writer) separate(dst []byte, column int) []byte {
	if column == 0 {
		return dst
	}
	return append(dst, w.options.delimiter)
}

func (w *Writer) endLine(dst []byte, start int) ([]byte, error) {
	dst = append(dst, '\n')
	if w.options.charset != nil {
		return w.options.charset.encode(dst, start)
	}
	return dst, nil
}

// protect quotes or escapes the field dst[start:], if it would otherwise be read as something else.
func (w *Writer) protect(dst []byte, start int, needed bool) []byte {
	o, text := w.options, dst[start:]
	for i := 0; i < len(text) && !needed; i++ {
		needed = w.special[text[i]]
	}
	if o.csv && !needed {
		needed = string(text) == o.null || len(w.columns) == 1 && string(text) == `\.`
	}
	if !needed {
		return dst
	}
	w.scratch = append(w.scratch[:0], text...)
	if o.csv {
		return w.appendQuoted(dst[:start], w.scratch)
	}
	return w.appendEscaped(dst[:start], w.scratch)
}

func (w *Writer) appendQuoted(dst, text []byte) []byte {
	quote, escape := w.options.quote, w.options.escape
	dst = append(dst, quote)
	for _, c := range text {
		if c == quote || c == escape {
			dst = append(dst, escape)
		}
		dst = append(dst, c)
	}
	return append(dst, quote)
}

func (w *Writer) appendEscaped(dst, text []byte) []byte {
	for _, c := range text {
		if w.special[c] {
			dst = append(dst, '\\')
			if k := strings.IndexByte(controls, c); k >= 0 {
				c = controlLetters[k]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
