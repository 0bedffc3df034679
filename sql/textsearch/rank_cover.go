package textsearch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// hit is an occurrence of a lexeme, and the operands that it satisfies.
type hit struct {
	position Position
	entry    int
	operands []*Query
}

// maxHits bounds the memory of a query whose many prefixes each match much of a document.
const maxHits = 1 << 20

func hitsOf(v Vector, q *Query) ([]hit, error) {
	var hits []hit
	for operand := range q.Operands() {
		only := []*Query{operand}
		for entry, positions := range v.matching(operand) {
			for k := range positions.len() {
				if p := positions.at(k); operand.Weights.admits(p.Weight()) {
					hits = append(hits, hit{p, entry, only})
				}
			}
		}
		if len(hits) > maxHits {
			return nil, pgerr.New(pgerr.ProgramLimitExceeded, "tsquery matches too many positions to be ranked")
		}
	}
	slices.SortFunc(hits, func(a, b hit) int {
		return cmp.Or(a.position.Place()-b.position.Place(), int(a.position)-int(b.position), a.entry-b.entry)
	})
	merged := hits[:0]
	for _, h := range hits {
		if last := len(merged) - 1; last >= 0 && merged[last].position == h.position && merged[last].entry == h.entry {
			merged[last].operands = append(merged[last].operands, h.operands...)
		} else {
			merged = append(merged, h)
		}
	}
	return merged, nil
}

// Passage is a Document that is put together one occurrence at a time.
type Passage map[*Query][]int

// Add notes that an operand occurs at a place.
func (p Passage) Add(operand *Query, place int) {
	if at, found := slices.BinarySearch(p[operand], place); !found {
		p[operand] = slices.Insert(p[operand], at, place)
	}
}

// Has implements Document.
func (p Passage) Has(operand *Query) bool { return len(p[operand]) > 0 }

// Places implements Document.
func (p Passage) Places(operand *Query) ([]int, bool) { return p[operand], true }

// reach takes in hits from one on, in a direction, and returns the one with which the query first matches, or -1.
func reach(ctx context.Context, q *Query, hits []hit, from, step int) int {
	seen := Passage{}
	for i := from; i >= 0 && i < len(hits) && ctx.Err() == nil; i += step {
		for _, operand := range hits[i].operands {
			seen.Add(operand, hits[i].position.Place())
		}
		if q.Matches(seen) {
			return i
		}
	}
	return -1
}

// RankCovers scores a document by cover density: each shortest passage that matches counts for more the fewer other words it has.
func (r Ranking) RankCovers(ctx context.Context, v Vector, q *Query) (float32, error) {
	hits, err := hitsOf(v, q)
	if len(hits) == 0 {
		return 0, err
	}
	var rank, closeness, lastMiddle float64
	covers := 0
	for end := reach(ctx, q, hits, 0, 1); end >= 0; end = reach(ctx, q, hits, 0, 1) {
		start := max(0, reach(ctx, q, hits, end, -1))
		cover := hits[start : end+1]
		first, last := cover[0].position.Place(), hits[end].position.Place()
		rank += r.density(cover, last-first)
		middle := float64(first+last) / 2
		if covers > 0 && middle > lastMiddle {
			closeness += 1 / (middle - lastMiddle)
		}
		hits, lastMiddle, covers = hits[start+1:], middle, covers+1
	}
	divide := func(bit int, by float64) {
		if r.Normalization&bit != 0 {
			rank /= by
		}
	}
	divide(byLogLength, math.Log(float64(v.words()+1)))
	divide(byLength, float64(v.words()))
	if closeness > 0 {
		divide(byCoverDistance, float64(covers)/closeness)
	}
	divide(byLexemes, float64(v.Len()))
	divide(byLogLexemes, log2(v.Len()+1))
	divide(byItselfPlusOne, rank+1)
	return float32(rank), context.Cause(ctx)
}

// density is the harmonic mean of the hits' worth, shared with the other words between them.
func (r Ranking) density(cover []hit, width int) float64 {
	inverses := 0.0
	for _, h := range cover {
		inverses += 1 / float64(r.Worth[h.position.Weight()])
	}
	others := width - (len(cover) - 1)
	if others < 0 { // hits share places
		others = (len(cover) - 1) / 2
	}
	return float64(len(cover)) / inverses / float64(1+others)
}
