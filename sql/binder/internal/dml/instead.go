package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/fromclause"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// hasInsteadTrigger reports whether a view's triggers carry out a command.
func (b *Binder) hasInsteadTrigger(view *catalog.Table, command plan.Command) bool {
	return slices.ContainsFunc(b.Names.Resolver.Triggers(view.OID), func(t *catalog.Trigger) bool {
		return t.Firing.Includes(catalog.Instead | catalog.EachRow | command.Event())
	})
}

// writtenByTriggers makes the view itself the table that a statement writes.
func (b *Binder) writtenByTriggers(view *catalog.Table, visible []catalog.ViewColumn, n *pg.RangeVar, command plan.Command) (_ *written, err error) {
	w := &written{command: command, role: b.Names.CheckedRole()}
	if w.own, err = b.From.Use(view, usage.Writes); err != nil {
		return nil, err
	}
	b.Names.Usage.NoteWrite(view, command.String())
	r, err := b.Names.WithinView(view, usage.Reads, func(stmt *pg.SelectStmt) (*scope.Relation, error) {
		return b.Query.SelectStatement(stmt, &scope.Scope{})
	})
	if err != nil {
		return nil, err
	}
	w.base = b.From.TableSource(w.own, n)
	rows := &plan.Project{Input: r.Node}
	for i, v := range w.base.Rows.Vars {
		rows.Add(v, r.Columns[i].Expr())
	}
	rows.Add(w.base.Rows.RowID, expr.NewInt8(0))
	rows.Add(w.base.Rows.TableOID, expr.NewConst(vector.IntValue(int64(view.OID)), types.OIDType))
	w.base.All, w.base.Columns = w.base.Columns, scope.SlotsOf(w.base.Columns, visible)
	w.Item = fromclause.NewItem(rows, w.base)
	return w, nil
}
