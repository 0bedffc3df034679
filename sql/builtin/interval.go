package builtin

import (
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	type span = datetime.Interval
	t := types.Interval
	unary := func(name string, f func(span) (span, error)) Function {
		return scalar(name, t, timeStructs(func(r *timeRow) (span, error) { return f(r.interval(0)) }), t)
	}
	binary := func(name string, f func(a, b span) (span, error)) Function {
		return scalar(name, t, timeStructs(func(r *timeRow) (span, error) { return f(r.interval(0), r.interval(1)) }), t, t)
	}
	scaled := func(name string, f func(span, float64) (span, error)) Function {
		return scalar(name, t, timeStructs(func(r *timeRow) (span, error) { return f(r.interval(0), r.float(1)) }), t, types.Float8)
	}
	multiply := scaled("interval_mul", span.Multiply).withOp("*")
	register(
		unary("interval_um", span.Negate).withOp("-"),
		binary("interval_pl", span.Add).withOp("+"),
		binary("interval_mi", span.Subtract).withOp("-"),
		multiply, multiply.flipped("mul_d_interval"),
		scaled("interval_div", span.Divide).withOp("/"),
		unary("justify_hours", span.JustifyHours),
		unary("justify_days", span.JustifyDays),
		unary("justify_interval", span.Justify),
		aggregateOf("sum", t, Types{t, types.Int8}, func(*Site) Accumulator { return &intervalSum{} }, t),
		aggregateOf("avg", t, Types{t, types.Int8}, func(*Site) Accumulator { return &intervalSum{average: true} }, t),
	)
}

type intervalSumCell struct {
	sum   datetime.Interval
	count int64
}

func (c *intervalSumCell) add(encoded []byte, count int64) (err error) {
	c.sum, err = c.sum.Add(datetime.DecodeInterval(encoded))
	c.count += count
	return err
}

type intervalSum struct {
	groupCells[intervalSumCell]
	average bool
}

func (s *intervalSum) Add(args []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		if err := s.at(groups, i).add(args[0].Bytes(i), 1); err != nil {
			return err
		}
	}
	return nil
}

func (s *intervalSum) Merge(state []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		if err := s.at(groups, i).add(state[0].Bytes(i), state[1].Words[i]); err != nil {
			return err
		}
	}
	return nil
}

func appendInterval(out *vector.Vector, iv datetime.Interval) {
	out.SetTail(out.Extend(1), iv.AppendBinary(out.Heap))
}

func (s *intervalSum) State(out []*vector.Vector, from, to int) error {
	for _, cell := range s.cells[from:to] {
		appendInterval(out[0], cell.sum)
		out[1].Append(vector.IntValue(cell.count))
	}
	return nil
}

func (s *intervalSum) Result(out *vector.Vector, from, to int) (err error) {
	for _, cell := range s.cells[from:to] {
		if cell.count == 0 {
			out.Append(vector.Null)
			continue
		}
		if s.average {
			if cell.sum, err = cell.sum.Divide(float64(cell.count)); err != nil {
				return err
			}
		}
		appendInterval(out, cell.sum)
	}
	return nil
}
