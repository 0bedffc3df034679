package native

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// statistics are the results of ts_stat.
var statistics = []catalog.Parameter{
	{Name: "word", Type: types.Text, Mode: catalog.Out}, {Name: "ndoc", Type: types.Int4, Mode: catalog.Out}, {Name: "nentry", Type: types.Int4, Mode: catalog.Out},
}

type wordCounts struct{ documents, occurrences int32 }

func newWordCounter(s routine.Session, shape routine.Shape) body {
	return func(call routine.Call) (vector.Value, error) {
		var weights textsearch.Weights
		for _, letter := range []byte(builtin.TextOr(call.Args, 1, "")) {
			if w, ok := textsearch.ParseWeight(letter); ok {
				weights |= 1 << w
			}
		}
		counts, size := map[string]wordCounts{}, int64(0)
		wrong := pgerr.New(pgerr.InvalidParameterValue, "ts_stat query must return one tsvector column")
		err := query(s, call.Args[0].Text(), types.TSVector, 1, wrong, func(row []vector.Value) error {
			size += countWords(counts, row[0].Bytes, weights)
			return s.Reserve(size)
		})
		words := slices.Sorted(maps.Keys(counts))
		for i := len(words) - 1; i >= 0 && err == nil; i-- {
			n := counts[words[i]]
			err = call.Set(routine.Row(shape.Returns,
				[]vector.Value{vector.StringValue(words[i]), vector.IntValue(int64(n.documents)), vector.IntValue(int64(n.occurrences))}))
		}
		return vector.Null, err
	}
}

// countWords adds a document, and returns how much more memory the counts take.
func countWords(counts map[string]wordCounts, v textsearch.Vector, weights textsearch.Weights) (grown int64) {
	const entryBytes = 64
	for _, e := range v.Entries() {
		n := max(1, len(e.Positions))
		if weights != 0 {
			n = len(slices.DeleteFunc(e.Positions, func(p textsearch.Position) bool { return !weights.Has(p.Weight()) }))
		}
		if was := counts[string(e.Lexeme)]; n > 0 {
			if counts[string(e.Lexeme)] = (wordCounts{was.documents + 1, was.occurrences + int32(n)}); was.documents == 0 {
				grown += entryBytes + int64(len(e.Lexeme))
			}
		}
	}
	return grown
}

// newRewriter is ts_rewrite with the rules that a query returns.
func newRewriter(s routine.Session, _ routine.Shape) body {
	return func(call routine.Call) (vector.Value, error) {
		r := textsearch.NewRewriter(types.ReadTSQuery(call.Args[0].Clone()))
		wrong := pgerr.New(pgerr.InvalidParameterValue, "ts_rewrite query must return two tsquery columns")
		if err := query(s, call.Args[1].Text(), types.TSQuery, 2, wrong, func(rule []vector.Value) error {
			return r.Replace(s.Context(), types.ReadTSQuery(rule[0]), types.ReadTSQuery(rule[1].Clone()))
		}); err != nil {
			return vector.Null, err
		}
		r.Tidy()
		return types.TSQueryValue(r.Result(), nil)
	}
}
