package regex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// preference is which of its possible matches a part of a pattern takes.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

// clashes reports whether one is for the longest and the other for the shortest.
func (p preference) clashes(other preference) bool { return p|other == longest|shortest }

// fragment is part of a pattern. One that has capturing groups also has the structure by which its match is divided among them.
type fragment struct {
	// source is in Go's syntax.
	source  string
	prefers preference
	// mixed is set if its parts differ in what they prefer.
	mixed bool
	// repeats is the greatest product of nested counts.
	repeats int

	form  form
	parts []*fragment
	// number is that of a capture, or the most rounds of an iteration.
	number int

	automaton *automaton // once it is needed
}

type form uint8

const (
	// An opaque fragment has no capturing group.
	opaque form = iota
	capture
	// A concatenation has two parts.
	concatenation
	alternation
	// An iteration has one part, which it may match no times.
	iteration
)

// unbounded is the most rounds of * and +.
const unbounded = -1

func plain(source string) *fragment { return &fragment{source: source} }

func (f *fragment) captures() bool { return f.form != opaque }

// combined returns a fragment that prefers what the first of its parts with a preference does.
func combined(source string, form form, parts ...*fragment) *fragment {
	f := &fragment{source: source}
	for _, part := range parts {
		f.mixed = f.mixed || part.mixed || f.prefers.clashes(part.prefers)
		f.prefers, f.repeats = cmp.Or(f.prefers, part.prefers), max(f.repeats, part.repeats)
	}
	if form == capture || slices.ContainsFunc(parts, (*fragment).captures) {
		f.form, f.parts = form, parts
	}
	return f
}

// preferring gives a fragment a preference of its own.
func (f *fragment) preferring(p preference) *fragment {
	f.mixed, f.prefers = f.mixed || p.clashes(f.prefers), cmp.Or(p, f.prefers)
	return f
}

func sources(parts []*fragment, separator string) string {
	all := make([]string, len(parts))
	for i, part := range parts {
		all[i] = part.source
	}
	return strings.Join(all, separator)
}

// branch joins some pieces. Neighbours that capture nothing and agree in their preference take their text as one, as in PostgreSQL.
func branch(pieces []*fragment) *fragment {
	source := sources(pieces, "")
	var segments []*fragment
	for len(pieces) > 0 {
		n, prefers := 0, indifferent
		for ; n < len(pieces) && !pieces[n].captures() && !pieces[n].mixed && !prefers.clashes(pieces[n].prefers); n++ {
			prefers = cmp.Or(prefers, pieces[n].prefers)
		}
		if n > 0 {
			segments = append(segments, combined(sources(pieces[:n], ""), opaque, pieces[:n]...))
		}
		if n < len(pieces) {
			segments = append(segments, pieces[n])
			n++
		}
		pieces = pieces[n:]
	}
	rest := plain("")
	for i, segment := range slices.Backward(segments) {
		if i == len(segments)-1 {
			rest = segment
		} else {
			rest = combined(source[len(source)-len(segment.source)-len(rest.source):], concatenation, segment, rest)
		}
	}
	return rest
}

// maxNestedRepeats is the greatest product of counts that package syntax takes.
const maxNestedRepeats = 1000

// outgrowsSyntax reports whether so many rounds must be written out.
func (f *fragment) outgrowsSyntax(least, most int) bool {
	return max(f.repeats, 1)*max(least, most) > maxNestedRepeats
}

// times returns an opaque fragment for some rounds of an atom.
func (f *fragment) times(least, most int, prefers preference) *fragment {
	all, lazily := &fragment{prefers: f.prefers, mixed: f.mixed, repeats: f.repeats}, ""
	if prefers == shortest { // which only the backtracker reads
		lazily = "?"
	}
	switch written := f.outgrowsSyntax(least, most); {
	case written && most == unbounded:
		all.source = strings.Repeat(f.source, least) + f.source + "*" + lazily
	case written:
		all.source = strings.Repeat(f.source, least) + strings.Repeat("(?:"+f.source, most-least) + strings.Repeat(")?"+lazily, most-least)
	case most == unbounded:
		all.source, all.repeats = fmt.Sprintf("%s{%d,}%s", f.source, least, lazily), max(f.repeats, 1)*max(least, 1)
	default:
		all.source, all.repeats = fmt.Sprintf("%s{%d,%d}%s", f.source, least, most, lazily), max(f.repeats, 1)*max(most, 1)
	}
	return all.preferring(prefers)
}

// repeated is times with the atom's groups, which keep what they matched in the last round.
func (f *fragment) repeated(least, most int, prefers preference) *fragment {
	all := f.times(least, most, prefers)
	switch {
	case most == 0:
		all.prefers, all.mixed = indifferent, false
	case !f.captures():
	case least == 0:
		all.form, all.parts, all.number = iteration, []*fragment{f}, most
	default:
		all.form, all.parts = concatenation, []*fragment{f.times(least-1, max(most-1, unbounded), prefers), f}
	}
	return all
}

func (f *fragment) afterAnyText() *fragment { return plain("(?s:.*)(?:" + f.source + ")") }
