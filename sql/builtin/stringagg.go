package builtin

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	for _, t := range (Types{types.Text, types.Bytea}) {
		// A NULL separator counts as empty, so the rows with one must arrive.
		register(aggregateOf("string_agg", t, Types{t, t}, func(site *Site) Accumulator {
			return &stringJoin{site: site}
		}, t, t).calledOnNull())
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
	groupCells[joinCell]
	site *Site
}

func (j *stringJoin) Add(args []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		if args[0].IsNull(i) {
			continue
		}
		cell, value, separator := j.at(groups, i), args[0].Bytes(i), args[1].Value(i).Bytes
		if len(cell.text)+len(separator)+len(value) > vector.MaxBytes {
			return errTooLong
		}
		if !cell.seen {
			cell.start, cell.seen = len(separator), true
		}
		text, err := j.site.grow(cell.text, int64(len(separator)+len(value)))
		if err != nil {
			return err
		}
		j.extra += cap(text) - cap(cell.text)
		cell.text = append(append(text, separator...), value...)
	}
	return nil
}

func (j *stringJoin) Merge(state []*vector.Vector, rows, groups []int32) error {
	return j.Add(state, rows, groups)
}

func (j *stringJoin) State(out []*vector.Vector, from, to int) error {
	for _, cell := range j.cells[from:to] {
		out[1].Append(vector.BytesValue(cell.text[:cell.start]))
	}
	return j.Result(out[0], from, to)
}

func (j *stringJoin) Result(out *vector.Vector, from, to int) error {
	for _, cell := range j.cells[from:to] {
		if err := Store(j.site.Session, out, out.Extend(1), vector.Value{Bytes: cell.text[cell.start:], Null: !cell.seen}); err != nil {
			return err
		}
	}
	return nil
}
