package pgtrgm

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/locale"
)

// Trigram stands for three characters, in 24 bits: their bytes if they are ASCII, and otherwise a part of their checksum.
type Trigram uint32

func trigramOf(a, b, c rune) Trigram {
	if a|b|c < utf8.RuneSelf {
		return Trigram(a<<16 | b<<8 | c)
	}
	// PostgreSQL's checksum reads the usual table from the other end.
	sum := ^uint32(0)
	for _, char := range utf8.AppendRune(utf8.AppendRune(utf8.AppendRune(make([]byte, 0, 3*utf8.UTFMax), a), b), c) {
		sum = crc32.IEEETable[byte(sum>>24)^char] ^ sum<<8
	}
	sum = ^sum
	return Trigram(sum&0xff<<16 | sum&0xff00 | sum>>16&0xff)
}

// String spells it as show_trgm does.
func (t Trigram) String() string {
	chars := []byte{byte(t >> 16), byte(t >> 8), byte(t)}
	if slices.ContainsFunc(chars, func(c byte) bool { return c >= utf8.RuneSelf || c != ' ' && !locale.IsAlnum(rune(c)) }) {
		return fmt.Sprintf("0x%06x", uint32(t))
	}
	return string(chars)
}

// window makes the trigrams of words, a character at a time. A word has two spaces before it, and one after.
type window struct {
	trigrams []Trigram
	// a and b are the last two characters, or 0 where they are not known.
	a, b rune
}

func (w *window) add(c rune) {
	if locale.IsAlnum(c) {
		c = unicode.ToLower(c)
	} else if c = ' '; w.b == ' ' {
		return
	}
	if w.a != 0 {
		w.trigrams = append(w.trigrams, trigramOf(w.a, w.b, c))
	}
	if w.a, w.b = w.b, c; c == ' ' {
		w.a = ' '
	}
}

// appendInOrder appends a text's trigrams as they occur.
func appendInOrder(dst []Trigram, text []byte) []Trigram {
	w := window{dst, ' ', ' '}
	for _, c := range string(text) {
		w.add(c)
	}
	w.add(' ')
	return w.trigrams
}

func distinctFrom(all []Trigram, start int) []Trigram {
	slices.Sort(all[start:])
	return all[:start+len(slices.Compact(all[start:]))]
}

// AppendTrigrams appends the distinct trigrams of a text, in order.
func AppendTrigrams(dst []Trigram, text []byte) []Trigram {
	return distinctFrom(appendInOrder(dst, text), len(dst))
}

// AppendLikeTrigrams appends, in order, the distinct trigrams that every text has which matches a pattern of LIKE or ILIKE.
// The escape character is the backslash. A pattern such as %ab% requires none.
func AppendLikeTrigrams(dst []Trigram, pattern []byte) []Trigram {
	w, escaped := window{dst, ' ', ' '}, false
	for _, c := range bytes.Runes(pattern) {
		switch {
		case !escaped && c == '\\':
			escaped = true
		case !escaped && (c == '%' || c == '_'):
			w.a, w.b = 0, 0
		default:
			w.add(c)
			escaped = false
		}
	}
	w.add(' ')
	return distinctFrom(w.trigrams, len(dst))
}
