package builtin

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	add := func(dst []byte, _ *Site, args []vector.Value) ([]byte, error) {
		return types.AppendItem(dst, args[0]), nil
	}
	register(
		collecting("array_agg", types.AnyArray, add, listItems, types.AnyNonArray),
		collecting("array_agg", types.AnyArray, add, stackItems, types.AnyArray),
	)
}

func listItems(site *Site, items []byte) (vector.Value, error) {
	values, err := site.collect(nil, types.Items(items), len(items))
	return types.List(values).Value(), err
}

func stackItems(_ *Site, items []byte) (vector.Value, error) {
	parts := slices.Collect(types.Items(items))
	if slices.ContainsFunc(parts, isNull) {
		return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays")
	}
	if cardinality(parts[0]).Word == 0 {
		return vector.Null, errSubscript("cannot accumulate empty arrays")
	}
	stacked, err := types.Stack(parts)
	if pgerr.Is(err, pgerr.ArraySubscriptError) {
		err = errSubscript("cannot accumulate arrays of different dimensionality")
	}
	return stacked.Value(), err
}

// finishFunc makes a group's result from the bytes of its rows.
type finishFunc func(site *Site, collected []byte) (vector.Value, error)

// collecting is the row of an aggregate that appends at least a byte for each row, NULL or not. With no rows it is NULL.
func collecting(name string, result types.Type, add appendFunc, finish finishFunc, args ...types.Type) Function {
	return aggregateOf(name, result, Types{types.Bytea}, func(site *Site) Accumulator {
		return &collector{site: site, add: add, finish: finish, values: make([]vector.Value, len(args))}
	}, args...).calledOnNull()
}

// collector's state is the bytes so far, so merging is concatenation.
type collector struct {
	groupCells[[]byte]
	site   *Site
	add    appendFunc
	finish finishFunc
	values []vector.Value
}

func (c *collector) keep(cell *[]byte, grown []byte) error {
	if len(grown) > vector.MaxBytes-64 { // the result has a header too
		return errTooLong
	}
	c.extra += cap(grown) - cap(*cell)
	*cell = grown
	return nil
}

func (c *collector) Add(args []*vector.Vector, rows, groups []int32) error {
	for _, i := range rows {
		cell, expected := c.at(groups, i), 0
		for a, arg := range args {
			c.values[a] = arg.Value(i)
			expected += len(c.values[a].Bytes)
		}
		grown, err := c.site.grow(*cell, int64(expected))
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
		cell := c.at(groups, i)
		if err := c.keep(cell, append(*cell, state[0].Value(i).Bytes...)); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) State(out []*vector.Vector, from, to int) error {
	for _, cell := range c.cells[from:to] {
		out[0].Append(vector.BytesValue(cell))
	}
	return nil
}

func (c *collector) Result(out *vector.Vector, from, to int) (err error) {
	for _, cell := range c.cells[from:to] {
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
