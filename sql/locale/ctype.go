package locale

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Ctype says which characters have a case, and which are letters.
type Ctype uint8

// The ctypes.
const (
	// ASCII is that of the locale C.
	ASCII Ctype = iota
	// Unicode maps each character to one other, as C.UTF-8 does.
	Unicode
	// Full is that of ICU, where a character may become several: ß gives SS.
	Full
	// Turkic is Full with a dotted and a dotless I.
	Turkic
)

// IsLetter reports whether r is in the class alpha. Beyond ASCII, that has digits and the vowel signs of Indic scripts too.
func IsLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return uint32(r|0x20-'a') < 26
	}
	return unicode.In(r, Letters...)
}

// Letters are the tables of IsLetter, for characters beyond ASCII.
var Letters = []*unicode.RangeTable{unicode.L, unicode.Nl, unicode.Nd, unicode.Other_Alphabetic}

// IsAlnum reports whether r is a letter or a digit.
func IsAlnum(r rune) bool { return uint32(r-'0') < 10 || IsLetter(r) }

func lowerByte(c byte) byte {
	if c-'A' < 26 {
		c += 'a' - 'A'
	}
	return c
}

func upperByte(c byte) byte {
	if c-'a' < 26 {
		c -= 'a' - 'A'
	}
	return c
}

// AppendLower appends text in lower case.
func (c Ctype) AppendLower(dst, text []byte) []byte {
	start, seen := len(dst), byte(0)
	for _, b := range text {
		dst, seen = append(dst, lowerByte(b)), seen|b
	}
	switch {
	case c.isPlain(seen):
		return dst
	case c == Unicode:
		return appendMapped(dst[:start], text, unicode.LowerCase)
	}
	return append(dst[:start], cases.Lower(c.language()).Bytes(text)...)
}

// AppendUpper appends text in upper case.
func (c Ctype) AppendUpper(dst, text []byte) []byte {
	start, seen := len(dst), byte(0)
	for _, b := range text {
		dst, seen = append(dst, upperByte(b)), seen|b
	}
	switch {
	case c.isPlain(seen):
		return dst
	case c == Unicode:
		return appendMapped(dst[:start], text, unicode.UpperCase)
	}
	return append(dst[:start], cases.Upper(c.language()).Bytes(text)...)
}

// isPlain reports whether the rules of ASCII are enough for a text, given the union of its bytes' bits.
func (c Ctype) isPlain(bits byte) bool { return c == ASCII || bits < utf8.RuneSelf && c != Turkic }

func (c Ctype) language() language.Tag {
	if c == Turkic {
		return language.Turkish
	}
	return language.Und
}

func appendMapped(dst, text []byte, to int) []byte {
	for _, r := range string(text) {
		dst = utf8.AppendRune(dst, unicode.To(to, r))
	}
	return dst
}

// AppendInitcap appends text with the first letter of each word in upper case, and the others in lower.
func (c Ctype) AppendInitcap(dst, text []byte) []byte {
	if c >= Full {
		return append(dst, cases.Title(c.language()).Bytes(text)...)
	}
	inWord := false
	for _, r := range string(text) {
		known := c == Unicode || r < utf8.RuneSelf
		if known && inWord {
			r = unicode.ToLower(r)
		} else if known {
			r = unicode.ToUpper(r)
		}
		dst, inWord = utf8.AppendRune(dst, r), known && IsAlnum(r)
	}
	return dst
}
