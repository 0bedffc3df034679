package eval

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// rowwise computes each row from the values of e's arguments.
func (c Compiler) rowwise(e *expr.Expr, strict bool, compute func([]vector.Value) (vector.Value, error)) Evaluator {
	values := make([]vector.Value, len(e.Args))
	return c.apply(e, strict, func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		ctx := c.Session.Context()
		for _, i := range rows {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			for a, arg := range args {
				values[a] = arg.Value(i)
			}
			v, err := compute(values)
			if err == nil {
				err = builtin.Store(c.Session, out, i, v)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ArrayOf returns the array of some values of type t. If they are arrays, and not of a domain, it has one more dimension.
func ArrayOf(values []vector.Value, t types.Type) (vector.Value, error) {
	if t.Elem == nil || t.Domain != nil {
		return types.List(values).Value(), nil
	}
	stacked, err := types.Stack(values)
	return stacked.Value(), err
}

func (c Compiler) array(e *expr.Expr) Evaluator {
	t := e.Type.Element()
	if len(e.Args) > 0 {
		t = e.Args[0].Type
	}
	return c.rowwise(e, false, func(values []vector.Value) (vector.Value, error) { return ArrayOf(values, t) })
}

func (c Compiler) subscript(e *expr.Expr) Evaluator {
	if i, ok := c.variableOf(e.Args[0]); ok {
		return c.variableElement(e, i)
	}
	var index types.ArrayIndex
	subscripts := make([]vector.Value, len(e.Args)-1)
	return c.apply(e, true, func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		arrays := args[0]
		for k, i := range rows {
			// Rows that a join has made from one row share its array, and so have the same word.
			if k == 0 || arrays.Words[i] != arrays.Words[rows[k-1]] {
				if ctx := c.Session.Context(); ctx.Err() != nil {
					return context.Cause(ctx)
				}
				index.Use(arrays.Value(i))
			}
			for s := range subscripts {
				subscripts[s] = args[1+s].Value(i)
			}
			if err := builtin.Store(c.Session, out, i, index.Element(subscripts)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c Compiler) slice(e *expr.Expr) Evaluator {
	return c.rowwise(e, true, func(values []vector.Value) (vector.Value, error) {
		a, bounds := types.ReadArray(values[0]), values[1:]
		if len(bounds) > 2*len(a.Dimensions) {
			return types.Array{}.Value(), nil
		}
		// Each dimension in turn cuts every block that the ones before it have left.
		blocks, cut := [][]vector.Value{a.Elements}, types.Array{}
		for i, d := range a.Dimensions {
			from, to := int64(0), int64(d.Length)
			if 2*i < len(bounds) {
				from = max(from, bounds[2*i].Word-int64(d.Lower))
				to = min(to, bounds[2*i+1].Word-int64(d.Lower)+1)
			}
			if from >= to {
				return types.Array{}.Value(), nil
			}
			var kept [][]vector.Value
			for _, block := range blocks {
				size := len(block) / int(d.Length)
				kept = slices.AppendSeq(kept, slices.Chunk(block[int(from)*size:int(to)*size], size))
			}
			blocks = kept
			cut.Dimensions = append(cut.Dimensions, types.Dimension{Length: int32(to - from), Lower: 1})
		}
		cut.Elements = slices.Concat(blocks...)
		return cut.Value(), nil
	})
}

// load makes v hold some values.
func load(v *vector.Vector, values []vector.Value) []int32 {
	v.Reset(len(values))
	for i, value := range values {
		v.Set(int32(i), value)
	}
	return vector.All(len(values))
}

func (c Compiler) mapArray(e *expr.Expr) Evaluator {
	outer, elements := c, vector.New(e.Args[0].Type.Elem.Kind)
	c.subject, c.oneRow = &elements, false
	convert := c.Compile(e.Args[1])
	return outer.mapping(e.WithArgs(e.Args[0]), func(v vector.Value) (vector.Value, error) {
		a := types.ReadArray(v)
		for part := range slices.Chunk(a.Elements, vector.MaxRows) {
			converted, err := convert(nil, load(elements, part))
			if err != nil {
				return v, err
			}
			for i := range part {
				part[i] = converted.Value(int32(i)).Clone()
			}
		}
		return a.Value(), nil
	})
}

// quantified computes "x op ANY (array)" and "x op ALL (array)".
func (c Compiler) quantified(e *expr.Expr) Evaluator {
	left, element := e.Args[0].Type, e.Args[1].Type.Element()
	test, decisive := c.operator(e, left, element), e.Op == expr.AnyOf
	if e.Func.Compare == 0 && e.Args[1].Fixed() {
		return c.eachElementInTurn(e, test, decisive)
	}
	pair := []*vector.Vector{vector.New(left.Kind), vector.New(element.Kind)}
	results := vector.New(vector.Int)
	// The array is often the same for every row.
	last, elements := vector.Null, []vector.Value(nil)
	var members *ValueSet
	return c.rowwise(e, false, func(values []vector.Value) (vector.Value, error) {
		if values[1].Null {
			return vector.Null, nil
		}
		if !values[1].Identical(last) {
			last, members = values[1].Clone(), nil
			elements = types.ReadArray(last).Elements
		} else if members == nil && decisive && e.Func.Compare == builtin.Equal {
			members = NewValueSet(element)
			for _, v := range elements {
				members.Add(v)
			}
		}
		if members != nil {
			return members.Has(values[0]), nil
		}
		answer := vector.BoolValue(!decisive)
		for part := range slices.Chunk(elements, vector.MaxRows) {
			pair[0].Fill(values[0], len(part))
			results.Reset(len(part))
			if err := test(results, pair, load(pair[1], part)); err != nil {
				return answer, err
			}
			for i := range int32(len(part)) {
				if v := results.Value(i); v.Null {
					answer = v
				} else if v.True() == decisive {
					return v, nil
				}
			}
		}
		return answer, nil
	})
}

// eachElementInTurn is quantified for one array of patterns or the like. Each is then prepared once for a batch, and not for each row.
func (c Compiler) eachElementInTurn(e *expr.Expr, test builtin.Kernel, decisive bool) Evaluator {
	element, results := vector.New(e.Args[1].Type.Element().Kind), vector.New(vector.Int)
	var undecided []int32
	return c.apply(e, false, func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		array, answer := args[1].Value(rows[0]), vector.BoolValue(!decisive)
		var elements []vector.Value
		if answer.Null = array.Null; !array.Null {
			elements = types.ReadArray(array).Elements
		}
		undecided = append(undecided[:0], rows...)
		for _, i := range rows {
			out.Set(i, answer)
		}
		for k := 0; k < len(elements) && len(undecided) > 0; k++ {
			element.Repeat(elements[k], vector.Extent(undecided))
			results.Reset(element.Len())
			if err := cmp.Or(context.Cause(c.Session.Context()), test(results, []*vector.Vector{args[0], element}, undecided)); err != nil {
				return err
			}
			undecided = slices.DeleteFunc(undecided, func(i int32) bool {
				result := results.Value(i)
				if result.Null || result.True() == decisive {
					out.Set(i, result)
				}
				return !result.Null && result.True() == decisive
			})
		}
		return nil
	})
}
