package copyfmt

import (
	"bytes"
	"io"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// lineScanner cuts text or CSV into lines. It visits only the bytes that can end a line or hide its end.
type lineScanner struct {
	input
	*Options
	stops     []stop
	skipBlank bool   // a row has several columns, so that a blank line cannot be one
	newline   string // the first line's ending
	strayCR   int64  // the last line that a lone carriage return ended, among other endings
	number    int64  // of the current line
	escaped   bool   // the current line has a backslash or a quote
}

// stop is a byte that matters. It remembers its last search, so that a byte which never
// occurs costs one pass over each buffer, and not one call for each line.
type stop struct {
	char byte
	next int64 // no earlier stream position, from the scan's own on, holds char
}

func newLineScanner(source io.Reader, t *target) lineScanner {
	o := t.options
	stops := []stop{{char: '\n'}, {char: '\r'}, {char: '\\'}}
	if o.csv {
		stops[2].char = o.quote
		if o.escape != o.quote {
			stops = append(stops, stop{char: o.escape})
		}
	}
	return lineScanner{input: input{source: source}, Options: o, stops: stops, skipBlank: len(t.columns) > 1}
}

// nextStop finds the first stop in unread[from:], or else the end of unread.
func (s *lineScanner) nextStop(from int) int {
	first := len(s.unread)
	for k := range s.stops {
		stop := &s.stops[k]
		at := int(max(int64(from), stop.next-s.taken))
		if at < first && s.unread[at] != stop.char {
			if n := bytes.IndexByte(s.unread[at:], stop.char); n >= 0 {
				at += n
			} else {
				at = len(s.unread)
			}
			stop.next = s.taken + int64(at)
		}
		first = min(first, at)
	}
	return first
}

// next returns a line without its ending, valid until the next call, or io.EOF.
// It passes over blank lines, unless they could be rows.
func (s *lineScanner) next() ([]byte, error) {
	for {
		line, err := s.scan()
		if s.overrun && s.err != io.EOF { // the scan took a failure of the source for its end
			return nil, s.err
		}
		if err != nil || !s.skipBlank || !s.isBlank(line) {
			return line, err
		}
	}
}

// isBlank reports whether a line has only spaces and tabs, none of them a delimiter.
func (s *lineScanner) isBlank(line []byte) bool {
	for _, c := range line {
		if c != ' ' && c != '\t' || c == s.delimiter {
			return false
		}
	}
	return true
}

func (s *lineScanner) scan() ([]byte, error) {
	s.number++
	s.escaped = false
	if s.peek(0) == '\\' && s.peek(1) == '.' && isLineEnd(s.peek(2)) {
		return nil, s.endAtMarker()
	}
	quoted := false
	for i := 0; s.has(i + 1); {
		if i = s.nextStop(i); i == len(s.unread) {
			continue
		}
		c := s.unread[i]
		i++
		switch {
		case s.csv && c == s.quote:
			quoted, s.escaped = !quoted, true
		case s.csv && c == s.escape:
			if quoted && (s.peek(i) == s.quote || s.peek(i) == s.escape) {
				i++
			}
		case quoted:
			if (c == '\n') == (s.newline == "\n") {
				s.number++
			}
		case c == '\\' && s.peek(i) == '.':
			return nil, errMisplacedMarker(s.peek(i + 1))
		case c == '\\':
			i, s.escaped = i+1, true
		default:
			return s.endLine(i-1, c)
		}
	}
	if len(s.unread) == 0 || s.err != io.EOF {
		return nil, s.err
	}
	return s.take(len(s.unread)), nil
}

// endLine ends the line at the newline or carriage return c, which is unread byte i.
func (s *lineScanner) endLine(i int, c byte) ([]byte, error) {
	ending := "\n"
	if c == '\r' {
		ending = "\r"
		if s.peek(i+1) == '\n' {
			ending = "\r\n"
		}
	}
	if s.newline == "" {
		s.newline = ending
	}
	if ending != s.newline {
		if err := s.checkOtherEnding(i, ending); err != nil {
			return nil, err
		}
	}
	return s.take(i + len(ending))[:i], nil
}

// checkOtherEnding lets endings be mixed, except where one could as well be part of a value.
func (s *lineScanner) checkOtherEnding(i int, ending string) error {
	switch {
	case ending == "\n" && i > 0 && s.unread[i-1] == '\r': // a backslash has escaped half of the ending
	case ending != "\r" && s.newline != "\r":
		return nil
	case s.skipBlank: // a row has several columns, so if this cuts one in two, a part lacks fields
		if ending == "\r" {
			s.strayCR = s.number
		}
		return nil
	}
	name, escape := "newline", `\n`
	if ending != "\n" {
		name, escape = "carriage return", `\r`
	}
	if s.csv {
		return errFormat("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return errFormat("literal %s found in data", name).WithHint(`Use "%s" to represent %s.`, escape, name)
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// errMisplacedMarker is for a \. in the text format that shares its line. next is the byte after it.
func errMisplacedMarker(next byte) error {
	if !isLineEnd(next) {
		return errFormat("end-of-copy marker corrupt")
	}
	return errFormat("end-of-copy marker is not alone on its line").WithHint(`Write a backslash in a value as "\\".`)
}

// endAtMarker reads to the end of the source from a line that is only \. and returns io.EOF.
// White space may follow, as in pg_dump's files, but nothing that could be a row.
func (s *lineScanner) endAtMarker() error {
	for s.take(len(`\.`)); s.has(1); {
		if len(bytes.Trim(s.take(len(s.unread)), " \t\r\n")) > 0 {
			return errFormat("data found after end-of-copy marker").
				WithHint(`A line that is only "\." ends the data. Remove it, or if it is a value, quote it in CSV and write "\\." in text.`)
		}
	}
	return s.err
}

func errFormat(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}
