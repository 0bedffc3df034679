package regex

import (
	"regexp/syntax"
	"strconv"
	"strings"
)

// lookaround is a constraint on the text before or after a place, which has an automaton of its own.
// Package syntax knows no such thing, so the translator writes an empty group in its place, and names that by its number.
type lookaround struct {
	// sought is what must match from the place on, or else any text and then what must end there.
	sought          *fragment
	behind, negated bool
	// scanned says that the automaton of a lookbehind has marked its ends in the text at hand.
	scanned bool
}

const lookaroundName = "look"

// lookaroundsOf returns the number of the lookaround that each group of a tree stands for, or -1.
func lookaroundsOf(tree *syntax.Regexp) (numbers []int) {
	for _, name := range tree.CapNames() {
		number := -1
		if digits, found := strings.CutPrefix(name, lookaroundName); found {
			number, _ = strconv.Atoi(digits) // the translator wrote it
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// holds tests a lookaround at a place. One pass over the text serves a lookbehind for all places.
func (p *program) holds(number, at int) bool {
	look := &p.lookarounds[number]
	a := p.automatonOf(look.sought)
	if !look.behind {
		return a.end(at, len(p.text), shortest) >= 0 != look.negated
	} else if !look.scanned {
		a.markEnds(0, len(p.text))
		look.scanned = true
	}
	return (at/64 < len(a.ends) && a.ends[at/64]>>(at%64)&1 != 0) != look.negated
}

// forgetText comes before the first search of another text.
func (p *program) forgetText() {
	for i := range p.lookarounds {
		p.lookarounds[i].scanned = false
	}
}

// question stands for the state after a character, where that depends on a lookaround.
// Each answer leads to a copy of the state before the character, which knows that answer.
type question struct {
	lookaround int
	given      [2]*state
}

// The answers that a state knows, a byte for each lookaround.
const (
	unasked = iota
	answeredNo
	answeredYes
)

// answer returns the copy of a state that knows how a question turns out at a place.
func (a *automaton) answer(from *state, q *question, at int) *state {
	which := 0
	if a.holds(q.lookaround, at) {
		which = 1
	}
	if q.given[which] == nil {
		answers := make([]byte, len(a.lookarounds))
		copy(answers, from.answers)
		answers[q.lookaround] = byte(answeredNo + which)
		q.given[which] = a.stateOf(from.pcs, from.before, false, answers)
	}
	return q.given[which]
}
