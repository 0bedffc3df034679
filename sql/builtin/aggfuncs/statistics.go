package aggfuncs

import (
	"math"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/numberfuncs"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const asDouble = "(%s)::double precision"

// The states of a variance, in SQL. That of floats has room for a second argument, and so repeats itself.
var (
	floatTotal   = builtin.StatePart{Aggregate: "sum", Arguments: asDouble, Result: builtin.ZeroIfNull}
	deviations   = builtin.StatePart{Aggregate: "regr_sxx", Arguments: "%s, %[1]s", Result: builtin.ZeroIfNull}
	floatPartial = []builtin.StatePart{{Aggregate: "count", Result: asDouble}, floatTotal, floatTotal, deviations, deviations, deviations}
	exactPartial = []builtin.StatePart{
		{Aggregate: "sum", Arguments: "(%s)::numeric", Result: builtin.ZeroIfNull},
		{Aggregate: "sum", Arguments: "(%s)::numeric * (%[1]s)::numeric", Result: builtin.ZeroIfNull},
		{Aggregate: "count"},
	}
)

func init() {
	double := types.Float8
	floatAggregate := func(name string, final func(m *moments) vector.Value, args ...types.Type) builtin.Function {
		state := builtin.Types{double, double, double, double, double, double}
		return builtin.AggregateOf(name, double, state, func(*builtin.Site) builtin.Accumulator { return &floatMoments{final: final} }, args...)
	}
	for _, s := range []spread{
		{"var_pop", 0, false}, {"var_samp", 1, false}, {"variance", 1, false},
		{"stddev_pop", 0, true}, {"stddev_samp", 1, true}, {"stddev", 1, true},
	} {
		for _, t := range (builtin.Types{types.Float4, double}) {
			builtin.Register(floatAggregate(s.name, statistic(s.ofFloats).of, t).WithPartial(floatPartial...))
		}
		if strings.Contains(s.name, "_") {
			builtin.Register(finalFunction(s.name, ofOne, s.ofFloats))
		}
		for _, t := range (builtin.Types{types.Int2, types.Int4, types.Int8, types.Numeric}) {
			state := builtin.Types{types.Numeric, types.Numeric, types.Int8}
			f := builtin.AggregateOf(s.name, types.Numeric, state, func(site *builtin.Site) builtin.Accumulator {
				return &exactMoments{site: site, spread: s}
			}, t)
			f.Infallible = t.Kind == vector.Int // the squares of integers are far from overflowing a numeric
			builtin.Register(f.WithPartial(exactPartial...))
		}
	}
	pair := func(name string, f statistic) {
		builtin.Register(floatAggregate(name, f.of, double, double), finalFunction(name, ofPairs, f))
	}
	pair("regr_sxx", func(m *moments) (float64, bool) { return m.xx, true })
	pair("regr_syy", func(m *moments) (float64, bool) { return m.yy, true })
	pair("regr_sxy", func(m *moments) (float64, bool) { return m.xy, true })
	// A sum starts at 0, and so is never -0.
	pair("regr_avgx", func(m *moments) (float64, bool) { return (0 + m.x) / m.n, true })
	pair("regr_avgy", func(m *moments) (float64, bool) { return (0 + m.y) / m.n, true })
	pair("covar_pop", func(m *moments) (float64, bool) { return m.xy / m.n, true })
	pair("covar_samp", func(m *moments) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 })
	pair("corr", func(m *moments) (float64, bool) { return m.xy / math.Sqrt(m.xx*m.yy), m.xx != 0 && m.yy != 0 })
	pair("regr_slope", func(m *moments) (float64, bool) { return m.xy / m.xx, m.xx != 0 })
	pair("regr_intercept", func(m *moments) (float64, bool) { return (m.y - m.x*m.xy/m.xx) / m.n, m.xx != 0 })
	pair("regr_r2", func(m *moments) (float64, bool) {
		if m.yy == 0 {
			return 1, m.xx != 0
		}
		return m.xy * m.xy / (m.xx * m.yy), m.xx != 0
	})
}

// spread is a variance or a standard deviation.
type spread struct {
	name string
	lost int64 // degrees of freedom: 1 for a sample
	root bool
}

func (s spread) ofFloats(m *moments) (float64, bool) {
	variance := m.xx / (m.n - float64(s.lost))
	if s.root {
		variance = math.Sqrt(variance)
	}
	return variance, m.n > float64(s.lost)
}

// statistic computes an aggregate of floats, of at least one row.
type statistic func(m *moments) (value float64, defined bool)

func (f statistic) of(m *moments) vector.Value {
	if value, defined := f(m); defined && m.n > 0 {
		return vector.FloatValue(value)
	}
	return vector.Null
}

// moments holds a count, sums, and sums of products of deviations from the means, which
// unlike sums of squares do not cancel (the method of Youngs and Cramer).
type moments struct{ n, x, y, xx, yy, xy float64 }

func (m *moments) fields() [6]*float64 { return [...]*float64{&m.n, &m.x, &m.y, &m.xx, &m.yy, &m.xy} }

// join takes in o, given how far apart their means are and the weight, as a fraction, of that distance.
func (m *moments) join(o moments, dx, dy, weight, divisor float64) error {
	if m.n == 0 {
		*m = o
		return nil
	}
	finiteX, finiteY := !numberfuncs.Infinite(m.x) && !numberfuncs.Infinite(o.x), !numberfuncs.Infinite(m.y) && !numberfuncs.Infinite(o.y)
	m.n, m.x, m.y = m.n+o.n, m.x+o.x, m.y+o.y
	m.xx += o.xx + dx*dx*weight/divisor
	m.yy += o.yy + dy*dy*weight/divisor
	m.xy += o.xy + dx*dy*weight/divisor
	if finiteX && (numberfuncs.Infinite(m.x) || numberfuncs.Infinite(m.xx)) || finiteY && (numberfuncs.Infinite(m.y) || numberfuncs.Infinite(m.yy)) {
		return numberfuncs.ErrFloatOverflow
	}
	return nil
}

// add takes in a row. single says that y is x.
func (m *moments) add(y, x float64, single bool) error {
	n, xx, yy := m.n+1, math.Abs(x*0), math.Abs(y*0) // a row that is not finite deviates by NaN
	weight, divisor := 1/(n*m.n), 1.0
	if single { // PostgreSQL divides here, which rounds differently
		weight, divisor = 1, n*m.n
	}
	return m.join(moments{1, x, y, xx, yy, xx + yy}, x*n-(m.x+x), y*n-(m.y+y), weight, divisor)
}

func (m *moments) merge(o moments) error {
	if o.n == 0 {
		return nil
	}
	return m.join(o, m.x/m.n-o.x/o.n, m.y/m.n-o.y/o.n, m.n*o.n, m.n+o.n)
}

// floatMoments takes (y, x), or one argument that stands for both.
type floatMoments struct {
	builtin.GroupCells[moments]
	final func(*moments) vector.Value
}

func (a *floatMoments) Add(args []*vector.Vector, rows, groups []int32) error {
	ys, xs := args[0].Floats(), args[len(args)-1].Floats()
	for _, i := range rows {
		if err := a.At(groups, i).add(ys[i], xs[i], len(args) == 1); err != nil {
			return err
		}
	}
	return nil
}

func (a *floatMoments) Merge(state []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		var o moments
		for c, field := range o.fields() {
			*field = state[c].Floats()[i]
		}
		if err := a.At(groups, i).merge(o); err != nil {
			return err
		}
	}
	return nil
}

func (a *floatMoments) State(out []*vector.Vector, from, to int) error {
	for g := from; g < to; g++ {
		for c, field := range a.Cells[g].fields() {
			out[c].Append(vector.FloatValue(*field))
		}
	}
	return nil
}

func (a *floatMoments) Result(out *vector.Vector, from, to int) error {
	for g := from; g < to; g++ {
		out.Append(a.final(&a.Cells[g]))
	}
	return nil
}

// smallRoot bounds the integers whose squares fit a Decimal word.
const smallRoot = 1 << ((63 - vector.ScaleBits) / 2)

// exactMoments keeps exact sums of the values and of their squares.
type exactMoments struct {
	site *builtin.Site
	spread
	sums, squares exactSum
	squared       vector.Vector
	buffer        decimal.Buffer
}

func (a *exactMoments) Grow(n int) {
	a.sums.Grow(n)
	a.squares.Grow(n)
}

func (a *exactMoments) Size() int { return a.sums.Size() + a.squares.Size() }

func (a *exactMoments) Add(args []*vector.Vector, rows, groups []int32) error {
	a.squared.Kind = vector.Decimal
	a.squared.Reset(vector.Extent(rows))
	for _, i := range rows {
		v := args[0].Value(i)
		if args[0].Kind == vector.Int {
			if n := v.Word; -smallRoot < n && n < smallRoot {
				a.squared.Words[i] = n * n << vector.ScaleBits
				continue
			}
			v = decimal.FromInt64(v.Word)
		}
		if decimal.Finite(v) && 2*decimal.Scale(v) > decimal.MaxScale { // its square would be rounded
			return pgerr.Unsupported("the variance of numbers with more than %d decimal places", decimal.MaxScale/2)
		}
		square, err := a.buffer.Mul(v, v)
		if len(v.Bytes) > 0 && err == nil { // a wide number may have many digits
			err = a.site.Interrupted()
		}
		if err != nil {
			return err
		}
		a.squared.Set(i, square)
	}
	if err := a.sums.Add(args, rows, groups); err != nil {
		return err
	}
	return a.squares.Add([]*vector.Vector{&a.squared}, rows, groups)
}

func (a *exactMoments) Merge(state []*vector.Vector, rows, groups []int32) error {
	if err := a.sums.Merge([]*vector.Vector{state[0], state[2]}, rows, groups); err != nil {
		return err
	}
	return a.squares.Merge(state[1:], rows, groups)
}

func (a *exactMoments) State(out []*vector.Vector, from, to int) error {
	if err := a.sums.Result(out[0], from, to); err != nil {
		return err
	}
	return a.squares.State(out[1:], from, to)
}

func (a *exactMoments) Result(out *vector.Vector, from, to int) error {
	for g := from; g < to; g++ {
		result, err := a.result(g)
		if err != nil {
			return err
		}
		out.Append(result)
	}
	return nil
}

func (a *exactMoments) result(g int) (vector.Value, error) {
	count := a.sums.Cells[g].count
	sum, err := a.sums.total(g)
	if err != nil || count <= a.lost {
		return vector.Null, err
	}
	squares, err := a.squares.total(g)
	c := numberfuncs.Calculation{Err: err}
	var deviation, divisor vector.Value
	if total, totalSquares := sum.Word>>vector.ScaleBits, squares.Word>>vector.ScaleBits; (sum.Word|squares.Word)&vector.ScaleMask == 0 &&
		count < 1<<22 && totalSquares < 1<<40 { // whole numbers, and total² is at most count × totalSquares
		deviation, divisor = decimal.FromInt64(count*totalSquares-total*total), decimal.FromInt64(count*(count-a.lost))
	} else {
		n := decimal.FromInt64(count)
		deviation = c.Apply(decimal.Sub, c.Apply(decimal.Mul, n, squares), c.Apply(decimal.Mul, sum, sum))
		divisor = c.Apply(decimal.Mul, n, decimal.FromInt64(count-a.lost))
	}
	if decimal.Sign(deviation) <= 0 {
		return decimal.FromInt64(0), c.Err
	}
	variance := c.Apply(a.buffer.Div, deviation, divisor)
	if c.Err != nil || !a.root || !decimal.Finite(variance) {
		return variance, c.Err
	}
	return decimal.SqrtTo(variance, decimal.Scale(variance))
}
