package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/expr"
)

// A subquery or a view whose rows are locked or written is pulled up: its tables and conditions become those of
// the query around it, and its columns become expressions over theirs. So it works like a table in that query.

// pulledUp is what a relation that has been pulled up consists of.
type pulledUp struct {
	sources    []*source
	conditions []*expr.Expr
}

// locksFor returns the locking clauses of the query at hand that reach the FROM item with a name.
func (s *scope) locksFor(name string) (clauses []*pg.Node) {
	for _, node := range s.locking {
		clause := node.GetLockingClause()
		if len(clause.LockedRels) == 0 ||
			slices.ContainsFunc(clause.LockedRels, func(n *pg.Node) bool { return n.GetRangeVar().Relname == name }) {
			all := &pg.LockingClause{Strength: clause.Strength, WaitPolicy: clause.WaitPolicy}
			clauses = append(clauses, &pg.Node{Node: &pg.Node_LockingClause{LockingClause: all}})
		}
	}
	return clauses
}

// obstacleIn says what, in the text of a query, keeps each of its rows from being one row of its FROM clause.
func obstacleIn(stmt *pg.SelectStmt) string {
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

// lockedQuery binds a subquery or a view in FROM, which the given locking clauses reach.
// One that must stay apart, or cannot be pulled up, locks its own rows.
func (b *Binder) lockedQuery(stmt *pg.SelectStmt, s *scope, locks []*pg.Node, apart bool) (*relation, error) {
	if len(locks) == 0 || len(stmt.ValuesLists) > 0 {
		return b.selectStatement(stmt, s)
	}
	plain := !apart && obstacleIn(stmt) == "" && len(stmt.SortClause)+len(stmt.LockingClause) == 0
	stmt = proto.Clone(stmt).(*pg.SelectStmt)
	stmt.LockingClause = append(stmt.LockingClause, locks...)
	if !plain {
		return b.selectStatement(stmt, s)
	}
	q := newSelection(stmt, s)
	if err := b.fromAndWhere(q); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(q.targets, func(t target) bool { return t.value.Volatile() }) {
		return b.finishSelect(q, false)
	}
	sources, err := q.lockedSources(locks[0].GetLockingClause())
	if err != nil {
		return nil, err
	}
	return b.pullUp(q, sources)
}

func (b *Binder) pullUp(q *selection, tables []*source) (*relation, error) {
	r := &relation{node: q.node, pulled: &pulledUp{tables, q.conditions}}
	for _, t := range q.targets {
		value, err := b.settle(t.value)
		if err != nil {
			return nil, err
		}
		c := column{Output: t.Output, computed: value}
		c.Var = b.names.For(value)
		r.columns = append(r.columns, c)
	}
	return r, nil
}
