package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// A local input's join keys are sent to other servers if, by estimate, it has up to fewKeys rows.
// So they are up to maxSentKeys, if the foreign input has several times as many.
const fewKeys, maxSentKeys = 1000, 100_000

// storedKeysGain is by how much work that delays a foreign scan must shrink its rows.
var storedKeysGain = threshold.Of[float64](10, 1)

// sendKeys filters the foreign scans of one input by "key = ANY (ARRAY(SELECT key FROM small))". The join stays.
func sendKeys(c *pass.Context, n *plan.Join, remote *plan.Node, small plan.Node, remoteKeys, smallKeys []*expr.Expr) {
	if !props.ReadsServers(*remote) || copySource(small) == nil || !fewRows(c, small, max(fewKeys, min(maxSentKeys, c.Rows(*remote)/4))) || c.Statement.ChangesSession {
		return
	}
	for i, key := range remoteKeys {
		equality := n.Keyed[i]
		array, ok := types.ArrayOf(smallKeys[i].Type.Base().Plain())
		if !ok || equality.Op != expr.Call || smallKeys[i].Type.Elem != nil || equality.Volatile() || equality.HasSubquery() {
			continue
		}
		// The condition may have its sides the other way round.
		equals, err := binder.Operator("=", key, smallKeys[i])
		if err != nil || equals.Op != expr.Call || !slices.Equal(equals.Args, []*expr.Expr{key, smallKeys[i]}) {
			continue
		}
		narrow := func(input plan.Node) plan.Node {
			return orHere(c, pass.PushRemoteKeys, input, input, func(rows plan.Node) plan.Node {
				keys := keysOf(c, small, smallKeys[i], array)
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
func fewRows(c *pass.Context, node plan.Node, most float64) bool {
	return c.Rows(node) <= most || slices.ContainsFunc(plan.Nodes(node), func(node plan.Node) bool {
		scan, ok := node.(*plan.CTEScan)
		if !ok {
			return false
		}
		query := scan.CTE.Definition.Query
		if project, ok := query.(*plan.Project); ok {
			query = project.Input
		}
		limit, _ := query.(*plan.Limit)
		return limit != nil && limit.Count != nil && !limit.Count.IsConst()
	})
}

// keysOf returns the array of a key's values over a copy of some rows. Outer values become its
// arguments, or it would be computed only once for the statement.
func keysOf(c *pass.Context, rows plan.Node, key *expr.Expr, array types.Type) *expr.Expr {
	subquery := &plan.Subquery{Kind: plan.ArrayOfRows, Result: c.Names.For(key), Optimized: true}
	keys := expr.New(expr.Subquery, array)
	key = key.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.Outer {
			return nil
		}
		param := c.Names.For(e)
		subquery.Params, keys.Args = append(subquery.Params, param), append(keys.Args, e)
		return param.OuterExpr()
	})
	subquery.Input = &plan.Project{Input: copySource(rows), Vars: []expr.Var{subquery.Result}, Exprs: []*expr.Expr{key}}
	keys.Plan = subquery
	return keys
}

// copySource copies a local tree that gives the same rows whenever the statement runs it. It returns nil for any other.
func copySource(node plan.Node) plan.Node {
	if !props.Repeatable(node) || slices.ContainsFunc(plan.Exprs(node), func(e *expr.Expr) bool { return e.HasOp(expr.Outer) }) {
		return nil
	}
	var copied plan.Node
	switch n := node.(type) {
	case *plan.Scan:
		if n.Relation.Kind != catalog.Heap {
			return nil
		}
		copied = plan.Shallow(n)
	case *plan.CTEScan: // its rows are kept, so the query behind it runs only once
		if with := n.CTE.Definition; with == nil || with.Writes {
			return nil
		}
		copied = plan.Shallow(n)
	case *plan.Values:
		copied = plan.Shallow(n)
	case *plan.Filter:
		copied = plan.Shallow(n)
	case *plan.Project:
		copied = plan.Shallow(n)
	case *plan.Aggregate:
		copied = plan.Shallow(n)
	case *plan.ProjectSet:
		copied = plan.Shallow(n)
	default:
		return nil
	}
	plan.MapInputs(copied, copySource)
	if slices.Contains(plan.Inputs(copied), nil) {
		return nil
	}
	return copied
}

// storeSmallSide keeps the rows of a join's input that cannot be computed twice, if their keys would spare the other input
// many more. That then has to wait for them. It returns the node that is to go above the join, or nil.
func storeSmallSide(c *pass.Context, remote plan.Node, small *plan.Node, keys []*expr.Expr) *plan.With {
	if len(keys) == 0 || copySource(*small) != nil || !c.Enabled(pass.PushRemoteKeys) || !c.Enabled(pass.PushRemoteWork) || c.Statement.ChangesSession ||
		!takesKeys(remote) || !c.WorthReducing(remote) || c.Rows(*small) > min(maxSentKeys, c.Rows(remote)/storedKeysGain) ||
		!props.Outer(*small).Empty() || props.Volatile(*small) || findsRowIDs(*small) || findsRowIDs(remote) || c.Statement.Modifies && !c.Query.Once {
		return nil
	}
	stored := plan.NewWith("join keys", *small)
	*small = &plan.CTEScan{CTE: stored.CTE, Vars: stored.CTE.Vars}
	return stored
}

// takesKeys reports whether sendKeys would find a foreign scan in a node.
func takesKeys(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Append, *plan.Filter, *plan.Project:
		return slices.ContainsFunc(plan.Inputs(n), takesKeys)
	case *plan.ForeignScan:
		return true
	}
	return false
}

func findsRowIDs(tree plan.Node) bool {
	return plan.Any(tree, func(node plan.Node) bool {
		remote, isRemote := node.(*plan.ForeignScan)
		scan, isScan := node.(*plan.Scan)
		return isRemote && remote.Remote.Locks() || isScan && slices.Contains(scan.Positions, plan.RowIDPosition)
	})
}
