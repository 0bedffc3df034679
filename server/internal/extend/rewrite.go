package extend

import (
	"slices"

	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

var phases = map[testbed.Phase]optimizer.Phase{
	testbed.AfterBinding: optimizer.AfterBinding, testbed.BeforeJoinOrder: optimizer.BeforeJoinOrder, testbed.AfterJoinOrder: optimizer.AfterJoinOrder,
	testbed.AfterMethods: optimizer.AfterMethods, testbed.AfterPushdown: optimizer.AfterPushdown,
}

func rewrite(rule testbed.Rewrite) optimizer.Rule {
	phase := phases[rule.Phase]
	return optimizer.Rule{Name: rule.Name, Phase: phase, Apply: func(c *pass.Context, root plan.Node) (result plan.Node) {
		if phase == optimizer.AfterPushdown && c.Statement.Writes != "" {
			return root
		}
		defer func() {
			if value := recover(); value != nil {
				text, ok := value.(mistake)
				if !ok {
					panic(value)
				}
				c.Fail(pgerr.Internal(`rule "%s": %s`, rule.Name, text))
				result = root
			}
		}()
		p := &planner{values: values{c.Settings}, c: c, phase: phase, columns: map[expr.ColumnID]expr.Var{}}
		return p.rewrite(rule, root)
	}}
}

// changesRows reports whether the engine finds the rows below a node again, or counts them, by the shape of the plan.
func changesRows(n plan.Node) bool {
	_, writes := n.(*plan.Modify)
	_, locks := n.(*plan.LockRows)
	return writes || locks
}

func (p *planner) rewrite(rule testbed.Rewrite, n plan.Node) plan.Node {
	if write, _ := n.(*plan.Modify); changesRows(n) && (write == nil || write.Command != plan.Insert) {
		return n
	}
	plan.MapInputs(n, func(input plan.Node) plan.Node { return p.rewrite(rule, input) })
	if p.c.Stopped() || p.c.Statement.Writes != "" && plan.Any(n, changesRows) {
		return n
	}
	p.note(n)
	columns, given := n.Columns(), rule.Apply(p, node{n, p.c})
	if given == nil || planOf(given) == n {
		return n
	}
	seen := map[plan.Node]bool{}
	for _, part := range plan.Nodes(planOf(given)) {
		if seen[part] {
			refuse("a %s stands in the plan twice; Copy it", node{part, p.c}.Kind())
		}
		seen[part] = true
	}
	p.c.Reshaped = true
	p.c.Forget()
	result := yielding(planOf(given), columns)
	if !slices.EqualFunc(result.Columns(), columns, func(a, b expr.Var) bool { return a.ID == b.ID }) { // the nodes above may show them in order
		result = &plan.Project{Input: result, Vars: slices.Clone(columns), Exprs: expr.Exprs(columns)}
	}
	return result
}
