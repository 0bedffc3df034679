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
	if !hasForeign(*remote) || o.copySource(small) == nil || !o.fewRows(small) || o.statement.ChangesSession {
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
				keys := o.keysOf(small, smallKeys[i], array)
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

// fewRows takes a WITH query whose LIMIT is not yet known to be small.
func (o *optimizer) fewRows(node plan.Node) bool {
	return o.rows(node) <= maxSentKeys && !slices.ContainsFunc(plan.Nodes(node), func(node plan.Node) bool {
		scan, ok := node.(*plan.CTEScan)
		if !ok {
			return false
		}
		query := o.withs[scan.CTE].Query
		if project, ok := query.(*plan.Project); ok {
			query = project.Input
		}
		limit, _ := query.(*plan.Limit)
		return o.rows(query) > maxSentKeys && (limit == nil || limit.Count == nil || isConst(limit.Count))
	})
}

// keysOf returns the array of a key's values over a copy of some rows. Outer values become its
// arguments, or it would be computed only once for the statement.
func (o *optimizer) keysOf(rows plan.Node, key *expr.Expr, array types.Type) *expr.Expr {
	subquery := &plan.Subquery{Kind: plan.ArrayOfRows, Result: o.names.For(key), Optimized: true}
	keys := expr.New(expr.Subquery, array)
	key = key.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.Outer {
			return nil
		}
		param := o.names.For(e)
		subquery.Params, keys.Args = append(subquery.Params, param), append(keys.Args, e)
		return param.OuterExpr()
	})
	subquery.Input = &plan.Project{Input: o.copySource(rows), Vars: []expr.Var{subquery.Result}, Exprs: []*expr.Expr{key}}
	keys.Plan = subquery
	return keys
}

// copySource copies a local tree that gives the same rows whenever the statement runs it. It returns nil for any other.
func (o *optimizer) copySource(node plan.Node) plan.Node {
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
	case *plan.CTEScan: // its rows are kept, so the query behind it runs only once
		if with := o.withs[n.CTE]; with == nil || with.Writes {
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
	mapInputs(copied, o.copySource)
	if slices.Contains(plan.Inputs(copied), nil) {
		return nil
	}
	return copied
}

func shallow[T any](node *T) *T {
	copied := *node
	return &copied
}
