package copyfmt

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// batchBytes of input end a batch early, so that wide rows do not take memory by the thousand.
const batchBytes = 4 << 20

// Reader turns the data of a COPY FROM into batches. Only its caller's goroutine reads the source.
// Text is parsed a few blocks ahead, on others.
type Reader struct {
	target
	lines   lineScanner // the binary format uses only its input and number
	started bool
	err     error // what the next Read returns

	psql    bool
	opening []previewLine
	// doubt is what the first lines gave cause for: a notice, a warning, or an error that waits for one of a row's.
	doubt *pgerr.Error

	// ahead holds the blocks that are being parsed, oldest first. current is the one that was last returned.
	ahead     []*parsing
	current   *parsing
	exhausted bool
	rowLines  []int64
}

type parsing struct {
	*block
	done sync.WaitGroup
}

const blocksAhead = 4

// NewReader reads values of the given columns from r. The table's name is for errors.
func NewReader(r io.Reader, table string, columns []types.Field, o *Options, f *types.Format) *Reader {
	reader := &Reader{target: target{table: table, columns: columns, options: o, format: *f}}
	reader.lines = newLineScanner(r, &reader.target)
	return reader
}

// FromPsql says that the data comes through psql, which drops the rest of a line at a NUL byte.
func (r *Reader) FromPsql() { r.psql = true }

// Notice returns what the user should be told about data that has loaded, or nil.
func (r *Reader) Notice() *pgerr.Error { return r.doubt }

// Limit has reserve asked before the memory for a long line is taken.
func (r *Reader) Limit(reserve func(bytes int64) error) { r.lines.reserve = reserve }

// Close waits for the parsing that is under way.
func (r *Reader) Close() {
	for _, p := range r.ahead {
		p.done.Wait()
	}
}

// Read resets out and fills it with 1 to limit rows, or fails, or returns io.EOF.
// The rows before a faulty one come first, so that an error that they cause is reported first.
func (r *Reader) Read(out *vector.Batch, limit int) error {
	readHeader, readRows := r.readTextHeader, r.readTextRows
	if r.options.Binary {
		readHeader, readRows = r.readBinaryHeader, r.readBinaryRows
	}
	if !r.started {
		r.started, r.err = true, readHeader()
	}
	out.Reset(0)
	if r.err == nil {
		r.err = readRows(out, max(1, min(limit, vector.MaxRows)))
	}
	if out.Len() > 0 {
		return nil
	}
	return r.err
}

// Line is the line of the input on which a row of the last batch ended.
func (r *Reader) Line(row int32) int64 { return r.rowLines[row] }

func (r *Reader) readTextRows(out *vector.Batch, limit int) error {
	for !r.exhausted && len(r.ahead) < blocksAhead {
		next := r.current
		r.current = nil
		if next == nil {
			next = &parsing{block: newBlock(&r.target)}
		}
		next.fill(&r.lines, limit)
		r.ahead = append(r.ahead, next)
		r.exhausted = next.err != nil
		if len(next.text) > 2*batchBytes { // huge lines are held one at a time
			next.parse()
			break
		} else if r.exhausted || slices.ContainsFunc(r.columns, func(c types.Field) bool { return mayNameObjects(c.Type) }) {
			next.parse()
		} else {
			next.done.Go(next.parseInBackground)
		}
	}
	r.current = r.ahead[0]
	r.ahead = slices.Delete(r.ahead, 0, 1)
	r.current.done.Wait()
	for c, col := range r.current.rows.Cols {
		*out.Cols[c], *col = *col, *out.Cols[c]
	}
	out.Rows, r.rowLines = r.current.rows.Rows, r.current.numbers
	return r.outcome(r.current.block)
}

// outcome returns what follows a block's rows, with a hint if the cause of a fault is known.
func (r *Reader) outcome(b *block) error {
	if !b.badRow {
		if r.doubt != nil && r.doubt.Severity == pgerr.SeverityError && (b.err == nil || b.err == io.EOF) {
			return r.locate(r.doubt, r.opening[0].number, "")
		}
		return b.err
	}
	number := b.numbers[b.rows.Len()]
	hint := r.layoutHint(b.faulty, number, r.opening)
	switch {
	case r.doubt != nil && r.delimiterHint(b.faulty) == "" && number <= r.opening[len(r.opening)-1].number:
		hint = r.doubt.Hint
	case r.lines.strayCR > 0 && (number == r.lines.strayCR || number == r.lines.strayCR+1):
		hint = cmp.Or(hint, `A lone carriage return ends a line. Within a value, quote it in CSV and write "\r" in text.`)
	}
	return withHint(b.err, hint)
}

// withHint gives an error a hint, unless it has one.
func withHint(err error, hint string) error {
	if err == nil || hint == "" || pgerr.From(err).Hint != "" {
		return err
	}
	return pgerr.From(err).WithHint("%s", hint)
}

// mayNameObjects reports whether parsing a type could ask the session, as a regclass does.
func mayNameObjects(t types.Type) bool {
	if t.Elem != nil {
		return mayNameObjects(t.Element())
	}
	return t.IsRow() || t.Base().IsReg()
}

func (p *parsing) parseInBackground() {
	defer func() {
		if value := recover(); value != nil {
			p.rows.Reset(0)
			p.err = pgerr.Recovered(value)
		}
	}()
	p.parse()
}

// openText checks the start of the data, and then has the scanner read it as UTF-8 from after any byte-order mark.
func (r *Reader) openText() error {
	source := r.lines.source
	head, err := io.ReadAll(io.LimitReader(source, previewBytes))
	if err != nil {
		return err
	} else if err := checkSignature(head, r.options); err != nil {
		return r.locate(err, 1, "")
	}
	whole := len(head) < previewBytes
	if whole && r.psql {
		if r.doubt, err = checkCutByPsql(head, &r.target); err != nil {
			return r.locate(err, 1, "")
		}
	}
	head = bytes.TrimPrefix(head, []byte(byteOrderMark)) // PostgreSQL would take it for the start of the first value
	r.opening = r.preview(head, whole)
	if rest := string(bytes.TrimSpace(head)); whole && len(r.opening) == 0 && !r.options.Header && (rest == "" || rest == `\.`) {
		r.lines.skipBlank = false // nothing but blank lines is a failed export rather than an untidy one
	}
	r.lines.source = bytes.NewReader(head)
	if !whole {
		r.lines.source = io.MultiReader(r.lines.source, source)
	}
	if c := r.options.charset; c != nil {
		r.lines.source = c.NewDecoder().Reader(r.lines.source)
	}
	return nil
}

func (r *Reader) readTextHeader() error {
	if err := r.openText(); err != nil || !r.options.Header {
		return err
	}
	line, err := r.lines.next()
	if err != nil && (err != io.EOF || !r.options.matchHeader) { // no input counts as an empty line
		return r.locateUnlessSource(err, &r.lines, "")
	} else if !r.options.matchHeader {
		r.doubt = r.checkHeader(r.opening)
		return r.locate(r.checkEncoding(line), r.lines.number, "")
	}
	header := newBlock(&r.target)
	if err := header.split(line, r.lines.escaped, r.lines.number); err != nil {
		return err
	}
	if err := r.matchHeader(&header.splitter); err != nil {
		return r.locateInLine(withHint(err, r.layoutHint(line, r.lines.number, r.opening)), r.lines.number, line)
	}
	return nil
}

func (r *Reader) matchHeader(names *splitter) error {
	if names.count != len(r.columns) {
		return errFormat("wrong number of fields in header line: got %d, expected %d", names.count, len(r.columns))
	}
	for c, f := range names.fields {
		switch name := r.columns[c].Name; {
		case f.null:
			return errFormat(`column name mismatch in header line field %d: got null value ("%s"), expected "%s"`,
				c+1, r.options.null, name)
		case string(f.text) != name:
			return errFormat(`column name mismatch in header line field %d: got "%s", expected "%s"`, c+1, f.text, name)
		}
	}
	return nil
}

// locate adds the context line to an error of the data's.
func (t *target) locate(err error, line int64, place string) error {
	if err == nil {
		return nil
	}
	return pgerr.From(err).WithWhere("COPY %s, line %d%s", t.table, line, place)
}

// locateUnlessSource is locate for the line in hand. The source's own error passes unchanged.
func (t *target) locateUnlessSource(err error, lines *lineScanner, place string) error {
	if err == lines.err || err == io.EOF {
		return err
	}
	return t.locate(err, lines.number, place)
}

func (t *target) locateInLine(err error, number int64, line []byte) error {
	if err == nil {
		return nil
	}
	return t.locate(err, number, `: "`+excerpt(line)+`"`)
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
