package optimizer

import (
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/rewrite"
	"github.com/tributarydb/tributary/sql/plan"
)

// Rule is a pass from outside this package. disabled_rules can switch it off.
type Rule struct {
	Name  string
	Phase Phase
	Apply pass.Func
}

// Phase is a place in the table of passes where outside rules run.
type Phase uint8

// The phases, in order.
const (
	AfterBinding Phase = iota + 1
	BeforeJoinOrder
	AfterJoinOrder
	AfterMethods
	AfterPushdown
	// Placing is for rules that choose how a node is run, and leave the plan's shape alone.
	Placing
)

// applyRules runs those of one phase.
func applyRules(c *pass.Context, rules []Rule, phase Phase, root plan.Node, trace func(pass.Rule, plan.Node)) plan.Node {
	for _, rule := range rules {
		if name := pass.Rule(rule.Name); rule.Phase == phase && c.Enabled(name) && !c.Stopped() {
			c.Reshaped = false
			if root = rule.Apply(c, root); c.Reshaped && !c.Stopped() {
				root = tidy(c, phase, root)
			}
			c.Forget()
			trace(name, root)
		}
	}
	return root
}

// tidy does for new nodes what the passes so far have done for the others.
func tidy(c *pass.Context, phase Phase, root plan.Node) plan.Node {
	switch phase {
	case BeforeJoinOrder:
		return rewrite.PruneColumns(c, rewrite.PushFilters(c, root))
	case AfterPushdown:
		return rewrite.NarrowOutputs(c, root)
	}
	return root
}
