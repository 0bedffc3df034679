package aggfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/numberfuncs"
	"github.com/tributarydb/tributary/sql/vector"
)

type floatSumCell[T numberfuncs.Floating] struct {
	sum   T
	count int64
}

// add takes in the sum of count rows, and reports whether the total stayed in range.
func (c *floatSumCell[T]) add(x float64, count int64) bool {
	before := c.sum
	c.sum += T(x)
	if c.count == 0 {
		c.sum = T(x) // keeps the sign of -0
	}
	c.count += count
	return !numberfuncs.Overflowed(float64(c.sum), float64(before), x)
}

// floatSum adds in row order and at T's precision, so that it rounds as PostgreSQL does.
type floatSum[T numberfuncs.Floating] struct {
	builtin.GroupCells[floatSumCell[T]]
	average bool
}

func (s *floatSum[T]) Add(args []*vector.Vector, rows, groups []int32) error {
	floats := args[0].Floats()
	if groups == nil && s.Cells[0].count > 0 {
		sum := s.Cells[0].sum
		for _, i := range rows {
			sum += T(floats[i])
		}
		if sum*0 == 0 { // still finite, so no row overflowed
			s.Cells[0] = floatSumCell[T]{sum, s.Cells[0].count + int64(len(rows))}
			return nil
		}
	}
	for _, i := range rows {
		cell := s.At(groups, i)
		if sum := cell.sum + T(floats[i]); cell.count > 0 && sum*0 == 0 {
			cell.sum = sum
			cell.count++
		} else if !cell.add(floats[i], 1) {
			return numberfuncs.ErrFloatOverflow
		}
	}
	return nil
}

func (s *floatSum[T]) Merge(state []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		if count := state[1].Words[i]; count > 0 && !s.At(groups, i).add(state[0].Floats()[i], count) {
			return numberfuncs.ErrFloatOverflow
		}
	}
	return nil
}

func (s *floatSum[T]) State(out []*vector.Vector, from, to int) error {
	for _, cell := range s.Cells[from:to] {
		out[0].Append(vector.FloatValue(float64(cell.sum)))
		out[1].Append(vector.IntValue(cell.count))
	}
	return nil
}

func (s *floatSum[T]) Result(out *vector.Vector, from, to int) error {
	for _, cell := range s.Cells[from:to] {
		switch {
		case cell.count == 0:
			out.Append(vector.Null)
		case s.average && cell.sum == 0:
			out.Append(vector.FloatValue(0))
		case s.average:
			out.Append(vector.FloatValue(float64(cell.sum) / float64(cell.count)))
		default:
			out.Append(vector.FloatValue(float64(cell.sum)))
		}
	}
	return nil
}
