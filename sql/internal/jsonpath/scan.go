package jsonpath

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// scanner reads the words of a path. It keeps the first error, and ends every loop by dropping the rest of the text.
type scanner struct {
	rest string
	err  error
}

const (
	blanks = " \t\n\r\f"
	// wordEnds has the characters that no bare word holds.
	wordEnds = `?%$.[]{}()|&!=<>@#,*:-+/"` + blanks
	digits   = `\d(?:_?\d)*`
)

var (
	numberSyntax = regexp.MustCompile(`^(?:0[xX][[:xdigit:]](?:_?[[:xdigit:]])*|0[oO][0-7](?:_?[0-7])*|0[bB][01](?:_?[01])*|` +
		`(?:(?:0|[1-9](?:_?\d)*)(?:\.(?:` + digits + `)?)?|\.` + digits + `)(?:[eE][-+]?` + digits + `)?)`)
	codeSyntax = regexp.MustCompile(`^\\(?:x([[:xdigit:]]{2})|u([[:xdigit:]]{4})|u\{([[:xdigit:]]{1,6})\})`)
)

func (s *scanner) stop(err error) { s.rest, s.err = "", cmp.Or(s.err, err) }

func (s *scanner) fail(problem string) {
	if s.rest == "" {
		s.stop(pgerr.New(pgerr.SyntaxError, "%s at end of jsonpath input", problem))
	} else {
		s.stop(pgerr.New(pgerr.SyntaxError, `%s at or near "%c" of jsonpath input`, problem, []rune(s.rest[:min(4, len(s.rest))])[0]))
	}
}

func (s *scanner) require(ok bool) {
	if !ok {
		s.fail("syntax error")
	}
}

// skip passes over blanks and comments.
func (s *scanner) skip() {
	for s.rest = strings.TrimLeft(s.rest, blanks); strings.HasPrefix(s.rest, "/*"); s.rest = strings.TrimLeft(s.rest, blanks) {
		var closed bool
		if _, s.rest, closed = strings.Cut(s.rest[2:], "*/"); !closed {
			s.fail("unexpected end of comment")
		}
	}
}

func (s *scanner) accept(token string) (found bool) {
	s.skip()
	s.rest, found = strings.CutPrefix(s.rest, token)
	return found
}

func (s *scanner) atWordEnd(offset int) bool {
	return offset == len(s.rest) || strings.IndexByte(wordEnds, s.rest[offset]) >= 0
}

func (s *scanner) keyword(word string) bool {
	s.skip()
	found := len(s.rest) >= len(word) && strings.EqualFold(s.rest[:len(word)], word) && s.atWordEnd(len(word))
	if found {
		s.rest = s.rest[len(word):]
	}
	return found
}

// number returns the text of the number that comes next, or "".
func (s *scanner) number() string {
	s.skip()
	text := numberSyntax.FindString(s.rest)
	s.rest = s.rest[len(text):]
	if text != "" && !s.atWordEnd(0) {
		s.fail("trailing junk after numeric literal")
	}
	return text
}

// name reads a quoted string, or a bare word.
func (s *scanner) name() (name string, quoted bool) {
	var text strings.Builder
	s.rest, quoted = strings.CutPrefix(s.rest, `"`)
	for s.rest != "" && s.rest[0] != '"' && (quoted || !s.atWordEnd(0)) {
		if s.rest[0] == '\\' {
			s.escape(&text)
		} else {
			text.WriteByte(s.rest[0])
			s.rest = s.rest[1:]
		}
	}
	if quoted && !s.accept(`"`) {
		s.fail("unexpected end of quoted string")
	}
	return text.String(), quoted
}

func (s *scanner) code() (r rune, found bool) {
	m := codeSyntax.FindStringSubmatch(s.rest)
	if m == nil {
		return 0, false
	}
	n, _ := strconv.ParseInt(m[1]+m[2]+m[3], 16, 32) // six digits fit
	s.rest = s.rest[len(m[0]):]
	return rune(n), true
}

func (s *scanner) escape(text *strings.Builder) {
	switch r, found := s.code(); {
	case found && r == 0:
		s.stop(pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`))
	case found && utf16.IsSurrogate(r):
		low, _ := s.code()
		if r = utf16.DecodeRune(r, low); r == '\uFFFD' {
			s.stop(pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type jsonpath").
				WithDetail("Unicode surrogates must come in pairs."))
		}
		text.WriteRune(r)
	case found:
		text.WriteRune(r)
	case len(s.rest) < 2 || s.rest[1] == 'u' || s.rest[1] == 'x':
		s.fail("invalid escape sequence")
	default:
		c := s.rest[1]
		if i := strings.IndexByte("bfnrtv", c); i >= 0 {
			c = "\b\f\n\r\t\v"[i]
		}
		text.WriteByte(c)
		s.rest = s.rest[2:]
	}
}
