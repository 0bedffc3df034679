package copyfmt

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// block is some lines of text or CSV, and then the rows that they make. It shares nothing that changes,
// so that it can be parsed while the next is read and the last is stored.
type block struct {
	*target
	text    []byte
	ends    []int
	escaped []bool
	numbers []int64
	// err is what follows the lines, or the rows, if that is not more of them.
	err error
	// badRow says that err is about the line after the rows, which is faulty.
	badRow bool
	faulty []byte

	splitter splitter
	rows     *vector.Batch
}

// target describes what is loaded.
type target struct {
	table   string
	columns []types.Field
	options *Options
	format  types.Format
}

func newBlock(t *target) *block {
	kinds := make([]vector.Kind, len(t.columns))
	for c, column := range t.columns {
		kinds[c] = column.Type.Kind
	}
	if t.options.defaults {
		kinds = append(kinds, slices.Repeat([]vector.Kind{vector.Int}, len(kinds))...)
	}
	return &block{target: t, splitter: splitter{Options: t.options, fields: make([]field, len(t.columns))}, rows: vector.NewBatch(kinds)}
}

// fill takes up to limit lines.
func (b *block) fill(lines *lineScanner, limit int) {
	b.text = b.text[:0]
	b.ends = b.ends[:0]
	b.escaped = b.escaped[:0]
	b.numbers = b.numbers[:0]
	b.err, b.badRow = nil, false
	for len(b.ends) < limit && len(b.text) < batchBytes {
		line, err := lines.next()
		if err == nil {
			err = lines.allow(3 * len(line)) // here, without its escapes, and in the rows
		}
		if err != nil {
			b.err = b.locateUnlessSource(err, lines, "")
			return
		}
		b.add(line, lines.escaped, lines.number)
	}
}

func (b *block) add(line []byte, escaped bool, number int64) {
	b.text = append(b.text, line...)
	b.ends = append(b.ends, len(b.text))
	b.escaped = append(b.escaped, escaped)
	b.numbers = append(b.numbers, number)
}

// parse makes rows of the lines before the first faulty one.
func (b *block) parse() {
	b.rows.Reset(len(b.ends))
	start := 0
	for row, end := range b.ends {
		if err := b.parseRow(b.text[start:end:end], row); err != nil {
			b.err, b.badRow, b.faulty = err, true, b.text[start:end]
			truncate(b.rows, row)
			return
		}
		start = end
	}
}

func truncate(b *vector.Batch, n int) {
	for _, col := range b.Cols {
		col.Words, col.Nulls = col.Words[:n], col.Nulls[:min(n, len(col.Nulls))]
	}
	b.Rows = vector.All(n)
}

// split leaves a line's fields in the splitter.
func (b *block) split(line []byte, escaped bool, number int64) error {
	if err := b.checkEncoding(line); err != nil {
		return b.locate(err, number, "")
	}
	return b.locateInLine(b.splitter.split(line, escaped), number, line)
}

func (t *target) checkEncoding(line []byte) error {
	if c := t.options.charset; c != nil && bytes.ContainsRune(line, utf8.RuneError) { // the decoder's only sign of failure
		return errEncoding(`invalid byte sequence for encoding "%s"`, c.name)
	}
	err := types.CheckEncoding(line)
	if err == nil {
		return nil
	} else if bytes.IndexByte(line, 0) >= 0 {
		return withHint(err, "Text cannot hold a NUL byte. Remove it, or if the file is in UTF-16, save it as UTF-8.")
	}
	return withHint(err, "Name the file's encoding, as in ENCODING 'WIN1252', or if it is in UTF-16, save it as UTF-8.")
}

func (b *block) parseRow(line []byte, row int) error {
	number := b.numbers[row]
	if err := b.split(line, b.escaped[row], number); err != nil {
		return err
	} else if b.splitter.count > len(b.columns) {
		return b.locateInLine(errFormat("extra data after last expected column"), number, line)
	}
	for c, col := range b.rows.Cols[:len(b.columns)] {
		column, f, o := &b.columns[c], &b.splitter.fields[c], b.options
		if o.defaults {
			b.rows.Cols[len(b.columns)+c].Set(int32(row), vector.BoolValue(f.marker))
		}
		switch {
		case c == b.splitter.count:
			return b.locateInLine(errFormat(`missing data for column "%s"`, column.Name), number, line)
		case f.marker && o.noDefault != nil && o.noDefault[c]:
			unexpected := errFormat("unexpected default marker in COPY data")
			return b.locateInLine(pgerr.From(unexpected).WithDetail(`Column "%s" has no default value.`, column.Name), number, line)
		case f.marker, f.null && !o.forceNotNull[c], o.forceNull[c] && !f.null && string(f.text) == o.null:
			col.SetNull(int32(row))
			continue
		}
		value, err := column.Type.ParseText(f.text, &b.format)
		if err != nil {
			return b.locate(err, number, fmt.Sprintf(`, column %s: "%s"`, column.Name, excerpt(f.text)))
		}
		col.Set(int32(row), value)
	}
	return nil
}
