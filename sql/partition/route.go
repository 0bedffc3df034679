package partition

import (
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

// Route sets out[row] to the partition of each given row, or to -1 if none takes it.
// keys holds a vector for each key column.
func (s *Scheme) Route(keys []*vector.Vector, rows []int32, out []int32) {
	if s.keyIsWord() && !keys[0].HasNulls() {
		s.routeWords(keys[0].Words, rows, out)
		return
	}
	key := make([]vector.Value, len(keys))
	var scratch []byte
	for _, i := range rows {
		for c, column := range keys {
			key[c] = column.Value(i)
		}
		out[i] = s.owner(key, &scratch)
	}
}

func (s *Scheme) owner(key []vector.Value, scratch *[]byte) int32 {
	switch {
	case s.strategy == Hash:
		return s.hashOwner(s.hashKey(key, scratch))
	case s.strategy == List:
		return s.listOwner(key[0])
	case slices.ContainsFunc(key, func(v vector.Value) bool { return v.Null }):
		return s.nullOwner
	}
	return s.owners[s.segmentAfter(cut{key, MinValue})]
}

func (s *Scheme) routeWords(words []int64, rows []int32, out []int32) {
	switch s.strategy {
	case Hash:
		for _, i := range rows {
			out[i] = s.hashOwner(combine(0, hashWord(words[i])))
		}
	case List:
		for _, i := range rows {
			out[i] = s.fallback
			if n := countUpTo(s.words, words[i]); n > 0 && s.words[n-1] == words[i] {
				out[i] = s.owners[n-1]
			}
		}
	case Range:
		for _, i := range rows {
			out[i] = s.owners[countUpTo(s.words, words[i])]
		}
	}
}

// countUpTo counts the sorted words that are at most limit. It does not branch on them,
// since keys in no particular order would mispredict at every step.
func countUpTo(sorted []int64, limit int64) (count int) {
	for n := len(sorted); n > 0; n /= 2 {
		half := (n + 1) / 2
		count += half & -int(vector.BoolWord(sorted[count+half-1] <= limit))
	}
	return count
}
