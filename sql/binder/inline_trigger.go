package binder

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// Assignment is "NEW.Column := Value".
type Assignment struct{ Column, Value string }

// setters returns what the triggers of a distributed table do to an updated row, if they only set its columns. Otherwise nil.
func (b *Binder) setters(table *plan.Relation) (setters []plan.Setter) {
	if table.Kind != catalog.Sharded || b.Assignments == nil || slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return c.Generated }) {
		return nil
	}
	for _, trigger := range table.Triggers {
		if trigger.Firing&catalog.OnUpdate == 0 {
			continue
		}
		r := catalog.Get[*catalog.Routine](b.Resolver.Catalog, trigger.Function)
		if r == nil || r.Language != catalog.LanguagePLpgSQL || r.SecurityDefiner || r.Settings != nil || !trigger.Firing.Includes(catalog.Before|catalog.EachRow|catalog.OnUpdate) {
			return nil
		}
		assignments, ok := b.Assignments(r.Body)
		setter := plan.Setter{Trigger: trigger}
		for i := 0; i < len(assignments) && ok; i++ {
			position, value := table.Position(assignments[i].Column), b.assigned(table, assignments[i])
			setter.Columns, setter.Values, ok = append(setter.Columns, position), append(setter.Values, value), value != nil
		}
		if !ok {
			return nil
		}
		setters = append(setters, setter)
	}
	return setters
}

// assigned binds the value of an assignment as a Trigger's Condition is, or returns nil.
func (b *Binder) assigned(table *plan.Relation, a Assignment) *expr.Expr {
	position := table.Position(a.Column)
	parsed, err := parser.Parse("SELECT " + a.Value)
	if err != nil || len(parsed) != 1 || position < 0 {
		return nil
	}
	inner := &Binder{Resolver: b.Resolver, Relations: b.Relations, Format: b.Format, Added: b.Added}
	inner.Params.Variables = triggerRows{table.Row}
	value := inner.Simple(parsed[0].Node)
	if value == nil || inner.HoldsCurrentTime || inner.Denied() != nil {
		return nil
	} else if value, err = inner.Convert(value, table.Columns[position].Type); err != nil || value.Effects().Has(expr.Volatile|expr.CallsRoutine) {
		return nil
	}
	return overColumns(value.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.Param {
			return nil
		}
		return expr.Var{ID: expr.ColumnID(e.Index + 1), Type: e.Type}.Expr()
	}), table.Row, table)
}

// triggerRows are the Variables OLD and NEW.
type triggerRows struct{ row types.Type }

func (t triggerRows) Named(parts []string) (Variable, int) {
	if i := slices.Index([]string{"old", "new"}, parts[0]); i >= 0 {
		return Variable{Index: i, Type: t.row}, 1
	}
	return Variable{}, 0
}

func (triggerRows) Numbered(int) (Variable, bool) { return Variable{}, false }
func (triggerRows) Table(string) (Variable, bool) { return Variable{}, false }
func (triggerRows) Precedence() param.Precedence  { return param.VariableWins }
