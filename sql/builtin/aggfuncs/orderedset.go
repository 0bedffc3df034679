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
		f := builtin.AggregateOf(name, result, nil, func(site *builtin.Site) builtin.Accumulator { return &orderedSet{site: site, pick: pick} }, args...)
		f.Aggregate.WithinGroup = true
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

// picker computes a result from a group's values, in order, of which there is at least one.
type picker func(site *builtin.Site, values []vector.Value, fraction float64) vector.Value

// orderedSet keeps each group's values. They arrive sorted, as the last argument.
type orderedSet struct {
	site   *builtin.Site
	pick   picker
	values [][]vector.Value
	// fractions has each group's direct argument: a fraction, or an array of them.
	fractions []vector.Value
	size      int
}

func (o *orderedSet) Grow(n int) {
	for len(o.values) < n {
		o.values = append(o.values, nil)
		o.fractions = append(o.fractions, vector.Value{})
	}
}

func (o *orderedSet) Add(args []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		group, v := int32(0), args[len(args)-1].Value(i).Clone()
		if groups != nil {
			group = groups[i]
		}
		const valueBytes = 40
		o.values[group] = append(o.values[group], v)
		o.size = o.size + valueBytes + len(v.Bytes)
		if len(args) > 1 && len(o.values[group]) == 1 {
			o.fractions[group] = args[0].Value(i).Clone()
		}
	}
	return nil
}

var errNotSplit = pgerr.Internal("an ordered-set aggregate has no partial state")

func (*orderedSet) Merge([]*vector.Vector, []int32, []int32) error { return errNotSplit }
func (*orderedSet) State([]*vector.Vector, int, int) error         { return errNotSplit }
func (o *orderedSet) Size() int                                    { return o.size }

func (o *orderedSet) Result(out *vector.Vector, from, to int) error {
	for group := from; group < to; group++ {
		v, err := o.result(o.values[group], o.fractions[group])
		if err != nil {
			return err
		}
		out.Append(v)
	}
	return nil
}

func (o *orderedSet) result(values []vector.Value, direct vector.Value) (vector.Value, error) {
	if len(values) == 0 {
		return vector.Null, nil
	}
	many := len(o.site.Args) > 1 && o.site.Args[0].Elem != nil
	results := types.List([]vector.Value{direct})
	if many {
		results = types.ReadArray(direct)
	}
	for i, v := range results.Elements {
		if fraction := v.Float(); fraction < 0 || fraction > 1 || math.IsNaN(fraction) {
			return v, pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", fraction)
		} else if !v.Null {
			results.Elements[i] = o.pick(o.site, values, fraction)
		}
	}
	if many {
		return results.Value(), nil
	}
	return results.Elements[0], nil
}

func continuousPercentile(_ *builtin.Site, values []vector.Value, fraction float64) vector.Value {
	whole, part := math.Modf(fraction * float64(len(values)-1))
	low := values[int(whole)]
	if part == 0 {
		return low
	}
	return vector.FloatValue(low.Float() + float64(part*(values[int(whole)+1].Float()-low.Float())))
}

func discretePercentile(_ *builtin.Site, values []vector.Value, fraction float64) vector.Value {
	return values[max(1, int(math.Ceil(fraction*float64(len(values)))))-1]
}

func commonest(site *builtin.Site, values []vector.Value, _ float64) (best vector.Value) {
	order, longest := site.Result.Order(), 0
	for start, end := 0, 0; start < len(values); start = end {
		for end < len(values) && order.Compare(values[start], values[end]) == 0 {
			end++
		}
		if end-start > longest {
			best, longest = values[start], end-start
		}
	}
	return best
}
