package pgtrgm

import (
	"math"

	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func (t Trigram) term() [3]byte { return [3]byte{byte(t >> 16), byte(t >> 8), byte(t)} }

func queriesFor(trigrams []Trigram) (queries []term.Query) {
	for _, t := range trigrams {
		key := t.term()
		queries = append(queries, term.Exact(key[:]))
	}
	return queries
}

// indexSupport gives a text a term for each trigram.
func indexSupport() index.Support {
	text := func(_, operand types.Type) bool { return operand.Is(types.Text) || operand.Is(types.Varchar) }
	requiring := func(op, commutator string, trigrams func([]Trigram, []byte) []Trigram) index.Strategy {
		return index.Strategy{Op: op, Commutator: commutator, Takes: text, Query: func(s index.Search) (term.Query, error) {
			return term.All(queriesFor(trigrams(nil, s.Operand.Bytes))...), nil
		}}
	}
	// No measure is more than the share of the operand's trigrams that the text has.
	resembling := func(op, commutator, setting string) index.Strategy {
		return index.Strategy{Op: op, Commutator: commutator, Takes: text, Query: func(s index.Search) (term.Query, error) {
			const rounding = 1e-4
			threshold, err := Threshold(s.Session, setting)
			trigrams := AppendTrigrams(nil, s.Operand.Bytes)
			return term.AtLeast(int(math.Ceil((threshold-rounding)*float64(max(len(trigrams), 1)))), queriesFor(trigrams)...), err
		}}
	}
	return index.Support{
		Terms: func(_ types.Type, v vector.Value, add func([]byte)) {
			var key [3]byte
			for _, t := range appendInOrder(make([]Trigram, 0, len(v.Bytes)+2), v.Bytes) {
				key = t.term()
				add(key[:])
			}
		},
		Strategies: []index.Strategy{
			requiring("~~", "", AppendLikeTrigrams), requiring("~~*", "", AppendLikeTrigrams), requiring("=", "=", AppendTrigrams),
			resembling("%", "%", SimilarityThreshold), resembling("%>", "<%", WordSimilarityThreshold),
			resembling("%>>", "<<%", StrictWordSimilarityThreshold),
		},
	}
}
