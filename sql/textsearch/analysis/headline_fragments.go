package analysis

import (
	"cmp"
	"slices"
)

// showFragments shows those with the most of the query's words, and of these the shortest, that do not overlap.
func (h *headline) showFragments() {
	var fragments, shown []excerpt
	for cover := range h.covers() {
		for cover.first <= cover.last {
			e := h.firstFragment(cover)
			fragments, cover.first = append(fragments, e), e.last+1
		}
	}
	slices.SortStableFunc(fragments, func(a, b excerpt) int { return cmp.Or(b.hits-a.hits, a.words-b.words) })
	for _, e := range fragments {
		if len(shown) >= h.maxFragments || h.ctx.Err() != nil {
			break
		}
		if !slices.ContainsFunc(shown, func(other excerpt) bool { return e.first <= other.last && other.first <= e.last }) {
			h.widen(&e)
			h.show(e)
			shown = append(shown, e)
		}
	}
	if shown == nil {
		h.show(h.opening())
	}
}

// firstFragment returns the start of a cover, up to MaxWords, with a word of the query at each end.
func (h *headline) firstFragment(cover excerpt) excerpt {
	for cover.first < cover.last && h.pieces[cover.first].hits() == 0 {
		cover.first++
	}
	e := h.head(cover, h.maxWords)
	if e.last++; e.last >= cover.last {
		e.last = cover.last
		return e
	}
	for ; e.last > e.first && h.pieces[e.last].hits() == 0; e.last-- {
		e.words -= h.pieces[e.last].words()
	}
	return e
}

// widen adds words up to MaxWords, at most half of them before the fragment, and then drops those that make poor ends.
func (h *headline) widen(e *excerpt) {
	core := *e
	for limit := e.words + (h.maxWords-e.words)/2; e.first > 0 && e.words < limit && !h.pieces[e.first-1].shown; {
		e.first--
		e.words += h.pieces[e.first].words()
	}
	for ; e.first < core.first && h.poorEnd(e.first); e.first++ {
		e.words -= h.pieces[e.first].words()
	}
	for e.last+1 < len(h.pieces) && e.words < h.maxWords && !h.pieces[e.last+1].shown {
		e.last++
		e.words += h.pieces[e.last].words()
	}
	for e.last > core.last && h.poorEnd(e.last) {
		e.last--
	}
}
