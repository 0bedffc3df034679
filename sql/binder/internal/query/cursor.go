package query

import (
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
)

// exposeRows adds those columns to a cursor's query, if each of its rows comes from one row of each table.
func (b *Binder) exposeRows(q *selection) {
	if q.grouped() || len(q.distinctOn) > 0 || len(q.scope.Level.Windows) > 0 {
		return
	}
	for _, src := range q.scope.Sources {
		if src.Rows != nil && b.Names.IsLocal(src.Rows.Relation) &&
			(len(q.stmt.LockingClause) == 0 || len((&scope.Scope{Locking: q.stmt.LockingClause}).LocksFor(src.Name)) > 0) {
			b.CursorTables = append(b.CursorTables, src.Rows.Relation.OID)
			q.targets = append(q.targets, scope.Target{Value: src.Rows.TableOID.Expr()}, scope.Target{Value: src.Rows.RowID.Expr()})
		}
	}
}
