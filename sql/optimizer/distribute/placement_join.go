package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

func (pl *placer) ofJoin(n *plan.Join) placement {
	if isPlainJoin(n) {
		inputs, conditions := flattenJoins(n)
		groups := pl.groupInputs(inputs, conditions)
		all := groups[0].placement
		for _, g := range groups[1:] {
			if all.reach == anywhere || g.reach == eachShard && all.reach != eachShard {
				all, g.placement = g.placement, all
			}
			all = beside(all, g.placement).withKeys(all.keys.Union(g.keys))
		}
		return pl.ofFilter(all, conditions)
	}
	kind, left := n.Kind, pl.of(n.Left)
	right := pl.within(left, n.Params, n.Args, n.Right)
	if kind == plan.Right || kind == plan.RightSemi || kind == plan.RightAnti {
		kind, left, right = kind.Swapped(), right, left
	}
	var p placement
	switch meet := len(n.Params) == 0 && meetByKey(left, right, n.On); {
	case meet && (kind == plan.Inner || kind == plan.Semi) && (left.shards != nil && right.shards != nil):
		p = matched(left, right)
	case meet && kind != plan.Full && (right.shards != nil || left.shards == nil): // the right rows that matter are in the left row's shard
		if p = left; right.reach == oneShard && left.shards == nil && right.shards != nil {
			p = blocked("")
		}
	case meet && kind == plan.Full && left.reach == eachShard && right.reach == eachShard:
		p = placement{reach: eachShard, table: left.table, shards: combine(left.shards, right.shards, func(a, b bool) bool { return a || b })}
	case kind == plan.Full && left.reach == eachShard:
		return blocked("a full join spans shards")
	default:
		p = besideOrWithin(left, right, pl.bindsAll(left, n.Args))
	}
	switch {
	case kind == plan.Full && p.reach == eachShard:
		return p
	case kind == plan.Semi || kind == plan.Anti, kind == plan.Left && p.reach == eachShard: // rows with a NULL key would span shards
		return p.withKeys(left.keys)
	}
	return p.withKeys(left.keys.Union(right.keys))
}

func isPlainJoin(node plan.Node) bool {
	n, ok := node.(*plan.Join)
	return ok && n.Kind == plan.Inner && len(n.Params) == 0
}

// flattenJoins lists the inputs and the conditions of some inner joins, which may be made in any order.
func flattenJoins(n *plan.Join) (inputs []plan.Node, conditions []*expr.Expr) {
	for _, input := range []plan.Node{n.Left, n.Right} {
		if below, ok := input.(*plan.Join); ok && isPlainJoin(below) && len(plan.Subqueries(below)) == 0 {
			more, theirs := flattenJoins(below)
			inputs, conditions = append(inputs, more...), append(conditions, theirs...)
		} else {
			inputs = append(inputs, input)
		}
	}
	return inputs, append(conditions, n.On...)
}

// meetByKey reports whether some conditions pair only rows of one shard.
func meetByKey(a, b placement, conditions []*expr.Expr) bool {
	return a.readsShards() && b.readsShards() && colocated(a.table, b.table) && slices.ContainsFunc(conditions, func(e *expr.Expr) bool {
		compare, other := e.Versus(a.isKey)
		return compare == builtin.Equal && b.isKey(other)
	})
}

// matched is the placement of the pairs of rows that meet by key.
func matched(a, b placement) placement {
	p := placement{reach: oneShard, table: a.table, keys: a.keys.Union(b.keys)}
	switch {
	case a.shards == nil && (b.shards == nil || b.reach == eachShard), b.shards == nil && a.reach == eachShard:
		return p
	case a.shards == nil || b.shards == nil:
		return blocked("")
	}
	p.reach, p.shards = eachShard, combine(a.shards, b.shards, func(a, b bool) bool { return a && b })
	return p.narrowed()
}

// joinGroup is some inputs of an inner join that meet by key.
type joinGroup struct {
	placement
	inputs []plan.Node
}

// groupInputs gathers those that do.
func (pl *placer) groupInputs(inputs []plan.Node, conditions []*expr.Expr) (groups []joinGroup) {
	for _, input := range inputs {
		g := joinGroup{pl.of(input), []plan.Node{input}}
		groups = slices.DeleteFunc(groups, func(other joinGroup) bool {
			meets := meetByKey(other.placement, g.placement, conditions)
			if meets {
				g = joinGroup{matched(other.placement, g.placement), append(other.inputs, g.inputs...)}
			}
			return meets
		})
		groups = append(groups, g)
	}
	return groups
}
