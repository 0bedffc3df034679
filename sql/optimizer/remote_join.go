package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// maxSentKeys is the most rows, by estimate, of a local input whose join keys are sent to other servers.
const maxSentKeys = 1000

// remoteJoin gives a join to the server that has both its inputs, or else narrows a foreign input by the other's keys.
func (o *optimizer) remoteJoin(n *plan.Join) plan.Node {
	server, left := remoteTree(n.Left)
	other, right := remoteTree(n.Right)
	// A cross join would multiply the rows that travel.
	if left != nil && right != nil && server.OID == other.OID &&
		len(n.Conditions()) > 0 && o.enabled(PushRemoteWork) && o.enabled(PushRemoteJoin) {
		pushed := *n
		pushed.Left, pushed.Right = left, right
		if remote := o.ask(server, &pushed, n.Columns()); remote != nil {
			return remote
		}
	}
	if len(n.Params) == 0 && !n.Kind.KeepsUnmatchedLeft() {
		o.sendKeys(n, &n.Left, n.Right, n.LeftKeys, n.RightKeys)
	}
	if len(n.Params) == 0 && !n.Kind.KeepsUnmatchedRight() {
		o.sendKeys(n, &n.Right, n.Left, n.RightKeys, n.LeftKeys)
	}
	return n
}

// sendKeys filters the foreign scans of one input by "key = ANY (ARRAY(SELECT key FROM small))". The join stays.
func (o *optimizer) sendKeys(n *plan.Join, remote *plan.Node, small plan.Node, remoteKeys, smallKeys []*expr.Expr) {
	if !hasForeign(*remote) || copySource(small) == nil || o.rows(small) > maxSentKeys {
		return
	}
	for i, key := range remoteKeys {
		equality := n.Keyed[i]
		array, ok := types.ArrayOf(smallKeys[i].Type.Base().Plain())
		if !ok || equality.Op != expr.Call || smallKeys[i].Type.Elem != nil || equality.Volatile() || hasSubquery(equality) {
			continue
		}
		// The condition may have its sides the other way round.
		equals, err := binder.Operator("=", key, smallKeys[i])
		if err != nil || equals.Op != expr.Call || !slices.Equal(equals.Args, []*expr.Expr{key, smallKeys[i]}) {
			continue
		}
		narrow := func(input plan.Node) plan.Node {
			return o.orHere(PushRemoteKeys, input, input, func(rows plan.Node) plan.Node {
				result := o.names.For(smallKeys[i])
				keys := expr.New(expr.Subquery, array)
				keys.Plan = &plan.Subquery{
					Kind: plan.ArrayOfRows, Result: result, Optimized: true,
					Input: &plan.Project{Input: copySource(small), Vars: []expr.Var{result}, Exprs: []*expr.Expr{smallKeys[i]}},
				}
				return plan.NewFilter(rows, []*expr.Expr{expr.New(expr.AnyOf, types.Bool, key, keys).WithFunc(equals.Func)})
			})
		}
		eachInput(remote, func(input plan.Node) plan.Node {
			if filter, ok := input.(*plan.Filter); ok {
				filter.Input = narrow(filter.Input)
				return filter
			}
			return narrow(input)
		})
	}
}

// copySource copies a local tree that gives the same rows whenever the statement runs it. It returns nil for any other.
func copySource(node plan.Node) plan.Node {
	if !repeatable(node) || slices.ContainsFunc(plan.Exprs(node), func(e *expr.Expr) bool { return e.HasOp(expr.Outer) }) {
		return nil
	}
	var copied plan.Node
	switch n := node.(type) {
	case *plan.Scan:
		if n.Relation.Kind != catalog.Heap {
			return nil
		}
		copied = shallow(n)
	case *plan.Values:
		copied = shallow(n)
	case *plan.Filter:
		copied = shallow(n)
	case *plan.Project:
		copied = shallow(n)
	case *plan.ProjectSet:
		copied = shallow(n)
	default:
		return nil
	}
	mapInputs(copied, copySource)
	if slices.Contains(plan.Inputs(copied), nil) {
		return nil
	}
	return copied
}

func shallow[T any](node *T) *T {
	copied := *node
	return &copied
}
