package aggfuncs

import (
	"math"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	row := func(name string, result types.Type, pick picker, args ...types.Type) builtin.Function {
		f := builtin.AggregateOf(name, result, nil, func(site *builtin.Site) builtin.Accumulator {
			return &orderedSet{orderedGroups: orderedGroups{site: site, pick: pick}}
		}, args...)
		f.Aggregate.WithinGroup = true
		f.Aggregate.NewUnsorted = func(site *builtin.Site, descending bool) builtin.Accumulator {
			return newWordSet(site, pick, descending)
		}
		return f.RunsOnShards()
	}
	fractions := builtin.ArrayType(types.Float8)
	builtin.Register(
		row("percentile_cont", types.Float8, continuousPercentile, types.Float8, types.Float8),
		row("percentile_cont", fractions, continuousPercentile, fractions, types.Float8),
		row("percentile_disc", types.AnyArray, discretePercentile, fractions, types.AnyElement),
		row("percentile_disc", types.AnyElement, discretePercentile, types.Float8, types.AnyElement),
		row("mode", types.AnyElement, commonest, types.AnyElement),
	)
}

// picker computes a result from a group's values, of which there is at least one. nth returns one by its place in their order.
type picker func(site *builtin.Site, count int, nth func(int) vector.Value, fraction float64) vector.Value

// orderedGroups is what the accumulators of ordered-set aggregates share.
type orderedGroups struct {
	site *builtin.Site
	pick picker
	// fractions has each group's direct argument: a fraction, or an array of them.
	fractions []vector.Value
	size      int
}

func (o *orderedGroups) grow(n int) {
	const bytesPerGroup = 64
	more := max(0, n-len(o.fractions))
	o.fractions, o.size = append(o.fractions, make([]vector.Value, more)...), o.size+more*bytesPerGroup
}

// start takes a group's first row.
func (o *orderedGroups) start(group int32, args []*vector.Vector, row int32) {
	if len(args) > 1 {
		o.fractions[group] = args[0].Value(row).Clone()
		o.size += len(o.fractions[group].Bytes)
	}
}

var errNotSplit = pgerr.Internal("an ordered-set aggregate has no partial state")

func (*orderedGroups) Merge([]*vector.Vector, []int32, []int32) error { return errNotSplit }
func (*orderedGroups) State([]*vector.Vector, int, int) error         { return errNotSplit }
func (o *orderedGroups) Size() int                                    { return o.size }

func (o *orderedGroups) appendResult(out *vector.Vector, group, count int, nth func(int) vector.Value) (err error) {
	result := o.fractions[group]
	switch {
	case count == 0:
		result = vector.Null
	case len(o.site.Args) > 1 && o.site.Args[0].Elem != nil:
		results := types.ReadArray(result)
		for i := 0; i < len(results.Elements) && err == nil; i++ {
			results.Elements[i], err = o.pickOne(count, nth, results.Elements[i])
		}
		if err == nil {
			result = results.Value()
		}
	default:
		result, err = o.pickOne(count, nth, result)
	}
	if err == nil {
		out.Append(result)
	}
	return err
}

func (o *orderedGroups) pickOne(count int, nth func(int) vector.Value, direct vector.Value) (vector.Value, error) {
	switch fraction := direct.Float(); {
	case direct.Null:
		return direct, nil
	case fraction < 0 || fraction > 1 || math.IsNaN(fraction):
		return direct, pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", fraction)
	default:
		return o.pick(o.site, count, nth, fraction), nil
	}
}

// orderedSet keeps each group's values. They arrive sorted, as the last argument.
type orderedSet struct {
	orderedGroups
	values [][]vector.Value
}

func (o *orderedSet) Grow(n int) {
	o.grow(n)
	o.values = append(o.values, make([][]vector.Value, len(o.fractions)-len(o.values))...)
}

func (o *orderedSet) Add(args []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		group, v := builtin.GroupOf(groups, i), args[len(args)-1].Value(i).Clone()
		if len(o.values[group]) == 0 {
			o.start(group, args, i)
		}
		o.values[group], o.size = append(o.values[group], v), o.size+int(v.Size())
	}
	return nil
}

func (o *orderedSet) Result(out *vector.Vector, from, to int) error {
	for group := from; group < to; group++ {
		values := o.values[group]
		if err := o.appendResult(out, group, len(values), func(n int) vector.Value { return values[n] }); err != nil {
			return err
		}
	}
	return nil
}

func continuousPercentile(_ *builtin.Site, count int, nth func(int) vector.Value, fraction float64) vector.Value {
	whole, part := math.Modf(fraction * float64(count-1))
	low := nth(int(whole))
	if part == 0 {
		return low
	}
	return vector.FloatValue(low.Float() + float64(part*(nth(int(whole)+1).Float()-low.Float())))
}

func discretePercentile(_ *builtin.Site, count int, nth func(int) vector.Value, fraction float64) vector.Value {
	return nth(max(1, int(math.Ceil(fraction*float64(count)))) - 1)
}

func commonest(site *builtin.Site, count int, nth func(int) vector.Value, _ float64) (best vector.Value) {
	order, longest := site.Result.Order(), 0
	for start, end := 0, 0; start < count; start = end {
		value := nth(start)
		for end < count && order.Compare(value, nth(end)) == 0 {
			end++
		}
		if end-start > longest {
			best, longest = value, end-start
		}
	}
	return best
}
