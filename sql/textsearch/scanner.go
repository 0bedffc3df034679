package textsearch

import (
	"strings"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/textsearch/token"
)

// scanner reads the text form of a vector or a query.
type scanner struct {
	text []byte
	at   int
	// typeName is for errors.
	typeName string
}

func (s *scanner) fail(what string) error {
	return pgerr.New(pgerr.SyntaxError, `%s in %s: "%s"`, what, s.typeName, s.text)
}

func (s *scanner) errSyntax() error { return s.fail("syntax error") }

func (s *scanner) done() bool { return s.at == len(s.text) }

// peek returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.done() {
		return 0
	}
	return s.text[s.at]
}

func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) atOneOf(chars string) bool { return strings.IndexByte(chars, s.peek()) >= 0 }

// spaceWidth is the length of the next character if that is a space, or else 0.
func (s *scanner) spaceWidth() int {
	if r, width := utf8.DecodeRune(s.text[s.at:]); token.IsSpace(r) {
		return width
	}
	return 0
}

func (s *scanner) skipSpace() {
	for s.spaceWidth() > 0 {
		s.at += s.spaceWidth()
	}
}

const digits = "0123456789"

// number reads digits. A value too large to be of use stays large.
func (s *scanner) number() (n int) {
	for ; s.atOneOf(digits); s.at++ {
		n = min(10*n+int(s.peek()-'0'), 1<<20)
	}
	return n
}

// lexeme reads one in quotes, or else up to a space or one of some delimiters, which its first character may be.
func (s *scanner) lexeme(delimiters string) (lexeme []byte, err error) {
	quoted := s.take('\'')
	for {
		switch {
		case quoted && s.done():
			return nil, s.errSyntax()
		case quoted && s.take('\''):
			if s.peek() == '\'' {
				break
			} else if len(lexeme) == 0 {
				return nil, s.errSyntax()
			}
			return lexeme, nil
		case s.take('\\'):
			if s.done() {
				return nil, pgerr.New(pgerr.SyntaxError, `there is no escaped character: "%s"`, s.text)
			}
		case !quoted && len(lexeme) > 0 && (s.done() || s.spaceWidth() > 0 || s.atOneOf(delimiters)):
			return lexeme, nil
		}
		lexeme = append(lexeme, s.peek())
		s.at++
	}
}

func appendQuoted(dst, lexeme []byte) []byte {
	dst = append(dst, '\'')
	for _, c := range lexeme {
		if c == '\'' || c == '\\' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '\'')
}
