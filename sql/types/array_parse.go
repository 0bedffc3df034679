package types

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// arrayParser reads the text form of an array. Its methods report whether the text is well formed.
type arrayParser struct {
	rest []byte
	// lengths has that of each depth met so far. Elements are all at the last.
	lengths []int32
	deepest bool
	texts   [][]byte // nil for NULL
}

var boundsPrefix = regexp.MustCompile(`^\s*\[(?:([+-]?\d+):)?([+-]?\d+)\]`)

func (arrayCodec) ParseText(text []byte, t Type, f *Format) (vector.Value, error) {
	malformed := func() (vector.Value, error) {
		return vector.Null, pgerr.New(pgerr.InvalidTextRepresentation, `malformed array literal: "%s"`, text)
	}
	p := &arrayParser{rest: text}
	declared, err := p.bounds()
	if err != nil {
		return vector.Null, err
	}
	if len(declared) > 0 && !p.take('=') || !p.take('{') || !p.nested(0) || len(bytes.Trim(p.rest, whitespace)) > 0 {
		if len(p.lengths) > MaxDimensions {
			return vector.Null, errTooManyDimensions
		}
		return malformed()
	}
	a := Array{Dimensions: declared}
	if declared == nil {
		for _, length := range p.lengths {
			a.Dimensions = append(a.Dimensions, Dimension{length, 1})
		}
	} else if !slices.EqualFunc(declared, p.lengths, func(d Dimension, length int32) bool { return d.Length == length }) {
		return malformed()
	}
	for _, text := range p.texts {
		element := vector.Null
		if text != nil {
			if element, err = t.Element().ParseText(text, f); err != nil {
				return vector.Null, err
			}
		}
		a.Elements = append(a.Elements, element)
	}
	return a.Value(), nil
}

// bounds reads a prefix such as [0:2][1:3].
func (p *arrayParser) bounds() (dimensions []Dimension, err error) {
	for p.peek() == '[' {
		match := boundsPrefix.FindSubmatch(p.rest)
		if match == nil {
			break
		}
		lower, upper := int64(1), int64(0)
		if match[1] != nil {
			lower, err = strconv.ParseInt(string(match[1]), 10, 32)
		}
		if err == nil {
			upper, err = strconv.ParseInt(string(match[2]), 10, 32)
		}
		switch {
		case err != nil || upper == math.MaxInt32 || upper-lower >= math.MaxInt32:
			return nil, pgerr.New(pgerr.ProgramLimitExceeded, "array bound is out of range")
		case upper < lower:
			return nil, pgerr.New(pgerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
		case len(dimensions) == MaxDimensions:
			return nil, errTooManyDimensions
		}
		dimensions = append(dimensions, Dimension{int32(upper - lower + 1), int32(lower)})
		p.rest = p.rest[len(match[0]):]
	}
	return dimensions, nil
}

// peek skips space, and returns the next byte, or 0 at the end.
func (p *arrayParser) peek() byte {
	if p.rest = bytes.TrimLeft(p.rest, whitespace); len(p.rest) == 0 {
		return 0
	}
	return p.rest[0]
}

func (p *arrayParser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// nested reads what follows an opening brace.
func (p *arrayParser) nested(depth int) bool {
	first := depth == len(p.lengths)
	if first {
		p.lengths = append(p.lengths, 0)
		if p.deepest || depth == MaxDimensions {
			return false
		}
	}
	var length int32
	for ; !p.take('}'); length++ {
		if length > 0 && !p.take(',') {
			return false
		}
		if p.take('{') {
			if !p.nested(depth + 1) {
				return false
			}
		} else if p.deepest = true; depth != len(p.lengths)-1 || !p.element() {
			return false
		}
	}
	if first {
		p.lengths[depth] = length
	}
	return p.lengths[depth] == length
}

func (p *arrayParser) element() bool {
	text, quoted := []byte{}, p.take('"')
	kept := 0 // how much of text is safe from trimming
	for len(p.rest) > 0 {
		switch c := p.rest[0]; {
		case c == '\\' && len(p.rest) > 1:
			text, p.rest = append(text, p.rest[1]), p.rest[2:]
			kept = len(text)
		case quoted && c == '"':
			p.texts, p.rest = append(p.texts, text), p.rest[1:]
			return true
		case quoted || !strings.ContainsRune(`{},"`, rune(c)):
			text, p.rest = append(text, c), p.rest[1:]
		default:
			text = text[:max(kept, len(bytes.TrimRight(text, whitespace)))]
			wellFormed := len(text) > 0
			if kept == 0 && bytes.EqualFold(text, []byte("null")) {
				text = nil
			}
			p.texts = append(p.texts, text)
			return wellFormed
		}
	}
	return false
}
