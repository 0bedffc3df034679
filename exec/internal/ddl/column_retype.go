package ddl

import (
	"cmp"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// conversion is a change of a column's type. Its value reads the row as it was before the statement.
type conversion struct {
	column string
	to     types.Type
	value  *expr.Expr
}

func (a *alteration) readConversions(cmds []*pg.AlterTableCmd) (conversions []conversion, err error) {
	for _, cmd := range cmds {
		if slices.ContainsFunc(conversions, func(c conversion) bool { return c.column == cmd.Name }) {
			return nil, errFeature(`cannot alter type of column "%s" twice`, cmd.Name)
		}
		value, t, err := a.readConversion(a.before[0], cmd)
		if err != nil {
			return nil, err
		}
		conversions = append(conversions, conversion{cmd.Name, t, value})
	}
	return conversions, nil
}

// changeTypes runs all of a statement's conversions in one rewrite.
func (a *alteration) changeTypes() error {
	converted, err := a.convertShardValues(a.before, a.conversions)
	if err != nil {
		return err
	}
	affected := map[types.OID]bool{}
	for _, old := range a.before {
		if err := each(a.conversions, func(c conversion) error { return a.retypeColumn(old.OID, c.column, c.to, affected) }); err != nil {
			return err
		}
	}
	oids := slices.Sorted(maps.Keys(affected))
	if err := each(oids, a.rebind); err != nil {
		return err
	}
	if err := each(converted, a.checkConverted); err != nil {
		return err
	}
	if err := each(a.before, a.convertRows); err != nil {
		return err
	}
	return each(oids, func(oid types.OID) error {
		k := catalog.Get[*catalog.Constraint](a.catalog(), oid)
		if k != nil && !k.NotValid && (k.Kind == catalog.Check || k.Kind == catalog.ForeignKey) {
			return a.validate(k)
		}
		return nil
	})
}

func (a *alteration) readConversion(table *catalog.Table, cmd *pg.AlterTableCmd) (value *expr.Expr, t types.Type, err error) {
	def := cmd.Def.GetColumnDef()
	column, err := columnToAlter(table, cmd.Name, "alter")
	switch {
	case err != nil:
	case a.inheritsFromOutside(table, cmd.Name):
		err = errDefinition(`cannot alter inherited column "%s"`, cmd.Name)
	case a.only:
		err = errDefinition(`type of inherited column "%s" must be changed in child tables too`, cmd.Name)
	case def.RawDefault != nil && column.Generated:
		err = pgerr.New(pgerr.InvalidColumnDefinition, "cannot specify USING when altering type of generated column").
			WithDetail(`Column "%s" is a generated column.`, cmd.Name)
	case def.RawDefault != nil && table.Kind == catalog.Foreign:
		err = errWrongType(`"%s" is not a table`, table.Name)
	default:
		t, err = a.columnType(def)
	}
	if err != nil {
		return nil, t, err
	}
	if err := cmp.Or(a.refuseInPartitionKey(cmd.Name, "alter"), checkColumnType(cmd.Name, t), checkNotOwnMember(table, t),
		each(a.before, a.refuseStoredRows)); err != nil || table.Kind == catalog.Foreign || table.Kind == catalog.Composite {
		return expr.NewNull(t), t, err
	}
	refusal := pgerr.New(pgerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, cmd.Name, t.Plain()).
		WithHint(`You might need to specify "USING %s::%s".`, quote.QuoteIdent(cmd.Name), t)
	value = reference(column)
	if def.RawDefault != nil {
		refusal = pgerr.New(pgerr.DatatypeMismatch, `result of USING clause for column "%s" cannot be cast automatically to type %s`, cmd.Name, t.Plain()).
			WithHint("You might need to add an explicit cast.")
		if value, err = a.Binder().Expression(def.RawDefault, table, "transform expressions"); err != nil {
			return nil, t, err
		}
	}
	if value, err = a.Binder().Assign(value, cmd.Name, t, "expression"); pgerr.Is(err, pgerr.DatatypeMismatch) {
		err = refusal
	}
	return value, t, err
}

// retypeColumn changes a column's type in one table, and notes the indexes and constraints that use it.
func (a *alteration) retypeColumn(oid types.OID, name string, t types.Type, affected map[types.OID]bool) error {
	if _, err := columnToAlter(a.table(oid), name, "alter"); err != nil { // the statement has dropped it
		return err
	}
	a.editColumn(oid, name, func(column *catalog.Column) { column.Type, column.Collation = t, "" })
	table := a.table(oid)
	column := table.ColumnNamed(name)
	for _, d := range depend.On(a.catalog(), depend.Target{OID: oid, Column: column.ID}) {
		switch view := a.table(d.OID); {
		case d.OID == oid:
			return errFeature("cannot alter type of a column used by a generated column").
				WithDetail(`Column "%s" is used by generated column "%s".`, name, table.ColumnOf(d.Column).Name)
		case view != nil && view.View != nil:
			return errFeature("cannot alter type of a column used by a view or rule").
				WithDetail(`%s depends on column "%s"`, a.describe(d.Target), name)
		case a.catalog().Object(d.OID).Class() == catalog.ClassTrigger:
			return errFeature("cannot alter type of a column used in a trigger definition").
				WithDetail(`%s depends on column "%s"`, a.describe(d.Target), name)
		case a.catalog().Object(d.OID).Class() == catalog.ClassRoutine:
			return errFeature("cannot alter type of a column used by a function or procedure").
				WithDetail(`%s depends on column "%s"`, a.describe(d.Target), name)
		case view == nil:
			affected[d.OID] = true
		}
	}
	if column.Identity != catalog.NotIdentity {
		sequence, err := a.lockIdentitySequence(table, name)
		if err := cmp.Or(err, checkIdentityType(t)); err != nil {
			return err
		}
		return a.putSequence(*sequence, t, nil)
	}
	if column.Default == nil {
		return nil
	}
	_, err := a.defaultValue(table, column)
	if what := "default"; pgerr.Is(err, pgerr.DatatypeMismatch) {
		if column.Generated {
			what = "generation expression"
		}
		return pgerr.New(pgerr.DatatypeMismatch, `%s for column "%s" cannot be cast automatically to type %s`, what, name, t.Plain())
	}
	return err
}

// rebind binds an index or a constraint again, now that its columns have other types.
func (c *command) rebind(oid types.OID) error {
	switch o := c.catalog().Object(oid).(type) {
	case *catalog.Index:
		index, err := mapExpressions(*o, func(stored *catalog.Expression) (*catalog.Expression, error) {
			if stored == nil {
				return nil, nil
			}
			e, err := c.reload(stored, o.Table, stored == o.Predicate, "WHERE")
			if err != nil {
				return nil, err
			}
			return binder.Store(e), cmp.Or(c.requireDetachable(e, "index expression"), checkOperatorClass(e.Type, nil, o.Method()))
		})
		c.Put(&index)
		return err
	case *catalog.Constraint:
		if o.Kind == catalog.ForeignKey {
			if err := c.lockToDrop(depend.Target{OID: oid}); err != nil || c.catalog().Object(oid) == nil {
				return err
			}
			return c.checkKeyTypes(o)
		}
		if o.Kind == catalog.Check {
			e, err := c.reload(o.Check, o.Scope, true, "CHECK")
			if err != nil {
				return err
			}
			edit(c, o, func(k *catalog.Constraint) { k.Check = binder.Store(e) })
		}
	}
	return nil
}

// reload binds a stored expression to a table as it is now. construct names it if it must be a condition and no longer is.
func (c *command) reload(stored *catalog.Expression, table types.OID, isCondition bool, construct string) (*expr.Expr, error) {
	e, err := binder.Load(stored, c.table(table))
	switch {
	case err != nil:
		placeless := *pgerr.From(err) // its position is not in the statement's text
		placeless.Offset = 0
		return nil, &placeless
	case isCondition && !e.Type.Is(types.Bool):
		return nil, pgerr.New(pgerr.DatatypeMismatch, "argument of %s must be type boolean, not type %s", construct, e.Type.Plain())
	}
	return e, nil
}

func (a *alteration) convertRows(old *catalog.Table) error {
	if old.Kind != catalog.Heap {
		return nil
	}
	table := a.table(old.OID)
	values := make([]*expr.Expr, len(table.Columns))
	for i, column := range table.Columns {
		values[i] = reference(old.ColumnOf(column.ID))
	}
	for _, c := range a.conversions {
		values[table.Position(c.column)] = mapping{a.before[0], old}.bound(c.value)
	}
	return a.rewrite(old, values)
}
