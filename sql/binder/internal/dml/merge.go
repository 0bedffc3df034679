package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// merge joins the source to the target, keeping the source rows that match nothing if any clause is for them.
func (b *Binder) merge(stmt *pg.MergeStmt, s *scope.Scope) (*scope.Relation, error) {
	named, visible, err := b.Names.ResolveTable(stmt.Relation)
	if err != nil {
		return nil, err
	}
	written := writeTargetOf(b.Names.Stored, named)
	table, err := b.writableTable(named, "MERGE")
	if err != nil {
		return nil, err
	}
	from, err := b.From.Item(stmt.SourceRelation, s, s)
	if err != nil {
		return nil, err
	}
	target := b.From.TableSource(table, stmt.Relation)
	if err := scope.CheckDistinctNames([]*scope.Source{target}, from.Sources); err != nil {
		return nil, err
	}
	rows, err := b.From.ScanAll(target, !stmt.Relation.Inh, true)
	if err != nil {
		return nil, err
	}
	target.All, target.Columns = target.Columns, scope.WithoutPlaceholders(scope.SlotsOf(target.Columns, visible))
	b.Trace.NoteTarget(stmt.Relation, named, target)
	both := s.Child(append([]*scope.Source{target}, from.Sources...)...)
	on, err := b.Scalar.Typed(stmt.JoinCondition, both.In("JOIN conditions", scope.AllowSubqueries), types.Bool, "JOIN/ON")
	if err != nil {
		return nil, err
	}
	join := &plan.Join{Left: from.Node, Right: rows, On: expr.Split(expr.And, on)}
	node := &plan.Modify{Command: plan.Merge, Input: join, Alias: target.Name, Target: *target.Rows, Recheck: on}
	for _, item := range stmt.MergeWhenClauses {
		clause, visible := item.GetMergeWhenClause(), both
		if slices.ContainsFunc(node.Actions, func(a plan.MergeAction) bool { return a.Matched == clause.Matched && a.Condition == nil }) {
			return nil, pgerr.Syntax("unreachable WHEN clause specified after unconditional WHEN clause")
		}
		if !clause.Matched {
			join.Kind, visible = plan.Left, s.Child(from.Sources...)
		}
		action, err := b.mergeAction(clause, node, written, visible)
		if err != nil {
			return nil, err
		}
		node.Actions = append(node.Actions, action)
	}
	if !slices.ContainsFunc(node.Actions, func(a plan.MergeAction) bool { return a.Write != nil }) {
		target.Need.Read(0)
	}
	return &scope.Relation{Node: node, Write: node}, b.secureMerge(node, target.Need.IsRead())
}

func (b *Binder) mergeAction(clause *pg.MergeWhenClause, merge *plan.Modify, target writeTarget, s *scope.Scope) (action plan.MergeAction, err error) {
	action.Matched = clause.Matched
	if action.Condition, err = b.Scalar.Condition(clause.Condition, s.In("WHEN", scope.AllowSubqueries)); err != nil {
		return action, err
	}
	switch table := merge.Target.Relation; clause.CommandType {
	case pg.CmdType_CMD_DELETE:
		b.Names.Need(b.Names.CheckedRole(), table.OID, catalog.Delete)
		action.Write = &plan.Modify{Command: plan.Delete, Target: merge.Target}
	case pg.CmdType_CMD_UPDATE:
		action.Write = &plan.Modify{Command: plan.Update, Target: merge.Target}
		action.Write.Values, action.Write.Assigned, err = b.assignments(b.currentNames(target, clause.TargetList), &merge.Target, s.In("UPDATE", scope.AllowSubqueries))
		b.Names.Need(b.Names.CheckedRole(), table.OID, catalog.Update, columnIDs(table, assignedPositions(action.Write.Assigned))...)
	case pg.CmdType_CMD_INSERT:
		action.Write, err = b.mergeInsert(clause, merge, target, s.In("VALUES", scope.AllowSubqueries))
	}
	return action, err
}

func (b *Binder) mergeInsert(clause *pg.MergeWhenClause, merge *plan.Modify, target writeTarget, s *scope.Scope) (*plan.Modify, error) {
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
	b.Names.Need(b.Names.CheckedRole(), table.OID, catalog.Insert, columnIDs(table, in.positions[:in.given])...)
	return in.node, nil
}
