package optimizer

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// expandPartitions replaces the scan of a partitioned table by those of the partitions that its filter
// can reach, and merges an Append with the Appends below it.
func (o *optimizer) expandPartitions(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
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
	switch n.Inputs = inputs; len(inputs) {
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
		if inner, ok := input.(*plan.Project); ok && !slices.ContainsFunc(inner.Exprs, func(e *expr.Expr) bool { return e.Op != expr.Column && !isConst(e) }) {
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
	var filter []*expr.Expr
	if o.Settings.EnablePartitionPruning {
		filter = parent.Filter
	}
	reached := o.reach(table.Scheme, keys, filter)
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

// reach reports for each partition whether it may hold a row that meets all the conditions.
func (o *optimizer) reach(scheme *partition.Scheme, keys, conditions []*expr.Expr) []bool {
	var constraints []partition.Constraint
	var choices [][]*expr.Expr
	for _, e := range conditions {
		if constraint, ok := o.constraintOn(keys, e); ok {
			constraints = append(constraints, constraint)
		} else if alternatives := alternativesOf(e); alternatives != nil {
			choices = append(choices, alternatives)
		}
	}
	reached := scheme.Prune(constraints)
	simple := slices.DeleteFunc(slices.Clone(conditions), func(e *expr.Expr) bool { return e.Op == expr.Or || e.Op == expr.In || e.Op == expr.AnyOf })
	for _, alternatives := range choices {
		some := make([]bool, len(reached))
		for _, alternative := range alternatives {
			for i, may := range o.reach(scheme, keys, slices.Concat(simple, expr.Split(expr.And, alternative))) {
				some[i] = some[i] || may
			}
		}
		for i := range reached {
			reached[i] = reached[i] && some[i]
		}
	}
	return reached
}

// alternativesOf lists the branches of an OR, or of an IN list, or returns nil.
func alternativesOf(e *expr.Expr) (alternatives []*expr.Expr) {
	if e.Op == expr.Or {
		return e.Args
	}
	if e.Op == expr.AnyOf && isConst(e.Args[1]) && !e.Args[1].Value.Null {
		for _, v := range types.ReadArray(e.Args[1].Value).Elements {
			alternatives = append(alternatives, expr.NewCall(e.Func, e.Args[0], expr.NewConst(v, e.Args[1].Type.Element())))
		}
	}
	for i := 1; e.Op == expr.In && i < len(e.Args); i++ {
		alternatives = append(alternatives, expr.NewCall(e.Func, e.Args[0], e.Args[i]))
	}
	return alternatives
}

func (o *optimizer) constraintOn(keys []*expr.Expr, e *expr.Expr) (partition.Constraint, bool) {
	for i, key := range keys {
		if key == nil {
			continue
		}
		o.sensitive = o.sensitive || e.Has(key.Equal) && e.HasOp(expr.Param)
		compare, value := e.Versus(key.Equal)
		if values, ok := keyValues(e, key); ok && values.IsNull {
			return partition.Constraint{Column: i, Test: partition.IsNull}, true
		} else if ok && values.Single() {
			compare, value = builtin.Equal, values.Values[0]
		}
		switch {
		case e.Op == expr.IsNotNull && e.Args[0].Bare().Equal(key):
			return partition.Constraint{Column: i, Test: partition.IsNotNull}, true
		case compare == 0:
		case isConst(value):
			return partition.Constraint{Column: i, Compare: compare, Value: value.Value}, true
		}
	}
	return partition.Constraint{}, false
}
