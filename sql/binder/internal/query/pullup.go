package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/binder/internal/fromclause"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
)

// A subquery or a view whose rows are locked or written is pulled up: its tables and conditions become those of
// the query around it, and its columns become expressions over theirs. So it works like a table in that query.

// ObstacleIn says what, in the text of a query, keeps each of its rows from being one row of its FROM clause.
func ObstacleIn(stmt *pg.SelectStmt) string {
	switch {
	case len(stmt.DistinctClause) > 0:
		return "DISTINCT"
	case len(stmt.GroupClause) > 0:
		return "GROUP BY"
	case stmt.HavingClause != nil:
		return "HAVING"
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		return "UNION, INTERSECT, or EXCEPT"
	case stmt.WithClause != nil:
		return "WITH"
	case stmt.LimitCount != nil || stmt.LimitOffset != nil:
		return "LIMIT or OFFSET"
	case len(stmt.ValuesLists) > 0:
		return "VALUES"
	}
	return ""
}

// Subquery binds a subquery or a view in FROM, which the given locking clauses reach.
// One that must stay apart, or cannot be pulled up, locks its own rows.
func (b *Binder) Subquery(stmt *pg.SelectStmt, s *scope.Scope, locks []*pg.Node, apart bool) (*scope.Relation, error) {
	if len(locks) == 0 || len(stmt.ValuesLists) > 0 {
		return b.SelectStatement(stmt, s)
	}
	plain := !apart && ObstacleIn(stmt) == "" && len(stmt.SortClause)+len(stmt.LockingClause) == 0
	stmt = proto.Clone(stmt).(*pg.SelectStmt)
	stmt.LockingClause = append(stmt.LockingClause, locks...)
	if !plain {
		return b.SelectStatement(stmt, s)
	}
	q := newSelection(stmt, s)
	if err := b.fromAndWhere(q); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(q.targets, func(t scope.Target) bool { return t.Value.Volatile() }) {
		return b.finishSelect(q, false)
	}
	sources, err := q.lockedSources(locks[0].GetLockingClause())
	if err != nil {
		return nil, err
	}
	return b.pullUp(q, sources)
}

func (b *Binder) pullUp(q *selection, tables []*scope.Source) (*scope.Relation, error) {
	r := &scope.Relation{Node: q.node, Pulled: &scope.PulledUp{Sources: tables, Conditions: q.conditions}}
	for _, t := range q.targets {
		value, err := b.Coercer.Settle(t.Value)
		if err != nil {
			return nil, err
		}
		c := scope.Column{Output: t.Output, Computed: value}
		c.Var = b.Vars.For(value)
		r.Columns = append(r.Columns, c)
	}
	return r, nil
}

// PullUpView binds the query of a view that is written, whose FROM clause has been bound as item, over a table.
// It returns nil if the select list has an aggregate, a window function or a set-returning one.
func (b *Binder) PullUpView(stmt *pg.SelectStmt, item *fromclause.Item, table *scope.Source) (*scope.Relation, error) {
	q := newSelection(stmt, &scope.Scope{})
	if err := b.selectFrom(q, item); err != nil {
		return nil, err
	}
	if l := q.scope.Level; q.grouped() || len(l.Windows)+len(l.Sets) > 0 {
		return nil, nil
	}
	return b.pullUp(q, []*scope.Source{table})
}
