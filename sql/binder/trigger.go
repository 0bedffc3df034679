package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// whenRows are the Variables of a trigger's condition: OLD and NEW.
type whenRows struct{ row types.Type }

func (w whenRows) Named(parts []string) (Variable, int) {
	if i := slices.Index([]string{"old", "new"}, parts[0]); i >= 0 {
		return Variable{i, w.row}, 1
	}
	return Variable{}, 0
}

func (whenRows) Numbered(int) (Variable, bool) { return Variable{}, false }
func (whenRows) Table(string) (int, bool)      { return 0, false }
func (whenRows) Precedence() Precedence        { return VariableWins }

// When binds a trigger's condition, over the columns of catalog.WhenTable.
func (b *Binder) When(node *pg.Node, row types.Type) (*expr.Expr, error) {
	b.Params.Variables = whenRows{row}
	e, err := b.Condition(node, nil, "trigger WHEN condition", "WHEN")
	if err != nil {
		return nil, err
	}
	rows := TableVars(catalog.WhenTable(row))
	return e.Replace(func(n *expr.Expr) *expr.Expr {
		if n.Op == expr.Param {
			return rows[n.Index].Expr().At(n.Location)
		}
		return nil
	}), nil
}

func (rs *Relations) bindTriggers(r *plan.Relation) (err error) {
	r.Row, _ = rs.Catalog.Type(r.RowType)
	r.Triggered = slices.ContainsFunc(rs.Catalog.Descendants(r.Table), func(t *catalog.Table) bool {
		return len(rs.Catalog.Triggers(t.OID)) > 0
	})
	for _, trigger := range rs.Catalog.Triggers(r.OID) {
		original := rs.Catalog.Original(trigger)
		table := catalog.Get[*catalog.Table](rs.Catalog, original.Scope)
		t := &plan.Trigger{Trigger: trigger, Deferral: original.AsConstraint()}
		for _, id := range original.Columns {
			t.Positions = append(t.Positions, r.Position(table.ColumnOf(id).Name))
		}
		if original.When != nil {
			row, _ := rs.Catalog.Type(table.RowType)
			if t.Condition, err = Load(original.When, catalog.WhenTable(row)); err != nil {
				return err
			}
			t.Condition = overColumns(t.Condition, row, r)
		}
		r.Triggers = append(r.Triggers, t)
	}
	return nil
}

// overColumns makes a condition read a table's old columns and then its new ones, numbered from 1.
func overColumns(condition *expr.Expr, row types.Type, r *plan.Relation) *expr.Expr {
	whole := func(id expr.ColumnID) *expr.Expr {
		fields := make([]*expr.Expr, len(row.Fields))
		for i, field := range row.Fields {
			fields[i] = expr.Var{ID: (id-1)*expr.ColumnID(len(r.Columns)) + expr.ColumnID(r.Position(field.Name)) + 1, Type: field.Type}.Expr()
		}
		return expr.New(expr.Row, row, fields...)
	}
	return condition.Replace(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Op == expr.Field && e.Args[0].Op == expr.Column:
			return whole(e.Args[0].ID).Args[e.Index]
		case e.Op == expr.Column:
			return whole(e.ID)
		}
		return nil
	})
}

// hasInsteadTrigger reports whether a view's triggers carry out a command.
func (b *Binder) hasInsteadTrigger(view *catalog.Table, command plan.Command) bool {
	return slices.ContainsFunc(b.Resolver.Triggers(view.OID), func(t *catalog.Trigger) bool {
		return t.Firing.Includes(catalog.Instead | catalog.EachRow | command.Event())
	})
}

// writtenByTriggers makes the view itself the table that a statement writes.
func (b *Binder) writtenByTriggers(view *catalog.Table, visible []catalog.ViewColumn, n *pg.RangeVar, command plan.Command) (_ *written, err error) {
	w := &written{command: command, role: b.checkedRole()}
	if w.own, err = b.use(view, Writes); err != nil {
		return nil, err
	}
	b.noteWrite(view, command.String())
	r, err := b.withinView(view, Reads, func(stmt *pg.SelectStmt) (*relation, error) { return b.selectStatement(stmt, &scope{}) })
	if err != nil {
		return nil, err
	}
	w.base = b.tableSource(w.own, n)
	rows := &plan.Project{Input: r.node}
	for i, v := range w.base.rows.Vars {
		rows.Add(v, r.columns[i].Expr())
	}
	rows.Add(w.base.rows.RowID, expr.NewInt8(0))
	rows.Add(w.base.rows.TableOID, expr.NewConst(vector.IntValue(int64(view.OID)), types.OIDType))
	w.base.all, w.base.columns = w.base.columns, slotsOf(w.base.columns, visible)
	w.fromItem = newItem(rows, w.base)
	return w, nil
}
