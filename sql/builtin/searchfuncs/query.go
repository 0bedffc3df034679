package searchfuncs

import (
	"bytes"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	registerOrder(tsquery)
	join := func(name string, op textsearch.Op, distance int64) builtin.Function {
		return pure(name, tsquery, func(args []vector.Value) (vector.Value, error) {
			distance := builtin.WordOr(args, 2, distance)
			if distance < 0 || distance > textsearch.MaxDistance {
				return vector.Null, textsearch.ErrDistance
			}
			return types.TSQueryValue(textsearch.Join(op, int(distance), types.ReadTSQuery(args[0]), types.ReadTSQuery(args[1])), nil)
		}, tsquery, tsquery)
	}
	atDistance := join("tsquery_phrase", textsearch.Phrase, 0)
	atDistance.Args = append(atDistance.Args, types.Int4)
	contains := pure("tsq_mcontains", types.Bool, func(args []vector.Value) (vector.Value, error) {
		return vector.BoolValue(types.ReadTSQuery(args[0]).Contains(types.ReadTSQuery(args[1]))), nil
	}, tsquery, tsquery).WithOp("@>")
	match := builtin.Scalar("ts_match_vq", types.Bool, builtin.PerRowWith(newMatcher), tsvector, tsquery).NeverFails().RunsOnShards().WithCost(20)
	builtin.Register(
		match.WithOp("@@"), match.Flipped("ts_match_qv").WithOp("@@"), match.Alias("").WithOp("@@@"), match.Flipped("").WithOp("@@@"),
		contains, contains.Flipped("tsq_mcontained").WithOp("<@"),
		join("tsquery_and", textsearch.And, 0).WithOp("&&"),
		join("tsquery_or", textsearch.Or, 0).WithOp("||"),
		join("tsquery_phrase", textsearch.Phrase, 1).WithOp("<->"), atDistance,
		pure("tsquery_not", tsquery, func(args []vector.Value) (vector.Value, error) {
			return types.TSQueryValue(types.ReadTSQuery(args[0]).Negated(), nil)
		}, tsquery).WithOp("!!"),
		pure("numnode", types.Int4, func(args []vector.Value) (vector.Value, error) {
			return vector.IntValue(int64(types.ReadTSQuery(args[0]).Len())), nil
		}, tsquery),
		pure("querytree", text, indexablePart, tsquery),
		builtin.Scalar("ts_rewrite", tsquery, builtin.PerRow(rewrite), tsquery, tsquery, tsquery).WithCost(100),
	)
}

// lastQuery keeps the tree of a query, which is mostly the same for each row.
type lastQuery struct {
	value vector.Value
	tree  *textsearch.Query
}

func (l *lastQuery) read(v vector.Value) *textsearch.Query {
	if !bytes.Equal(v.Bytes, l.value.Bytes) {
		l.value = v.Clone()
		l.tree = types.ReadTSQuery(l.value)
	}
	return l.tree
}

func newMatcher() builtin.RowFunc {
	var last lastQuery
	document := new(textsearch.Vector) // a slice in an interface would be allocated for each row
	return func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		*document = args[0].Bytes
		matches := last.read(args[1]).Matches(document)
		*document = nil
		return vector.BoolValue(matches), nil
	}
}

func indexablePart(args []vector.Value) (vector.Value, error) {
	q := types.ReadTSQuery(args[0])
	if q != nil && q.Positive() == nil {
		return vector.StringValue("T"), nil
	}
	return vector.BytesValue(q.Positive().AppendText(nil)), nil
}

func rewrite(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	r := textsearch.NewRewriter(types.ReadTSQuery(args[0]))
	if err := r.Replace(site.Session.Context(), types.ReadTSQuery(args[1]), types.ReadTSQuery(args[2])); err != nil {
		return vector.Null, err
	}
	return types.TSQueryValue(r.Result(), nil)
}
