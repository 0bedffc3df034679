package builtin

import (
	"cmp"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// FinishFunc makes a group's result from the bytes of its rows.
type FinishFunc func(site *Site, collected []byte) (vector.Value, error)

// Collecting is the row of an aggregate that appends at least a byte for each row, NULL or not. With no rows it is NULL.
func Collecting(name string, result types.Type, add AppendFunc, finish FinishFunc, args ...types.Type) Function {
	return AggregateOf(name, result, Types{types.Bytea}, func(site *Site) Accumulator {
		return &collector{site: site, add: add, finish: finish, values: make([]vector.Value, len(args))}
	}, args...).NotStrict()
}

// collector's state is the bytes so far, so merging is concatenation.
type collector struct {
	GroupCells[[]byte]
	site   *Site
	add    AppendFunc
	finish FinishFunc
	values []vector.Value
}

func (c *collector) keep(cell *[]byte, grown []byte) error {
	if len(grown) > vector.MaxBytes-64 { // the result has a header too
		return ErrTooLong
	}
	c.Extra += cap(grown) - cap(*cell)
	*cell = grown
	return nil
}

func (c *collector) Add(args []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		cell, expected := c.At(groups, i), 0
		for a, arg := range args {
			c.values[a] = arg.Value(i)
			expected += len(c.values[a].Bytes)
		}
		grown, err := c.site.Grow(*cell, int64(expected))
		if err != nil {
			return err
		}
		grown, err = c.add(grown, c.site, c.values)
		if err = cmp.Or(err, c.keep(cell, grown)); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) Merge(state []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		cell := c.At(groups, i)
		if err := c.keep(cell, append(*cell, state[0].Value(i).Bytes...)); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) State(out []*vector.Vector, from, to int) error {
	for _, cell := range c.Cells[from:to] {
		out[0].Append(vector.BytesValue(cell))
	}
	return nil
}

func (c *collector) Result(out *vector.Vector, from, to int) (err error) {
	for _, cell := range c.Cells[from:to] {
		v := vector.Null
		if len(cell) > 0 {
			if err := c.site.Session.Reserve(int64(len(cell))); err != nil {
				return err
			}
			if v, err = c.finish(c.site, cell); err != nil {
				return err
			}
		}
		if err := Store(c.site.Session, out, out.Extend(1), v); err != nil {
			return err
		}
	}
	return nil
}
