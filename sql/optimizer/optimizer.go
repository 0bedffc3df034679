// Package optimizer turns what a statement computes into how. It runs the table of passes in passes.go, each of which changes the tree in place.
// The rules are in the packages below it, one for each phase, and ask package props what is known of a node.
// It is not offered as API.
package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/joinorder"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/optimizer/physical"
	"github.com/tributarydb/tributary/sql/optimizer/rewrite"
	"github.com/tributarydb/tributary/sql/optimizer/simplify"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
)

// Config is what the optimizer is given besides the statement.
type Config struct {
	pass.Config
	Rules     []Rule
	JoinOrder joinorder.Search
	// Trace, if not nil, is called after each pass over the statement's own query. Its Root is then the plan so far.
	Trace func(pass string)
}

// RuleNames lists what disabled_rules may have.
func RuleNames(added []Rule) []string {
	names := []string{string(pass.FoldConstants), string(pass.FactorOr)}
	for _, s := range passes {
		if s.optional && !slices.Contains(names, string(s.name)) {
			names = append(names, string(s.name))
		}
		for _, part := range s.parts {
			names = append(names, string(part))
		}
	}
	for _, rule := range added {
		names = append(names, rule.Name)
	}
	return names
}

// Optimize completes a statement's plan. It reports whether the plan suits any values of its parameters.
func Optimize(statement *plan.Statement, config Config) (generic bool, err error) {
	c := pass.NewContext(statement, config.Config)
	statement.Estimate, c.Query.Once, c.PushFilters = c.Rows, true, rewrite.PushFilters
	for _, output := range statement.Output {
		c.Query.Needed.Add(output.ID)
	}
	trace := func(name pass.Rule, root plan.Node) {
		if statement.Root = root; config.Trace != nil && !c.Stopped() {
			config.Trace(string(name))
		}
	}
	trace("bind", statement.Root)
	trace(pass.FoldConstants, simplify.Plan(c, statement.Root))
	statement.ChangesSession = plan.Effects(statement.Root).Has(expr.ChangesSession) || statement.Modifies && plan.Any(statement.Root, callsStableRoutine)
	statement.Root = run(c, &config, statement.Root, trace)
	statement.Assumptions = append(statement.Assumptions, c.Assumptions()...)
	return !c.WantsParams(), c.Err()
}

// callsStableRoutine reports whether a node may call a user's stable function. That may call a volatile one, which must see the statement's writes.
func callsStableRoutine(node plan.Node) bool {
	effects := plan.OwnEffects(node)
	return effects.Has(expr.CallsRoutine) && effects.Has(expr.ReadsSession)
}

// run takes one query through the passes.
func run(c *pass.Context, config *Config, root plan.Node, trace func(pass.Rule, plan.Node)) plan.Node {
	for _, s := range passes {
		switch {
		case c.Stopped() || s.optional && !c.Enabled(s.name):
			continue
		case s.name == planSubqueries:
			subqueries(c, config, root)
		case s.name == pass.ReorderJoins:
			root = joinorder.Order(c, root, config.JoinOrder)
		case s.phase != 0:
			root = applyRules(c, config.Rules, s.phase, root, trace)
			continue
		default:
			root = s.apply(c, root)
		}
		c.Forget()
		trace(s.name, root)
	}
	if !c.Stopped() {
		physical.NoteLongScans(c, root)
	}
	return root
}

// subqueries plans those that are left, each as a query of its own.
func subqueries(c *pass.Context, config *Config, root plan.Node) {
	enclosing := c.Query
	for _, node := range plan.Nodes(root) {
		for _, s := range plan.Subqueries(node) {
			if !s.Optimized {
				s.Optimized = true
				c.Query = pass.Query{Needed: s.Needed(), Once: enclosing.Once && !props.Correlated(s.Input, s.Params) && s.Kind != plan.Exists}
				if s.Kind == plan.Exists && c.ReadsServers(s.Input) { // or they would all start to send every row
					s.Input = &plan.Limit{Input: s.Input, Count: expr.NewInt8(1)}
				}
				s.Input = run(c, config, s.Input, func(pass.Rule, plan.Node) {})
			}
		}
	}
	c.Query = enclosing
}
