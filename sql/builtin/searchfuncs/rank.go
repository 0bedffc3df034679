package searchfuncs

import (
	"context"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/textsearch"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

type rankFunc func(textsearch.Ranking, context.Context, textsearch.Vector, *textsearch.Query) (float32, error)

func init() {
	for name, rank := range map[string]rankFunc{"ts_rank": textsearch.Ranking.Rank, "ts_rank_cd": textsearch.Ranking.RankCovers} {
		impl := builtin.PerRowWith(func() builtin.RowFunc { return newRanker(rank) })
		builtin.RegisterOptional(builtin.Scalar(name, types.Float4, impl, tsvector, tsquery, types.Int4).WithCost(100), 2)
		builtin.RegisterOptional(builtin.Scalar(name, types.Float4, impl, builtin.ArrayType(types.Float4), tsvector, tsquery, types.Int4).WithCost(100), 3)
	}
}

func newRanker(rank rankFunc) builtin.RowFunc {
	var last lastQuery
	return func(site *builtin.Site, args []vector.Value) (_ vector.Value, err error) {
		r := textsearch.Ranking{Worth: textsearch.DefaultWorth}
		if site.Args[0].Elem != nil {
			if err := readWorth(&r, types.ReadArray(args[0])); err != nil {
				return vector.Null, err
			}
			args = args[1:]
		}
		r.Normalization = int(builtin.WordOr(args, 2, 0))
		score, err := rank(r, site.Session.Context(), args[0].Bytes, last.read(args[1]))
		return vector.FloatValue(float64(score)), err
	}
}

// readWorth leaves the default in place of a negative number.
func readWorth(r *textsearch.Ranking, array types.Array) error {
	if len(array.Dimensions) != 1 {
		return builtin.ErrSubscript("array of weight must be one-dimensional")
	} else if len(array.Elements) < len(r.Worth) {
		return builtin.ErrSubscript("array of weight is too short")
	}
	for i, v := range array.Elements {
		switch {
		case v.Null:
			return pgerr.New(pgerr.NullValueNotAllowed, "array of weight must not contain nulls")
		case i >= len(r.Worth):
		case v.Float() > 1:
			return pgerr.New(pgerr.InvalidParameterValue, "weight out of range")
		case v.Float() >= 0:
			r.Worth[i] = float32(v.Float())
		}
	}
	return nil
}
