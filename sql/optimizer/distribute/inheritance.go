package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/access"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
)

// excluded reports whether the checks of a table that is read as part of an inheritance tree leave no row for its filter.
func excluded(c *pass.Context, scan *plan.Scan) bool {
	if !scan.Excludable || !c.Enabled(pass.ExcludeChildren) {
		return false
	}
	for _, check := range scan.Relation.Checks {
		if check.NotValid || check.Expr.Volatility() != builtin.Immutable {
			continue
		}
		for _, part := range expr.Split(expr.And, simplify.Expr(c, check.Expr)) {
			if part = scan.Localize(part); part == nil {
				continue
			}
			for _, condition := range scan.Filter {
				if refutes(condition, part) {
					return true
				}
				c.WantParamsIf(condition.HasOp(expr.Param) && expr.Columns(condition).Meets(expr.Columns(part)))
			}
		}
	}
	return false
}

// refutes reports whether check is sure to be false, not just NULL, where fact is true.
func refutes(fact, check *expr.Expr) bool {
	if alternatives := access.Alternatives(fact, []*expr.Expr{fact}); len(alternatives) > 0 {
		return !slices.ContainsFunc(alternatives, func(e *expr.Expr) bool { return !refutes(e, check) })
	}
	if alternatives := access.Alternatives(check, []*expr.Expr{check}); len(alternatives) > 0 {
		return !slices.ContainsFunc(alternatives, func(e *expr.Expr) bool { return !refutes(fact, e) })
	}
	switch {
	case fact.Op == expr.And:
		return slices.ContainsFunc(fact.Args, func(e *expr.Expr) bool { return refutes(e, check) })
	case check.Op == expr.And:
		return slices.ContainsFunc(check.Args, func(e *expr.Expr) bool { return refutes(fact, e) })
	case check.Comparison() == 0:
		return false
	}
	opposite := *check.Func
	opposite.Compare = opposite.Compare.Negated()
	return expr.Implies([]*expr.Expr{fact}, check.WithFunc(&opposite))
}
