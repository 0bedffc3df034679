package pgtrgm

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
)

// ratio is the share of all the trigrams of two sets that both have.
func ratio(shared, a, b int) float32 {
	if a == 0 || b == 0 {
		return 0
	}
	return float32(shared) / float32(a+b-shared)
}

// Similarity compares two results of AppendTrigrams.
func Similarity(a, b []Trigram) float32 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		x, y := a[i], b[j]
		shared, i, j = shared+builtin.OneIf(x == y), i+builtin.OneIf(x <= y), j+builtin.OneIf(x >= y)
	}
	return ratio(shared, len(a), len(b))
}

// measure compares two texts. It has the buffers of one site.
type measure struct {
	site *builtin.Site
	a, b []Trigram
}

func (m *measure) whole(a, b []byte) (float32, error) {
	m.a, m.b = AppendTrigrams(m.a[:0], a), AppendTrigrams(m.b[:0], b)
	return Similarity(m.a, m.b), nil
}

func (m *measure) word(a, b []byte) (float32, error)       { return m.bestExtent(a, b, false) }
func (m *measure) strictWord(a, b []byte) (float32, error) { return m.bestExtent(a, b, true) }

// extent is a run of a text's trigrams from start on, with the number of distinct ones, and of those that the pattern has.
type extent struct{ start, distinct, shared int }

// bestExtent finds the run of a text's trigrams that is most like a pattern. If strict, it consists of whole words.
// As in PostgreSQL, the search is greedy: the start of the run never moves back.
func (m *measure) bestExtent(pattern, text []byte, strict bool) (best float32, _ error) {
	var startsWord []bool
	m.a, m.b = AppendTrigrams(m.a[:0], pattern), appendInOrder(m.b[:0], text)
	wanted := func(t Trigram) int {
		_, found := slices.BinarySearch(m.a, t)
		return builtin.OneIf(found)
	}
	if strict {
		startsWord = wordStarts(text)
	}
	score := func(e extent) float32 { return ratio(e.shared, len(m.a), e.distinct) }
	run, lastSeen := extent{}, map[Trigram]int{}
	for end, t := range m.b {
		if run.distinct == 0 && !strict && wanted(t) == 0 {
			run.start = end + 1
			continue
		}
		if at, seen := lastSeen[t]; !seen || at < run.start {
			run.distinct, run.shared = run.distinct+1, run.shared+wanted(t)
		}
		if lastSeen[t] = end; strict && !startsWord[end+1] || !strict && wanted(t) == 0 {
			continue
		}
		for shorter := run; shorter.start <= end; shorter.start++ {
			if (!strict || startsWord[shorter.start]) && score(shorter) > score(run) {
				run = shorter
			}
			if first := m.b[shorter.start]; lastSeen[first] == shorter.start {
				shorter.distinct, shorter.shared = shorter.distinct-1, shorter.shared-wanted(first)
			}
		}
		if best = max(best, score(run)); m.site.Interrupted() != nil {
			return 0, m.site.Interrupted()
		}
	}
	return best, nil
}

// wordStarts says of each of a text's trigrams whether it is the first of a word. One more entry stands for the end.
func wordStarts(text []byte) []bool {
	starts, w := []bool{true}, window{nil, ' ', ' '}
	for _, c := range string(text) + " " {
		if w.add(c); len(w.trigrams) > 0 {
			starts, w.trigrams = append(starts, w.b == ' '), w.trigrams[:0]
		}
	}
	return starts
}
