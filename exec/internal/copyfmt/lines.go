package copyfmt

import (
	"bytes"
	"io"
	"math"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// lineScanner cuts text or CSV into lines. It visits only the bytes that can end a line or hide its end.
type lineScanner struct {
	input
	*Options
	stops   []stop
	newline string // the first line's ending, which all must share
	number  int64  // of the current line
	escaped bool   // the current line has a backslash or a quote
	ended   bool   // the end marker has been read
}

// stop is a byte that matters. It remembers its last search, so that a byte which never
// occurs costs one pass over each buffer, and not one call for each line.
type stop struct {
	char byte
	next int64 // no earlier stream position, from the scan's own on, holds char
}

func newLineScanner(source io.Reader, o *Options) lineScanner {
	stops := []stop{{char: '\n'}, {char: '\r'}, {char: '\\'}}
	if o.csv {
		stops[2].char = o.quote
		if o.escape != o.quote {
			stops = append(stops, stop{char: o.escape})
		}
	}
	return lineScanner{input: input{source: source}, Options: o, stops: stops}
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
func (s *lineScanner) next() ([]byte, error) {
	line, err := s.scan()
	if s.overrun && s.err != io.EOF { // the scan took a failure of the source for its end
		return nil, s.err
	}
	return line, err
}

func (s *lineScanner) scan() ([]byte, error) {
	if s.ended {
		return nil, s.drain()
	}
	s.number++
	s.escaped = false
	if s.csv && s.peek(0) == '\\' && s.peek(1) == '.' {
		if marker, err := s.isEndMarker(2); marker || err != nil {
			return s.endAt(0, err)
		}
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
			_, err := s.isEndMarker(i + 1)
			return s.endAt(i-1, err)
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
		if s.newline != "\r" && s.peek(i+1) == '\n' {
			ending = "\r\n"
		}
	}
	if s.newline == "" {
		s.newline = ending
	}
	if len(ending) == len(s.newline) && c == s.newline[0] {
		return s.take(i + len(ending))[:i], nil
	}
	name, escape := "newline", `\n`
	if c == '\r' {
		name, escape = "carriage return", `\r`
	}
	if s.csv {
		return nil, errFormat("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return nil, errFormat("literal %s found in data", name).WithHint(`Use "%s" to represent %s.`, escape, name)
}

// isEndMarker looks at what follows \. from unread byte i on. Only in CSV can those two be data.
func (s *lineScanner) isEndMarker(i int) (bool, error) {
	mismatch := errFormat("end-of-copy marker does not match previous newline style")
	problem := errFormat("end-of-copy marker corrupt")
	c := s.peek(i)
	if s.newline == "\r\n" {
		if c == '\n' {
			problem = mismatch
		}
		c = 0
		if s.peek(i) == '\r' {
			c = s.peek(i + 1)
		}
	}
	switch ends := c == '\n' || c == '\r'; {
	case ends && s.newline != "" && c != s.newline[len(s.newline)-1]:
		return false, mismatch
	case ends || s.csv:
		return ends, nil
	}
	return false, problem
}

// endAt ends the data with a last line of n bytes, if any, unless the marker was faulty.
func (s *lineScanner) endAt(n int, fault error) ([]byte, error) {
	if fault != nil {
		return nil, fault
	}
	s.ended = true
	if n == 0 {
		return nil, s.drain()
	}
	return s.take(n), nil
}

// drain ignores what follows the end marker, though the client may still fail the copy.
func (s *lineScanner) drain() error {
	s.skip(math.MaxInt)
	return s.err
}

func errFormat(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}
