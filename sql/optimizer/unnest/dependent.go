package unnest

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/plan/props"
	"github.com/tributarydb/tributary/sql/types"
)

// dependent rewrites a tree that reads some outer values into one that yields its rows for a whole domain of them.
type dependent struct {
	*pass.Context
	params []expr.Var
	domain func() *plan.Aggregate
	// nullable marks the parameters for which NULL may have rows.
	nullable []bool
	// ctes has the WITH queries within the tree that read the parameters.
	ctes []*plan.CTE
}

// perValue is a rewritten tree.
type perValue struct {
	node plan.Node
	// keys has a column for each parameter.
	keys []expr.Var
	// order is what each value's rows were sorted by. Sorts are dropped, and made again where the order is needed.
	order []plan.SortKey
}

func (d *dependent) depends(node plan.Node) bool {
	return props.Correlated(node, d.params) || len(d.ctes) > 0 && slices.ContainsFunc(plan.Nodes(node), func(node plan.Node) bool {
		scan, ok := node.(*plan.CTEScan)
		return ok && slices.Contains(d.ctes, scan.CTE)
	})
}

// supports reports whether rewrite can take a tree.
func (d *dependent) supports(node plan.Node) bool {
	if !d.depends(node) {
		return true
	}
	switch n := node.(type) {
	case *plan.Scan, *plan.Values, *plan.Filter, *plan.Project, *plan.ProjectSet, *plan.Sort, *plan.Append, *plan.Join, *plan.CTEScan:
	case *plan.Aggregate:
		showsOrder := slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return call.ShowsOrder() })
		if len(n.Keys) == 0 && !knownOnNoRows(n) || showsOrder && !d.knowsOrder(n.Input) {
			return false
		}
	case *plan.Limit:
		if !d.knowsOrder(n.Input) {
			return false
		}
	case *plan.Unique:
		if !d.knowsOrder(n.Input) {
			return false
		}
	case *plan.Window:
		if !d.knowsOrder(n.Input) || slices.ContainsFunc(n.Calls, d.sizesFrame) {
			return false
		}
	case *plan.With:
		if d.depends(n.Query) {
			d.ctes = append(d.ctes, n.CTE)
			if slices.ContainsFunc(n.Readers(), func(scan *plan.CTEScan) bool { return !slices.Contains(plan.Nodes(n.Input), plan.Node(scan)) }) {
				return false // a subquery reads it, and would see every value's rows
			}
		}
	default:
		return false
	}
	return !slices.ContainsFunc(plan.Inputs(node), func(input plan.Node) bool { return !d.supports(input) })
}

// sizesFrame reports whether a frame's offset reads a parameter. It must be the same for all rows.
func (d *dependent) sizesFrame(call plan.WindowCall) bool {
	return slices.ContainsFunc([]*expr.Expr{call.Frame.Start.Offset, call.Frame.End.Offset}, func(offset *expr.Expr) bool {
		return offset != nil && readsOuter(d.params)(offset)
	})
}

// knowsOrder reports whether the order of a tree's rows, if they have one, can be made again after a join to the domain.
// The sorted branches of a UNION ALL come one after another, which no keys say.
func (d *dependent) knowsOrder(node plan.Node) bool {
	order := props.Ordering(node)
	switch n := node.(type) {
	case *plan.Project, *plan.Filter, *plan.Limit, *plan.Unique, *plan.Window, *plan.ProjectSet:
		if d.depends(node) || len(order) == 0 {
			return d.knowsOrder(plan.Inputs(node)[0])
		}
	case *plan.Append:
		return !slices.ContainsFunc(n.Inputs, func(input plan.Node) bool { return len(props.Ordering(input)) > 0 || !d.knowsOrder(input) })
	}
	return plan.Within(node)(expr.Join(expr.And, plan.KeyExprs(order)...))
}

// rewrite changes the tree in place.
func (d *dependent) rewrite(node plan.Node) perValue {
	if !d.depends(node) {
		return d.withDomain(node, nil)
	}
	switch n := node.(type) {
	case *plan.Scan, *plan.Filter:
		return d.filtered(n)
	case *plan.Join:
		if rest, conditions := Hoist(n, d.params); !d.depends(rest) && !props.CanFail(n) {
			return d.withDomain(rest, conditions)
		}
		return d.join(n)
	case *plan.Values:
		all := &plan.Append{Vars: n.Vars}
		for _, row := range n.Rows {
			all.Inputs = append(all.Inputs, &plan.Project{Input: plan.OneRow(), Vars: n.Vars, Exprs: row})
		}
		return d.united(all)
	case *plan.Append:
		return d.united(n)
	case *plan.With:
		return d.with(n)
	case *plan.CTEScan:
		keys := d.newKeys()
		n.Vars = slices.Concat(n.Vars, keys)
		return perValue{node: n, keys: keys}
	}
	r := d.rewrite(plan.Inputs(node)[0])
	plan.MapInputs(node, func(plan.Node) plan.Node { return r.node })
	plan.MapExprs(node, func(e *expr.Expr) *expr.Expr { return d.bind(e, r.keys) })
	switch n := node.(type) {
	case *plan.Project:
		plan.MapExprs(n, func(e *expr.Expr) *expr.Expr { return d.pinned(e, r.keys) })
		r.node = withInputColumns(n)
	case *plan.Sort:
		r.order = n.Keys
	case *plan.Aggregate:
		for i, key := range n.Keys {
			n.Keys[i] = d.pinned(key, r.keys)
		}
		return d.aggregate(n, r)
	case *plan.Limit:
		return d.limit(n, r)
	case *plan.Unique:
		n.Input, n.Keys, r.node = r.sorted(), slices.Concat(expr.Exprs(r.keys), n.Keys), n
	case *plan.Window:
		n.Input, n.Partition, r.node = r.sorted(), slices.Concat(expr.Exprs(r.keys), n.Partition), n
	default:
		r.node = n
	}
	return r
}

// bind has an expression read the keys in place of the parameters.
func (d *dependent) bind(e *expr.Expr, keys []expr.Var) *expr.Expr {
	return e.Substitute(d.params, expr.Exprs(keys))
}

// pinned has an expression that can fail read a key, by a test that is always true.
// No rule can then move it below the join to the domain, onto rows that were not asked for.
func (d *dependent) pinned(e *expr.Expr, keys []expr.Var) *expr.Expr {
	if !e.FailsOnRows() || len(keys) == 0 {
		return e
	}
	return expr.New(expr.Case, e.Type, d.Equal(keys[0].Expr(), keys[0].Expr(), true), e, expr.NewNull(e.Type))
}

func (d *dependent) newKeys() (keys []expr.Var) {
	for _, param := range d.params {
		keys = append(keys, d.Names.New(param.Type, d.Names.Label(param.ID)))
	}
	return keys
}

// sorted returns the rows with each value's together, and in their order.
func (r perValue) sorted() plan.Node {
	return &plan.Sort{Input: r.node, Keys: slices.Concat(plan.Ascending(expr.Exprs(r.keys)), r.order)}
}

// withDomain joins rows that do not depend on the parameters to the domain, on conditions that do.
func (d *dependent) withDomain(node plan.Node, conditions []*expr.Expr) perValue {
	for i, param := range d.params {
		isNull := plan.ReadsOuter([]expr.Var{param})
		d.nullable[i] = d.nullable[i] || !slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return e.Rejects(isNull) })
	}
	domain, order := d.domain(), props.Ordering(node)
	if sort, ok := node.(*plan.Sort); ok {
		node = sort.Input
	} else if !plan.Within(node)(expr.Join(expr.And, plan.KeyExprs(order)...)) {
		order = nil // supports has seen that no one needs it
	}
	join := &plan.Join{Left: node, Right: domain}
	for _, e := range conditions {
		join.On = append(join.On, d.bind(e, domain.KeyVars))
	}
	return perValue{node: join, keys: domain.KeyVars, order: slices.Clone(order)}
}

// filtered takes a Filter, or a Scan with its own.
func (d *dependent) filtered(node plan.Node) perValue {
	var conditions []*expr.Expr
	if filter, ok := node.(*plan.Filter); ok {
		node, conditions = filter.Input, expr.Conjuncts(filter.Conditions...)
	} else if scan, ok := node.(*plan.Scan); ok {
		conditions, scan.Filter = expr.Partition(scan.Filter, func(e *expr.Expr) bool { return !scan.Secured || readsOuter(d.params)(e) })
	}
	if _, isScan := node.(*plan.Scan); !isScan && !d.depends(node) && props.CanFail(node) {
		// Run for one outer row, it would be filtered before it groups or computes. So the domain must be joined that low.
		ties, rest := expr.Partition(conditions, func(e *expr.Expr) bool { return readsOuter(d.params)(e) && !e.FailsOnRows() })
		node, conditions = d.PushFilters(d.Context, plan.NewFilter(node, ties)), rest
		if filter, ok := node.(*plan.Filter); ok {
			node, conditions = filter.Input, slices.Concat(filter.Conditions, rest)
		}
	}
	if d.depends(node) {
		r := d.rewrite(node)
		for i, e := range conditions {
			conditions[i] = d.pinned(d.bind(e, r.keys), r.keys)
		}
		r.node = plan.NewFilter(r.node, conditions)
		return r
	}
	// Run for one outer row, "id = o.id AND 12 / v > 1" divides only in that row's matches. So it must here.
	fallible, safe := expr.Partition(conditions, (*expr.Expr).FailsOnRows)
	ties, own := expr.Partition(safe, readsOuter(d.params))
	guard, tied := expr.Join(expr.And, ties...), expr.Columns(ties...)
	for _, e := range fallible {
		switch {
		case plan.ColumnSet(smallestWith(node, e)).Meets(tied):
			ties = append(slices.Clip(ties), expr.New(expr.Case, types.Bool, guard, e, expr.NewBool(false)))
		case readsOuter(d.params)(e):
			ties = append(slices.Clip(ties), e)
		default:
			own = append(own, e)
		}
	}
	return d.withDomain(plan.NewFilter(node, own), ties)
}

// smallestWith returns the input of a tree of joins that a condition would be pushed to.
func smallestWith(node plan.Node, e *expr.Expr) plan.Node {
	if join, ok := node.(*plan.Join); ok {
		for _, side := range plan.Inputs(join) {
			if plan.Within(side)(e) {
				return smallestWith(side, e)
			}
		}
	}
	return node
}

func (d *dependent) united(n *plan.Append) perValue {
	keys := d.newKeys()
	plan.MapInputs(n, func(input plan.Node) plan.Node {
		r := d.rewrite(input)
		return &plan.Project{Input: r.node, Vars: slices.Concat(n.Vars, keys), Exprs: expr.Exprs(slices.Concat(n.Vars, r.keys))}
	})
	n.Vars = slices.Concat(n.Vars, keys)
	return perValue{node: n, keys: keys}
}

// with stores each value's rows beside its keys, which its readers then have as their last columns.
func (d *dependent) with(n *plan.With) perValue {
	if d.depends(n.Query) {
		query := d.rewrite(n.Query)
		n.Query, n.CTE.Vars, d.ctes = query.node, slices.Concat(n.CTE.Vars, query.keys), append(d.ctes, n.CTE)
	}
	r := d.rewrite(n.Input)
	n.Input, r.node = r.node, n
	return r
}
