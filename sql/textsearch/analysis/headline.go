package analysis

import (
	"context"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/textsearch/token"
)

// piece is a token of the text that a headline is taken from.
type piece struct {
	text []byte
	token.Type
	place int
	// operand is the one that it matches, if any. A token has a further piece, an echo, for each further one.
	operand *textsearch.Query
	echo    bool
	shown   bool
}

// words is how many it counts for in a headline's length.
func (p *piece) words() int {
	if p.Type == token.Blank || p.Type == token.Tag || p.HasParts() {
		return 0
	}
	return 1
}

// hits is 1 for a word of the query.
func (p *piece) hits() int {
	if p.operand == nil || p.echo {
		return 0
	}
	return 1
}

// excerpt is the pieces from first to last, and their counts.
type excerpt struct{ first, last, words, hits int }

func (e *excerpt) count(p *piece) { e.words, e.hits = e.words+p.words(), e.hits+p.hits() }

type headline struct {
	*HeadlineOptions
	ctx    context.Context
	query  *textsearch.Query
	pieces []piece
	// matched lists the pieces that have an operand.
	matched []int
}

// Headline returns the parts of a text that best show why a query matches, with its words marked. reserve comes before large allocations.
func (a *Analyzer) Headline(ctx context.Context, text []byte, q *textsearch.Query, o *HeadlineOptions, reserve func(int64) error) ([]byte, error) {
	h, operands := headline{HeadlineOptions: o, ctx: ctx, query: q}, slices.Collect(q.Operands())
	err := a.scan(ctx, text, new(int), func(t token.Type, text []byte, w textsearch.Word) error {
		p := piece{text: text, Type: t, place: w.Place}
		for i := 0; w.Lexeme != nil && i < len(operands); i++ {
			if operands[i].Names(w.Lexeme) {
				p.operand, p.echo = operands[i], p.operand != nil
				h.matched, h.pieces = append(h.matched, len(h.pieces)), append(h.pieces, p)
			}
		}
		if p.operand == nil {
			h.pieces = append(h.pieces, p)
		}
		if len(h.pieces)+len(operands) < cap(h.pieces) {
			return nil
		}
		const grownPieceBytes = 128
		return reserve(grownPieceBytes * int64(len(h.pieces)))
	})
	if err == nil {
		err = reserve(int64(len(text) + len(h.matched)*(len(o.startSel)+len(o.stopSel)+len(o.delimiter))))
	}
	switch {
	case err != nil:
		return nil, err
	case o.maxFragments != 0:
		h.showFragments()
	case o.highlightAll:
		h.show(excerpt{last: len(h.pieces) - 1})
	default:
		h.showBest()
	}
	return h.spell(), context.Cause(ctx)
}

func (h *headline) passage(matched []int) textsearch.Passage {
	p := textsearch.Passage{}
	for _, i := range matched {
		p.Add(h.pieces[i].operand, h.pieces[i].place)
	}
	return p
}

// covers yields the shortest excerpts that match the query, in order and with no counts.
func (h *headline) covers() iter.Seq[excerpt] {
	required := h.query.Requirements(h.passage(h.matched))
	from := func(place int) int {
		return sort.Search(len(h.matched), func(i int) bool { return h.pieces[h.matched[i]].place >= place })
	}
	return func(yield func(excerpt) bool) {
		for place := 0; len(required) > 0 && h.ctx.Err() == nil; place++ {
			start, end := math.MaxInt, 0
			for _, r := range required {
				next := sort.SearchInts(r.Ends, place)
				if next == len(r.Ends) {
					return
				}
				end = max(end, r.Ends[next])
			}
			for _, r := range required {
				start = min(start, r.Ends[sort.SearchInts(r.Ends, end+r.Width+1)-1]-r.Width)
			}
			place = max(place, start)
			within := h.matched[from(place):from(end+1)]
			if len(within) > 0 && h.query.Matches(h.passage(within)) && !yield(excerpt{first: within[0], last: within[len(within)-1]}) {
				return
			}
		}
	}
}

// poorEnd reports whether a headline had better not start or end with a piece.
func (h *headline) poorEnd(i int) bool {
	p := &h.pieces[i]
	return p.hits() == 0 && (p.words() == 0 || p.IsNumber() || p.IsFiller() || len(p.text) <= h.shortWord)
}

// head returns the start of an excerpt, up to a number of words.
func (h *headline) head(of excerpt, words int) excerpt {
	e := excerpt{first: of.first, last: of.first - 1}
	for e.last < of.last && e.words < words {
		e.last++
		e.count(&h.pieces[e.last])
	}
	return e
}

func (h *headline) opening() excerpt { return h.head(excerpt{last: len(h.pieces) - 1}, h.minWords) }

// showBest prefers an excerpt that has its whole cover, then more of the query's words, and then a good end.
func (h *headline) showBest() {
	best, bestScore := h.opening(), []int(nil)
	for cover := range h.covers() {
		e := h.head(cover, h.maxWords)
		if e.words < h.maxWords {
			h.lengthen(&e)
		} else {
			h.shorten(&e, min(e.last+1, cover.last))
		}
		score := []int{0, e.hits, 0}
		if e.last >= cover.last {
			score[0] = 1
		}
		if !h.poorEnd(e.last) {
			score[2] = 1
		}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore = e, score
		}
	}
	h.show(best)
}

// lengthen goes forward to a good end after MinWords, and backward if the text ends first.
func (h *headline) lengthen(e *excerpt) {
	short := func(end int) bool { return e.words < h.maxWords && (h.poorEnd(end) || e.words < h.minWords) }
	for short(e.last) && e.last+1 < len(h.pieces) {
		e.last++
		e.count(&h.pieces[e.last])
	}
	for more := e.words < h.minWords; more && e.first > 0; more = short(e.first) {
		e.first--
		e.count(&h.pieces[e.first])
	}
}

// shorten goes back from a piece to a good end, but not below MinWords.
func (h *headline) shorten(e *excerpt, from int) {
	for i := from; e.words > h.minWords && h.poorEnd(i); i-- {
		e.words, e.last = e.words-h.pieces[i].words(), i-1
	}
}

func (h *headline) show(e excerpt) {
	for i := e.first; i <= e.last; i++ {
		h.pieces[i].shown = !h.pieces[i].echo
	}
}

func (h *headline) spell() []byte {
	text, started, broken := []byte{}, false, false
	for _, p := range h.pieces {
		if !p.shown {
			broken = broken || started && !p.echo
			continue
		}
		if broken {
			text = append(text, h.delimiter...)
		}
		switch started, broken = true, false; {
		case p.Type == token.Tag && !h.highlightAll:
			text = append(text, ' ')
		case p.HasParts():
		case p.operand != nil:
			text = append(append(append(text, h.startSel...), p.text...), h.stopSel...)
		default:
			text = append(text, p.text...)
		}
	}
	return text
}
