package optimizer

import (
	"cmp"
	"math"
	"slices"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// The rules that give work to other servers. All but the first need PushRemoteWork too.
const (
	PushRemoteFilter    Rule = "push_remote_filter"
	PushRemoteWork      Rule = "push_remote_work"
	PushRemoteAggregate Rule = "push_remote_aggregate"
	PushRemoteDistinct  Rule = "push_remote_distinct"
	PushRemoteSort      Rule = "push_remote_sort"
	PushRemoteLimit     Rule = "push_remote_limit"
	PushRemoteJoin      Rule = "push_remote_join"
	PushRemoteKeys      Rule = "push_remote_keys"
	PushRemoteLocks     Rule = "push_remote_locks"
	PushRemoteWrite     Rule = "push_remote_write"
)

// planRemote decides what other servers do of one query. once says that it runs once, and to its end.
func (o *optimizer) planRemote(node plan.Node, once bool) plan.Node {
	if showsForeignRowID(node) {
		o.fail(pgerr.Unsupported(`system column "ctid" of a table that is not local`))
	}
	if node = upward(node, o.pushRemote); hasForeign(node) {
		o.remoteLocks(node, !once)
		o.remoteWrite(node)
	}
	return node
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
func (o *optimizer) pushRemote(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		if n.Relation.Kind == catalog.Foreign {
			return o.foreignScan(n)
		}
	case *plan.Project:
		if _, ok := n.Input.(*plan.Append); ok && hasForeign(n.Input) && !slices.ContainsFunc(n.Exprs, hasSubquery) {
			return intoEach(n)
		}
	case *plan.Aggregate:
		return o.remoteAggregate(n)
	case *plan.Filter:
		return o.orHere(PushRemoteFilter, n, n.Input, func(rows plan.Node) plan.Node { return plan.NewFilter(rows, n.Conditions) })
	case *plan.Sort:
		return o.orHere(PushRemoteSort, n, n.Input, func(rows plan.Node) plan.Node { return &plan.Sort{Input: rows, Keys: n.Keys} })
	case *plan.Limit:
		return o.remoteLimit(n)
	case *plan.Join:
		return o.remoteJoin(n)
	case *plan.Modify:
		o.lockChangedRows(n)
	}
	return node
}

// orHere returns the foreign scan that does the work of build(input) if there is one, and otherwise node.
func (o *optimizer) orHere(rule Rule, node, input plan.Node, build func(plan.Node) plan.Node) plan.Node {
	if !o.enabled(rule) {
		return node
	}
	return cmp.Or(o.offer(input, build), node)
}

func hasForeign(node plan.Node) bool {
	return plan.Any(node, func(n plan.Node) bool { _, ok := n.(*plan.ForeignScan); return ok })
}

func (o *optimizer) foreignScan(scan *plan.Scan) plan.Node {
	server := catalog.Get[*catalog.Server](o.Catalog, scan.Relation.Server)
	wrapper, all := o.Pushdown(server), scan.Vars
	oid := slices.Index(scan.Positions, plan.TableOIDPosition)
	if oid >= 0 {
		scan.Vars, scan.Positions = slices.Delete(slices.Clone(all), oid, oid+1), slices.Delete(slices.Clone(scan.Positions), oid, oid+1)
	}
	var local []*expr.Expr
	fits := within(scan)
	scan.Filter, local = partitionBy(scan.Filter, func(e *expr.Expr) bool {
		return o.enabled(PushRemoteFilter) && fits(e) && wrapper.CanEvaluate(server, e)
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
		o.fail(err)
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

// remoteTree returns a node as a tree of one server's tables, if it is a foreign scan or the Project of one.
func remoteTree(node plan.Node) (*catalog.Server, plan.Node) {
	switch n := node.(type) {
	case *plan.ForeignScan:
		return n.Server, n.Pushed
	case *plan.Project:
		if server, tree := remoteTree(n.Input); tree != nil {
			return server, &plan.Project{Input: tree, Vars: n.Vars, Exprs: n.Exprs}
		}
	}
	return nil, nil
}

// ask returns the foreign scan that yields some columns of a tree, or nil if the server declines.
func (o *optimizer) ask(server *catalog.Server, tree plan.Node, columns []expr.Var) plan.Node {
	remote, err := o.Pushdown(server).Plan(server, tree, columns)
	o.fail(err)
	if remote == nil {
		return nil
	}
	return remote
}

// offer returns the foreign scan that does the work of build(input), if input is one and its server will. Otherwise nil.
func (o *optimizer) offer(input plan.Node, build func(plan.Node) plan.Node) plan.Node {
	server, tree := remoteTree(input)
	if tree == nil || !o.enabled(PushRemoteWork) {
		return nil
	}
	return o.ask(server, build(tree), build(input).Columns())
}

// remoteAggregate aggregates each foreign input apart: on its server if possible, or else as its rows arrive.
func (o *optimizer) remoteAggregate(n *plan.Aggregate) plan.Node {
	rule := PushRemoteAggregate
	if len(n.Calls) == 0 {
		rule = PushRemoteDistinct
	}
	whole := func(input plan.Node) plan.Node { c := *n; c.Input = input; return &c }
	if remote := o.orHere(rule, nil, n.Input, whole); remote != nil {
		return remote
	}
	o.dropRemoteDuplicates(n)
	all, ok := n.Input.(*plan.Append)
	if !ok || !hasForeign(all) || !o.Settings.EnablePartitionwiseAggregate || !o.splittable(n) {
		return n
	}
	partial := o.split(n)
	foreign, local := partitionBy(all.Inputs, hasForeign)
	parts := &plan.Append{Vars: partial(all).Columns()}
	if len(local) > 0 {
		parts.Inputs = append(parts.Inputs, partial(flatten(&plan.Append{Vars: all.Vars, Inputs: local})))
	}
	for _, input := range foreign {
		parts.Inputs = append(parts.Inputs, o.orHere(rule, partial(input), input, partial))
	}
	n.Input = parts
	return n
}

// eachInput rewrites the inputs of a node if it is an Append, and otherwise the node.
func eachInput(node *plan.Node, rewrite func(plan.Node) plan.Node) {
	if all, ok := (*node).(*plan.Append); ok {
		mapInputs(all, rewrite)
	} else {
		*node = rewrite(*node)
	}
}

// dropRemoteDuplicates has servers send each row once, to aggregates that all have DISTINCT.
func (o *optimizer) dropRemoteDuplicates(n *plan.Aggregate) {
	columns := expr.Columns(plan.Exprs(n)...).Filter(n.Input.Columns())
	if len(n.Calls) == 0 || len(columns) == 0 || !repeatable(n) || !allExact(expr.Exprs(columns)) ||
		slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return !call.Distinct }) ||
		slices.ContainsFunc(columns, func(v expr.Var) bool { return v.Type.Kind != vector.Int && v.Type.Category != types.CategoryString }) {
		return
	}
	if all, ok := n.Input.(*plan.Append); ok && hasForeign(all) {
		all.Vars = columns
	}
	eachInput(&n.Input, func(input plan.Node) plan.Node {
		return o.orHere(PushRemoteDistinct, input, input, func(rows plan.Node) plan.Node {
			return &plan.Aggregate{Input: rows, Keys: expr.Exprs(columns), KeyVars: columns}
		})
	})
}

// remoteLimit gives a limit to the one server below it. With several, each sends only the rows that the limit can
// reach, and the Sort and the Limit stay: three partitions that each send their first 10 rows still send 30.
func (o *optimizer) remoteLimit(n *plan.Limit) plan.Node {
	if n.Ties != nil || !repeatable(n) {
		return n
	}
	whole := func(rows plan.Node) plan.Node { return &plan.Limit{Input: rows, Count: n.Count, Offset: n.Offset} }
	if remote := o.orHere(PushRemoteLimit, nil, n.Input, whole); remote != nil {
		return remote
	} else if n.Count == nil || !hasForeign(n) {
		return n
	}
	input, reach := &n.Input, o.rowsReached(n)
	sort, _ := n.Input.(*plan.Sort)
	if sort != nil {
		input = &sort.Input
	}
	eachInput(input, func(node plan.Node) plan.Node {
		return o.orHere(PushRemoteLimit, node, node, func(rows plan.Node) plan.Node {
			if sort != nil {
				rows = &plan.Sort{Input: rows, Keys: sort.Keys}
			}
			return &plan.Limit{Input: rows, Count: reach}
		})
	})
	return n
}

// rowsReached returns the sum of a limit's count and offset, which cannot overflow.
func (o *optimizer) rowsReached(n *plan.Limit) *expr.Expr {
	if n.Offset == nil {
		return n.Count
	}
	// LEAST passes over a NULL. A negative term is for the Limit to refuse.
	within := func(e *expr.Expr) *expr.Expr {
		return expr.New(expr.Greatest, types.Int8, expr.New(expr.Least, types.Int8, e, expr.NewInt8(math.MaxInt64/2)), expr.NewInt8(0))
	}
	offset := expr.New(expr.Coalesce, types.Int8, n.Offset, expr.NewInt8(0))
	sum, err := binder.Operator("+", within(n.Count), within(offset))
	o.fail(err)
	if err != nil {
		return n.Count
	}
	return o.simplify(sum)
}
