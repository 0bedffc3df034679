package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// expandPartitions replaces the scan of a partitioned table by those of the partitions that its filter
// can reach, and merges an Append with the Appends below it.
func (o *optimizer) expandPartitions(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		if o.excluded(n) {
			return &plan.Values{Vars: n.Vars}
		}
		if n.Relation.Kind == catalog.Partitioned {
			return flatten(&plan.Append{Vars: n.Vars, Inputs: o.partitionScans(n)})
		}
	case *plan.Append:
		return flatten(n)
	}
	return node
}

func flatten(n *plan.Append) plan.Node {
	var inputs []plan.Node
	for _, input := range n.Inputs {
		if project, ok := input.(*plan.Project); ok && !slices.ContainsFunc(project.Exprs, hasSubquery) {
			input = intoEach(project)
		}
		if project, ok := input.(*plan.Project); ok {
			if values, ok := project.Input.(*plan.Values); ok && len(values.Rows) == 0 {
				continue
			}
		}
		switch inner := input.(type) {
		case *plan.Append:
			inputs = append(inputs, inner.Inputs...)
		case *plan.Values:
			if len(inner.Rows) > 0 {
				inputs = append(inputs, inner)
			}
		default:
			inputs = append(inputs, input)
		}
	}
	n.Inputs = inputs
	switch len(inputs) {
	case 0:
		return &plan.Values{Vars: n.Vars}
	case 1:
		return inputs[0]
	}
	return n
}

// intoEach moves a Project below an Append.
func intoEach(project *plan.Project) plan.Node {
	all, ok := project.Input.(*plan.Append)
	if !ok {
		return project
	}
	all.Vars = project.Vars
	mapInputs(all, func(input plan.Node) plan.Node {
		each := &plan.Project{Input: input, Vars: project.Vars, Exprs: slices.Clone(project.Exprs)}
		// Merging keeps nested Appends from leaving a chain of Projects above every input.
		computes := func(e *expr.Expr) bool { return e.Op != expr.Column && !isConst(e) }
		if inner, ok := input.(*plan.Project); ok && !slices.ContainsFunc(inner.Exprs, computes) {
			each.Input = inner.Input
			each.Visit(plan.Visitor{Expr: func(e **expr.Expr) { *e = (*e).Substitute(inner.Vars, inner.Exprs) }})
		}
		return each
	})
	return all
}

func (o *optimizer) partitionScans(parent *plan.Scan) (scans []plan.Node) {
	table := parent.Relation
	keys := make([]*expr.Expr, len(table.KeyExprs))
	for i, key := range table.KeyExprs {
		keys[i] = o.localKey(parent, key)
	}
	reached := o.reach(table, keys, parent.Filter)
	for _, i := range table.Scheme.Order() {
		if !reached[i] {
			continue
		}
		child, err := o.Relations.Relation(table.Partitions[i])
		if err != nil {
			o.fail(err)
			return nil
		}
		scan := &plan.Scan{Relation: child, Alias: parent.Alias, Vars: parent.Vars, Filter: slices.Clone(parent.Filter)}
		scan.Path = append(slices.Clip(parent.Path), plan.Placement{Table: table, Keys: keys, Partition: i})
		positions := table.PositionsIn(child)
		for _, position := range parent.Positions {
			if position >= 0 {
				position = positions[position]
			}
			scan.Positions = append(scan.Positions, position)
		}
		scans = append(scans, o.expandPartitions(scan))
	}
	return scans
}
