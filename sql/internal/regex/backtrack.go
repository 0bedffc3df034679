package regex

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Package syntax has no back references, and the libraries that do take the first match and not the longest.
// So the translator writes each as a named group, and a pattern that has any is run here, from its syntax tree.

// The names of such groups, which a number follows.
const backReference, foldedReference = "same", "alike"

// The bounds on the search from one start.
const (
	maxSteps = 10_000_000
	maxCalls = 500_000 // that are in progress
)

// backtracker tries every way of matching a pattern.
type backtracker struct {
	*program
	tree *syntax.Regexp
	// numbers has the number of each group that captures, by its number in the tree.
	numbers map[int]int

	spans        []int // of the groups
	steps, calls int
	// limit is the last place at which a better match could end.
	limit int
}

func newBacktracker(p *program) (*backtracker, error) {
	tree, err := syntax.Parse(p.whole.source, syntax.Perl)
	if err != nil {
		return nil, errTooComplex
	}
	b := &backtracker{program: p, tree: tree, numbers: map[int]int{}}
	for i, name := range tree.CapNames() {
		if name == "" {
			b.numbers[i] = len(b.numbers)
		}
	}
	if len(b.numbers) != 1+p.groups { // a count has been written out
		return nil, errTooComplex
	}
	return b, nil
}

// find is Regex.Find. With anyWillDo it takes the first match that it comes to.
func (b *backtracker) find(from int, anyWillDo bool) (best []int) {
	text, wantsShortest := b.text, b.whole.prefers == shortest
	b.spans = slices.Repeat([]int{-1}, 2*len(b.numbers))
	for start := from; start <= len(text) && best == nil && !b.stopped(); start++ {
		if start < len(text) && !utf8.RuneStart(text[start]) {
			continue
		}
		b.steps, b.limit = 0, len(text)
		b.match(b.tree, start, func(end int) bool {
			if best == nil || end != best[1] && wantsShortest == (end < best[1]) {
				best = append(append(best[:0], start, end), b.spans[2:]...)
			}
			if wantsShortest {
				b.limit = best[1] - 1
			}
			return anyWillDo || !wantsShortest && end == len(text)
		})
	}
	return best
}

// match calls then with the end of each way that re matches at a place, until that returns true.
func (b *backtracker) match(re *syntax.Regexp, at int, then func(int) bool) bool {
	if b.steps++; b.steps > maxSteps || b.calls > maxCalls {
		b.err = errTooComplex
	}
	b.calls++
	done := b.stopped() || at <= b.limit && b.try(re, at, then)
	b.calls--
	return done
}

var assertions = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

func (b *backtracker) try(re *syntax.Regexp, at int, then func(int) bool) bool {
	switch re.Op {
	case syntax.OpNoMatch:
		return false
	case syntax.OpLiteral:
		return b.literal([]byte(string(re.Rune)), re.Flags&syntax.FoldCase != 0, at, then)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		r, size := utf8.DecodeRune(b.text[at:])
		return size > 0 && accepts(re, r) && then(at+size)
	case syntax.OpConcat:
		return b.sequence(re.Sub, at, then)
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return b.match(sub, at, then) })
	case syntax.OpStar:
		return b.repeat(re, 0, -1, at, then)
	case syntax.OpPlus:
		return b.repeat(re, 1, -1, at, then)
	case syntax.OpQuest:
		return b.repeat(re, 0, 1, at, then)
	case syntax.OpRepeat:
		return b.repeat(re, re.Min, re.Max, at, then)
	case syntax.OpCapture:
		return b.group(re, at, then)
	}
	before, after := rune(-1), rune(-1)
	if at > 0 {
		before = b.standIn(utf8.DecodeLastRune(b.text[:at]))
	}
	if at < len(b.text) {
		after = b.standIn(utf8.DecodeRune(b.text[at:]))
	}
	return assertions[re.Op]&^syntax.EmptyOpContext(before, after) == 0 && then(at)
}

// standIn returns a character that package syntax takes for the same kind of neighbour.
func (b *backtracker) standIn(r rune, _ int) rune { return neighbours[neighbourOf(r, b.wide)] }

func accepts(re *syntax.Regexp, r rune) bool {
	if re.Op != syntax.OpCharClass {
		return re.Op == syntax.OpAnyChar || r != '\n'
	}
	i, found := slices.BinarySearch(re.Rune, r) // the ends of the ranges, in order
	return found || i%2 == 1
}

func (b *backtracker) literal(wanted []byte, fold bool, at int, then func(int) bool) bool {
	found := b.text[at:min(len(b.text), at+len(wanted))]
	return (bytes.Equal(found, wanted) || fold && bytes.EqualFold(found, wanted)) && then(at+len(found))
}

func (b *backtracker) sequence(parts []*syntax.Regexp, at int, then func(int) bool) bool {
	if len(parts) == 0 {
		return then(at)
	}
	return b.match(parts[0], at, func(end int) bool { return b.sequence(parts[1:], end, then) })
}

// repeat matches at least so many times, and at most so many unless that is negative.
func (b *backtracker) repeat(re *syntax.Regexp, least, most, at int, then func(int) bool) bool {
	again := func() bool {
		return most != 0 && b.match(re.Sub[0], at, func(end int) bool {
			if end == at && least <= 0 { // another round would change nothing
				return then(end)
			}
			return b.repeat(re, least-1, most-1, end, then)
		})
	}
	if re.Flags&syntax.NonGreedy != 0 {
		return least <= 0 && then(at) || again()
	}
	return again() || least <= 0 && then(at)
}

func (b *backtracker) group(re *syntax.Regexp, at int, then func(int) bool) bool {
	name := strings.TrimRight(re.Name, "0123456789")
	n, _ := strconv.Atoi(re.Name[len(name):]) // the translator wrote it
	switch name {
	case lookaroundName:
		return b.holds(n, at) && then(at)
	case backReference, foldedReference:
		span := b.spans[2*n:]
		return span[0] >= 0 && b.literal(b.text[span[0]:span[1]], name == foldedReference, at, then)
	}
	span := b.spans[2*b.numbers[re.Cap]:][:2]
	return b.match(re.Sub[0], at, func(end int) bool {
		before := [2]int(span)
		span[0], span[1] = at, end
		done := then(end)
		copy(span, before[:])
		return done
	})
}
