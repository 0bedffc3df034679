package regex

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/threshold"
)

// automaton is a deterministic one for a fragment. Its states are made as texts first reach them, and are forgotten if they grow too many.
type automaton struct {
	*program
	prog *syntax.Prog
	// anchors has all that it tests for.
	anchors syntax.EmptyOp
	// constraints has the lookaround that each group stands for, or -1.
	constraints []int
	states      map[string]*state
	// starts has the first state, by the neighbour before it.
	starts [len(neighbours)]*state
	// visited has the number of the last step that met each instruction.
	visited []int
	steps   int
	ends    []uint64
	// lastAlone is the last place at which a scan had only one instruction due.
	lastAlone int
}

// state is the instructions that are due after some text, before those that take no character have been followed.
type state struct {
	pcs    []uint32
	before neighbour
	// matched says that a match ended before the character that led here. An anchor can be tested only once that is known.
	matched bool
	// answers, if not nil, says how some lookarounds have turned out here. A state that asks is only a stand-in.
	answers []byte
	asks    *question
	next    [endOfText + 1]*state
	beyond  map[rune]*state // ASCII
}

const endOfText = utf8.RuneSelf

// maxStateBytes bounds the states of all of a pattern's automata.
var maxStateBytes = threshold.Of(4<<20, 4<<10)

// neighbour is as much as an anchor can tell of a character.
type neighbour uint8

const (
	noCharacter neighbour = iota
	newline
	wordCharacter
	otherCharacter
)

// neighbours has an example of each.
var neighbours = [...]rune{-1, '\n', 'a', ' '}

func neighbourOf(r rune, wide bool) neighbour {
	switch {
	case r < 0:
		return noCharacter
	case r == '\n':
		return newline
	case syntax.IsWordChar(r) || wide && isWordRune(r):
		return wordCharacter
	}
	return otherCharacter
}

func newAutomaton(p *program, tree *syntax.Regexp) *automaton {
	prog, _ := syntax.Compile(tree.Simplify()) // which never fails
	a := &automaton{program: p, prog: prog, constraints: lookaroundsOf(tree), visited: make([]int, len(prog.Inst)), states: map[string]*state{}}
	for _, inst := range prog.Inst {
		if inst.Op == syntax.InstEmptyWidth {
			a.anchors |= syntax.EmptyOp(inst.Arg)
		}
	}
	return a
}

// neighbour tells apart only what its own anchors do, which makes for fewer states.
func (a *automaton) neighbour(r rune) neighbour {
	const within = syntax.EmptyBeginLine | syntax.EmptyEndLine | syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary
	if r >= 0 && a.anchors&within == 0 {
		return otherCharacter
	}
	return neighbourOf(r, a.wide)
}

func (a *automaton) forget() { a.states, a.starts = map[string]*state{}, [len(neighbours)]*state{} }

// stateOf takes pcs in ascending order.
func (a *automaton) stateOf(pcs []uint32, before neighbour, matched bool, answers []byte) *state {
	key := append([]byte{byte(before), 0}, answers...)
	if matched {
		key[1] = 1
	} else if answers != nil {
		key[1] = 2
	}
	for _, pc := range pcs {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	s := a.states[string(key)]
	if s == nil {
		s = &state{pcs: slices.Clone(pcs), before: before, matched: matched, answers: answers}
		a.charge(8*len(s.next) + 8*len(pcs) + 2*len(answers))
		a.states[string(key)] = s
	}
	return s
}

// step finds the state that follows a character, which is negative at the end of the text.
func (a *automaton) step(from *state, r rune) *state {
	after := a.neighbour(r)
	holds := syntax.EmptyOpContext(neighbours[from.before], neighbours[after])
	var pcs []uint32
	matched := false
	a.steps++
	for due := slices.Clone(from.pcs); len(due) > 0; {
		pc := due[len(due)-1]
		due = due[:len(due)-1]
		if a.visited[pc] == a.steps {
			continue
		}
		a.visited[pc] = a.steps
		switch inst := &a.prog.Inst[pc]; inst.Op {
		case syntax.InstFail:
		case syntax.InstMatch:
			matched = true
		case syntax.InstAlt, syntax.InstAltMatch:
			due = append(due, inst.Out, inst.Arg)
		case syntax.InstNop:
			due = append(due, inst.Out)
		case syntax.InstCapture:
			switch look := a.constraints[inst.Arg/2]; {
			case look >= 0 && (from.answers == nil || from.answers[look] == unasked):
				a.charge(8 * len(from.next))
				return &state{asks: &question{lookaround: look}}
			case look < 0 || from.answers[look] == answeredYes:
				due = append(due, inst.Out)
			}
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				due = append(due, inst.Out)
			}
		default:
			if r >= 0 && inst.MatchRune(r) {
				pcs = append(pcs, inst.Out)
			}
		}
	}
	slices.Sort(pcs)
	return a.stateOf(slices.Compact(pcs), after, matched, nil)
}

// advance returns the state after the character at a place, and that character's size. The state is nil if the search has been stopped.
func (a *automaton) advance(s *state, at int) (_ *state, size int) {
	if a.stopped() {
		return nil, 0
	}
	r, size := utf8.DecodeRune(a.text[at:])
	if size == 0 {
		r = -1
	}
	next := a.follow(s, r)
	for ; next.asks != nil; next = a.follow(s, r) {
		s = a.answer(s, next.asks, at)
	}
	return next, size
}

// follow is step, made once for each state and character.
func (a *automaton) follow(s *state, r rune) *state {
	if r < utf8.RuneSelf {
		known := &s.next[min(uint32(r), endOfText)]
		if *known == nil {
			*known = a.step(s, r)
		}
		return *known
	} else if s.beyond == nil {
		s.beyond = map[rune]*state{}
	}
	next := s.beyond[r]
	if next == nil {
		const entryBytes = 32
		a.charge(entryBytes)
		next = a.step(s, r)
		s.beyond[r] = next
	}
	return next
}

func (a *automaton) start(at int) *state {
	before := noCharacter
	if r, size := utf8.DecodeLastRune(a.text[:at]); size > 0 {
		before = a.neighbour(r)
	}
	if a.starts[before] == nil {
		a.starts[before] = a.stateOf([]uint32{uint32(a.prog.Start)}, before, false, nil)
	}
	return a.starts[before]
}

// scan yields, in ascending order, the ends up to limit of the matches that start at a place.
func (a *automaton) scan(at, limit int, yield func(end int) bool) {
	text := a.text
	for s := a.start(at); len(s.pcs) > 0; {
		// Most bytes leave the state as it is, and this loop need not wait for each to be looked up.
		for !s.matched && at < limit && text[at] < utf8.RuneSelf && s.next[text[at]] == s {
			at++
		}
		if len(s.pcs) == 1 {
			a.lastAlone = at
		}
		var next *state
		size := 1
		if at < len(text) && text[at] < utf8.RuneSelf {
			next = s.next[text[at]]
		}
		if next == nil || next.asks != nil {
			next, size = a.advance(s, at)
		}
		if next == nil || next.matched && !yield(at) || at >= limit {
			return
		}
		s, at = next, at+size
	}
}

// end returns that of the preferred match, or -1.
func (a *automaton) end(at, limit int, prefers preference) int {
	last := -1
	a.scan(at, limit, func(end int) bool {
		last = end
		return prefers != shortest
	})
	return last
}

// spans reports whether just the text between two places matches.
func (a *automaton) spans(from, to int) bool { return a.end(from, to, longest) == to }

// endsInOrder is scan with the preferred end first.
func (a *automaton) endsInOrder(at, limit int, prefers preference) iter.Seq[int] {
	return func(yield func(int) bool) {
		if prefers == shortest {
			a.scan(at, limit, yield)
			return
		}
		a.markEnds(at, limit)
		for k, word := range slices.Backward(a.ends) {
			for ; word != 0; word &^= 1 << (bits.Len64(word) - 1) {
				if !yield(at + 64*k + bits.Len64(word) - 1) {
					return
				}
			}
		}
	}
}

// markEnds sets the bit of ends for the length of each match.
func (a *automaton) markEnds(at, limit int) {
	a.ends = a.ends[:0]
	a.scan(at, limit, func(end int) bool {
		length := uint(end - at)
		for uint(len(a.ends)) <= length/64 {
			a.ends = append(a.ends, 0)
		}
		a.ends[length/64] |= 1 << (length % 64)
		return true
	})
}
