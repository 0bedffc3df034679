package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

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
	case *plan.Limit:
		o.remoteLimit(n)
	}
	return node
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
	// Columns that only the pushed filter reads need not travel.
	columns := scan.Vars
	if scan.Needed != nil {
		columns = scan.Needed.Union(expr.Columns(local...)).Filter(columns)
	}
	remote, err := wrapper.Plan(server, scan, columns)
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

// offer returns the foreign scan that does the work of build(input), if input is one and its server will. Otherwise nil.
func (o *optimizer) offer(input plan.Node, build func(plan.Node) plan.Node) plan.Node {
	tree := build
	if project, ok := input.(*plan.Project); ok {
		input, tree = project.Input, func(n plan.Node) plan.Node {
			return build(&plan.Project{Input: n, Vars: project.Vars, Exprs: project.Exprs})
		}
	}
	scan, ok := input.(*plan.ForeignScan)
	if !ok || !o.enabled(PushRemoteWork) {
		return nil
	}
	remote, err := o.Pushdown(scan.Server).Plan(scan.Server, tree(scan.Pushed), tree(scan).Columns())
	if o.fail(err); remote == nil {
		return nil
	}
	return remote
}

// remoteAggregate aggregates each foreign input apart: on its server if possible, or else as its rows arrive.
func (o *optimizer) remoteAggregate(n *plan.Aggregate) plan.Node {
	whole := func(input plan.Node) plan.Node { c := *n; c.Input = input; return &c }
	if remote := o.offer(n.Input, whole); remote != nil {
		return remote
	}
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
		part := o.offer(input, partial)
		if part == nil {
			part = partial(input)
		}
		parts.Inputs = append(parts.Inputs, part)
	}
	n.Input = parts
	return n
}

// remoteLimit has each foreign input send only the rows that the limit can reach. The Sort and the
// Limit stay: three partitions that each send their first 10 rows still send 30.
func (o *optimizer) remoteLimit(n *plan.Limit) {
	if n.Count == nil || n.Ties != nil {
		return
	}
	var count int64
	for _, e := range []*expr.Expr{n.Count, n.Offset} {
		const sane = 1 << 60
		if e == nil {
			continue
		} else if !isConst(e) || e.Value.Null || e.Value.Word < 0 || e.Value.Word > sane {
			o.sensitive = o.sensitive || e.HasOp(expr.Param) && hasForeign(n)
			return
		}
		count += e.Value.Word
	}
	input := &n.Input
	sort, _ := n.Input.(*plan.Sort)
	if sort != nil {
		input = &sort.Input
	}
	limited := func(node plan.Node) plan.Node {
		remote := o.offer(node, func(rows plan.Node) plan.Node {
			if sort != nil {
				rows = &plan.Sort{Input: rows, Keys: sort.Keys}
			}
			return &plan.Limit{Input: rows, Count: expr.NewInt8(count)}
		})
		if remote == nil {
			return node
		}
		return remote
	}
	if all, ok := (*input).(*plan.Append); ok {
		mapInputs(all, limited)
	} else {
		*input = limited(*input)
	}
}
