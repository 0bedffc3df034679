package altertable

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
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
	case slices.Contains(command.SystemColumns, name):
		return nil, command.ErrFeature(`cannot %s system column "%s"`, verb, name)
	}
	return nil, command.ErrNoColumn(table, name)
}

func errColumnExists(table *catalog.Table, name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, table.Name)
}

func (a *alteration) addColumn(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetColumnDef()
	switch {
	case table.Parent != 0:
		return command.ErrWrongType("cannot add column to a partition")
	case table.Position(def.Colname) >= 0:
		return a.SkipIf(cmd.MissingOk, errColumnExists(table, def.Colname))
	case a.Only:
		return command.ErrDefinition("column must be added to child tables too")
	}
	spec, err := columns.Read(a.Command, table, def)
	if err != nil {
		return err
	}
	if spec.Identity != catalog.NotIdentity && len(a.Catalog().Below(table.OID)) > 0 {
		return command.ErrDefinition("cannot recursively add identity column to table that has child tables")
	}
	family, err := spreadColumn(a.Command, table, catalog.Column{
		Name:      spec.Name,
		Type:      spec.Type,
		Generated: spec.Generated,
		Options:   spec.Options,
	})
	if err == nil {
		err = columns.Finish(a.Command, table.OID, spec)
	}
	if err == nil {
		err = a.spreadDefault(spec.Name, family[1:])
	}
	if err == nil {
		err = a.fillColumn(spec.Name, slices.Clone(family))
	}
	a.pending = append(a.pending, spec.Constraints...)
	if err != nil || !spec.NotNull {
		return err
	}
	return command.Each(family, func(member *catalog.Table) error {
		return constraints.RequireValues(a.Command, a.Table(member.OID), spec.Name)
	})
}

// spreadDefault gives a column of some tables the default that it has in the statement's.
func (a *alteration) spreadDefault(name string, tables []*catalog.Table) error {
	root := a.Table(a.oid)
	return command.Each(tables, func(member *catalog.Table) error {
		stored, err := expressions.Map(root, a.Table(member.OID)).Stored(root.ColumnNamed(name).Default)
		a.EditColumn(member.OID, name, func(column *catalog.Column) { column.Default = stored })
		return err
	})
}

// fillColumn gives the existing rows of a family, listed as it was before, their value of a new column.
func (a *alteration) fillColumn(name string, family []*catalog.Table) error {
	root := a.Table(a.oid)
	column := root.ColumnNamed(name)
	if column.Default == nil && column.Type.Domain == nil {
		return shards.CheckNewColumn(a.Command, root, family[1:], name, expr.NewNull(column.Type))
	}
	value, err := columns.DefaultValue(a.Command, root, column)
	if err == nil && column.Default != nil {
		err = command.Each(family, a.refuseStoredRows)
	}
	if err == nil {
		err = shards.CheckNewColumn(a.Command, root, family[1:], name, value)
	}
	if err != nil {
		return err
	}
	family = slices.DeleteFunc(family, func(t *catalog.Table) bool { return t.Kind != catalog.Heap })
	if column.Generated || value.Volatile() || len(value.Inner) > 0 { // a domain refuses a value only if some row gets it
		return command.Each(family, func(old *catalog.Table) error {
			return tables.Rewrite(a.Command, old, append(expr.Exprs(binder.TableVars(old)), expressions.Map(root, old).Bound(value)))
		})
	}
	missing, err := a.Evaluate(value)
	if err != nil || missing.Null {
		return err
	}
	missing = missing.Clone()
	for _, member := range family {
		a.EditColumn(member.OID, name, func(column *catalog.Column) { column.Missing = &missing })
	}
	return nil
}

// refuseInPartitionKey fails if a table, or a partition below it, is partitioned by a column.
func (a *alteration) refuseInPartitionKey(name, verb string) error {
	return command.Each(a.Family(a.oid), func(t *catalog.Table) error {
		if t.Key != nil && slices.ContainsFunc(t.Key.Parts, func(part catalog.Expression) bool { return part.Reads(t.ColumnNamed(name).ID) }) {
			return command.ErrDefinition(`cannot %s column "%s" because it is part of the partition key of relation "%s"`, verb, name, t.Name)
		}
		return nil
	})
}

func (a *alteration) dropColumn(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	column, err := columnToAlter(table, cmd.Name, "drop")
	switch {
	case err != nil:
		return a.SkipIf(cmd.MissingOk && pgerr.Is(err, pgerr.UndefinedColumn), pgerr.From(err))
	case len(a.Catalog().ColumnSources(table, cmd.Name)) > 0:
		return command.ErrDefinition(`cannot drop inherited column "%s"`, cmd.Name)
	case a.Only && table.Kind != catalog.Partitioned:
		for _, child := range a.Catalog().Children(table.OID) {
			a.EditColumn(child.OID, cmd.Name, func(column *catalog.Column) { column.Inherited = false })
		}
	case a.Only:
		return command.ErrDefinition("cannot drop column from only the partitioned table when partitions exist").
			WithHint("Do not specify the ONLY keyword.")
	}
	if err := cmp.Or(a.refuseInPartitionKey(cmd.Name, "drop"), refuseIndexedRows(a.Command, table)); err != nil {
		return err
	}
	if err := drop.Targets(a.Command, cmd.Behavior, depend.Target{OID: table.OID, Column: column.ID}); err != nil {
		return err
	}
	return shards.RefuseUnreadableValues(a.Command, table, fmt.Sprintf(`drop field "%s" of type "%s"`, cmd.Name, table.Name))
}

func (a *alteration) changeDefault(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	column, err := columnToAlter(table, cmd.Name, "alter")
	refuse := func(fact, instead string) error {
		err := command.ErrColumnIs(pgerr.SyntaxError, table, cmd.Name, fact)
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
		if stored, err = columns.BindDefault(a.Command, table, column, cmd.Def); err != nil {
			return err
		}
	}
	for _, member := range a.Reach(a.oid) {
		if member.ColumnNamed(cmd.Name).Identity != catalog.NotIdentity {
			return command.ErrColumnIs(pgerr.SyntaxError, member, cmd.Name, "is an identity column")
		}
		a.EditColumn(member.OID, cmd.Name, func(column *catalog.Column) { column.Default = stored })
	}
	return nil
}

func (a *alteration) addNotNull(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	if _, err := columnToAlter(table, cmd.Name, "alter"); err != nil {
		return err
	}
	for _, child := range a.Family(table.OID)[1:] {
		if a.Only && !child.ColumnNamed(cmd.Name).NotNull {
			return command.ErrDefinition("constraint must be added to child tables too").
				WithDetail(`Column "%s" of relation "%s" is not already NOT NULL.`, cmd.Name, child.Name).
				WithHint("Do not specify the ONLY keyword.")
		}
	}
	return constraints.SetNotNull(a.Command, table.OID, cmd.Name)
}

func (a *alteration) dropNotNull(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	if a.Only && table.Kind == catalog.Partitioned {
		return errOnlyParent()
	}
	return command.Each(a.Reach(table.OID), func(member *catalog.Table) error {
		column, err := columnToAlter(member, cmd.Name, "alter")
		switch primary := a.PrimaryKey(member.OID); {
		case err != nil:
			return err
		case column.Identity != catalog.NotIdentity:
			return command.ErrColumnIs(pgerr.SyntaxError, member, cmd.Name, "is an identity column")
		case primary != nil && slices.Contains(primary.Columns, column.ID):
			return command.ErrDefinition(`column "%s" is in a primary key`, cmd.Name)
		case member.Parent != 0 && a.Table(member.Parent).ColumnNamed(cmd.Name).NotNull:
			return command.ErrDefinition(`column "%s" is marked NOT NULL in parent table`, cmd.Name)
		}
		a.EditColumn(member.OID, cmd.Name, func(column *catalog.Column) { column.NotNull = false })
		return nil
	})
}

func (a *alteration) dropExpression(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	switch column, err := columnToAlter(table, cmd.Name, "alter"); {
	case err != nil:
		return err
	case a.Only:
		return command.ErrFeature("ALTER TABLE / DROP EXPRESSION must be applied to child tables too")
	case len(a.Catalog().ColumnSources(table, cmd.Name)) > 0:
		return command.ErrDefinition("cannot drop generation expression from inherited column")
	case !column.Generated:
		return a.SkipIf(cmd.MissingOk, command.ErrColumnIs(pgerr.ObjectNotInPrerequisiteState, table, cmd.Name, "is not a stored generated column"))
	}
	for _, member := range a.Descendants(table.OID) {
		a.EditColumn(member.OID, cmd.Name, func(column *catalog.Column) { column.Default, column.Generated = nil, false })
	}
	return nil
}

func (a *alteration) changeColumnOptions(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	column, err := columnToAlter(table, cmd.Name, "alter")
	if err != nil {
		return err
	}
	options, err := foreign.ChangeOptions(a.Command, a.Server(table.Server), fdw.OnColumn, column.Options, cmd.Def.GetList().Items)
	if err != nil {
		return err
	}
	a.EditColumn(table.OID, cmd.Name, func(column *catalog.Column) { column.Options = options })
	return shards.Admit(a.Command, table.OID) // they may name other values
}

// inheritsFromOutside reports whether a table, or one below it, has a column from a parent that a change of the table would not reach.
func inheritsFromOutside(c *command.Command, table *catalog.Table, column string) bool {
	all := c.Descendants(table.OID)
	return slices.ContainsFunc(all, func(t *catalog.Table) bool {
		return slices.ContainsFunc(c.Catalog().ColumnSources(t, column), func(parent *catalog.Table) bool {
			return !slices.Contains(all, parent)
		})
	})
}

// spreadColumn adds a column to a table and those below it. It lists, as they were, those that did not have it.
func spreadColumn(c *command.Command, table *catalog.Table, column catalog.Column) (added []*catalog.Table, err error) {
	if own := table.ColumnNamed(column.Name); own != nil {
		if own.Type.Same(column.Type) && !columns.SameCollation(*own, column) {
			return nil, columns.ErrChildCollation(table.Name, column.Name)
		} else if !own.Type.Same(column.Type) {
			return nil, pgerr.New(pgerr.DatatypeMismatch, `child table "%s" has different type for column "%s"`, table.Name, column.Name)
		}
		c.Notice(pgerr.Notice(`merging definition of column "%s" for child "%s"`, column.Name, table.Name))
		return nil, nil
	}
	added, table = []*catalog.Table{table}, table.Clone()
	if err := columns.Append(table, column); err != nil {
		return nil, err
	}
	c.Put(table)
	for _, child := range c.Catalog().Below(table.OID) {
		column.Inherited = child.Parent == 0
		more, err := spreadColumn(c, c.Table(child.OID), column)
		added = append(added, more...)
		if err != nil {
			return nil, err
		}
	}
	return added, nil
}
