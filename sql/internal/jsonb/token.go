package jsonb

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
)

const (
	spaces = " \t\n\r"
	// escapes are the letters that may follow a backslash, and escaped what each stands for.
	escapes = `"\/bfnrt`
	escaped = "\"\\/\b\f\n\r\t"
)

func errSyntax(detail string, args ...any) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(detail, args...)
}

func errToken(token []byte) error { return errSyntax(`Token "%s" is invalid.`, token) }

func inWord(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c >= utf8.RuneSelf }

func skipSpace(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' && strings.IndexByte(spaces, text[0]) >= 0 {
		text = text[1:]
	}
	return text
}

// cutToken takes the next token off text. It is empty at the end.
func cutToken(text []byte) (token, rest []byte, err error) {
	text = skipSpace(text)
	n, valid := 0, true
	switch {
	case len(text) == 0:
		return nil, nil, nil
	case strings.IndexByte("{}[],:", text[0]) >= 0:
		return text[:1], text[1:], nil
	case text[0] == '"':
		n, err = stringLength(text)
		return text[:n], text[n:], err
	case text[0] == '-' || text[0]-'0' < 10:
		n, valid = numberLength(text)
	}
	end := n
	for end < len(text) && inWord(text[end]) {
		end++
	}
	if word := string(text[:end]); valid && n > 0 && n == end || word == "true" || word == "false" || word == "null" {
		return text[:end], text[end:], nil
	}
	return nil, nil, errToken(text[:max(end, 1)])
}

func numberLength(text []byte) (n int, valid bool) {
	accept := func(set string) bool {
		found := n < len(text) && strings.IndexByte(set, text[n]) >= 0
		if found {
			n++
		}
		return found
	}
	digits := func() bool {
		start := n
		for n < len(text) && text[n]-'0' < 10 {
			n++
		}
		return n > start
	}
	accept("-")
	valid = accept("0") || digits()
	if accept(".") {
		valid = digits() && valid
	}
	if accept("eE") {
		accept("+-")
		valid = digits() && valid
	}
	return n, valid
}

// IsNumber reports whether text is a JSON number.
func IsNumber(text []byte) bool {
	n, valid := numberLength(text)
	return valid && n == len(text)
}

func stringLength(text []byte) (int, error) {
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			return i + 1, nil
		case c < ' ':
			return 0, errSyntax("Character with value 0x%02x must be escaped.", c)
		case c != '\\' || i+1 == len(text):
		case text[i+1] == 'u':
			if codeUnit(text[i:]) < 0 {
				return 0, errSyntax(`"\u" must be followed by four hexadecimal digits.`)
			}
		case strings.IndexByte(escapes, text[i+1]) < 0:
			r, _ := utf8.DecodeRune(text[i+1:])
			return 0, errSyntax(`Escape sequence "\%c" is invalid.`, r)
		default:
			i++
		}
	}
	return 0, errToken(text)
}

const codeUnitLength = len(`\u0000`)

// codeUnit reads the \u escape that text starts with, or returns -1.
func codeUnit(text []byte) rune {
	if len(text) >= codeUnitLength && bytes.HasPrefix(text, []byte(`\u`)) {
		if n, err := strconv.ParseUint(string(text[2:codeUnitLength]), 16, 16); err == nil {
			return rune(n)
		}
	}
	return -1
}

// appendUnescaped appends the contents of a string token.
func appendUnescaped(dst, token []byte) ([]byte, error) {
	for text := token[1 : len(token)-1]; ; {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...), nil
		}
		dst, text = append(dst, text[:i]...), text[i:]
		if text[1] != 'u' {
			dst = append(dst, escaped[strings.IndexByte(escapes, text[1])])
			text = text[2:]
			continue
		}
		r := codeUnit(text)
		text = text[codeUnitLength:]
		if r == 0 {
			return nil, pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
				WithDetail(`\u0000 cannot be converted to text.`)
		}
		if utf16.IsSurrogate(r) {
			if r = utf16.DecodeRune(r, codeUnit(text)); r == utf8.RuneError {
				return nil, errSyntax("Unicode low surrogate must follow a high surrogate.")
			}
			text = text[codeUnitLength:]
		}
		dst = utf8.AppendRune(dst, r)
	}
}
