package searchfuncs

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

var (
	tsvector, tsquery = types.TSVector, types.TSQuery
	text, texts       = types.Text, builtin.ArrayType(types.Text)
)

// pure is the row of a function of its arguments alone.
func pure(name string, result types.Type, f func(args []vector.Value) (vector.Value, error), args ...types.Type) builtin.Function {
	impl := builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) { return f(args) })
	return builtin.Scalar(name, result, impl, args...).WithCost(50)
}

func registerOrder(t types.Type) {
	builtin.Register(builtin.Comparisons(t.Name+"_", t, t)...)
	builtin.Register(pure(t.Name+"_cmp", types.Int4, func(args []vector.Value) (vector.Value, error) {
		return vector.IntValue(int64(t.Order().Compare(args[0], args[1]))), nil
	}, t, t))
}

func init() {
	registerOrder(tsvector)
	unnest := builtin.TableOf("unnest", types.Record, listEntries, tsvector)
	unnest.Table.Columns = []types.Field{{Name: "lexeme", Type: text}, {Name: "positions", Type: builtin.ArrayType(types.Int2)}, {Name: "weights", Type: texts}}
	builtin.RegisterOptional(pure("setweight", tsvector, setWeight, tsvector, types.Char, texts), 2)
	builtin.Register(
		unnest,
		pure("length", types.Int4, func(args []vector.Value) (vector.Value, error) {
			return vector.IntValue(int64(vectorOf(args[0]).Len())), nil
		}, tsvector).NeverFails().RunsOnShards().WithCost(1),
		pure("tsvector_concat", tsvector, func(args []vector.Value) (vector.Value, error) {
			return types.TSVectorValue(textsearch.Concat(vectorOf(args[0]), vectorOf(args[1])))
		}, tsvector, tsvector).WithOp("||"),
		pure("strip", tsvector, func(args []vector.Value) (vector.Value, error) {
			return types.TSVectorValue(vectorOf(args[0]).Edit(func(e *textsearch.Entry) bool { e.Positions = nil; return true }))
		}, tsvector),
		pure("ts_delete", tsvector, func(args []vector.Value) (vector.Value, error) {
			return without(args[0], map[string]bool{args[1].Text(): true})
		}, tsvector, text),
		pure("ts_delete", tsvector, func(args []vector.Value) (vector.Value, error) { return without(args[0], setOf(args[1])) }, tsvector, texts),
		pure("ts_filter", tsvector, filterWeights, tsvector, builtin.ArrayType(types.Char)),
		builtin.Scalar("array_to_tsvector", tsvector, builtin.PerRow(fromArray), texts).WithCost(50),
		pure("tsvector_to_array", texts, func(args []vector.Value) (vector.Value, error) {
			var lexemes []vector.Value
			for lexeme := range vectorOf(args[0]).Lexemes() {
				lexemes = append(lexemes, vector.BytesValue(lexeme))
			}
			return types.List(lexemes).Value(), nil
		}, tsvector),
	)
}

func vectorOf(v vector.Value) textsearch.Vector { return v.Bytes }

// setOf has the elements of an array of text that are not NULL.
func setOf(array vector.Value) map[string]bool {
	set := map[string]bool{}
	for element := range types.Elements(array) {
		if !element.Null {
			set[element.Text()] = true
		}
	}
	return set
}

func without(v vector.Value, lexemes map[string]bool) (vector.Value, error) {
	return types.TSVectorValue(vectorOf(v).Edit(func(e *textsearch.Entry) bool { return !lexemes[string(e.Lexeme)] }))
}

func weightOf(letter vector.Value) (textsearch.Weight, error) {
	spelled := types.Char.AppendText(nil, letter, nil)
	if len(spelled) == 1 {
		if w, ok := textsearch.ParseWeight(spelled[0]); ok {
			return w, nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidParameterValue, `unrecognized weight: "%s"`, spelled)
}

func setWeight(args []vector.Value) (vector.Value, error) {
	w, err := weightOf(args[1])
	if err != nil {
		return vector.Null, err
	}
	var only map[string]bool
	if len(args) > 2 {
		only = setOf(args[2])
	}
	return types.TSVectorValue(vectorOf(args[0]).Edit(func(e *textsearch.Entry) bool {
		if only == nil || only[string(e.Lexeme)] {
			for i, p := range e.Positions {
				e.Positions[i] = textsearch.At(p.Place(), w)
			}
		}
		return true
	}))
}

func filterWeights(args []vector.Value) (vector.Value, error) {
	var kept textsearch.Weights
	for letter := range types.Elements(args[1]) {
		if letter.Null {
			return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "weight array may not contain nulls")
		}
		w, err := weightOf(letter)
		if err != nil {
			return vector.Null, err
		}
		kept |= 1 << w
	}
	return types.TSVectorValue(vectorOf(args[0]).Edit(func(e *textsearch.Entry) bool {
		e.Positions = slices.DeleteFunc(e.Positions, func(p textsearch.Position) bool { return !kept.Has(p.Weight()) })
		return len(e.Positions) > 0
	}))
}

func fromArray(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	const entryBytes = 48
	if err := site.Session.Reserve(entryBytes * int64(len(args[0].Bytes)) / 2); err != nil {
		return vector.Null, err
	}
	var entries []textsearch.Entry
	for lexeme := range types.Elements(args[0]) {
		if lexeme.Null {
			return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "lexeme array may not contain nulls")
		} else if len(lexeme.Bytes) == 0 {
			return vector.Null, pgerr.New(pgerr.ZeroLengthCharacterString, "lexeme array may not contain empty strings")
		}
		entries = append(entries, textsearch.Entry{Lexeme: lexeme.Bytes})
	}
	return types.TSVectorValue(textsearch.NewVector(entries))
}

func listEntries(dst []vector.Value, _ *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	for _, e := range vectorOf(args[0]).Entries() {
		var places, weights []vector.Value
		for _, p := range e.Positions {
			places, weights = append(places, vector.IntValue(int64(p.Place()))), append(weights, vector.BytesValue([]byte{p.Weight().Letter()}))
		}
		if dst = append(dst, vector.BytesValue(e.Lexeme)); places == nil {
			dst = append(dst, vector.Null, vector.Null)
		} else {
			dst = append(dst, types.List(places).Value(), types.List(weights).Value())
		}
	}
	return dst, nil
}
