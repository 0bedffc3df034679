package aggfuncs

import (
	"math/big"
	"math/bits"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/numberfuncs"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The state of every sum and average is the sum and the count of its rows.
func init() {
	for _, name := range []string{"sum", "avg"} {
		average := name == "avg"
		add := func(arg, sum, mean types.Type, start func(*builtin.Site) builtin.Accumulator) {
			result, kind := sum, builtin.Sum
			if average {
				result, kind = mean, builtin.Mean
			}
			f := builtin.AggregateOf(name, result, builtin.Types{sum, types.Int8}, start, arg)
			f.Aggregate.Total = kind
			f.Infallible = sum.Kind != vector.Float // no table has the rows to overflow an exact sum
			total := builtin.StatePart{Aggregate: "sum", Result: builtin.ZeroIfNull}
			if arg.Is(types.Float4) && sum.Is(types.Float8) {
				total.Arguments = asDouble
			}
			builtin.Register(f.WithPartial(total, builtin.StatePart{Aggregate: "count"}))
		}
		for _, t := range (builtin.Types{types.Int2, types.Int4}) {
			add(t, types.Int8, types.Numeric, func(*builtin.Site) builtin.Accumulator { return &intSum{average: average} })
		}
		for _, t := range (builtin.Types{types.Int8, types.Numeric}) {
			add(t, types.Numeric, types.Numeric, func(*builtin.Site) builtin.Accumulator { return &exactSum{average: average} })
		}
		double := func(*builtin.Site) builtin.Accumulator { return &floatSum[float64]{average: average} }
		add(types.Float8, types.Float8, types.Float8, double)
		if average {
			add(types.Float4, types.Float8, types.Float8, double)
		} else {
			add(types.Float4, types.Float4, types.Float8, func(*builtin.Site) builtin.Accumulator { return &floatSum[float32]{} })
		}
	}
}

// appendExactResult appends the sum or the average of count rows.
func appendExactResult(out *vector.Vector, buffer *decimal.Buffer, sum vector.Value, count int64, average bool) (err error) {
	if count == 0 {
		sum = vector.Null
	} else if average {
		if sum, err = buffer.Div(sum, decimal.FromInt64(count)); err != nil {
			return err
		}
	}
	out.Append(sum)
	return nil
}

type intSumCell struct{ sum, count int64 }

// intSum adds 32-bit integers, which cannot overflow 64 bits in fewer than 2^32 rows.
type intSum struct {
	builtin.GroupCells[intSumCell]
	average bool
	buffer  decimal.Buffer
}

func (s *intSum) Add(args []*vector.Vector, rows, groups []int32) error {
	words, cells := args[0].Words, s.Cells
	switch {
	case groups == nil:
		return cells[0].add(sumWords(words, rows), int64(len(rows)))
	case vector.Dense(rows):
		groups = groups[:len(rows)]
		for i, word := range words[:len(groups)] {
			cell := &cells[groups[i]]
			cell.sum += word
			cell.count++
		}
	default:
		for _, i := range rows {
			cell := &cells[groups[i]]
			cell.sum += words[i]
			cell.count++
		}
	}
	return nil
}

func (c *intSumCell) add(sum, count int64) error {
	total := c.sum + sum
	if (total^c.sum)&(total^sum) < 0 {
		return builtin.ErrIntRange(types.Int8)
	}
	c.sum, c.count = total, c.count+count
	return nil
}

func sumWords(words []int64, rows []int32) (sum int64) {
	if !vector.Dense(rows) {
		for _, i := range rows {
			sum += words[i]
		}
		return sum
	}
	var a, b, c int64
	for words = words[:len(rows)]; len(words) >= 8; words = words[8:] {
		sum += words[0] + words[4]
		a += words[1] + words[5]
		b += words[2] + words[6]
		c += words[3] + words[7]
	}
	for _, word := range words {
		sum += word
	}
	return sum + a + b + c
}

func (s *intSum) Merge(state []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		if err := s.At(groups, i).add(state[0].Words[i], state[1].Words[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *intSum) State(out []*vector.Vector, from, to int) error {
	for _, cell := range s.Cells[from:to] {
		out[0].Append(vector.IntValue(cell.sum))
		out[1].Append(vector.IntValue(cell.count))
	}
	return nil
}

func (s *intSum) Result(out *vector.Vector, from, to int) error {
	for _, cell := range s.Cells[from:to] {
		sum := vector.IntValue(cell.sum)
		if s.average {
			sum = decimal.FromInt64(cell.sum)
		}
		if err := appendExactResult(out, &s.buffer, sum, cell.count, s.average); err != nil {
			return err
		}
	}
	return nil
}

// exactSumCell holds a 128-bit coefficient, which words cannot overflow: anything larger is added only while it stays below 2^126.
type exactSumCell struct {
	low, high    uint64
	count, scale int64
}

func (c *exactSumCell) add(high int64, low uint64) {
	var carry uint64
	c.low, carry = bits.Add64(c.low, low, 0)
	c.high, _ = bits.Add64(c.high, uint64(high), carry)
}

// addCompact adds a numeric of any scale, unless the sum would not fit.
func (c *exactSumCell) addCompact(v vector.Value) bool {
	sum, sumFits := decimal.FromInt128(c.high, c.low, int(c.scale))
	n, fits := decimal.CompactOf(v)
	if fits = fits && sumFits; fits {
		sum, fits = sum.Plus(n)
	}
	if fits {
		high, low, scale := sum.Int128()
		c.high, c.low, c.scale = high, low, int64(scale)
	}
	return fits
}

// exactSum adds bigints or numerics. A group's cell has the greatest scale of its rows.
type exactSum struct {
	builtin.GroupCells[exactSumCell]
	// others sums the values that did not fit each group's cell. It is empty until there is one.
	others  builtin.GroupCells[vector.Value]
	average bool
	buffer  decimal.Buffer
}

func (s *exactSum) Size() int { return s.GroupCells.Size() + s.others.Size() }

func (s *exactSum) Add(args []*vector.Vector, rows, groups []int32) error {
	words, cells := args[0].Words, s.Cells
	switch {
	case len(rows) == 0:
	case groups == nil && s.addUniform(args[0], rows):
	case args[0].Kind == vector.Int:
		for _, i := range rows {
			cell := &cells[groups[i]]
			cell.add(words[i]>>63, uint64(words[i]))
			cell.count++
		}
	default:
		for ; len(rows) > 0; rows = rows[1:] {
			if groups != nil {
				rows = addLikeScales(cells, words, rows, groups)
			}
			if len(rows) == 0 {
				break
			} else if err := s.addValue(builtin.GroupOf(groups, rows[0]), args[0].Value(rows[0]), 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// addLikeScales adds rows up to the first whose scale is not its group's, and returns the rest.
func addLikeScales(cells []exactSumCell, words []int64, rows, groups []int32) []int32 {
	for k, i := range rows {
		word, cell := words[i], &cells[groups[i]]
		if scale := word & vector.ScaleMask; scale != cell.scale {
			if cell.count > 0 || scale == vector.WideScale {
				return rows[k:]
			}
			cell.scale = scale
		}
		cell.add(word>>63, uint64(word>>vector.ScaleBits))
		cell.count++
	}
	return nil
}

// addUniform adds rows to group 0, unless they differ from it in scale. It always takes integers.
func (s *exactSum) addUniform(v *vector.Vector, rows []int32) bool {
	cell, scale := &s.Cells[0], int64(0)
	if v.Kind == vector.Decimal {
		if scale = v.Words[rows[0]] & vector.ScaleMask; scale == vector.WideScale || cell.count > 0 && scale != cell.scale {
			return false
		}
	}
	wrapped, upper, differing := sumHalves(v.Words, rows, scale)
	// The upper halves are exact, so the lower halves are what is left of the wrapped sum.
	lower := wrapped - upper<<32
	if v.Kind == vector.Int {
		cell.add(upper>>32, uint64(upper<<32))
	} else {
		if differing&vector.ScaleMask != 0 {
			return false
		}
		const up = 32 - vector.ScaleBits
		cell.add(upper>>(64-up), uint64(upper<<up))
		lower = (lower - scale*int64(len(rows))) >> vector.ScaleBits
	}
	cell.add(0, uint64(lower))
	cell.count, cell.scale = cell.count+int64(len(rows)), scale
	return true
}

// sumHalves returns the sum of words modulo 2^64, the sum of their upper halves, and the bits
// in which any differs from like. Unlike a 128-bit sum, it has no carry to wait for.
func sumHalves(words []int64, rows []int32, like int64) (wrapped, upper, differing int64) {
	if vector.Dense(rows) {
		done := len(rows) &^ 3
		for rest := words[:done]; len(rest) >= 4; rest = rest[4:] {
			a, b, c, d := rest[0], rest[1], rest[2], rest[3]
			wrapped += a + b + c + d
			upper += a>>32 + b>>32 + c>>32 + d>>32
			differing |= (a ^ like) | (b ^ like) | (c ^ like) | (d ^ like)
		}
		rows = rows[done:]
	}
	for _, i := range rows {
		word := words[i]
		wrapped, upper, differing = wrapped+word, upper+word>>32, differing|(word^like)
	}
	return wrapped, upper, differing
}

// addValue adds a numeric that is the sum of count rows.
func (s *exactSum) addValue(g int32, v vector.Value, count int64) error {
	cell, scale := &s.Cells[g], v.Word&vector.ScaleMask
	if cell.count == 0 && scale != vector.WideScale {
		cell.scale = scale
	}
	cell.count += count
	if scale == cell.scale {
		cell.add(v.Word>>63, uint64(v.Word>>vector.ScaleBits))
		return nil
	}
	if cell.addCompact(v) {
		return nil
	}
	s.others.Grow(len(s.Cells))
	other := &s.others.Cells[g]
	sum, err := decimal.Add(*other, v)
	s.others.Extra += len(sum.Bytes) - len(other.Bytes)
	*other = sum.Clone()
	return err
}

func (s *exactSum) Merge(state []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		if count := state[1].Words[i]; count > 0 {
			if err := s.addValue(builtin.GroupOf(groups, i), state[0].Value(i), count); err != nil {
				return err
			}
		}
	}
	return nil
}

// total returns a group's sum, which lasts until the buffer's next use.
func (s *exactSum) total(g int) (sum vector.Value, err error) {
	cell := s.Cells[g]
	if compact, fits := decimal.FromInt128(cell.high, cell.low, int(cell.scale)); fits {
		sum = compact.Value(&s.buffer)
	} else {
		n := big.NewInt(int64(cell.high))
		sum, err = decimal.FromBig(n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(cell.low)), int(cell.scale))
	}
	if err != nil || g >= len(s.others.Cells) {
		return sum, err
	}
	return decimal.Add(sum, s.others.Cells[g])
}

// word returns a group's sum, if it is easily seen to fit one.
func (s *exactSum) word(g int) (int64, bool) {
	cell := &s.Cells[g]
	word, fits := numberfuncs.PackDecimal(int64(cell.low), cell.scale)
	return word, fits && int64(cell.high) == int64(cell.low)>>63 && g >= len(s.others.Cells)
}

func (s *exactSum) State(out []*vector.Vector, from, to int) error {
	first, counts := out[0].Extend(to-from), out[1].Extend(to-from)
	for k := range int32(to - from) {
		g := from + int(k)
		out[1].Words[counts+k] = s.Cells[g].count
		if word, ok := s.word(g); ok {
			out[0].Words[first+k] = word
		} else if sum, err := s.total(g); err == nil {
			out[0].Set(first+k, sum)
		} else {
			return err
		}
	}
	return nil
}

func (s *exactSum) Result(out *vector.Vector, from, to int) error {
	for g := from; g < to; g++ {
		if word, ok := s.word(g); ok && !s.average && s.Cells[g].count > 0 {
			at := out.Extend(1)
			out.Words[at] = word
			continue
		}
		sum, err := s.total(g)
		if err == nil {
			err = appendExactResult(out, &s.buffer, sum, s.Cells[g].count, s.average)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
