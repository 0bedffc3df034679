package regex

import (
	"context"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// program is one translation of a pattern, and the state of a search with it.
type program struct {
	whole *fragment
	// anywhere is whole after any text. It is nil if that can match only at the start.
	anywhere    *fragment
	groups      int
	lookarounds []lookaround
	// wide says that words have letters beyond ASCII.
	wide bool
	// slow is set for a pattern that no automaton can match.
	slow *backtracker

	automata                 []*automaton
	instructions, stateBytes int

	ctx  context.Context
	text []byte
	err  error
}

// maxInstructions bounds the size of all of a pattern's automata.
const maxInstructions = 2 << 20

func compile(pattern string, flags Flags) (_ *program, classifies bool, err error) {
	t := translator{Flags: flags, rest: pattern}
	p := &program{whole: t.translate(), wide: flags.wide, ctx: context.Background()}
	if t.err != nil {
		return nil, false, t.err
	}
	if p.groups, p.lookarounds = len(t.closed), t.lookarounds; t.backtracks {
		p.slow, err = newBacktracker(p)
		return p, t.classifies, err
	}
	if p.automatonOf(p.whole).prog.StartCond()&syntax.EmptyBeginText == 0 {
		p.anywhere = p.whole.afterAnyText()
	}
	return p, t.classifies, p.err
}

// automatonOf returns one that matches nothing, if the pattern has grown too large.
func (p *program) automatonOf(f *fragment) *automaton {
	if f.automaton != nil {
		return f.automaton
	}
	tree, err := syntax.Parse(f.source, syntax.Perl)
	if err != nil || p.instructions > maxInstructions {
		tree, p.err = &syntax.Regexp{Op: syntax.OpNoMatch}, errTooComplex
	}
	f.automaton = newAutomaton(p, tree)
	p.automata, p.instructions = append(p.automata, f.automaton), p.instructions+len(f.automaton.prog.Inst)
	return f.automaton
}

// charge counts the memory of a state. A scan under way can go on from one that has been forgotten.
func (p *program) charge(bytes int) {
	if p.stateBytes += bytes; p.stateBytes > maxStateBytes {
		p.stateBytes = 0
		for _, a := range p.automata {
			a.forget()
		}
	}
}

// letGo follows a search, so that a cached pattern does not keep a large text.
func (p *program) letGo() { p.text = nil }

func (p *program) stopped() bool { return p.err != nil || p.ctx.Err() != nil }

// firstEnd is where the first match to end does so, of those that start at or after a place. It is -1 if there is none.
func (p *program) firstEnd(from int) int {
	if p.anywhere != nil {
		return p.automatonOf(p.anywhere).end(from, len(p.text), shortest)
	}
	return p.automatonOf(p.whole).end(from, len(p.text), shortest)
}

// find is Regex.Find.
func (p *program) find(from int) []int {
	lastStart := from
	if p.anywhere != nil { // a text with no match takes one pass, and not one for each start
		lastStart = p.firstEnd(from)
		from = p.anywhere.automaton.lastAlone // there, only the "any text" was still matching
	}
	whole := p.automatonOf(p.whole)
	for start := from; start <= lastStart && !p.stopped(); start++ {
		if start < len(p.text) && !utf8.RuneStart(p.text[start]) {
			continue
		}
		if end := whole.end(start, len(p.text), p.whole.prefers); end >= 0 {
			match := slices.Repeat([]int{-1}, 2+2*p.groups)
			match[0], match[1] = start, end
			p.divide(p.whole, start, end, match)
			return match
		}
	}
	return nil
}
