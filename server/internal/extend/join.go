package extend

import (
	"slices"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// joinMethods returns a rule for each method. It takes the hash joins for which no other that is enabled is cheaper.
func joinMethods(methods []testbed.JoinMethod) (rules []optimizer.Rule) {
	for i, method := range methods {
		provider := operator.JoinMethod(func(right operator.JoinInput) (operator.JoinTable, error) {
			table, err := method.Build(joinInput{lend(right.Resources()), right})
			return func(left operator.JoinInput, out operator.JoinOutput) error {
				return table.Probe(joinInput{lend(left.Resources()), left}, out)
			}, err
		})
		place := func(c *pass.Context, n plan.Node) plan.Node {
			if join, ok := n.(*plan.Join); ok && takesMethod(join) && cheapest(c, methods, join) == i {
				join.Provider, join.ProviderName = provider, method.Name
			}
			return n
		}
		rules = append(rules, optimizer.Rule{Name: method.Name, Phase: optimizer.Placing, Apply: pass.EachNode(place)})
	}
	return rules
}

// takesMethod needs keys that can be computed twice, since each pair's are tested.
func takesMethod(n *plan.Join) bool {
	return n.Method == plan.Hash && n.Provider == nil && slices.Contains([]plan.JoinKind{plan.Inner, plan.Left, plan.Semi, plan.Anti}, n.Kind) &&
		!plan.OwnEffects(n).Has(expr.Volatile) && !slices.ContainsFunc(n.Keyed, (*expr.Expr).HasSubquery)
}

// cheapest returns the index of a method, or -1 for the built-in one.
func cheapest(c *pass.Context, methods []testbed.JoinMethod, join *plan.Join) int {
	best, least := -1, testbed.HashJoinCost(node{join, c})
	for i, method := range methods {
		if c.Enabled(pass.Rule(method.Name)) {
			if cost := method.Cost(values{c.Settings}, node{join, c}); cost < least {
				best, least = i, cost
			}
		}
	}
	return best
}

type joinInput struct {
	resources
	operator.JoinInput
}
