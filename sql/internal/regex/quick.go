package regex

import (
	"regexp/syntax"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/threshold"
)

// quickMatcher runs the program that package regexp would, with the same result, several times as fast on usual patterns.
// It keeps no record of the states that it has tried, and takes a whole run of a repeated character at one step.
// So its time has no bound of its own: it gives up after a few steps for each byte, and package regexp takes over.
type quickMatcher struct {
	prog    *syntax.Prog
	longest bool
	// accepts has, for each instruction that takes a character, those of ASCII that it takes.
	accepts []*[256]bool
	// starts has the bytes with which a match may start.
	starts   [256]bool
	anchored bool
	// credit falls when it gives up, and rises when it does not. At 0 it is no longer tried.
	credit int

	text         []byte
	steps        int
	choices      []choice
	groups, best []int
}

// choice is what to try if the path at hand fails: instruction pc at each byte from last down to first.
// A negative pc instead restores group offset ^pc to that value.
type choice struct{ pc, first, last int }

const (
	stepsPerByte = 24
	fullCredit   = 64
)

// maxQuickText bounds a search, which cannot be interrupted.
var maxQuickText = threshold.Of(64<<10, 8)

// newQuickMatcher returns nil for a pattern that is too large to be worth it.
func newQuickMatcher(source string, longest bool) *quickMatcher {
	const maxInstructions = 500
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil
	}
	offsets := 2 * (tree.MaxCap() + 1)
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil || len(prog.Inst) > maxInstructions {
		return nil
	}
	m := &quickMatcher{
		prog: prog, longest: longest, accepts: make([]*[256]bool, len(prog.Inst)), anchored: prog.StartCond()&syntax.EmptyBeginText != 0,
		credit: fullCredit, groups: make([]int, offsets), best: make([]int, offsets),
	}
	for pc := range prog.Inst {
		switch inst := &prog.Inst[pc]; inst.Op {
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			m.accepts[pc] = new([256]bool)
			for c := range rune(utf8.RuneSelf) {
				m.accepts[pc][c] = inst.MatchRune(c)
			}
		}
	}
	m.addStarts(uint32(prog.Start), make([]bool, len(prog.Inst)))
	return m
}

func (m *quickMatcher) addStarts(pc uint32, seen []bool) {
	if seen[pc] {
		return
	}
	seen[pc] = true
	switch inst := &m.prog.Inst[pc]; {
	case m.accepts[pc] != nil || inst.Op == syntax.InstMatch:
		for b := range m.starts {
			m.starts[b] = m.starts[b] || utf8.RuneStart(byte(b)) && (b >= utf8.RuneSelf || inst.Op == syntax.InstMatch || m.accepts[pc][b])
		}
	case inst.Op == syntax.InstAlt:
		m.addStarts(inst.Out, seen)
		m.addStarts(inst.Arg, seen)
	case inst.Op != syntax.InstFail:
		m.addStarts(inst.Out, seen)
	}
}

// find is FindSubmatchIndex, if it is sure, but the first pair is not set and the result lasts until the next search.
// With anyWillDo it takes the first match that it comes to. m may be nil.
func (m *quickMatcher) find(text []byte, anyWillDo bool) (match []int, sure bool) {
	if m == nil || m.credit <= 0 || len(text) > maxQuickText {
		return nil, false
	}
	m.text, m.steps = text, stepsPerByte*(len(text)+len(m.prog.Inst))
	found := false
	for at := 0; at <= len(text) && !found && m.steps >= 0 && (at == 0 || !m.anchored); at++ {
		if at == len(text) || m.starts[text[at]] {
			found = m.matchAt(at, anyWillDo || !m.longest)
		}
	}
	if m.text = nil; m.steps < 0 {
		m.credit -= fullCredit / 8
		return nil, false
	} else if m.credit = min(m.credit+1, fullCredit); !found {
		return nil, true
	}
	return m.best, true
}

// matchAt tries the choices in order of preference. The groups of the first match, or the first of the longest, go to best.
func (m *quickMatcher) matchAt(start int, first bool) bool {
	for i := range m.groups {
		m.groups[i] = -1
	}
	m.choices = append(m.choices[:0], choice{m.prog.Start, start, start})
	best := -1
	for len(m.choices) > 0 && m.steps >= 0 {
		top := &m.choices[len(m.choices)-1]
		pc, at := top.pc, top.last
		if top.last--; top.last < top.first {
			m.choices = m.choices[:len(m.choices)-1]
		}
		if pc < 0 {
			m.groups[^pc] = at
		} else if at < len(m.text) && !utf8.RuneStart(m.text[at]) {
			continue
		} else if end := m.follow(uint32(pc), at); end > best {
			best = end
			if copy(m.best, m.groups); first || end == len(m.text) {
				break
			}
		}
	}
	return best >= 0
}

// follow takes the preferred way at each choice, and returns where the match ends, or -1.
func (m *quickMatcher) follow(pc uint32, at int) int {
	text, insts := m.text, m.prog.Inst
	for m.steps--; m.steps >= 0; m.steps-- {
		inst := &insts[pc]
		if accepts := m.accepts[pc]; accepts != nil {
			if at < len(text) && accepts[text[at]] {
				at++
			} else if size := takesWide(inst, text[at:]); size > 0 {
				at += size
			} else {
				return -1
			}
			pc = inst.Out
			continue
		}
		switch inst.Op {
		case syntax.InstMatch:
			return at
		case syntax.InstFail:
			return -1
		case syntax.InstAlt:
			if m.accepts[inst.Out] != nil && insts[inst.Out].Out == pc { // x* or x+
				end := m.run(inst.Out, at)
				if end > at {
					m.choices = append(m.choices, choice{int(inst.Arg), at, end - 1})
				}
				pc, at = inst.Arg, end
				continue
			}
			m.choices = append(m.choices, choice{int(inst.Arg), at, at})
		case syntax.InstCapture:
			m.choices = append(m.choices, choice{^int(inst.Arg), m.groups[inst.Arg], m.groups[inst.Arg]})
			m.groups[inst.Arg] = at
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^syntax.EmptyOpContext(byteAt(text, at-1), byteAt(text, at)) != 0 {
				return -1
			}
		}
		pc = inst.Out
	}
	return -1
}

// run returns the end of the characters that an instruction takes.
func (m *quickMatcher) run(pc uint32, start int) int {
	text, accepts, at := m.text, m.accepts[pc], start
	for size := 1; size > 0; at += size {
		for at < len(text) && accepts[text[at]] {
			at++
		}
		size = takesWide(&m.prog.Inst[pc], text[at:])
	}
	m.steps -= (at - start) / 4
	return at
}

// takesWide returns the size of the first character, if it is beyond ASCII and the instruction takes it.
func takesWide(inst *syntax.Inst, text []byte) int {
	if len(text) == 0 || text[0] < utf8.RuneSelf {
		return 0
	} else if r, size := utf8.DecodeRune(text); inst.MatchRune(r) {
		return size
	}
	return 0
}

// byteAt serves for the character there, since anchors tell apart only those of ASCII.
func byteAt(text []byte, at int) rune {
	if at < 0 || at >= len(text) {
		return -1
	}
	return rune(text[at])
}
