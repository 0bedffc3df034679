package token

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// scanner tries the readings of the text at one place in a fixed order, and takes the first that fits.
// Its methods take an offset, and return the token that they have found, or none.
type scanner struct {
	text []byte
	// hidden is set within a script or a style, where all but tags is blank.
	hidden bool
	// addresses counts the e-mail addresses whose hosts are being read.
	addresses int
}

// found is a token's type, or 0, and its end.
type found struct {
	Type
	end int
	// path is where a URL's starts.
	path int
}

var none found

func (f found) ok() bool { return f.Type != 0 }

// All yields the tokens of a text. A URL or a hyphenated word is followed by its parts.
func All(text []byte) iter.Seq2[Type, []byte] {
	return func(yield func(Type, []byte) bool) {
		s, inParts := scanner{text: text}, false
		for i := 0; i < len(text); {
			f := none
			if inParts {
				f = s.part(i)
			}
			if inParts = f.ok(); !inParts {
				f = s.token(i)
			}
			switch {
			case !yield(f.Type, text[i:f.end]):
				return
			case f.Type == URL:
				if !yield(Host, text[i:f.path]) || !yield(URLPath, text[f.path:f.end]) {
					return
				}
			case f.HasParts():
				inParts = true
				continue
			}
			i = f.end
		}
	}
}

// at returns a byte, or 0 past the end.
func (s *scanner) at(i int) byte {
	if i < len(s.text) {
		return s.text[i]
	}
	return 0
}

// char returns a character and its length, or 0 and 0 past the end.
func (s *scanner) char(i int) (rune, int) {
	if c := s.at(i); c < utf8.RuneSelf {
		return rune(c), min(1, int(c))
	}
	return utf8.DecodeRune(s.text[i:])
}

func (s *scanner) is(i int, class func(rune) bool) bool {
	r, _ := s.char(i)
	return class(r)
}

func (s *scanner) oneOf(i int, chars string) bool { return strings.IndexByte(chars, s.at(i)) >= 0 }

func (s *scanner) skip(i int, class func(byte) bool) int {
	for class(s.at(i)) {
		i++
	}
	return i
}

func (s *scanner) token(i int) (f found) {
	switch c := s.at(i); {
	case c == '<':
		f = s.tag(i)
	case s.hidden:
	case isDigit(c):
		f = s.unsigned(i)
	case s.is(i, isLetter):
		f = s.word(i)
	case c == '-' || c == '+':
		f = s.signed(i)
	case c == '&':
		f = s.entity(i + 1)
	case c == '~':
		f = s.file(i+1, afterTilde)
	case c == '/':
		f = s.file(i+1, afterSlash)
	case c == '.':
		f = s.file(i+1, afterLeadingDot)
	}
	if f.ok() {
		return f
	}
	return s.blank(i)
}

func (s *scanner) blank(i int) found {
	for {
		_, width := s.char(i)
		if i += max(1, width); i >= len(s.text) || s.at(i) == '<' || !s.hidden && (s.oneOf(i, "-+&/") || s.is(i, IsAlphanumeric)) {
			return found{Type: Blank, end: i}
		}
	}
}
