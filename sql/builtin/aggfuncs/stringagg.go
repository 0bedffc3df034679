package aggfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	for _, t := range (builtin.Types{types.Text, types.Bytea}) {
		// A NULL separator counts as empty, so the rows with one must arrive.
		builtin.Register(builtin.AggregateOf("string_agg", t, builtin.Types{t, t}, func(site *builtin.Site) builtin.Accumulator {
			return &stringJoin{site: site}
		}, t, t).RunsOnShards().NotStrict().NeverFails())
	}
}

// joinCell holds every separator and value. The first separator is left out of the result, but merging needs it.
type joinCell struct {
	text  []byte
	start int
	seen  bool
}

// stringJoin's state is just another row: the result so far, and the separator before it.
type stringJoin struct {
	builtin.GroupCells[joinCell]
	site *builtin.Site
}

func (j *stringJoin) Add(args []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		if args[0].IsNull(i) {
			continue
		}
		cell, value, separator := j.At(groups, i), args[0].Bytes(i), args[1].Value(i).Bytes
		if len(cell.text)+len(separator)+len(value) > vector.MaxBytes {
			return builtin.ErrTooLong
		}
		if !cell.seen {
			cell.start, cell.seen = len(separator), true
		}
		text, err := j.site.Grow(cell.text, int64(len(separator)+len(value)))
		if err != nil {
			return err
		}
		j.Extra += cap(text) - cap(cell.text)
		cell.text = append(append(text, separator...), value...)
	}
	return nil
}

func (j *stringJoin) Merge(state []*vector.Vector, rows, groups []int32) error {
	return j.Add(state, rows, groups)
}

func (j *stringJoin) State(out []*vector.Vector, from, to int) error {
	for _, cell := range j.Cells[from:to] {
		out[1].Append(vector.BytesValue(cell.text[:cell.start]))
	}
	return j.Result(out[0], from, to)
}

func (j *stringJoin) Result(out *vector.Vector, from, to int) error {
	for _, cell := range j.Cells[from:to] {
		if err := builtin.Store(j.site.Session, out, out.Extend(1), vector.Value{Bytes: cell.text[cell.start:], Null: !cell.seen}); err != nil {
			return err
		}
	}
	return nil
}
