package ddl

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// columnToAlter finds the column that an action names. verb says what is to be done to it.
func columnToAlter(table *catalog.Table, name, verb string) (*catalog.Column, error) {
	switch column := table.ColumnNamed(name); {
	case column != nil:
		return column, nil
	case slices.Contains(systemColumns, name):
		return nil, errFeature(`cannot %s system column "%s"`, verb, name)
	}
	return nil, errNoColumn(table, name)
}

func errColumnExists(table *catalog.Table, name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, table.Name)
}

// errColumnIs refuses a column for what it is. fact continues "column c of relation t ...".
func errColumnIs(code pgerr.Code, table *catalog.Table, name, fact string) *pgerr.Error {
	return pgerr.New(code, `column "%s" of relation "%s" %s`, name, table.Name, fact)
}

func (a *alteration) addColumn(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetColumnDef()
	switch {
	case table.Parent != 0:
		return errWrongType("cannot add column to a partition")
	case table.Position(def.Colname) >= 0:
		return a.skipIf(cmd.MissingOk, errColumnExists(table, def.Colname))
	case a.only:
		return errDefinition("column must be added to child tables too")
	}
	spec, err := a.readColumn(table, def)
	if err != nil {
		return err
	}
	if spec.Identity != catalog.NotIdentity && len(a.catalog().Below(table.OID)) > 0 {
		return errDefinition("cannot recursively add identity column to table that has child tables")
	}
	family, err := a.spreadColumn(table, catalog.Column{
		Name:      spec.Name,
		Type:      spec.Type,
		Collation: spec.Collation,
		Generated: spec.Generated,
		Options:   spec.Options,
	})
	if err == nil {
		err = a.finishColumn(table.OID, spec)
	}
	if err == nil {
		err = a.spreadDefault(spec.Name, family[1:])
	}
	if err == nil {
		err = a.fillColumn(spec.Name, slices.Clone(family))
	}
	a.pending = append(a.pending, spec.constraints...)
	if err != nil || !spec.NotNull {
		return err
	}
	return each(family, func(member *catalog.Table) error { return a.requireValues(a.table(member.OID), spec.Name) })
}

// spreadDefault gives a column of some tables the default that it has in the statement's.
func (a *alteration) spreadDefault(name string, tables []*catalog.Table) error {
	root := a.table(a.oid)
	return each(tables, func(member *catalog.Table) error {
		stored, err := mapping{root, a.table(member.OID)}.stored(root.ColumnNamed(name).Default)
		a.editColumn(member.OID, name, func(column *catalog.Column) { column.Default = stored })
		return err
	})
}

// defaultValue returns a column's default as a value of its type.
func (c *command) defaultValue(table *catalog.Table, column *catalog.Column) (*expr.Expr, error) {
	if column.Default == nil {
		return binder.DomainDefault(column.Type)
	}
	e, err := binder.Load(column.Default, table)
	if err != nil {
		return nil, err
	}
	return c.Binder().Assign(e, column.Name, column.Type, "default expression")
}

// fillColumn gives the existing rows of a family, listed as it was before, their value of a new column.
func (a *alteration) fillColumn(name string, family []*catalog.Table) error {
	root := a.table(a.oid)
	column := root.ColumnNamed(name)
	if column.Default == nil && column.Type.Domain == nil {
		return a.checkNewShardColumn(root, family[1:], name, expr.NewNull(column.Type))
	}
	value, err := a.defaultValue(root, column)
	if err == nil && column.Default != nil {
		err = each(family, a.refuseStoredRows)
	}
	if err == nil {
		err = a.checkNewShardColumn(root, family[1:], name, value)
	}
	if err != nil {
		return err
	}
	family = slices.DeleteFunc(family, func(t *catalog.Table) bool { return t.Kind != catalog.Heap })
	if column.Generated || value.Volatile() || len(value.Inner) > 0 { // a domain refuses a value only if some row gets it
		return each(family, func(old *catalog.Table) error {
			return a.rewrite(old, append(expr.Exprs(binder.TableVars(old)), mapping{root, old}.bound(value)))
		})
	}
	missing, err := a.Evaluate(value)
	if err != nil || missing.Null {
		return err
	}
	missing = missing.Clone()
	for _, member := range family {
		a.editColumn(member.OID, name, func(column *catalog.Column) { column.Missing = &missing })
	}
	return nil
}

// rewrite copies a table's rows into new storage. Its checks are set aside meanwhile, since
// old rows need not meet those that are NOT VALID; the caller validates any that the new values affect.
func (c *command) rewrite(old *catalog.Table, values []*expr.Expr) error {
	checks := slices.DeleteFunc(c.catalog().Constraints(old.OID), func(k *catalog.Constraint) bool { return k.Kind != catalog.Check })
	for _, check := range checks {
		c.Delete(check.OID)
	}
	c.renewStorage(old.OID)
	if err := c.Rewrite(old, values); err != nil {
		return err
	}
	for _, check := range checks {
		c.Put(check)
	}
	return nil
}

// refuseInPartitionKey fails if a table, or a partition below it, is partitioned by a column.
func (a *alteration) refuseInPartitionKey(name, verb string) error {
	return each(a.family(a.oid), func(t *catalog.Table) error {
		if t.Key != nil && slices.ContainsFunc(t.Key.Parts, func(part catalog.Expression) bool { return part.Reads(t.ColumnNamed(name).ID) }) {
			return errDefinition(`cannot %s column "%s" because it is part of the partition key of relation "%s"`, verb, name, t.Name)
		}
		return nil
	})
}

func (a *alteration) dropColumn(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	column, err := columnToAlter(table, cmd.Name, "drop")
	switch {
	case err != nil:
		return a.skipIf(cmd.MissingOk && pgerr.Is(err, pgerr.UndefinedColumn), pgerr.From(err))
	case len(a.catalog().ColumnSources(table, cmd.Name)) > 0:
		return errDefinition(`cannot drop inherited column "%s"`, cmd.Name)
	case a.only && table.Kind != catalog.Partitioned:
		for _, child := range a.catalog().Children(table.OID) {
			a.editColumn(child.OID, cmd.Name, func(column *catalog.Column) { column.Inherited = false })
		}
	case a.only:
		return errDefinition("cannot drop column from only the partitioned table when partitions exist").
			WithHint("Do not specify the ONLY keyword.")
	}
	if err := cmp.Or(a.refuseInPartitionKey(cmd.Name, "drop"), a.refuseIndexedRows(table)); err != nil {
		return err
	}
	if err := a.drop(cmd.Behavior, depend.Target{OID: table.OID, Column: column.ID}); err != nil {
		return err
	}
	return a.refuseUnreadableValues(table, fmt.Sprintf(`drop field "%s" of type "%s"`, cmd.Name, table.Name))
}

func (a *alteration) changeDefault(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	column, err := columnToAlter(table, cmd.Name, "alter")
	refuse := func(fact, instead string) error {
		err := errColumnIs(pgerr.SyntaxError, table, cmd.Name, fact)
		if cmd.Def == nil {
			return err.WithHint("Use ALTER TABLE ... ALTER COLUMN ... DROP %s instead.", instead)
		}
		return err
	}
	var stored *catalog.Expression
	switch {
	case err != nil:
		return err
	case column.Identity != catalog.NotIdentity:
		return refuse("is an identity column", "IDENTITY")
	case column.Generated:
		return refuse("is a generated column", "EXPRESSION")
	case cmd.Def != nil:
		if stored, err = a.bindDefault(table, column, cmd.Def); err != nil {
			return err
		}
	}
	for _, member := range a.reach(a.oid) {
		if member.ColumnNamed(cmd.Name).Identity != catalog.NotIdentity {
			return errColumnIs(pgerr.SyntaxError, member, cmd.Name, "is an identity column")
		}
		a.editColumn(member.OID, cmd.Name, func(column *catalog.Column) { column.Default = stored })
	}
	return nil
}

func (a *alteration) addNotNull(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	if _, err := columnToAlter(table, cmd.Name, "alter"); err != nil {
		return err
	}
	for _, child := range a.family(table.OID)[1:] {
		if a.only && !child.ColumnNamed(cmd.Name).NotNull {
			return errDefinition("constraint must be added to child tables too").
				WithDetail(`Column "%s" of relation "%s" is not already NOT NULL.`, cmd.Name, child.Name).
				WithHint("Do not specify the ONLY keyword.")
		}
	}
	return a.setNotNull(table.OID, cmd.Name)
}

func (a *alteration) dropNotNull(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	if a.only && table.Kind == catalog.Partitioned {
		return errOnlyParent()
	}
	return each(a.reach(table.OID), func(member *catalog.Table) error {
		column, err := columnToAlter(member, cmd.Name, "alter")
		switch primary := a.primaryKey(member.OID); {
		case err != nil:
			return err
		case column.Identity != catalog.NotIdentity:
			return errColumnIs(pgerr.SyntaxError, member, cmd.Name, "is an identity column")
		case primary != nil && slices.Contains(primary.Columns, column.ID):
			return errDefinition(`column "%s" is in a primary key`, cmd.Name)
		case member.Parent != 0 && a.table(member.Parent).ColumnNamed(cmd.Name).NotNull:
			return errDefinition(`column "%s" is marked NOT NULL in parent table`, cmd.Name)
		}
		a.editColumn(member.OID, cmd.Name, func(column *catalog.Column) { column.NotNull = false })
		return nil
	})
}

func (a *alteration) dropExpression(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	switch column, err := columnToAlter(table, cmd.Name, "alter"); {
	case err != nil:
		return err
	case a.only:
		return errFeature("ALTER TABLE / DROP EXPRESSION must be applied to child tables too")
	case len(a.catalog().ColumnSources(table, cmd.Name)) > 0:
		return errDefinition("cannot drop generation expression from inherited column")
	case !column.Generated:
		return a.skipIf(cmd.MissingOk, errColumnIs(pgerr.ObjectNotInPrerequisiteState, table, cmd.Name, "is not a stored generated column"))
	}
	for _, member := range a.descendants(table.OID) {
		a.editColumn(member.OID, cmd.Name, func(column *catalog.Column) { column.Default, column.Generated = nil, false })
	}
	return nil
}

func (a *alteration) changeColumnOptions(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	column, err := columnToAlter(table, cmd.Name, "alter")
	if err != nil {
		return err
	}
	options, err := a.changeOptions(a.server(table.Server), fdw.OnColumn, column.Options, cmd.Def.GetList().Items)
	if err != nil {
		return err
	}
	a.editColumn(table.OID, cmd.Name, func(column *catalog.Column) { column.Options = options })
	return a.admitShard(table.OID) // they may name other values
}
