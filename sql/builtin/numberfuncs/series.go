package numberfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	add := func(t types.Type, start func(*builtin.Site) builtin.RowSource) {
		builtin.RegisterOptional(builtin.Function{Name: "generate_series", Args: builtin.Types{t, t, t}, Result: t, Shippable: true, Table: &builtin.Table{New: start}}, 2)
	}
	add(types.Int4, func(*builtin.Site) builtin.RowSource { return &intSeries{} })
	add(types.Int8, func(*builtin.Site) builtin.RowSource { return &intSeries{} })
	add(types.Numeric, func(*builtin.Site) builtin.RowSource { return &numericSeries{} })
}

type intSeries struct {
	next, step int64
	// after counts the rows beyond the next; counting them all could overflow.
	after uint64
	done  bool
}

func (s *intSeries) Start(args []vector.Value) error {
	first, last, step := args[0].Word, args[1].Word, builtin.WordOr(args, 2, 1)
	switch {
	case step > 0:
		*s = intSeries{first, step, uint64(last-first) / uint64(step), first > last}
	case step < 0:
		*s = intSeries{first, step, uint64(first-last) / uint64(-step), first < last}
	default:
		return builtin.ErrStepIsZero
	}
	return nil
}

func (s *intSeries) Next(out []*vector.Vector, limit int) (int, error) {
	if s.done {
		return 0, nil
	}
	if s.done = s.after < uint64(limit); s.done {
		limit = int(s.after) + 1
	}
	first := out[0].Extend(limit)
	words, next, step := out[0].Words[first:], s.next, s.step
	for i := range words {
		words[i] = next
		next += step
	}
	s.next, s.after = next, s.after-uint64(limit)
	return limit, nil
}

type numericSeries struct{ next, last, step vector.Value }

func (s *numericSeries) Start(args []vector.Value) error {
	for i, arg := range args {
		if !decimal.Finite(arg) {
			value := "infinity"
			if decimal.IsNaN(arg) {
				value = "NaN"
			}
			return pgerr.New(pgerr.InvalidParameterValue, "%s cannot be %s",
				[...]string{"start value", "stop value", "step size"}[i], value)
		}
	}
	*s = numericSeries{args[0], args[1], decimal.FromInt64(1)}
	if len(args) > 2 {
		s.step = args[2]
	}
	if decimal.Sign(s.step) == 0 {
		return builtin.ErrStepIsZero
	}
	return nil
}

func (s *numericSeries) Next(out []*vector.Vector, limit int) (n int, err error) {
	for ; err == nil && n < limit && decimal.Compare(s.next, s.last) != decimal.Sign(s.step); n++ {
		out[0].Append(s.next)
		s.next, err = decimal.Add(s.next, s.step)
	}
	return n, err
}
