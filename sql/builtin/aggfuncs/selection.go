package aggfuncs

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// selection finds words by their place in order, each in linear time, and reorders them as it goes.
type selection struct {
	words []int64
	// settled lists, in order, the places that have their word, with none greater before it and none less after.
	settled []int
	sorted  bool
}

var (
	// fewWords are sorted.
	fewWords = threshold.Of(16, 2)
	// manyPlaces cost as much to select as a sort does.
	manyPlaces = threshold.Of(64, 3)
)

func (s *selection) start(words []int64) { *s = selection{words: words, settled: s.settled[:0]} }

// nth may be wrong if the statement has been interrupted.
func (s *selection) nth(site *builtin.Site, n int) int64 {
	if !s.sorted && (len(s.words) <= fewWords || len(s.settled) == manyPlaces) {
		sortWords(site, s.words)
		s.sorted = true
	}
	if s.sorted {
		return s.words[n]
	}
	at, known := slices.BinarySearch(s.settled, n)
	if known {
		return s.words[n]
	}
	from, to := 0, len(s.words)
	if at > 0 {
		from = s.settled[at-1] + 1
	}
	if at < len(s.settled) {
		to = s.settled[at]
	}
	for to-from > fewWords && !interrupted(site, to-from) {
		switch early, allEqual := split(s.words[from:to]); {
		case n >= from+early:
			from += early
		case allEqual:
			to = from
		default:
			to = from + early
		}
	}
	sortWords(site, s.words[from:to])
	s.settled = slices.Insert(s.settled, at, n)
	return s.words[n]
}

func sortWords(site *builtin.Site, words []int64) {
	for len(words) > fewWords {
		if interrupted(site, len(words)) {
			return
		}
		early, allEqual := split(words)
		if !allEqual {
			sortWords(site, words[:early])
		}
		words = words[early:]
	}
	slices.Sort(words)
}

// interrupted looks only before work on many words.
func interrupted(site *builtin.Site, words int) bool {
	return words > vector.MaxRows && site.Interrupted() != nil
}

// split moves at least one word to the front, so that those are less than all the rest. It reports whether they are known to be equal.
func split(words []int64) (early int, allEqual bool) {
	a, b, c := words[rand.IntN(len(words))], words[rand.IntN(len(words))], words[rand.IntN(len(words))]
	pivot := max(min(a, b), min(max(a, b), c))
	if early = partition(words, pivot); early > 0 {
		return early, false
	} else if pivot == math.MaxInt64 {
		return len(words), true
	}
	return partition(words, pivot+1), true
}

// partition moves the words that are less than a pivot to the front, and counts them. It has no branch to mispredict.
func partition(words []int64, pivot int64) (less int) {
	for i, word := range words {
		words[i] = words[less]
		words[less] = word
		less += int(vector.BoolWord(word < pivot))
	}
	return less
}
