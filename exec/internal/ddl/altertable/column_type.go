package altertable

import (
	"cmp"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/sequences"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

func (a *alteration) readConversions(cmds []*pg.AlterTableCmd) (conversions []shards.Conversion, err error) {
	for _, cmd := range cmds {
		if slices.ContainsFunc(conversions, func(c shards.Conversion) bool { return c.Column == cmd.Name }) {
			return nil, command.ErrFeature(`cannot alter type of column "%s" twice`, cmd.Name)
		}
		value, t, err := a.readConversion(a.before[0], cmd)
		if err != nil {
			return nil, err
		}
		conversions = append(conversions, shards.Conversion{Column: cmd.Name, To: t, Value: value})
	}
	return conversions, nil
}

// changeTypes runs all of a statement's conversions in one rewrite.
func (a *alteration) changeTypes() error {
	converted, err := shards.ConvertValues(a.Command, a.before, a.conversions)
	if err != nil {
		return err
	}
	affected := map[types.OID]bool{}
	for _, old := range a.before {
		if err := command.Each(a.conversions, func(c shards.Conversion) error { return a.retypeColumn(old.OID, c.Column, c.To, affected) }); err != nil {
			return err
		}
	}
	oids := slices.Sorted(maps.Keys(affected))
	if err := command.Each(oids, func(oid types.OID) error { return constraints.Rebind(a.Command, oid) }); err != nil {
		return err
	}
	if err := shards.CheckConverted(a.Command, converted); err != nil {
		return err
	}
	if err := command.Each(a.before, a.convertRows); err != nil {
		return err
	}
	return command.Each(oids, func(oid types.OID) error {
		k := catalog.Get[*catalog.Constraint](a.Catalog(), oid)
		if k != nil && !k.NotValid && (k.Kind == catalog.Check || k.Kind == catalog.ForeignKey) {
			return validate.Constraint(a.Command, k)
		}
		return nil
	})
}

func (a *alteration) readConversion(table *catalog.Table, cmd *pg.AlterTableCmd) (value *expr.Expr, t types.Type, err error) {
	def := cmd.Def.GetColumnDef()
	column, err := columnToAlter(table, cmd.Name, "alter")
	switch {
	case err != nil:
	case inheritsFromOutside(a.Command, table, cmd.Name):
		err = command.ErrDefinition(`cannot alter inherited column "%s"`, cmd.Name)
	case a.Only:
		err = command.ErrDefinition(`type of inherited column "%s" must be changed in child tables too`, cmd.Name)
	case def.RawDefault != nil && column.Generated:
		err = pgerr.New(pgerr.InvalidColumnDefinition, "cannot specify USING when altering type of generated column").
			WithDetail(`Column "%s" is a generated column.`, cmd.Name)
	case def.RawDefault != nil && table.Kind == catalog.Foreign:
		err = command.ErrWrongType(`"%s" is not a table`, table.Name)
	default:
		t, err = columns.Type(a.Command, def)
	}
	if err != nil {
		return nil, t, err
	}
	if err := cmp.Or(a.refuseInPartitionKey(cmd.Name, "alter"), columns.CheckType(cmd.Name, t), columns.CheckNotOwnMember(table, t),
		command.Each(a.before, a.refuseStoredRows)); err != nil || table.Kind == catalog.Foreign || table.Kind == catalog.Composite {
		return expr.NewNull(t), t, err
	}
	refusal := pgerr.New(pgerr.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, cmd.Name, t.Plain()).
		WithHint(`You might need to specify "USING %s::%s".`, quote.QuoteIdent(cmd.Name), t)
	value = expressions.Reference(column)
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
	if _, err := columnToAlter(a.Table(oid), name, "alter"); err != nil { // the statement has dropped it
		return err
	}
	a.EditColumn(oid, name, func(column *catalog.Column) {
		column.Type, column.Collation, column.Hints.Storage, column.Hints.Compression = t, "", 0, 0
	})
	table := a.Table(oid)
	column := table.ColumnNamed(name)
	for _, d := range depend.On(a.Catalog(), depend.Target{OID: oid, Column: column.ID}) {
		switch view := a.Table(d.OID); {
		case d.OID == oid:
			return command.ErrFeature("cannot alter type of a column used by a generated column").
				WithDetail(`Column "%s" is used by generated column "%s".`, name, table.ColumnOf(d.Column).Name)
		case view != nil && view.View != nil:
			return command.ErrFeature("cannot alter type of a column used by a view or rule").
				WithDetail(`%s depends on column "%s"`, a.Describe(d.Target), name)
		case a.Catalog().Object(d.OID).Class() == catalog.ClassTrigger:
			return command.ErrFeature("cannot alter type of a column used in a trigger definition").
				WithDetail(`%s depends on column "%s"`, a.Describe(d.Target), name)
		case a.Catalog().Object(d.OID).Class() == catalog.ClassPolicy:
			return command.ErrFeature("cannot alter type of a column used in a policy definition").
				WithDetail(`%s depends on column "%s"`, a.Describe(d.Target), name)
		case a.Catalog().Object(d.OID).Class() == catalog.ClassPublished:
			return command.ErrFeature("cannot alter type of a column used by a publication").
				WithDetail(`%s depends on column "%s"`, a.Describe(d.Target), name)
		case a.Catalog().Object(d.OID).Class() == catalog.ClassRoutine:
			return command.ErrFeature("cannot alter type of a column used by a function or procedure").
				WithDetail(`%s depends on column "%s"`, a.Describe(d.Target), name)
		case view == nil:
			affected[d.OID] = true
		}
	}
	if column.Identity != catalog.NotIdentity {
		sequence, err := a.lockIdentitySequence(table, name)
		if err := cmp.Or(err, sequences.CheckIdentityType(t)); err != nil {
			return err
		}
		return sequences.Put(a.Command, *sequence, t, nil)
	}
	if column.Default == nil {
		return nil
	}
	_, err := columns.DefaultValue(a.Command, table, column)
	if what := "default"; pgerr.Is(err, pgerr.DatatypeMismatch) {
		if column.Generated {
			what = "generation expression"
		}
		return pgerr.New(pgerr.DatatypeMismatch, `%s for column "%s" cannot be cast automatically to type %s`, what, name, t.Plain())
	}
	return err
}

func (a *alteration) convertRows(old *catalog.Table) error {
	if old.Kind != catalog.Heap {
		return nil
	}
	table := a.Table(old.OID)
	values := make([]*expr.Expr, len(table.Columns))
	for i, column := range table.Columns {
		values[i] = expressions.Reference(old.ColumnOf(column.ID))
	}
	for _, c := range a.conversions {
		values[table.Position(c.Column)] = expressions.Map(a.before[0], old).Bound(c.Value)
	}
	return tables.Rewrite(a.Command, old, values)
}
