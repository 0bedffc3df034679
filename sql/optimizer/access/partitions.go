package access

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/plan"
)

// NewPruning collects what conditions say of a table's partition keys.
func NewPruning(table *plan.Relation, keys, conditions []*expr.Expr) *plan.Pruning {
	p := &plan.Pruning{Scheme: table.Scheme}
	p.Test = keyTest(p, keys, conditions)
	return p
}

func keyTest(p *plan.Pruning, keys, conditions []*expr.Expr) (test plan.KeyTest) {
	for _, e := range conditions {
		if constraint, value, ok := constraintOn(keys, e); ok {
			if value != nil {
				constraint.Index = len(p.Values)
				p.Values = append(p.Values, value)
			}
			test.Constraints = append(test.Constraints, constraint)
		} else if alternatives := Alternatives(e, keys); alternatives != nil {
			choice := make([]plan.KeyTest, len(alternatives))
			for i, alternative := range alternatives {
				choice[i] = keyTest(p, keys, expr.Split(expr.And, alternative))
			}
			test.Choices = append(test.Choices, choice)
		}
	}
	return test
}

// Alternatives lists the branches of an OR, or of an IN list, if it reads a key.
func Alternatives(e *expr.Expr, keys []*expr.Expr) (alternatives []*expr.Expr) {
	if !e.Has(func(n *expr.Expr) bool { return slices.ContainsFunc(keys, n.Equal) }) {
		return nil
	} else if e.Op == expr.Or {
		return e.Args
	}
	for i := 1; e.Op == expr.In && i < len(e.Args); i++ {
		alternatives = append(alternatives, expr.NewCall(e.Func, e.Args[0], e.Args[i]))
	}
	return alternatives
}

func constraintOn(keys []*expr.Expr, e *expr.Expr) (c plan.KeyConstraint, value *expr.Expr, ok bool) {
	for column, key := range keys {
		c.Column = column
		if key == nil {
			continue
		}
		c.Compare, value = e.Versus(key.Equal)
		switch values, lists := KeyValues(e, key); {
		case lists && values.IsNull:
			c.Test = partition.IsNull
			return c, nil, true
		case e.Op == expr.IsNotNull && e.Args[0].Bare().Equal(key):
			c.Test = partition.IsNotNull
			return c, nil, true
		case lists && values.Single():
			c.Compare, value = builtin.Equal, values.Values[0]
		case e.Op == expr.AnyOf && e.Args[0].Bare().Equal(key):
			c.Compare, value, c.Array = e.Func.Compare, e.Args[1], true
		}
		if c.Compare != 0 && value.Fixed() {
			return c, value, true
		}
		c.Array = false
	}
	return c, nil, false
}
