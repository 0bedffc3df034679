// Package numformat writes and reads numbers by the templates of to_char and to_number, in the C locale.
package numformat

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Template is a parsed template.
type Template struct {
	parts []part
	// before and after count the digit positions around the point, and shift those after a V.
	before, after, shift int
	// padFrom is the first position that is padded with zeros, or -1. padTo is just past the last 0.
	padFrom, padTo int
	// signAfter counts the digit positions ahead of an S.
	signAfter int

	point, compact, shifted, anchored, plus, minus, brackets, roman, scientific bool
}

// part is a pattern in upper case, or else literal text.
type part struct{ pattern, text string }

var patterns = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")

// Parse reads a template.
func Parse(text string) (*Template, error) {
	t, quoted := &Template{padFrom: -1}, false
	for text = strings.Clone(text); text != ""; {
		i := slices.IndexFunc(patterns, func(p string) bool {
			return strings.HasPrefix(text, p) || strings.HasPrefix(text, strings.ToLower(p))
		})
		next := part{text: text[:1]}
		switch {
		case text[0] == '"':
			quoted, text = !quoted, text[1:]
			continue
		case text[0] == '\\' && len(text) > 1 && (quoted || text[1] == '"'):
			next.text, text = text[1:2], text[1:]
		case i >= 0 && !quoted:
			next = part{patterns[i], text[:len(patterns[i])]}
			if problem := t.conflict(next.pattern); problem != "" {
				return nil, pgerr.New(pgerr.SyntaxError, "%s", problem)
			}
			t.note(next.pattern)
		}
		t.parts, text = append(t.parts, next), text[len(next.text):]
	}
	return t, nil
}

// conflict says why a pattern cannot follow those noted so far, if it cannot.
func (t *Template) conflict(p string) string {
	isPoint, signed := p == "." || p == "D", t.plus || t.minus
	switch {
	case t.scientific && p == "EEEE":
		return `cannot use "EEEE" twice`
	case t.scientific:
		return `"EEEE" must be the last pattern used`
	case t.brackets && (p == "9" || p == "0"):
		return `"` + p + `" must be ahead of "PR"`
	case isPoint && t.point:
		return "multiple decimal points"
	case isPoint && t.shifted, p == "V" && t.point:
		return `cannot use "V" and decimal point together`
	case p == "S" && t.anchored:
		return `cannot use "S" twice`
	case p == "S" && (signed || t.brackets):
		return `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case t.anchored && (p == "MI" || p == "PL" || p == "SG"):
		return `cannot use "S" and "` + p + `" together`
	case p == "PR" && (signed || t.anchored):
		return `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	case p == "EEEE" && (signed || t.compact || t.anchored || t.brackets || t.roman || t.shifted):
		return `"EEEE" is incompatible with other formats`
	}
	return ""
}

func (t *Template) note(pattern string) {
	switch pattern {
	case "9", "0":
		if pattern == "0" && t.padFrom < 0 && !t.point {
			t.padFrom = t.before
		}
		switch {
		case t.shifted && pattern == "9":
			t.shift++
		case t.point:
			t.after++
		default:
			t.before++
		}
		if pattern == "0" {
			t.padTo = t.before + t.after
		}
	case ".", "D":
		t.point = true
	case "S":
		t.anchored, t.signAfter = true, t.before
		if t.point {
			t.signAfter = -1
		}
	case "FM":
		t.compact = true
	case "MI":
		t.minus = true
	case "PL":
		t.plus = true
	case "SG":
		t.plus, t.minus = true, true
	case "PR":
		t.brackets = true
	case "RN":
		t.roman = true
	case "V":
		t.shifted = true
	case "EEEE":
		t.scientific = true
	}
}
