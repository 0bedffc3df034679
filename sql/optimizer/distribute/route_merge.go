package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// writesOf lists those of a MERGE's actions, or else the write itself.
func writesOf(n *plan.Modify) (writes []*plan.Modify) {
	for _, action := range n.Actions {
		if action.Write != nil {
			writes = append(writes, action.Write)
		}
	}
	if n.Command != plan.Merge {
		return []*plan.Modify{n}
	}
	return writes
}

// placeMerge takes the placement of a MERGE's input and values. No row can come back from it, and each new one must be made in its own shard.
func (s *sender) placeMerge(n *plan.Modify, p placement) placement {
	table := n.Target.Relation
	join, _ := n.Input.(*plan.Join)
	if join == nil || !p.readsShards() || p.shards == nil {
		return blocked(p.obstacle)
	}
	for _, write := range writesOf(n) {
		if needsRows(write, table) {
			return blocked("the rows that MERGE writes are checked here")
		} else if write.Command != plan.Insert {
			continue
		}
		key, source := withoutWidening(write.Values[table.KeyPosition()]), s.of(join.Left)
		if source.readsShards() && source.isKey(key) && (!source.table.Distribution.NullKeys || table.Distribution.NullKeys) {
			continue
		}
		column, values := n.Target.Vars[table.KeyPosition()].Expr(), listedValues(join.Left, key)
		if key.Fixed() && KnownWhenBound(key) && values == nil {
			values = listedValues(&plan.Values{Rows: [][]*expr.Expr{nil}}, key)
		}
		if equals := s.Operator("=", column, key); values == nil || !slices.Equal(equals.Args, []*expr.Expr{column, key}) || p.reach != oneShard ||
			!slices.Equal(s.shardWhere(n, expr.New(expr.AnyOf, types.Bool, column, values).WithFunc(equals.Func)).shards, p.shards) {
			return blocked("the new rows belong to other shards than those that make them")
		}
	}
	return p
}
