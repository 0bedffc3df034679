package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin/sessionfuncs"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Cursor binds a cursor's query. It lists the tables whose rows WHERE CURRENT OF can find: for each, the output
// has two more columns at its end, the OID of the table that holds the row and the row's ID.
func (b *Binder) Cursor(node *pg.Node) (*plan.Statement, []types.OID, error) {
	b.cursor = node.GetSelectStmt()
	statement, err := b.Statement(node)
	return statement, b.cursorTables, err
}

func (b *Binder) isLocal(table *plan.Relation) bool {
	return !slices.ContainsFunc(b.Resolver.Descendants(table.Table), func(t *catalog.Table) bool {
		return t.Kind != catalog.Heap && t.Kind != catalog.Partitioned
	})
}

// exposeRows adds those columns to a cursor's query, if each of its rows comes from one row of each table.
func (b *Binder) exposeRows(q *selection) {
	if q.grouped() || len(q.distinctOn) > 0 || len(q.scope.level.windows) > 0 {
		return
	}
	for _, src := range q.scope.sources {
		if src.rows != nil && b.isLocal(src.rows.Relation) &&
			(len(q.stmt.LockingClause) == 0 || len((&scope{locking: q.stmt.LockingClause}).locksFor(src.name)) > 0) {
			b.cursorTables = append(b.cursorTables, src.rows.Relation.OID)
			q.targets = append(q.targets, target{value: src.rows.TableOID.Expr()}, target{value: src.rows.RowID.Expr()})
		}
	}
}

// currentOf binds WHERE CURRENT OF.
func (b *Binder) currentOf(n *pg.CurrentOfExpr, w *written) (*expr.Expr, error) {
	if len(w.views) > 0 || !b.isLocal(w.own) {
		return nil, pgerr.Unsupported("WHERE CURRENT OF on a view or a foreign table")
	}
	cursor := expr.NewConst(vector.StringValue(n.CursorName), types.Text)
	table := expr.NewInt8(int64(w.own.OID))
	if b.variables() != nil {
		if v, used := b.variables().Named([]string{n.CursorName}); used > 0 && v.Type.Is(types.Refcursor) {
			cursor = b.read(v, -1).WithType(types.Text)
		}
	}
	f := &formula{Binder: b}
	return expr.Join(expr.And,
		f.op("=", w.base.rows.RowID.Expr(), expr.NewCall(sessionfuncs.CursorRow, cursor, table)),
		f.op("=", w.base.rows.TableOID.Expr(), expr.NewCall(sessionfuncs.CursorTable, cursor, table))), f.err
}

// ctidOf is a row's ID as a tid, whose slots count from 1.
func ctidOf(rows *plan.RowSource) (*column, error) {
	if kind := rows.Relation.Kind; kind != catalog.Heap && kind != catalog.Partitioned {
		return nil, pgerr.Unsupported(`system column "ctid" of a table that is not local`)
	}
	word, err := Operator("+", rows.RowID.Expr(), expr.NewInt8(1))
	return &column{Output: plan.Output{Var: expr.Var{Type: types.TID}, Name: "ctid"}, computed: expr.New(expr.Relabel, types.TID, word)}, err
}
