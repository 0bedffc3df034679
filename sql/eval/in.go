package eval

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// member compiles the test of an expression's one argument against a set.
func (c Compiler) member(e *expr.Expr, members func() (*ValueSet, error)) Evaluator {
	return c.apply(e, false, func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		set, err := members()
		if err == nil {
			set.Test(out, args[0], rows)
		}
		return err
	})
}

func (c Compiler) subquery(e *expr.Expr) Evaluator {
	plan := c.Subplan(e)
	if plan.Members != nil {
		return c.member(e, plan.Members)
	}
	return c.rowwise(e, false, plan.Compute)
}

func (c Compiler) in(e *expr.Expr) Evaluator {
	items := e.Args[1:]
	const fewItems = 4 // up to here, comparing with each is cheaper than hashing
	if e.Func.Compare == builtin.Equal && len(items) > fewItems &&
		!slices.ContainsFunc(items, func(item *expr.Expr) bool { return item.Op != expr.Const }) {
		set := NewValueSet(items[0].Type)
		for _, item := range items {
			set.Add(item.Value)
		}
		return c.member(e.WithArgs(e.Args[0]), func() (*ValueSet, error) { return set, nil })
	}
	compare, equal := c.operator(e, e.Args[0].Type, items[0].Type), vector.New(vector.Int)
	pair := make([]*vector.Vector, 2)
	return c.apply(e, false, func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		clear(out.Words)
		for _, item := range args[1:] {
			pair[0], pair[1] = args[0], item
			equal.Reset(out.Len())
			if err := compare(equal, pair, rows); err != nil {
				return err
			}
			for _, i := range rows {
				if equal.IsNull(i) {
					out.SetNull(i)
				} else {
					out.Words[i] |= equal.Words[i]
				}
			}
		}
		for i := 0; i < len(out.Nulls); i++ {
			out.Nulls[i] = out.Nulls[i] && out.Words[i] == 0
		}
		return nil
	})
}
