package binder

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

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
			if t.Condition, err = scalar.Load(original.When, catalog.WhenTable(row)); err != nil {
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
