package textsearch

import "slices"

// Document is what a query is matched against.
type Document interface {
	// Has reports whether an operand occurs.
	Has(operand *Query) bool
	// Places lists where it does, in order. known is false if it occurs at places that were not kept.
	Places(operand *Query) (places []int, known bool)
}

// Has implements Document. A lexeme without positions has every weight.
func (v Vector) Has(operand *Query) bool {
	for _, positions := range v.matching(operand) {
		if operand.Weights == 0 || len(positions) == 0 {
			return true
		}
		for k := range positions.len() {
			if operand.Weights.Has(positions.at(k).Weight()) {
				return true
			}
		}
	}
	return false
}

// Places implements Document.
func (v Vector) Places(operand *Query) (places []int, known bool) {
	for _, positions := range v.matching(operand) {
		if len(positions) == 0 {
			return nil, false
		}
		for k := range positions.len() {
			if p := positions.at(k); operand.Weights.admits(p.Weight()) {
				places = append(places, p.Place())
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places), true
}

// Matches reports whether a document satisfies the query. A phrase needs the places of its words.
func (q *Query) Matches(d Document) bool {
	if q == nil {
		return false
	}
	switch q.Op {
	case Operand:
		return d.Has(q)
	case Not:
		return !q.Right.Matches(d)
	case And:
		return q.Left.Matches(d) && q.Right.Matches(d)
	case Or:
		return q.Left.Matches(d) || q.Right.Matches(d)
	}
	found := q.locate(d)
	return !found.unknown && !found.none()
}

// Occurrences is where a part of a query matches.
type Occurrences struct {
	// Ends has the place of each match's last word, and Width is how far before that its first word is.
	Ends  []int
	Width int
	// negated says that it matches everywhere but at Ends.
	negated, unknown bool
}

func (o Occurrences) none() bool { return !o.unknown && !o.negated && len(o.Ends) == 0 }

// locate evaluates a query within a phrase, where each operator is about one place.
func (q *Query) locate(d Document) Occurrences {
	switch q.Op {
	case Operand:
		places, known := d.Places(q)
		return Occurrences{Ends: places, unknown: !known}
	case Not:
		found := q.Right.locate(d)
		found.negated = !found.negated
		return found
	}
	left := q.Left.locate(d)
	if q.Op != Or && left.none() {
		return Occurrences{}
	}
	right := q.Right.locate(d)
	switch {
	case right.none() && (q.Op != Or || left.none()):
		return Occurrences{}
	case left.unknown || right.unknown:
		return Occurrences{unknown: true}
	case left.none():
		left.Width = 0
	case right.none():
		right.Width = 0
	}
	// The narrower side of And and Or is aligned at its start.
	found := Occurrences{Width: max(left.Width, right.Width)}
	leftShift, rightShift := found.Width-left.Width, found.Width-right.Width
	if q.Op == Phrase {
		found.Width, leftShift, rightShift = left.Width+q.Distance+right.Width, q.Distance+right.Width, 0
	}
	holds := func(inLeft, inRight bool) bool {
		if q.Op == Or {
			return inLeft != left.negated || inRight != right.negated
		}
		return inLeft != left.negated && inRight != right.negated
	}
	found.negated = holds(false, false)
	found.Ends = mergePlaces(left.Ends, right.Ends, leftShift, rightShift, func(inLeft, inRight bool) bool {
		return holds(inLeft, inRight) != found.negated
	})
	return found
}

// mergePlaces shifts two ordered lists, and returns the places of either that keep accepts.
func mergePlaces(left, right []int, leftShift, rightShift int, keep func(inLeft, inRight bool) bool) (merged []int) {
	for len(left) > 0 || len(right) > 0 {
		inLeft := len(right) == 0 || len(left) > 0 && left[0]+leftShift <= right[0]+rightShift
		inRight := len(left) == 0 || len(right) > 0 && right[0]+rightShift <= left[0]+leftShift
		var place int
		if inLeft {
			place, left = left[0]+leftShift, left[1:]
		}
		if inRight {
			place, right = right[0]+rightShift, right[1:]
		}
		if keep(inLeft, inRight) {
			merged = append(merged, place)
		}
	}
	return merged
}

// maxRequirements bounds what an Or of Ands multiplies out to.
const maxRequirements = 1 << 10

// Requirements lists sets of occurrences such that a passage which matches has one of each. It is empty if the document does not match.
func (q *Query) Requirements(d Document) []Occurrences {
	if q == nil {
		return nil
	}
	all, _ := q.requirements(d)
	return all
}

func (q *Query) requirements(d Document) (all []Occurrences, matches bool) {
	switch q.Op {
	case Not:
		_, matches = q.Right.requirements(d)
		return nil, !matches
	case Operand, Phrase:
		found := q.locate(d)
		if found.none() || found.negated {
			return nil, found.negated
		}
		return []Occurrences{found}, true
	}
	left, leftMatches := q.Left.requirements(d)
	right, rightMatches := q.Right.requirements(d)
	switch {
	case q.Op == And && (!leftMatches || !rightMatches):
		return nil, false
	case q.Op == And || left == nil || right == nil:
		return append(left, right...), leftMatches || rightMatches
	}
	for _, l := range left {
		for _, r := range right[:min(len(right), maxRequirements-len(all))] {
			either := mergePlaces(l.Ends, r.Ends, 0, 0, func(bool, bool) bool { return true })
			all = append(all, Occurrences{Ends: either, Width: max(l.Width, r.Width)})
		}
	}
	return all, true
}
