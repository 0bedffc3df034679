package aggfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	t := types.Interval
	for _, name := range []string{"sum", "avg"} {
		f := builtin.AggregateOf(name, t, builtin.Types{t, types.Int8}, func(*builtin.Site) builtin.Accumulator { return &intervalSum{average: name == "avg"} }, t)
		builtin.Register(f.WithPartial(builtin.StatePart{Aggregate: "sum", Result: "COALESCE(%s, '0')"}, builtin.StatePart{Aggregate: "count"}))
	}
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
	builtin.GroupCells[intervalSumCell]
	average bool
}

func (s *intervalSum) Add(args []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		if err := s.At(groups, i).add(args[0].Bytes(i), 1); err != nil {
			return err
		}
	}
	return nil
}

func (s *intervalSum) Merge(state []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		if err := s.At(groups, i).add(state[0].Bytes(i), state[1].Words[i]); err != nil {
			return err
		}
	}
	return nil
}

func appendInterval(out *vector.Vector, iv datetime.Interval) {
	out.SetTail(out.Extend(1), iv.AppendBinary(out.Heap))
}

func (s *intervalSum) State(out []*vector.Vector, from, to int) error {
	for _, cell := range s.Cells[from:to] {
		appendInterval(out[0], cell.sum)
		out[1].Append(vector.IntValue(cell.count))
	}
	return nil
}

func (s *intervalSum) Result(out *vector.Vector, from, to int) (err error) {
	for _, cell := range s.Cells[from:to] {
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
