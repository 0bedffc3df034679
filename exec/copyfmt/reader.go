package copyfmt

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// batchBytes of input end a batch early, so that wide rows do not take memory by the thousand.
const batchBytes = 4 << 20

// Reader turns the data of a COPY FROM into batches.
type Reader struct {
	table   string
	columns []types.Field
	options *Options
	format  *types.Format

	lines    lineScanner // the binary format uses only its input and number
	splitter splitter
	rowLines []int64
	started  bool
	err      error // what the next Read returns
}

// NewReader reads values of the given columns from r. The table's name is for errors.
func NewReader(r io.Reader, table string, columns []types.Field, o *Options, f *types.Format) *Reader {
	if o.charset != nil && !o.Binary {
		r = o.charset.NewDecoder().Reader(r)
	} else if !o.Binary { // PostgreSQL would take a byte-order mark for the start of the first value
		r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	}
	return &Reader{
		table: table, columns: columns, options: o, format: f,
		lines:    newLineScanner(r, o),
		splitter: splitter{Options: o, fields: make([]field, len(columns))},
	}
}

// Read resets out and fills it with 1 to limit rows, or fails, or returns io.EOF.
// The rows before a faulty one come first, so that an error that they cause is reported first.
func (r *Reader) Read(out *vector.Batch, limit int) error {
	limit = max(1, min(limit, vector.MaxRows))
	out.Reset(limit)
	r.rowLines = r.rowLines[:0]
	readHeader, readRow := r.readTextHeader, r.readTextRow
	if r.options.Binary {
		readHeader, readRow = r.readBinaryHeader, r.readBinaryRow
	}
	if !r.started {
		r.started, r.err = true, readHeader()
	}
	for full := r.lines.taken + batchBytes; r.err == nil && len(r.rowLines) < limit && r.lines.taken < full; {
		if r.err = readRow(out.Cols, int32(len(r.rowLines))); r.err == nil {
			r.rowLines = append(r.rowLines, r.lines.number)
		}
	}
	n := len(r.rowLines)
	for _, col := range out.Cols {
		col.Words, col.Nulls = col.Words[:n], col.Nulls[:min(n, len(col.Nulls))]
	}
	if out.Rows = vector.All(n); n > 0 {
		return nil
	}
	return r.err
}

// Line is the line of the input on which a row of the last batch ended.
func (r *Reader) Line(row int32) int64 { return r.rowLines[row] }

// readLine leaves the next line's fields in the splitter, unless it is to be ignored.
func (r *Reader) readLine(ignored bool) ([]byte, error) {
	line, err := r.lines.next()
	if err == nil {
		err = r.checkEncoding(line)
	}
	if err != nil || ignored {
		return nil, r.locate(err, "")
	}
	if err := r.splitter.split(line, r.lines.escaped); err != nil {
		return nil, r.locateInLine(err, line)
	}
	return line, nil
}

func (r *Reader) checkEncoding(line []byte) error {
	if c := r.options.charset; c != nil && bytes.ContainsRune(line, utf8.RuneError) { // the decoder's only sign of failure
		return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s"`, c.name)
	}
	return types.CheckEncoding(line)
}

func (r *Reader) readTextHeader() error {
	if !r.options.Header {
		return nil
	}
	line, err := r.readLine(!r.options.matchHeader)
	if err == io.EOF && r.options.matchHeader { // no input counts as an empty line
		err = r.splitter.split(nil, false)
	}
	if err != nil || !r.options.matchHeader {
		return err
	}
	return r.locateInLine(r.matchHeader(), line)
}

func (r *Reader) matchHeader() error {
	if r.splitter.count != len(r.columns) {
		return errFormat("wrong number of fields in header line: got %d, expected %d", r.splitter.count, len(r.columns))
	}
	for c, f := range r.splitter.fields {
		switch name := r.columns[c].Name; {
		case f.null:
			return errFormat(`column name mismatch in header line field %d: got null value ("%s"), expected "%s"`, c+1, r.options.null, name)
		case string(f.text) != name:
			return errFormat(`column name mismatch in header line field %d: got "%s", expected "%s"`, c+1, f.text, name)
		}
	}
	return nil
}

func (r *Reader) readTextRow(cols []*vector.Vector, row int32) error {
	line, err := r.readLine(false)
	if err != nil {
		return err
	}
	if r.splitter.count > len(cols) {
		return r.locateInLine(errFormat("extra data after last expected column"), line)
	}
	for c, col := range cols {
		column, f, o := &r.columns[c], &r.splitter.fields[c], r.options
		switch {
		case c == r.splitter.count:
			return r.locateInLine(errFormat(`missing data for column "%s"`, column.Name), line)
		case f.null && !o.forceNotNull[c], o.forceNull[c] && !f.null && string(f.text) == o.null:
			col.SetNull(row)
			continue
		}
		value, err := column.Type.ParseText(f.text, r.format)
		if err != nil {
			return r.locate(err, fmt.Sprintf(`, column %s: "%s"`, column.Name, excerpt(f.text)))
		}
		col.Set(row, value)
	}
	return nil
}

// locate adds the context line to an error of the data's. Any other passes unchanged.
func (r *Reader) locate(err error, place string) error {
	if err == nil || err == r.lines.err || err == io.EOF {
		return err
	}
	return pgerr.From(err).WithWhere("COPY %s, line %d%s", r.table, r.lines.number, place)
}

func (r *Reader) locateInLine(err error, line []byte) error {
	return r.locate(err, `: "`+excerpt(line)+`"`)
}

func excerpt(text []byte) string {
	end := 100
	if len(text) <= end {
		return string(text)
	}
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return string(text[:end]) + "..."
}
