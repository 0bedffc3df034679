package copyfmt

import (
	"bytes"
	"strings"

	"github.com/tributarydb/tributary/sql/types"
)

// field is one value of a line, without its quotes or escapes.
type field struct {
	text   []byte
	null   bool // it was written as the null string, unquoted
	marker bool // or as the marker of defaults
}

// splitter cuts lines into fields, which are valid until its next call.
type splitter struct {
	*Options
	fields  []field // the first of them; its length is fixed, whatever a line holds
	count   int     // of all the line's fields
	scratch []byte
}

func (s *splitter) add(text, raw []byte) {
	if s.count < len(s.fields) {
		s.fields[s.count] = field{text, string(raw) == s.null, s.defaults && string(raw) == s.marker}
	}
	s.count++
}

// split copies nothing unless the line is escaped.
func (s *splitter) split(line []byte, escaped bool) error {
	s.count, s.scratch = 0, s.scratch[:0]
	if len(s.fields) == 0 && len(line) == 0 {
		return nil
	}
	for {
		end := bytes.IndexByte(line, s.delimiter)
		if end < 0 {
			end = len(line)
		}
		var err error
		switch raw := line[:end:end]; {
		case escaped && s.csv && bytes.IndexByte(raw, s.quote) >= 0:
			end, err = s.unquote(line)
		case escaped && !s.csv && bytes.IndexByte(raw, '\\') >= 0:
			end, err = s.unescape(line)
		default:
			s.add(raw, raw)
		}
		if err != nil || end == len(line) {
			return err
		}
		line = line[end+1:]
	}
}

// unquote adds the CSV field at the start of line, and returns where it ends.
func (s *splitter) unquote(line []byte) (end int, err error) {
	out, quoted := s.scratch, false
	for ; end < len(line) && (quoted || line[end] != s.delimiter); end++ {
		switch c := line[end]; {
		case quoted && c == s.escape && end+1 < len(line) && (line[end+1] == s.escape || line[end+1] == s.quote):
			end++
			out = append(out, line[end])
		case c == s.quote:
			quoted = !quoted
		default:
			out = append(out, c)
		}
	}
	if quoted {
		return end, errFormat("unterminated CSV quoted field")
	}
	s.add(out[len(s.scratch):len(out):len(out)], line[:end])
	s.scratch = out
	return end, nil
}

// The control characters that the text format writes as a backslash and a letter.
const controls, controlLetters = "\b\f\n\r\t\v", "bfnrtv"

// unescape adds the text field at the start of line, and returns where it ends.
func (s *splitter) unescape(line []byte) (end int, err error) {
	out, dangling := s.scratch, 0
	for end < len(line) && line[end] != s.delimiter {
		c, size := line[end], 1
		if c == '\\' {
			if end++; end == len(line) {
				dangling = 1
				break
			}
			c, size = decodeEscape(line[end:])
		}
		out, end = append(out, c), end+size
	}
	text, raw := out[len(s.scratch):len(out):len(out)], line[:end-dangling]
	s.add(text, raw)
	s.scratch = out
	if string(raw) == s.null {
		return end, nil
	}
	return end, types.CheckEncoding(text) // an escape can spell any byte
}

// decodeEscape reads what follows a backslash.
func decodeEscape(b []byte) (c byte, size int) {
	if c, size = readDigits(b, 8, 3); size > 0 {
		return c, size
	}
	if c, size = readDigits(b[1:], 16, 2); b[0] == 'x' && size > 0 {
		return c, size + 1
	}
	if k := strings.IndexByte(controlLetters, b[0]); k >= 0 {
		return controls[k], 1
	}
	return b[0], 1
}

func readDigits(b []byte, base, most int) (value byte, count int) {
	for ; count < min(most, len(b)); count++ {
		digit := max(strings.IndexByte("0123456789abcdef", b[count]), strings.IndexByte("0123456789ABCDEF", b[count]))
		if digit < 0 || digit >= base {
			break
		}
		value = value*byte(base) + byte(digit)
	}
	return value, count
}
