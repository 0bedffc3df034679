package regex

// divide sets the groups within a fragment that is known to match the text between two places.
// Each part takes as much or as little as it prefers and the later parts allow: (a|ab)(b?c) divides abc as ab and c.
func (p *program) divide(f *fragment, from, to int, match []int) {
	for f != nil && f.captures() && !p.stopped() {
		switch f.form {
		case capture:
			match[2*f.number], match[2*f.number+1] = from, to
			f = f.parts[0]
		case concatenation:
			middle := p.split(f.parts[0], f.parts[1], from, to)
			p.divide(f.parts[0], from, middle, match)
			f, from = f.parts[1], middle
		case alternation:
			f = p.firstToSpan(f.parts, from, to)
		default:
			f, from = p.lastRound(f.parts[0], f.number, from, to)
		}
	}
}

// split returns where the first of two neighbours ends.
func (p *program) split(first, second *fragment, from, to int) int {
	rest := p.automatonOf(second)
	for middle := range p.automatonOf(first).endsInOrder(from, to, first.prefers) {
		if rest.spans(middle, to) || p.stopped() {
			return middle
		}
	}
	return from // only once stopped
}

// firstToSpan returns nil if none does.
func (p *program) firstToSpan(branches []*fragment, from, to int) *fragment {
	for _, f := range branches {
		if p.automatonOf(f).spans(from, to) {
			return f
		}
	}
	return nil
}

// lastRound cuts some text into at most so many matches of an atom, and returns the atom and where its last match starts.
// It returns no atom for no rounds. A round is empty only if the text is, and then only if the atom does not prefer the shortest.
func (p *program) lastRound(atom *fragment, most, from, to int) (_ *fragment, start int) {
	if from == to {
		if atom.prefers == shortest {
			return nil, from
		}
		return p.firstToSpan([]*fragment{atom}, from, to), from
	}
	// A cut is a place, with the rounds that may follow it.
	type cut struct{ at, rounds int }
	deadEnds := map[cut]bool{}
	for cuts := []cut{{from, most}}; len(cuts) > 0 && !p.stopped(); {
		last, depth := cuts[len(cuts)-1], len(cuts)
		for end := range p.automatonOf(atom).endsInOrder(last.at, to, atom.prefers) {
			if end == to {
				return atom, last.at
			} else if next := (cut{end, max(last.rounds-1, unbounded)}); end > last.at && next.rounds != 0 && !deadEnds[next] {
				cuts = append(cuts, next)
				break
			}
		}
		if len(cuts) == depth {
			deadEnds[last], cuts = true, cuts[:depth-1]
		}
	}
	return nil, from // only once stopped
}
