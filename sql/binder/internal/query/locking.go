package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

func lockStrength(clause *pg.LockingClause) plan.LockStrength {
	return plan.LockStrength(clause.Strength - pg.LockClauseStrength_LCS_FORKEYSHARE)
}

// Recheck returns a WHERE condition as it is to be computed again, for a row that has changed. It gets subqueries
// of its own, which leaves the first ones free to become joins. Volatile ones are shared, since they must not run twice.
func (b *Binder) Recheck(condition *expr.Expr, where *pg.Node, s *scope.Scope) (*expr.Expr, error) {
	if condition == nil || !condition.HasOp(expr.Subquery) ||
		condition.Volatile() || b.Names.Stored != nil { // a view's names can be read only once
		return condition, nil
	}
	return b.Scalar.Condition(where, s.In("WHERE", scope.AllowSubqueries|scope.AllowLifting))
}

// lockRows binds FOR UPDATE and its kin.
func (b *Binder) lockRows(q *selection) error {
	node := &plan.LockRows{Input: q.node, Recheck: expr.Join(expr.And, q.conditions...), OnFetch: b.Cursor != nil}
	for _, item := range q.stmt.LockingClause {
		clause := item.GetLockingClause()
		strength := lockStrength(clause)
		wait := plan.WaitPolicy(clause.WaitPolicy - pg.LockWaitPolicy_LockWaitBlock)
		sources, err := q.lockedSources(clause)
		if err != nil {
			return err
		}
		for _, src := range sources {
			i := slices.IndexFunc(node.Locks, func(l plan.RowLock) bool { return l.RowID == src.Rows.RowID })
			if i < 0 {
				i, node.Locks = len(node.Locks), append(node.Locks, plan.RowLock{RowSource: *src.Rows})
			}
			lock := &node.Locks[i]
			lock.Strength, lock.Wait = max(lock.Strength, strength), max(lock.Wait, wait)
			b.Names.NeedToLock(src)
			b.Names.Usage.NoteUse(src.Rows.Relation.Table, usage.LocksRows)
			b.Names.Usage.NoteWrite(src.Rows.Relation.Table, "SELECT "+strength.String())
		}
	}
	if len(node.Locks) == 0 {
		return nil
	}
	// A subquery stands in both the filter and the recheck, so nesting doubles the plan at each level.
	const maxRechecks = 10
	if node.Recheck.HasOp(expr.Subquery) {
		if b.rechecks++; b.rechecks > maxRechecks {
			return pgerr.New(pgerr.StatementTooComplex, "more than %d queries lock rows that a subquery chooses", maxRechecks)
		}
	}
	q.node = node
	return nil
}

func (q *selection) lockedSources(clause *pg.LockingClause) (tables []*scope.Source, err error) {
	strength := lockStrength(clause)
	refuse := func(format string) error { return pgerr.New(pgerr.FeatureNotSupported, format, strength) }
	switch {
	case len(q.distinctOn) > 0:
		return nil, refuse("%s is not allowed with DISTINCT clause")
	case len(q.stmt.GroupClause) > 0:
		return nil, refuse("%s is not allowed with GROUP BY clause")
	case q.stmt.HavingClause != nil:
		return nil, refuse("%s is not allowed with HAVING clause")
	case q.grouped():
		return nil, refuse("%s is not allowed with aggregate functions")
	case len(q.scope.Level.Windows) > 0:
		return nil, refuse("%s is not allowed with window functions")
	case len(q.scope.Level.Sets) > 0:
		return nil, refuse("%s is not allowed with set-returning functions in the target list")
	}
	sources := q.scope.Sources
	if len(clause.LockedRels) > 0 {
		sources = nil
	}
	for _, node := range clause.LockedRels {
		name := node.GetRangeVar()
		i := slices.IndexFunc(q.scope.Sources, func(src *scope.Source) bool { return src.Name == name.Relname })
		if i < 0 {
			return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s" in %s clause not found in FROM clause`, name.Relname, strength).At(name.Location)
		}
		sources = append(sources, q.scope.Sources[i])
	}
	for _, src := range sources {
		if src.Rows == nil && src.Kind != scope.KindSubquery && len(clause.LockedRels) > 0 {
			return nil, refuse("%s cannot be applied to " + src.Kind)
		}
	}
	for sources = slices.Clone(sources); len(sources) > 0; sources = sources[1:] {
		switch src := sources[0]; {
		case src.Nullable && (src.Rows != nil || src.Tables != nil):
			return nil, refuse("%s cannot be applied to the nullable side of an outer join")
		case src.Rows == nil:
			sources = append(sources, src.Tables...)
		case src.Rows.Relation.Kind != catalog.System:
			tables = append(tables, src)
		}
	}
	return tables, nil
}
