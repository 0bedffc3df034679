package distribute

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// PushToServers decides what other servers do of one query.
func PushToServers(c *pass.Context, node plan.Node) plan.Node {
	if !props.ReadsServers(node) {
		return node
	} else if showsForeignRowID(node) {
		c.Fail(pgerr.Unsupported(`system column "ctid" of a table that is not local`))
	}
	node = pass.EachNode(pushRemote)(c, node)
	remoteLocks(c, node, !c.Query.Once)
	remoteWrite(c, node)
	return pass.EachNode(narrowChangedRows)(c, node)
}

// showsForeignRowID reports whether a query computes with the id of a foreign row, which means nothing outside the wrapper.
func showsForeignRowID(root plan.Node) bool {
	return plan.Any(root, func(node plan.Node) bool {
		scan, _ := node.(*plan.Scan)
		if scan == nil || scan.Relation.Kind != catalog.Foreign {
			return false
		}
		i := slices.Index(scan.Positions, plan.RowIDPosition)
		return i >= 0 && plan.AnyExpr(root, func(e *expr.Expr) bool {
			return e.Op != expr.Column &&
				slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.Op == expr.Column && arg.ID == scan.Vars[i].ID })
		})
	})
}

// pushRemote gives other servers the scans of their tables, and then the work above those scans that they will take.
func pushRemote(c *pass.Context, node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		if n.Relation.Kind == catalog.Foreign {
			return foreignScan(c, n)
		}
	case *plan.ForeignScan: // it was sent before anyone knew which of its columns are read
		if n.Needed != nil && len(n.Needed.Filter(n.Vars)) < len(n.Vars) {
			return cmp.Or(ask(c, n.Server, n.Pushed, n.Needed.Filter(n.Vars)), node)
		}
	case *plan.Project:
		return projectRemoteParts(n)
	case *plan.Aggregate:
		return remoteAggregate(c, n)
	case *plan.Filter:
		if join, ok := n.Input.(*plan.Join); ok {
			return sendFilterKeys(c, n, join)
		}
		thinRanks(c, n)
		return orHere(c, pass.PushRemoteFilter, n, n.Input, func(rows plan.Node) plan.Node { return plan.NewFilter(rows, n.Conditions) })
	case *plan.Sort:
		return orHere(c, pass.PushRemoteSort, n, n.Input, func(rows plan.Node) plan.Node { return &plan.Sort{Input: rows, Keys: n.Keys} })
	case *plan.Unique:
		return orHere(c, pass.PushRemoteDistinct, n, n.Input, func(rows plan.Node) plan.Node { return &plan.Unique{Input: rows, Keys: n.Keys} })
	case *plan.Limit:
		return remoteLimit(c, n)
	case *plan.Join:
		return remoteJoin(c, n)
	case *plan.Modify:
		lockChangedRows(c, n)
	}
	return node
}

// orHere returns the foreign scan that does the work of build(input) if there is one, and otherwise node.
func orHere(c *pass.Context, rule pass.Rule, node, input plan.Node, build func(plan.Node) plan.Node) plan.Node {
	if !c.Enabled(rule) {
		return node
	}
	return cmp.Or(offer(c, input, build), node)
}

func foreignScan(c *pass.Context, scan *plan.Scan) plan.Node {
	server := catalog.Get[*catalog.Server](c.Catalog, scan.Relation.Server)
	wrapper, all := c.Pushdown(server), scan.Vars
	oid := slices.Index(scan.Positions, plan.TableOIDPosition)
	if oid >= 0 {
		scan.Vars, scan.Positions = slices.Delete(slices.Clone(all), oid, oid+1), slices.Delete(slices.Clone(scan.Positions), oid, oid+1)
	}
	var local []*expr.Expr
	// A condition that can fail does not overtake one that stays here, which may be its guard.
	fits, overtakes := plan.Within(scan), false
	scan.Filter, local = expr.Partition(scan.Filter, func(e *expr.Expr) bool {
		sent := c.Enabled(pass.PushRemoteFilter) && fits(e) && (!overtakes || !e.FailsOnRows()) && wrapper.CanEvaluate(server, e)
		if overtakes = overtakes || !sent; !sent && server.Cluster != 0 {
			noteNotSent(c, obstacle(c, server, e))
		}
		return sent
	})
	ask := func() (*plan.ForeignScan, error) {
		columns := scan.Vars
		if scan.Needed != nil { // columns that only the pushed filter reads need not travel
			columns = scan.Needed.Union(expr.Columns(local...)).Filter(columns)
		}
		return wrapper.Plan(server, scan, columns)
	}
	remote, err := ask()
	if err == nil && remote == nil { // together, the conditions are more than one request can hold
		scan.Filter, local = nil, slices.Concat(scan.Filter, local)
		remote, err = ask()
	}
	if err == nil && remote == nil {
		err = pgerr.Unsupported(`this scan of foreign table "%s"`, scan.Relation.Name)
	}
	if err != nil {
		c.Fail(err)
		return scan
	}
	var node plan.Node = remote
	if oid >= 0 {
		project := plan.Extend(node)
		project.Add(all[oid], expr.NewConst(vector.IntValue(int64(scan.Relation.OID)), types.OIDType))
		node = project
	}
	return plan.NewFilter(node, local)
}

// remoteTree returns a node as a tree of one server's tables, if it is a foreign scan, or a Project or a Window of such a tree.
// Those two drop no rows, and so are sent only as part of some work above them.
func remoteTree(c *pass.Context, node plan.Node) (*catalog.Server, plan.Node) {
	switch n := node.(type) {
	case *plan.ForeignScan:
		if _, writes := n.Pushed.(*plan.Modify); !writes {
			return n.Server, n.Pushed
		}
	case *plan.Project:
		if server, tree := remoteTree(c, n.Input); tree != nil {
			return server, &plan.Project{Input: tree, Vars: n.Vars, Exprs: n.Exprs}
		}
	case *plan.Window:
		if server, tree := remoteTree(c, n.Input); tree != nil && c.Enabled(pass.PushRemoteWindow) {
			return server, &plan.Window{Input: tree, Partition: n.Partition, Order: n.Order, Calls: slices.Clone(n.Calls)}
		}
	}
	return nil, nil
}

// mayLeak reports whether a server might compute something that could give a row away before it has applied row-level security.
// It tries the conditions of filters and joins, and what they read from below, in any order that it likes.
func mayLeak(tree plan.Node) bool {
	switch tree.(type) {
	case *plan.Filter, *plan.Join:
		secured := func(n plan.Node) bool { scan, _ := n.(*plan.Scan); return scan != nil && scan.Secured }
		return plan.Any(tree, secured) && plan.Any(tree, func(n plan.Node) bool {
			return !secured(n) && slices.ContainsFunc(plan.Exprs(n), func(e *expr.Expr) bool { return !e.Leakproof() })
		})
	}
	return slices.ContainsFunc(plan.Inputs(tree), mayLeak)
}

// ask returns the foreign scan that yields some columns of a tree, or nil if the server declines.
func ask(c *pass.Context, server *catalog.Server, tree plan.Node, columns []expr.Var) plan.Node {
	if mayLeak(tree) {
		return nil
	}
	remote, err := c.Pushdown(server).Plan(server, tree, columns)
	c.Fail(err)
	if remote == nil {
		return nil
	}
	return remote
}

// offer returns the foreign scan that does the work of build(input), if input is one and its server will. Otherwise nil.
func offer(c *pass.Context, input plan.Node, build func(plan.Node) plan.Node) plan.Node {
	server, tree := remoteTree(c, input)
	if tree == nil || !c.Enabled(pass.PushRemoteWork) {
		return nil
	}
	return ask(c, server, build(tree), build(input).Columns())
}
