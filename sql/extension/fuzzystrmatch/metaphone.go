package fuzzystrmatch

import (
	"strings"

	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

func metaphone(text, limit vector.Value) (vector.Value, error) {
	switch {
	case len(text.Bytes) == 0:
		return text, nil
	case len(text.Bytes) > maxLength:
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "argument exceeds the maximum length of %d bytes", maxLength)
	case limit.Word > maxLength:
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "output exceeds the maximum length of %d bytes", maxLength)
	case limit.Word <= 0:
		return vector.Null, pgerr.New(pgerr.ZeroLengthCharacterString, "output cannot be empty string")
	}
	p := place{word: string(locale.ASCII.AppendUpper(nil, text.Bytes))}
	for p.at < len(p.word) && !isLetter(p.word[p.at]) {
		p.at++
	}
	code, read := p.opening()
	for p.at += read; p.at < len(p.word) && len(code) < int(limit.Word); p.at += read {
		sound := ""
		if read = 1; isLetter(p.letter(0)) && (p.letter(0) != p.letter(-1) || p.letter(0) == 'C') {
			sound, read = p.sound()
		}
		code += sound
	}
	return vector.StringValue(code[:min(len(code), int(limit.Word))]), nil
}

// place is a letter of a word in upper case.
type place struct {
	word string
	at   int
}

const vowels, softeners = "AEIOU", "EIY"

// letter returns the one at a distance, or 0.
func (p place) letter(offset int) byte {
	if i := p.at + offset; i >= 0 && i < len(p.word) {
		return p.word[i]
	}
	return 0
}

func (p place) among(offset int, letters string) bool {
	return strings.IndexByte(letters, p.letter(offset)) >= 0
}

func (p place) starts(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(p.word[p.at:], prefix) {
			return true
		}
	}
	return false
}

// opening gives the sound of letters that have another at the start of a word, and their number.
func (p place) opening() (sound string, read int) {
	switch {
	case p.starts("AE", "GN", "KN", "PN", "WR", "WH"):
		return string(p.letter(1)), 2
	case p.starts("W") && p.among(1, vowels):
		return "W", 2
	case p.starts("X"):
		return "S", 1
	case p.among(0, vowels):
		return string(p.letter(0)), 1
	}
	return "", 0
}

// sound gives that of the letters at hand, in which X is "sh" and 0 is "th", and their number.
func (p place) sound() (sound string, read int) {
	switch c := p.letter(0); {
	case c == 'C':
		return p.soundOfC()
	case c == 'G':
		return p.soundOfG()
	case p.among(0, vowels), c == 'B' && p.letter(-1) == 'M', c == 'K' && p.letter(-1) == 'C',
		p.among(0, "HWY") && !p.among(1, vowels), c == 'H' && p.among(-1, "CGPST"):
		return "", 1
	case p.starts("DG") && p.among(2, softeners):
		return "J", 2
	case p.starts("PH"), c == 'V':
		return "F", 1
	case p.starts("SIO", "SIA", "TIO", "TIA"):
		return "X", 1
	case p.starts("SH"):
		return "X", 2
	case p.starts("SCHW"):
		return "X", 3
	case p.starts("TH"):
		return "0", 2
	case c == 'X':
		return "KS", 1
	case p.among(0, "DQZ"):
		return string("TKS"[strings.IndexByte("DQZ", c)]), 1
	default:
		return string(c), 1
	}
}

func (p place) soundOfC() (sound string, read int) {
	switch {
	case p.starts("CIA"):
		return "X", 2
	case p.among(1, softeners) && p.letter(-1) == 'S':
		return "", 1
	case p.among(1, softeners):
		return "S", 1
	case p.starts("CHR"), p.starts("CH") && p.letter(-1) == 'S':
		return "K", 2
	case p.starts("CH"):
		return "X", 2
	}
	return "K", 1
}

func (p place) soundOfG() (sound string, read int) {
	switch {
	case p.starts("GH") && (p.among(-3, "BDH") || p.letter(-4) == 'H'):
		return "", 1
	case p.starts("GH"):
		return "F", 2
	case p.starts("GNED"), p.starts("GN") && !isLetter(p.letter(2)):
		return "", 1
	case p.among(1, softeners) && p.letter(-1) != 'G':
		return "J", 1
	}
	return "K", 1
}
