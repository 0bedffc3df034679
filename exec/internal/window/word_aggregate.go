package window

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// wordAggregator computes a count, a sum, a mean, a minimum or a maximum for a batch of frames at once, where arithmetic on words is exact.
// Where it might not be, as for numerics of mixed scale or a sum that is not finite, it declines.
type wordAggregator struct {
	aggregate *builtin.Aggregate
	site      *builtin.Site
	fold      slidingFold
	// maxSuffixes keeps the fold within work_mem.
	maxSuffixes int32
	// widest is the most rows whose sum is sure to fit a word, and scale that of the numerics.
	widest, scale int64

	// distinct is the frames without their repeats, and index gives each row's among them.
	distinct []builtin.Span
	index    []int32
	// folds and counts make the partial state of each distinct frame.
	folds, counts, means vector.Vector
}

// newWordAggregator returns nil for an aggregate of any other kind.
func newWordAggregator(aggregate *builtin.Aggregate, site *builtin.Site, workMem int64) *wordAggregator {
	const bytesPerSuffix, shareOfMemory = 8, 4
	a := &wordAggregator{aggregate: aggregate, site: site, maxSuffixes: int32(min(workMem/shareOfMemory/bytesPerSuffix, math.MaxInt32))}
	a.means.Kind = site.Result.Kind
	switch {
	case aggregate.Total == builtin.Count:
	case aggregate.Total != builtin.NoTotal && !aggregate.State[0].Is(types.Float4):
		if a.folds.Kind = aggregate.State[0].Kind; a.folds.Kind == vector.Float {
			a.fold.op = addFloats
		} else if site.Args[0].Kind == vector.Decimal {
			a.fold.shift = vector.ScaleBits
		}
	case aggregate.Extreme != 0 && site.Result.Kind != vector.Bytes:
		a.folds.Kind, a.fold.op, a.fold.always = site.Result.Kind, greatest, -vector.BoolWord(aggregate.Extreme == builtin.Less)
		if site.Result.Kind == vector.Float {
			a.fold.ifNegative = math.MaxInt64
		}
	default:
		return nil
	}
	return a
}

// load starts on some arguments, none of them NULL, and reports whether their words will serve.
func (a *wordAggregator) load(args columns) bool {
	if a.aggregate.Total == builtin.Count {
		return true
	}
	column := args[0]
	a.fold.column, a.widest, a.scale = column, math.MaxInt64, 0
	a.fold.restartAt(0)
	if column.Kind() == vector.Decimal && column.Len() > 0 {
		a.scale = column.Word(0) & vector.ScaleMask
	}
	var magnitude, otherScales int64
	for row := int32(0); row < column.Len(); {
		page, _ := column.Page(row)
		if column.Kind() == vector.Float && a.fold.op == greatest && slices.ContainsFunc(page.Words, hasEqualsThatDiffer) {
			return false
		}
		for _, word := range page.Words {
			magnitude, otherScales = magnitude|(word^word>>63), otherScales|(word^a.scale)
		}
		row += int32(page.Len())
	}
	if a.fold.op == addInts {
		const coefficientBits = 56
		a.widest = 1 << coefficientBits / (min(magnitude>>a.fold.shift, 1<<coefficientBits) + 1)
	}
	return column.Kind() != vector.Decimal || otherScales&vector.ScaleMask == 0 && a.scale != vector.WideScale
}

// hasEqualsThatDiffer reports whether a float is -0 or NaN.
func hasEqualsThatDiffer(word int64) bool {
	return word == math.MinInt64 || math.IsNaN(math.Float64frombits(uint64(word)))
}

// compute makes results hold the aggregate of each frame, unless it reports false.
func (a *wordAggregator) compute(results *vector.Vector, frames []builtin.Span) (bool, error) {
	a.number(frames)
	n, widest := len(a.distinct), int64(0)
	a.counts.Reset(n)
	for k, frame := range a.distinct {
		a.counts.Words[k] = int64(frame.Len())
		widest = max(widest, int64(frame.Len()))
	}
	if a.aggregate.Total == builtin.Count {
		results.Gather(&a.counts, a.index)
		return true, nil
	}
	a.folds.Reset(n)
	if widest > a.widest || !a.fold.over(a.folds.Words, a.distinct, a.maxSuffixes) || !a.finishFolds() {
		return false, nil
	}
	if a.aggregate.Total == builtin.Mean {
		if err := a.divide(); err != nil {
			return false, err
		}
		results.Gather(&a.means, a.index)
		return true, nil
	}
	for k, count := range a.counts.Words {
		if count == 0 {
			a.folds.SetNull(int32(k))
		}
	}
	results.Gather(&a.folds, a.index)
	return true, nil
}

// number sets distinct and index.
func (a *wordAggregator) number(frames []builtin.Span) {
	a.distinct, a.index = slices.Grow(a.distinct[:0], len(frames))[:len(frames)], slices.Grow(a.index[:0], len(frames))[:len(frames)]
	last, previous := int32(0), frames[0]
	for k, frame := range frames {
		last += int32(vector.BoolWord((frame.Start^previous.Start)|(frame.End^previous.End) != 0))
		a.distinct[last], a.index[k], previous = frame, last, frame
	}
	a.distinct = a.distinct[:last+1]
}

// finishFolds makes values of the folded words. It reports false for a sum that is not finite, which may be an error.
func (a *wordAggregator) finishFolds() bool {
	switch words := a.folds.Words; {
	case a.fold.op == addFloats:
		return !slices.ContainsFunc(a.folds.Floats(), func(sum float64) bool { return sum*0 != 0 })
	case a.fold.op == greatest:
		for k, word := range words {
			word ^= a.fold.always
			words[k] = word ^ word>>63&a.fold.ifNegative
		}
	case a.folds.Kind == vector.Decimal:
		for k, word := range words {
			words[k] = word<<vector.ScaleBits | a.scale
		}
	}
	return true
}

// divide leaves the making of means to the aggregate, which knows their scale.
func (a *wordAggregator) divide() error {
	state, all := a.aggregate.New(a.site), vector.All(len(a.distinct))
	state.Grow(len(all))
	a.means.Reset(0)
	if err := state.Merge([]*vector.Vector{&a.folds, &a.counts}, all, all); err != nil {
		return err
	}
	return state.Result(&a.means, 0, len(all))
}

func (a *wordAggregator) size() int64 { return 8 * int64(cap(a.fold.suffixes)) }

func (a *wordAggregator) clear() {
	if cap(a.fold.suffixes) > vector.MaxRows {
		a.fold.suffixes = nil
	}
}
