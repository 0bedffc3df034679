package distribute

import (
	"cmp"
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
// It reports whether every row of that input has been tested on its only key.
func sendKeys(c *pass.Context, equalities []*expr.Expr, remote *plan.Node, small plan.Node, remoteKeys, smallKeys []*expr.Expr) (exact bool) {
	if !props.ReadsServers(*remote) || copySource(small) == nil || !fewRows(c, small, max(fewKeys, min(maxSentKeys, c.Rows(*remote)/4))) || c.Statement.ChangesSession {
		return false
	}
	parts, filtered := 1, 0
	if all, ok := (*remote).(*plan.Append); ok {
		parts = len(all.Inputs)
	}
	for i, key := range remoteKeys {
		among := amongKeys(c, equalities[i], key, small, smallKeys[i])
		if among == nil {
			continue
		}
		eachSourceOf(remote, key, func(source *plan.Node, key *expr.Expr, direct bool) {
			if direct || c.WorthReducing(*source) && !findsRowIDs(*source) {
				sent := orHere(c, pass.PushRemoteKeys, nil, *source, func(rows plan.Node) plan.Node {
					return plan.NewFilter(rows, []*expr.Expr{among(key)})
				})
				if sent != nil && (source == remote || isInputOf(*remote, source)) {
					filtered++
				}
				*source = cmp.Or(sent, *source)
			}
		})
	}
	return len(remoteKeys) == 1 && filtered == parts
}

func isInputOf(node plan.Node, input *plan.Node) bool {
	all, ok := node.(*plan.Append)
	return ok && slices.Contains(all.Inputs, *input)
}

// amongKeys takes an equality of key and a value over some rows. It returns what makes "key = ANY (those values)" of an
// expression that stands for key, or nil if there is no such form.
func amongKeys(c *pass.Context, equality, key *expr.Expr, rows plan.Node, value *expr.Expr) func(key *expr.Expr) *expr.Expr {
	array, ok := types.ArrayOf(value.Type.Base().Plain())
	if !ok || equality.Op != expr.Call || value.Type.Elem != nil || equality.Volatile() || equality.HasSubquery() {
		return nil
	}
	// The condition may have its sides the other way round.
	equals, err := binder.Operator("=", key, value)
	if err != nil || equals.Op != expr.Call || !slices.Equal(equals.Args, []*expr.Expr{key, value}) {
		return nil
	}
	return func(key *expr.Expr) *expr.Expr {
		return expr.New(expr.AnyOf, types.Bool, key, keysOf(c, rows, value, array)).WithFunc(equals.Func)
	}
}

// eachSourceOf visits the foreign scans that a node's values of a key come from, where dropping a row drops only rows with its key.
// A source is direct if no grouping or join is above it.
func eachSourceOf(node *plan.Node, key *expr.Expr, visit func(source *plan.Node, key *expr.Expr, direct bool)) {
	indirect := func(source *plan.Node, key *expr.Expr, _ bool) { visit(source, key, false) }
	switch n := (*node).(type) {
	case *plan.ForeignScan:
		visit(node, key, true)
	case *plan.Append:
		for i := range n.Inputs {
			eachSourceOf(&n.Inputs[i], key, visit)
		}
	case *plan.Filter:
		eachSourceOf(&n.Input, key, visit)
	case *plan.Project:
		if _, remote := n.Input.(*plan.ForeignScan); remote {
			visit(node, key, true)
		} else if below := key.Substitute(n.Vars, n.Exprs); below.Op == expr.Column && props.Repeatable(n) {
			eachSourceOf(&n.Input, below, indirect)
		}
	case *plan.Aggregate:
		if i := expr.Position(n.KeyVars, key.ID); key.Op == expr.Column && i >= 0 && n.Keys[i].Op == expr.Column && props.Repeatable(n) {
			eachSourceOf(&n.Input, n.Keys[i], indirect)
		}
	case *plan.Join:
		if key.Op != expr.Column || len(n.Params) > 0 || !props.Repeatable(n) {
			return
		} else if plan.Within(n.Left)(key) && !n.Kind.KeepsUnmatchedRight() {
			eachSourceOf(&n.Left, key, indirect)
		} else if plan.Within(n.Right)(key) && !n.Kind.KeepsUnmatchedLeft() {
			eachSourceOf(&n.Right, key, indirect)
		}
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
	if copySource(*small) != nil || !c.Enabled(pass.PushRemoteKeys) || !c.Enabled(pass.PushRemoteWork) || c.Statement.ChangesSession ||
		!c.WorthReducing(remote) || max(1, c.Rows(*small)) > min(maxSentKeys, rowsFetched(c, remote, keys)/storedKeysGain) ||
		!props.Outer(*small).Empty() || props.Volatile(*small) || findsRowIDs(*small) || findsRowIDs(remote) || c.Statement.Modifies && !c.Query.Once {
		return nil
	}
	stored := plan.NewWith("join keys", *small)
	*small = &plan.CTEScan{CTE: stored.CTE, Vars: stored.CTE.Vars}
	return stored
}

// rowsFetched estimates those of the foreign scans that any of some keys could narrow.
func rowsFetched(c *pass.Context, node plan.Node, keys []*expr.Expr) (most float64) {
	for _, key := range keys {
		rows := 0.0
		eachSourceOf(&node, key, func(source *plan.Node, _ *expr.Expr, _ bool) { rows += c.Rows(*source) })
		most = max(most, rows)
	}
	return most
}

func findsRowIDs(tree plan.Node) bool {
	return plan.Any(tree, func(node plan.Node) bool {
		remote, isRemote := node.(*plan.ForeignScan)
		scan, isScan := node.(*plan.Scan)
		return isRemote && remote.Remote.Locks() || isScan && slices.Contains(scan.Positions, plan.RowIDPosition)
	})
}
