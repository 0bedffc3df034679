package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
)

// withSetters returns a copy of a write whose updates set what its triggers would. Its Setters are nil if they could not be folded in.
func withSetters(c *pass.Context, n *plan.Modify) *plan.Modify {
	folded, ok := *n, true
	fold := func(values []*expr.Expr, assigned []bool) ([]*expr.Expr, []bool) {
		values, assigned, folds := applySetters(c, n, values, assigned)
		ok = ok && folds
		return values, assigned
	}
	if n.Command == plan.Update {
		folded.Values, folded.Assigned = fold(n.Values, n.Assigned)
	} else if n.Conflict != nil && n.Conflict.Values != nil {
		folded.Conflict = new(*n.Conflict)
		folded.Conflict.Values, folded.Conflict.Assigned = fold(n.Conflict.Values, n.Conflict.Assigned)
	}
	folded.Actions = slices.Clone(n.Actions)
	for i, action := range n.Actions {
		if action.Write != nil && action.Write.Command == plan.Update {
			write := *action.Write
			write.Values, write.Assigned = fold(write.Values, write.Assigned)
			folded.Actions[i].Write = &write
		}
	}
	if !ok {
		folded.Setters = nil
	}
	return &folded
}

// applySetters takes an update's value for each column, and the marks of those that SET names.
// A value that a trigger reads is computed again, and one that it replaces not at all, so neither may have effects.
func applySetters(c *pass.Context, n *plan.Modify, given []*expr.Expr, named []bool) (values []*expr.Expr, assigned []bool, ok bool) {
	values, assigned, ok = slices.Clone(given), slices.Clone(named), true
	over := func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.Column {
				return nil
			} else if position := int(e.ID) - 1; position < len(values) {
				return n.Target.Vars[position].Expr()
			}
			value := values[int(e.ID)-1-len(values)]
			ok = ok && !value.Volatile() && !value.HasSubquery()
			return value
		})
	}
	for _, setter := range n.Setters {
		if !setter.Fires(c.Settings.Replica()) || setter.Positions != nil && !slices.ContainsFunc(setter.Positions, func(p int) bool { return named[p] }) {
			continue
		}
		var condition *expr.Expr
		if setter.Condition != nil {
			condition = over(setter.Condition)
		}
		for i, position := range setter.Columns {
			value := over(setter.Values[i])
			if condition != nil {
				value = expr.New(expr.Case, value.Type, condition, value, values[position])
			}
			ok = ok && !values[position].Effects().Has(expr.Volatile|expr.CanFail|expr.ReadsTables)
			values[position], assigned[position] = simplify.Expr(c, value), true
		}
	}
	return values, assigned, ok
}
