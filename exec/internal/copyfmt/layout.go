package copyfmt

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// This file compares a file's layout with what the options say: its delimiter, and what stands above its rows.
// It looks at the first lines and at a line that has failed, so it costs nothing for each row. It never changes what is loaded.

const (
	previewBytes = 32 << 10
	previewLines = 16
)

// previewLine is a line that is not blank, cut into fields.
type previewLine struct {
	text       []byte
	fields     []string
	number     int64
	afterBlank bool
}

// preview returns the first lines in head, which is the start of the data, or all of it if whole.
func (t *target) preview(head []byte, whole bool) (lines []previewLine) {
	if c := t.options.charset; c != nil {
		head, _ = c.NewDecoder().Bytes(head) // a fault is reported when its line is read
	}
	s := newLineScanner(nil, t)
	s.unread, s.err = head, io.EOF
	for blank := false; len(lines) < previewLines; {
		text, err := s.scan()
		if err != nil || !whole && len(s.unread) == 0 {
			break
		}
		if s.isBlank(text) {
			blank = true
			continue
		}
		lines = append(lines, previewLine{text, fieldsOf(text, t.options), s.number, blank})
		blank = false
	}
	return lines
}

// fieldsOf returns the fields of a line, up to any that is malformed.
func fieldsOf(line []byte, o *Options) []string {
	s := splitter{Options: o, fields: make([]field, bytes.Count(line, []byte{o.delimiter})+1)}
	_ = s.split(line, true)
	fields := make([]string, s.count)
	for i := range fields {
		fields[i] = string(s.fields[i].text)
	}
	return fields
}

// foldName makes "First Name" and first_name alike.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// named returns the positions of the columns that the fields name, in the fields' order.
func (t *target) named(fields []string) (positions []int) {
	columns := make(map[string]int, len(t.columns))
	for c, column := range t.columns {
		columns[foldName(column.Name)] = c
	}
	for _, f := range fields {
		name := foldName(f)
		if c, ok := columns[name]; ok && name != "" {
			positions = append(positions, c)
			delete(columns, name)
		}
	}
	return positions
}

func (t *target) namesEveryColumn(fields []string) bool {
	return len(t.columns) > 0 && len(t.named(fields)) == len(t.columns)
}

// isTitle reports whether a line has too little in it to be a header.
func (t *target) isTitle(fields []string) bool {
	filled := 0
	for _, f := range fields {
		if strings.TrimSpace(f) != "" {
			filled++
		}
	}
	return len(t.columns) > 1 && (len(fields) < len(t.columns) || filled <= 1) && len(t.named(fields)) == 0
}

// isProse reports whether a field is more than one word.
func isProse(field string) bool {
	return strings.ContainsFunc(field, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}

// isRow reports whether a line would load.
func (t *target) isRow(line previewLine) bool {
	b := newBlock(t)
	b.add(line.text, true, line.number)
	b.parse()
	return b.err == nil
}

// checkHeader judges the line that HEADER skips unread. It returns nil, or a warning, or an error
// if a row would be lost or a header loaded as a row.
func (t *target) checkHeader(lines []previewLine) *pgerr.Error {
	if len(lines) == 0 {
		return nil
	}
	header, rest := lines[0], lines[1:]
	if header.afterBlank && len(t.columns) == 1 { // there a blank line counts, and is what was skipped
		if t.namesEveryColumn(header.fields) {
			return errAboveHeader(header.number)
		}
		return nil
	}
	if t.namesEveryColumn(header.fields) {
		order := t.named(header.fields)
		if slices.IsSorted(order) {
			return nil
		}
		names := make([]string, len(order))
		for i, c := range order {
			names[i] = t.columns[c].Name
		}
		return errFormat("header line names the columns in another order than they are loaded in").WithSeverity(pgerr.SeverityWarning).
			WithHint("Fields are loaded by position. List the columns after the table's name in the order of the header: %s.", strings.Join(names, ", "))
	}
	if hint := t.delimiterHint(header.text); hint != "" && len(header.fields) == 1 {
		return errFormat("header line has another delimiter").WithHint("%s", hint)
	}
	title := t.isTitle(header.fields)
	if i := slices.IndexFunc(rest, func(l previewLine) bool { return t.namesEveryColumn(l.fields) }); i >= 0 {
		if title || slices.ContainsFunc(rest[:i+1], func(l previewLine) bool { return l.afterBlank }) {
			return errAboveHeader(rest[i].number)
		} else if len(t.named(header.fields)) == 0 {
			if slices.ContainsFunc(header.fields, isProse) {
				return errAboveHeader(rest[i].number)
			}
			// Other names, above a row that happens to spell ours, would look the same.
			return errAboveHeader(rest[i].number).WithSeverity(pgerr.SeverityWarning)
		}
	}
	if title && len(rest) > 0 && (t.takesAnyText() || !t.isRow(rest[0])) {
		err := errFormat("line %d looks like a title, not a header", header.number).
			WithHint("HEADER skips only one line. If line %d is a title, remove every line above the column names.", header.number)
		if !rest[0].afterBlank {
			return err.WithSeverity(pgerr.SeverityWarning)
		}
		return err
	}
	if header.afterBlank && len(t.named(header.fields)) == 0 && t.isRow(header) {
		return errFormat("line %d follows a blank line, and could be the header or a row", header.number).
			WithHint("Remove the blank lines at the start, and leave out HEADER if the file has none.")
	}
	return nil
}

// takesAnyText reports whether a header would load as a row.
func (t *target) takesAnyText() bool {
	return !slices.ContainsFunc(t.columns, func(c types.Field) bool { return c.Type.Category != types.CategoryString })
}

func errAboveHeader(number int64) *pgerr.Error {
	return errFormat("the column names are on line %d, below the line that HEADER skips", number).
		WithHint("Remove the title or other lines above the column names on line %d.", number)
}

// layoutHint says what in the file's layout made a line fail, if it can tell.
func (t *target) layoutHint(text []byte, number int64, lines []previewLine) string {
	if len(text) > previewBytes {
		return ""
	}
	if len(lines) == 0 && len(t.columns) > 1 && len(bytes.TrimSpace(text)) == 0 {
		return "The data has only blank lines."
	}
	fields := fieldsOf(text, t.options)
	if hint := t.delimiterHint(text); hint != "" && len(fields) != len(t.columns) {
		return hint
	}
	if len(lines) > 0 && lines[0].number == number { // a first row, or the header of HEADER MATCH
		fits := func(l previewLine) bool { return len(l.fields) == len(t.columns) && !t.isTitle(l.fields) }
		if i := slices.IndexFunc(lines, func(l previewLine) bool { return t.namesEveryColumn(l.fields) }); i > 0 {
			return errAboveHeader(lines[i].number).Hint
		} else if t.isTitle(fields) && slices.ContainsFunc(lines, fits) {
			return fmt.Sprintf("Line %d looks like a title. Remove every line above the column names or the first row.", number)
		} else if !t.options.Header && fits(lines[0]) && (i == 0 || !bytes.ContainsAny(text, "0123456789")) {
			return fmt.Sprintf("If line %d holds the column names, add HEADER.", number)
		}
	}
	switch n := len(t.columns); {
	case !t.options.csv && slices.ContainsFunc(fields, func(f string) bool { return strings.HasPrefix(f, `"`) }):
		return "The text format takes quotes as part of a value. If they enclose fields, use FORMAT csv with this file's DELIMITER."
	case len(fields) == n && n > 1 && strings.Join(fields, "") == "":
		return "The line has only delimiters, as an empty row of a spreadsheet does. Remove it."
	case len(fields) > n && strings.Join(fields[n:], "") == "":
		return "The line ends with a delimiter, which starts one more field. Remove it, or load that field into a column."
	case len(fields) > n:
		return fmt.Sprintf("The line has %d fields for %d columns. Look for a column that the table lacks, or a delimiter within a value.", len(fields), n)
	case len(fields) == 1 && n > 1 && len(lines) > 0 && len(lines[0].fields) == 1 && t.anyDelimiterHint(text) != "":
		return t.anyDelimiterHint(text)
	case len(fields) < n && len(lines) > 0 && len(lines[0].fields) == len(fields):
		return fmt.Sprintf("The file has fields for %d of %d columns. List the columns that it has after the table's name.", len(fields), n)
	}
	return ""
}

var delimiters = []struct {
	char          byte
	name, literal string
}{{'\t', "tabs", `E'\t'`}, {';', "semicolons", `';'`}, {'|', "vertical bars", `'|'`}, {',', "commas", `','`}}

// delimiterHint names another delimiter that would give a line one field for each column.
func (t *target) delimiterHint(line []byte) string {
	return t.hintDelimiterThatGives(line, func(fields int) bool { return fields == len(t.columns) })
}

// anyDelimiterHint names another delimiter that would cut a line at all.
func (t *target) anyDelimiterHint(line []byte) string {
	return t.hintDelimiterThatGives(line, func(int) bool { return true })
}

func (t *target) hintDelimiterThatGives(line []byte, enough func(fields int) bool) string {
	for _, d := range delimiters {
		n := len(fieldsOf(line, &Options{csv: true, delimiter: d.char, quote: '"', escape: '"'}))
		if d.char == t.options.delimiter || n < 2 || !enough(n) {
			continue
		}
		options := "DELIMITER " + d.literal
		if !t.options.csv && d.char != '\t' {
			options = "FORMAT csv, " + options
		}
		return fmt.Sprintf("The fields seem to be separated by %s. Use (%s).", d.name, options)
	}
	return ""
}
