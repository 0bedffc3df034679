package distribute

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// routeWrite gives a write whole to the shards, with the WITH queries that only it reads, if each can do its part with what it has,
// and nothing is left to do here for each row. The Modify stays, to count the rows and to check those that must come back.
func (s *sender) routeWrite(original *plan.Modify, returning *plan.Project, withs []*plan.With, root plan.Node) (sent bool) {
	n := original
	if n.Rewrites || n.Target.Relation.Kind != catalog.Sharded {
		return false
	}
	table := n.Target.Relation
	if n.Command != plan.Insert && len(s.Catalog.Children(table.OID)) > 0 { // its input has their rows too
		return false
	} else if n.Setters != nil {
		n = withSetters(s.Context, n)
	}
	for _, write := range writesOf(n) {
		if reason := keepsWriteHere(write, root, n.Setters != nil); reason != "" {
			s.note(reason)
			return false
		}
	}
	// The write reads the WITH queries, and its expressions are those of a select list over its input.
	input := n.Input
	for _, with := range slices.Backward(withs) {
		inner := plan.Shallow(with)
		inner.Input, input = input, inner
	}
	computed := &plan.Project{Input: input, Exprs: writtenValues(n)}
	p := s.of(computed)
	switch n.Command {
	case plan.Insert:
		n = s.withTargetColumns(n)
		p = s.placeInsert(n, p, s.of(input))
	case plan.Merge:
		p = s.placeMerge(n, p)
	}
	if !p.readsShards() || p.shards == nil || !colocated(p.table, table) || p.reach == eachShard && !s.Enabled(pass.PushColocated) {
		s.note(p.obstacle)
		return false
	}
	checked := checksRows(n, table)
	var columns []expr.Var
	if checked || n.Returns && returning == nil {
		columns = slices.Concat(n.Target.Vars, n.Passed)
	} else if n.Returns {
		columns = slices.Concat(columnsReturned(n, returning), n.Passed)
	}
	remote := s.send(computed, p, func(l *localizer) plan.Node { return l.write(n, input) }, columns, false)
	if remote == nil {
		return false
	}
	rows := plan.Extend(remote)
	for _, v := range append(slices.Clone(n.Target.Vars), n.Target.RowID) {
		if expr.Position(rows.Vars, v.ID) < 0 {
			rows.Add(v, expr.NewNull(v.Type))
		}
	}
	rows.Add(n.Target.TableOID, expr.NewConst(vector.IntValue(int64(table.OID)), types.OIDType))
	if n.Conflict != nil {
		n.Assigned = n.Conflict.Assigned
	}
	for _, action := range n.Actions {
		if action.Write != nil && action.Write.Assigned != nil {
			n.Assigned = combine(action.Write.Assigned, append(n.Assigned, make([]bool, len(table.Columns))...), func(a, b bool) bool { return a || b })
		}
	}
	n.Input, n.Recheck, n.Conflict, n.Actions, n.Pushed = rows, nil, nil, nil, map[types.OID]bool{table.OID: checked}
	if n.Command == plan.Insert || n.Command == plan.Update {
		n.Values = expr.Exprs(n.Target.Vars)
	}
	*original = *n
	for _, with := range withs { // no one here reads it now
		with.Query = &plan.Values{Vars: with.CTE.Vars}
	}
	return true
}

// columnsReturned lists those of a write's target that its RETURNING list reads.
func columnsReturned(n *plan.Modify, returning *plan.Project) (columns []expr.Var) {
	read := expr.Columns(returning.Exprs...)
	for position, v := range n.Target.Vars {
		if read.Has(n.Result[position].ID) {
			columns = append(columns, v)
		}
	}
	return columns
}

// withTargetColumns returns a copy of an insert that has columns for the rows that come back, as other writes do.
func (s *sender) withTargetColumns(n *plan.Modify) *plan.Modify {
	insert := *n
	if target, names := &insert.Target, s.Names; len(target.Vars) == 0 {
		for _, column := range target.Relation.Columns {
			target.Vars = append(target.Vars, names.New(column.Type, plan.Label{Name: column.Name}))
		}
		target.RowID, target.TableOID = names.New(types.Int8, plan.Label{Name: "ctid"}), names.New(types.OIDType, plan.Label{Name: "tableoid"})
	}
	return &insert
}

// writtenValues lists the expressions of a write.
func writtenValues(n *plan.Modify) []*expr.Expr {
	values := slices.Clone(n.Values)
	if c := n.Conflict; c != nil {
		values = append(append(values, c.Values...), c.Where)
	}
	for _, action := range n.Actions {
		if values = append(values, action.Condition); action.Write != nil {
			values = append(values, action.Write.Values...)
		}
	}
	return slices.DeleteFunc(values, func(e *expr.Expr) bool { return e == nil })
}

// keepsWriteHere says what the write needs for each row that only we can do, or is empty. folded says that the triggers on UPDATE are part of it.
func keepsWriteHere(n *plan.Modify, root plan.Node, folded bool) string {
	table := n.Target.Relation
	update := n
	if c := n.Conflict; c != nil && c.Values != nil {
		update = &plan.Modify{Command: plan.Update, Target: n.Target, Values: c.Values}
	}
	switch {
	case hasTriggers(table, n.Command.Event()|update.Command.Event(), folded):
		return "table " + table.Name + " has triggers"
	case n.ReturnsVersions:
		return "it returns xmax"
	case len(n.Checks) > 0 || n.Conflict != nil && len(n.Conflict.Checks) > 0:
		return "new rows are checked against policies"
	case plan.Any(root, func(node plan.Node) bool { return slices.ContainsFunc(plan.Exprs(node), mayReadTables) }):
		return "it calls a function that may read tables"
	case n.Command == plan.Insert && (table.GlobalKeys != nil || table.ParentRelation != nil ||
		slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return c.Generated })),
		update.Command != plan.Insert && (mayMove(update, table) || needsOldRows(update, table)):
		return "it changes keys or generated columns that are kept here"
	}
	return ""
}

func hasTriggers(table *plan.Relation, events catalog.Firing, folded bool) bool {
	if folded {
		events &^= catalog.OnUpdate
	}
	return table.Captures() || slices.ContainsFunc(table.Triggers, func(t *plan.Trigger) bool { return t.Firing&events != 0 })
}

// placeInsert takes the placements of an insert's values and of its input. Each row must be made in the shard that is to hold it.
func (s *sender) placeInsert(n *plan.Modify, p, input placement) placement {
	table := n.Target.Relation
	key := n.Values[table.KeyPosition()]
	if values, ok := n.Input.(*plan.Values); ok && (n.Conflict == nil || len(values.Rows) != 1) {
		return placement{} // such rows are computed here, and sent in a batch
	}
	key = definition(n.Input, key)
	if p.readsShards() && input.isKey(withoutWidening(n.Values[table.KeyPosition()])) && (!p.table.Distribution.NullKeys || table.Distribution.NullKeys) {
		return p
	} else if !key.Fixed() || !KnownWhenBound(key) || p.reach == eachShard {
		return blocked("the new rows belong to other shards than those that make them")
	}
	equals := s.Operator("=", n.Target.Vars[table.KeyPosition()].Expr(), key)
	if equals.Comparison() != builtin.Equal {
		return placement{}
	}
	return beside(s.shardWhere(n, equals), p)
}

// shardWhere is the placement of the target's rows that meet a condition, if one shard has them all.
func (s *sender) shardWhere(n *plan.Modify, condition *expr.Expr) placement {
	table := n.Target.Relation
	key := n.Target.Vars[table.KeyPosition()].Expr()
	if p := (placement{reach: eachShard, table: table, shards: reach(s.Context, table, []*expr.Expr{key}, []*expr.Expr{condition})}).narrowed(); p.reach == oneShard {
		return p
	}
	return blocked("the new rows belong to several shards")
}

// definition returns what a value over a node's columns is computed from, as far as select lists tell.
func definition(node plan.Node, e *expr.Expr) *expr.Expr {
	switch n := node.(type) {
	case *plan.Project:
		return definition(n.Input, e.Substitute(n.Vars, n.Exprs))
	case *plan.Values:
		if len(n.Rows) == 1 {
			return e.Substitute(n.Vars, n.Rows[0])
		}
	}
	return e
}

// withoutWidening strips a cast between types whose equal values have equal hashes.
func withoutWidening(e *expr.Expr) *expr.Expr {
	if e.Op == expr.Call && e.Func.Cast != builtin.NotACast && e.Type.Kind == vector.Int && hashesAlike(e.Type, e.Args[0].Type) {
		return e.Args[0]
	}
	return e
}

// write copies a Modify, over an input that has its WITH queries.
func (l *localizer) write(n *plan.Modify, input plan.Node) plan.Node {
	write := &plan.Modify{Command: n.Command, Input: l.node(input), Alias: n.Alias, Target: n.Target, Passed: n.Passed}
	write.Target.Relation = n.Target.Relation.Shards[l.shards[0]]
	all := func(values []*expr.Expr) (copies []*expr.Expr) {
		for _, e := range values {
			copies = append(copies, l.expr(e))
		}
		return copies
	}
	valuesOf := func(n *plan.Modify) []*expr.Expr {
		values := slices.Clone(n.Values)
		for position := range values {
			if n.Target.Relation.Columns[position].Generated { // what it is computed from stays as it is
				values[position] = n.Target.Vars[position].Expr()
			}
		}
		return all(values)
	}
	write.Values = valuesOf(n)
	for _, action := range n.Actions {
		if action.Condition != nil {
			action.Condition = l.expr(action.Condition)
		}
		if action.Write != nil {
			action.Write = &plan.Modify{Command: action.Write.Command, Target: write.Target, Values: valuesOf(action.Write)}
		}
		write.Actions = append(write.Actions, action)
	}
	if c := n.Conflict; c != nil {
		write.Conflict = &plan.Conflict{Values: all(c.Values), Excluded: c.Excluded, Assigned: c.Assigned}
		if c.Where != nil {
			write.Conflict.Where = l.expr(c.Where)
		}
		for _, ix := range n.Target.Relation.Indexes {
			if slices.Contains(c.Arbiters, ix.OID) {
				write.Conflict.Key = ix.UniqueKey()
			}
		}
	}
	return write
}
