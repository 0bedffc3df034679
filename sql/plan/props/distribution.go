package props

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// Placements lists what is known of the partition that a node's rows are in, at some depth of a partition tree.
// A join of like partitions has a placement for each side that it never fills with NULLs.
func Placements(node plan.Node, depth int) []plan.Placement {
	switch n := node.(type) {
	case *plan.Scan:
		return n.Path[min(depth, len(n.Path)):min(depth+1, len(n.Path))]
	case *plan.Filter, *plan.Project:
		return Placements(plan.Inputs(n)[0], depth)
	case *plan.Aggregate:
		return groupPlacements(n, depth)
	case *plan.Join:
		switch n.Kind {
		case plan.Inner:
			return slices.Concat(Placements(n.Left, depth), Placements(n.Right, depth))
		case plan.Left, plan.Semi, plan.Anti:
			return Placements(n.Left, depth)
		case plan.Right, plan.RightSemi, plan.RightAnti:
			return Placements(n.Right, depth)
		}
	}
	return nil
}

// groupPlacements keeps the placements of a grouping's input whose keys it groups by, and restates those as its own columns.
func groupPlacements(n *plan.Aggregate, depth int) (all []plan.Placement) {
	for _, p := range Placements(n.Input, depth) {
		var keys []*expr.Expr
		for _, key := range p.Keys {
			if i := slices.IndexFunc(n.Keys, func(e *expr.Expr) bool { return e.Bare().Equal(key) }); i >= 0 {
				keys = append(keys, n.KeyVars[i].Expr())
			}
		}
		if len(keys) == len(p.Keys) {
			all = append(all, plan.Placement{Table: p.Table, Keys: keys, Partition: p.Partition})
		}
	}
	return all
}

// ReadsServers reports whether any of a tree's rows, or its subqueries', come from another server.
func ReadsServers(node plan.Node) bool {
	return plan.Any(node, func(node plan.Node) bool {
		scan, isScan := node.(*plan.Scan)
		_, isRemote := node.(*plan.ForeignScan)
		return isRemote || isScan && scan.IsForeign()
	})
}

// Server returns the OID of the server that has all the tables that a tree reads, or 0 if that is this one, or there are several.
func Server(node plan.Node) (server types.OID) {
	switch n := node.(type) {
	case *plan.Scan:
		return n.Relation.Server
	case *plan.ForeignScan:
		return n.Server.OID
	}
	for i, input := range plan.Inputs(node) {
		if own := Server(input); own == 0 || i > 0 && own != server {
			return 0
		} else if i == 0 {
			server = own
		}
	}
	return server
}

// Division is the inputs of an Append, sorted into the partitions of one table.
type Division struct {
	Table *plan.Relation
	Keys  []*expr.Expr
	vars  []expr.Var
	Parts [][]plan.Node
}

// Divisions lists the ways in which all of a node's rows are partitioned.
func Divisions(node plan.Node, depth int) (all []Division) {
	inputs := []plan.Node{node}
	if n, ok := node.(*plan.Append); ok {
		inputs = n.Inputs
	}
next:
	for _, first := range Placements(inputs[0], depth) {
		d := Division{Table: first.Table, Keys: first.Keys, vars: node.Columns(), Parts: make([][]plan.Node, len(first.Table.Scheme.Order()))}
		for _, input := range inputs {
			own := Placements(input, depth)
			at := slices.IndexFunc(own, func(p plan.Placement) bool {
				return p.Table == d.Table && slices.EqualFunc(p.Keys, d.Keys, (*expr.Expr).Equal)
			})
			if at < 0 || slices.Contains(d.Keys, nil) {
				continue next
			}
			d.Parts[own[at].Partition] = append(d.Parts[own[at].Partition], input)
		}
		all = append(all, d)
	}
	return all
}

// Part returns the node that yields one partition's rows.
func (d Division) Part(i int) plan.Node {
	return plan.Flatten(&plan.Append{Vars: d.vars, Inputs: d.Parts[i]})
}

// CoPartitioned finds divisions of two inputs that have the same bounds, and keys which the conditions equate.
// Then a row can only match rows of its own partition. partner maps the left partitions to the right ones, or is nil.
func CoPartitioned(left, right plan.Node, on []*expr.Expr, depth int) (l, r Division, partner []int) {
	for _, l = range Divisions(left, depth) {
		for _, r = range Divisions(right, depth) {
			if slices.EqualFunc(l.Keys, r.Keys, func(a, b *expr.Expr) bool { return equated(a, b, on) }) {
				if partner = l.Table.Scheme.Counterparts(r.Table.Scheme); partner != nil {
					return l, r, partner
				}
			}
		}
	}
	return l, r, nil
}

func equated(a, b *expr.Expr, conditions []*expr.Expr) bool {
	return slices.ContainsFunc(conditions, func(e *expr.Expr) bool {
		compare, other := e.Versus(a.Equal)
		return compare == builtin.Equal && other.Bare().Equal(b)
	})
}
