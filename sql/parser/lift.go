package parser

import (
	"math"
	"strings"
)

// LiteralClass is as much of a literal as decides its type.
type LiteralClass uint8

// The classes.
const (
	Int4Literal    LiteralClass = iota // digits alone, at most 2147483647
	Int8Literal                        // digits alone, within int64
	NumericLiteral                     // any other decimal number
	StringLiteral                      // an ordinary quoted string
)

// firstMarker plus a class stands for a literal in a key. UTF-8 never uses these bytes.
const firstMarker = 0xf8

// Literal is a constant that Lift took out of a statement.
type Literal struct {
	Start, End int32 // bytes in the text, with the quotes and without any sign
	Class      LiteralClass
}

// Text returns the literal's unquoted contents, given the text that it was lifted from.
func (l Literal) Text(text string) string {
	if l.Class != StringLiteral {
		return text[l.Start:l.End]
	}
	return strings.ReplaceAll(text[l.Start+1:l.End-1], "''", "'")
}

// What a byte can be part of.
const (
	charDigit = 1 << iota
	charLetter
	charDollar
	charSpace
	charName = charDigit | charLetter | charDollar
)

var chars = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c >= '0' && c <= '9':
			table[c] = charDigit
		case c|0x20 >= 'a' && c|0x20 <= 'z', c == '_', c >= 0x80:
			table[c] = charLetter
		case c == '$':
			table[c] = charDollar
		case strings.IndexByte(spaces, byte(c)) >= 0:
			table[c] = charSpace
		}
	}
	return table
}()

// Lift makes a plan-cache key without parsing. It appends to key the text with a marker for
// each plain number and string, and appends those to literals. Texts with equal keys have
// the same tokens but for the values of those literals.
//
// It reports false for several statements, and for any syntax that it is not sure of.
// The slices then come back at the lengths they were given.
func Lift(key []byte, literals []Literal, text string) ([]byte, []Literal, bool) {
	keyLen, literalCount := len(key), len(literals)
	if len(text) > math.MaxInt32 || !wellEncoded(text) {
		return key, literals, false
	}
	copied := 0
	for i := skipBlank(text, 0); i != len(text); {
		if i == unsure {
			return key[:keyLen], literals[:literalCount], false
		}
		end, class, literal := nextToken(text, i)
		if literal && end != unsure {
			key = append(append(key, text[copied:i]...), firstMarker+byte(class))
			literals = append(literals, Literal{Start: int32(i), End: int32(end), Class: class})
			copied = end
		}
		if i = end; i != unsure {
			i = skipBlank(text, i)
		}
	}
	return append(key, text[copied:]...), literals, true
}

// unsure takes the place of a position where lifting must give up.
const unsure = -1

// nextToken finds the end of the token at i. An operator counts as one token a byte.
func nextToken(text string, i int) (end int, class LiteralClass, literal bool) {
	switch c := text[i]; {
	case chars[c] == charLetter:
		end = skip(text, i+1, charName)
		if end == i+1 && prefixesQuote(c, text[end:]) {
			end = unsure
		}
	case chars[c] == charDigit, c == '.' && chars[peek(text, i+1)] == charDigit:
		end, class = skipNumber(text, i)
		literal = true
	case c == '\'':
		end, class, literal = skipQuoted(text, i), StringLiteral, true
		if end != unsure && peek(text, skipBlank(text, end)) == '\'' { // it may continue this string
			end = unsure
		}
	case c == '"':
		end = skipQuoted(text, i)
	case c == '$', c == '.' && peek(text, i+1) == '.', c == ';' && skipBlank(text, i+1) != len(text):
		end = unsure
	default:
		end = i + 1
	}
	return end, class, literal
}

// peek is the byte at i, or NUL outside the text.
func peek(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func skip(text string, i int, set uint8) int {
	for i < len(text) && chars[text[i]]&set != 0 {
		i++
	}
	return i
}

// prefixesQuote reports whether a lone letter changes the meaning of a quote at the start of rest.
func prefixesQuote(letter byte, rest string) bool {
	switch letter | 0x20 {
	case 'b', 'e', 'n', 'x':
		return peek(rest, 0) == '\''
	case 'u':
		return strings.HasPrefix(rest, "&'") || strings.HasPrefix(rest, `&"`)
	}
	return false
}

func skipQuoted(text string, i int) int {
	for quote := text[i]; peek(text, i) == quote; {
		n := strings.IndexByte(text[i+1:], quote)
		if n < 0 {
			return unsure
		}
		i += n + 2
	}
	return i
}

func skipNumber(text string, start int) (int, LiteralClass) {
	i := skip(text, start, charDigit)
	class := integerClass(text[start:i])
	if peek(text, i) == '.' {
		i, class = skip(text, i+1, charDigit), NumericLiteral
	}
	if peek(text, i)|0x20 == 'e' {
		exponent := i + 1
		if sign := peek(text, exponent); sign == '+' || sign == '-' {
			exponent++
		}
		if end := skip(text, exponent, charDigit); end > exponent {
			i, class = end, NumericLiteral
		}
	}
	if next := peek(text, i); next == '.' || chars[next]&charName != 0 {
		return unsure, class
	}
	return i, class
}

func integerClass(digits string) LiteralClass {
	const maxInt4, maxInt8 = "2147483647", "9223372036854775807"
	if len(digits) < len(maxInt4) {
		return Int4Literal
	}
	digits = strings.TrimLeft(digits, "0")
	within := func(limit string) bool {
		return len(digits) < len(limit) || len(digits) == len(limit) && digits <= limit
	}
	switch {
	case within(maxInt4):
		return Int4Literal
	case within(maxInt8):
		return Int8Literal
	}
	return NumericLiteral
}

// skipBlank passes over space and comments.
func skipBlank(text string, i int) int {
	for i != unsure {
		i = skip(text, i, charSpace)
		switch c := peek(text, i); {
		case c == '-' && peek(text, i+1) == '-':
			n := strings.IndexAny(text[i:], "\n\r")
			if n < 0 {
				return len(text)
			}
			i += n
		case c == '/' && peek(text, i+1) == '*':
			i = skipBlockComment(text, i)
		default:
			return i
		}
	}
	return unsure
}

func skipBlockComment(text string, i int) int {
	for depth := 0; i+1 < len(text); {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+2
		case "*/":
			depth, i = depth-1, i+2
			if depth == 0 {
				return i
			}
		default:
			i++
		}
	}
	return unsure
}
