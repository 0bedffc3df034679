package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// merge joins the source to the target, keeping the source rows that match nothing if any clause is for them.
func (b *Binder) merge(stmt *pg.MergeStmt, s *scope) (*relation, error) {
	named, visible, err := b.table(stmt.Relation)
	if err != nil {
		return nil, err
	}
	written := b.view.target(named)
	table, err := b.writableTable(named, "MERGE")
	if err != nil {
		return nil, err
	}
	from, err := b.fromItem(stmt.SourceRelation, s, s)
	if err != nil {
		return nil, err
	}
	target := b.tableSource(table, stmt.Relation)
	if err := checkDistinctNames([]*source{target}, from.sources); err != nil {
		return nil, err
	}
	rows, err := b.scanAll(target, !stmt.Relation.Inh, true)
	if err != nil {
		return nil, err
	}
	target.all, target.columns = target.columns, withoutPlaceholders(slotsOf(target.columns, visible))
	b.traceTarget(stmt.Relation, named, target)
	both := s.child(append([]*source{target}, from.sources...)...)
	on, err := b.typed(stmt.JoinCondition, both.in("JOIN conditions", subqueries), types.Bool, "JOIN/ON")
	if err != nil {
		return nil, err
	}
	join := &plan.Join{Left: from.node, Right: rows, On: expr.Split(expr.And, on)}
	node := &plan.Modify{Command: plan.Merge, Input: join, Alias: target.name, Target: *target.rows, Recheck: on}
	for _, item := range stmt.MergeWhenClauses {
		clause, visible := item.GetMergeWhenClause(), both
		if slices.ContainsFunc(node.Actions, func(a plan.MergeAction) bool { return a.Matched == clause.Matched && a.Condition == nil }) {
			return nil, errSyntax("unreachable WHEN clause specified after unconditional WHEN clause")
		}
		if !clause.Matched {
			join.Kind, visible = plan.Left, s.child(from.sources...)
		}
		action, err := b.mergeAction(clause, node, written, visible)
		if err != nil {
			return nil, err
		}
		node.Actions = append(node.Actions, action)
	}
	if !slices.ContainsFunc(node.Actions, func(a plan.MergeAction) bool { return a.Write != nil }) {
		target.need.read(0)
	}
	return &relation{node: node, write: node}, nil
}

func (b *Binder) mergeAction(clause *pg.MergeWhenClause, merge *plan.Modify, target writeTarget, s *scope) (action plan.MergeAction, err error) {
	action.Matched = clause.Matched
	if action.Condition, err = b.condition(clause.Condition, s.in("WHEN", subqueries)); err != nil {
		return action, err
	}
	switch table := merge.Target.Relation; clause.CommandType {
	case pg.CmdType_CMD_DELETE:
		b.need(b.checkedRole(), table.OID, catalog.Delete)
		action.Write = &plan.Modify{Command: plan.Delete, Target: merge.Target}
	case pg.CmdType_CMD_UPDATE:
		action.Write = &plan.Modify{Command: plan.Update, Target: merge.Target}
		action.Write.Values, action.Write.Assigned, err = b.assignments(b.currentNames(target, clause.TargetList), &merge.Target, s.in("UPDATE", subqueries))
		b.need(b.checkedRole(), table.OID, catalog.Update, columnIDs(table, assignedPositions(action.Write.Assigned))...)
	case pg.CmdType_CMD_INSERT:
		action.Write, err = b.mergeInsert(clause, merge, target, s.in("VALUES", subqueries))
	}
	return action, err
}

func (b *Binder) mergeInsert(clause *pg.MergeWhenClause, merge *plan.Modify, target writeTarget, s *scope) (*plan.Modify, error) {
	table, err := b.Relations.Relation(merge.Target.Relation.OID) // without its children's columns
	if err != nil {
		return nil, err
	}
	in, err := b.newInsertion(&pg.InsertStmt{Cols: b.currentNames(target, clause.TargetList), Override: clause.Override}, table, merge.Alias)
	if err != nil {
		return nil, err
	}
	row, err := b.valuesOrDefaults(clause.Values, s)
	if err == nil {
		err = b.assignRow(in, row)
	}
	if err != nil {
		return nil, err
	}
	in.setValues(row)
	b.noteInserted(target, clause.TargetList, clause, in.given)
	b.need(b.checkedRole(), table.OID, catalog.Insert, columnIDs(table, in.positions[:in.given])...)
	return in.node, nil
}
