package estimate

import (
	"math"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// manyValues is how many a column must have, for it to matter that a function of it has fewer.
const manyValues = 1000

// results estimates how many a function of one column has, by trying it: date_trunc makes a few days of a million times.
// It returns infinity if it cannot tell.
func (e *Estimator) results(x *expr.Expr, of values) float64 {
	if count, ok := e.tried[x]; ok {
		return count
	}
	column := columnOfFunction(x, expr.CanFail|expr.ReadsSession)
	if column == nil || of.stats == nil || of.distinct < manyValues || x.CallCost() >= costlyCall {
		return math.Inf(1)
	}
	e.tried[x] = math.Inf(1)
	arguments := of.stats.Sample
	if arguments == nil {
		arguments = spreadOver(of.stats.Quantiles, column.Type)
	}
	if arguments == nil || arguments.Kind != column.Type.Kind {
		return math.Inf(1)
	}
	list := eval.Env{Session: e.session}.Over([]expr.Var{column.Var()}).CompileList([]*expr.Expr{x})
	if out, err := list.Eval([]*vector.Vector{arguments}, vector.All(arguments.Len())); err == nil {
		e.tried[x] = extrapolate(out[0], arguments.Len())
	}
	return e.tried[x]
}

// spreadOver stands in for the sample that a foreign column lacks, if it holds integers or times. Otherwise it returns nil.
func spreadOver(quantiles []vector.Value, t types.Type) *vector.Vector {
	if len(quantiles) < 2 || t.Kind != vector.Int || t.Category != types.CategoryNumeric && t.Category != types.CategoryDateTime {
		return nil
	}
	spread := vector.New(vector.Int)
	for i := range manyValues {
		_, fraction := math.Modf(float64(i*i) * math.Phi) // no regular step, which a function with a period would fall in with
		run, within := math.Modf(fraction * float64(len(quantiles)-1))
		low, high := float64(quantiles[int(run)].Word), float64(quantiles[int(run)+1].Word)
		if math.Abs(low) >= 1<<62 || math.Abs(high) >= 1<<62 { // an infinite time
			return nil
		}
		spread.Append(vector.IntValue(int64(low + within*(high-low))))
	}
	return spread
}

// extrapolate counts the distinct values of a sample, and adds the unseen ones by Chao's estimator. Most rows must repeat another.
func extrapolate(sample *vector.Vector, rows int) float64 {
	type value struct {
		word int64
		text string
	}
	counts := map[value]int{}
	for _, i := range vector.All(rows) {
		v := sample.Value(i)
		counts[value{v.Word, v.Text()}]++
	}
	var once, twice float64
	for _, count := range counts {
		once, twice = once+float64(vector.BoolWord(count == 1)), twice+float64(vector.BoolWord(count == 2))
	}
	if once > float64(rows)/2 {
		return math.Inf(1)
	}
	return float64(len(counts)) + once*(once-1)/(2*(twice+1))
}
