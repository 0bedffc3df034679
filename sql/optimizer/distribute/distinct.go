package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
)

// mostReads bounds how often a rule may have the servers read the same rows, to spare sending them once.
const mostReads = 4

// rereadGain is by how much that must shrink what is sent.
var rereadGain = threshold.Of[float64](4, 0)

// SeparateDistinct makes "count(DISTINCT a), count(DISTINCT b), sum(c)" three groupings, and joins them by their keys.
// Servers can answer each of those with few rows, but all at once only with every row.
func SeparateDistinct(c *pass.Context, node plan.Node) plan.Node {
	n, _ := node.(*plan.Aggregate)
	if n == nil || n.Phase != plan.Complete || !slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return call.Distinct }) ||
		!c.Enabled(pass.PushRemoteWork) || c.Statement.ChangesSession || !props.Repeatable(n) ||
		!c.ReadsServers(n) || !props.ScansAndJoins(n.Input) || !c.WorthReducing(n.Input) {
		return node
	}
	parts := separateCalls(c, n)
	if len(parts) < 2 || len(parts) > mostReads {
		return node
	}
	first := &plan.Aggregate{Input: n.Input, Keys: n.Keys, KeyVars: n.KeyVars, Calls: parts[0]}
	tree, project := plan.Node(first), plan.Extend(first)
	for _, calls := range parts[1:] {
		cloner := plan.NewCloner(c.Names)
		join := &plan.Join{Left: tree, Right: cloner.Node(&plan.Aggregate{Input: n.Input, Keys: n.Keys, KeyVars: n.KeyVars, Calls: calls})}
		for _, key := range n.KeyVars {
			same := c.Equal(key.Expr(), cloner.Var(key).Expr(), true)
			if same.Op != expr.NotDistinct {
				return node
			}
			join.On = append(join.On, same)
		}
		for _, call := range calls {
			project.Add(call.Var, cloner.Var(call.Var).Expr())
		}
		tree = join
	}
	project.Input = tree
	return project
}

// separateCalls puts together the calls that have partial results, and those with DISTINCT that read the same columns.
// It returns nil if the parts would not have far fewer rows than the input.
func separateCalls(c *pass.Context, n *plan.Aggregate) (parts [][]plan.AggregateCall) {
	p, rows := newPlacer(c).of(n.Input), c.Groups(n.Input, n.Keys)
	if byKey(p, n.Keys, "").reach != nowhere { // it is sent whole
		return nil
	}
	var partial []plan.AggregateCall
	for _, call := range n.Calls {
		alone := call
		alone.Distinct = call.Distinct && !slices.ContainsFunc(call.Call.Args, p.isKey)
		i := slices.IndexFunc(parts, func(part []plan.AggregateCall) bool {
			return slices.EqualFunc(part[0].Call.Args, call.Call.Args, (*expr.Expr).Equal)
		})
		switch {
		case (&plan.Aggregate{Calls: []plan.AggregateCall{alone}}).Splittable():
			partial = append(partial, call)
		case !call.Distinct:
			return nil
		case i >= 0:
			parts[i] = append(parts[i], call)
		default:
			parts, rows = append(parts, []plan.AggregateCall{call}), rows+c.Groups(n.Input, slices.Concat(n.Keys, call.Call.Args))
		}
	}
	if rows*rereadGain > c.Rows(n.Input) {
		return nil
	} else if partial != nil {
		parts = append(parts, partial)
	}
	return parts
}
