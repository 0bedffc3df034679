package altertable

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

func (a *alteration) addType(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	composite, err := tables.LockComposite(a.Command, cmd.Def.GetTypeName())
	switch {
	case err != nil:
		return err
	case len(a.Catalog().Parents(table)) > 0:
		return command.ErrWrongType("typed tables cannot inherit")
	case !slices.EqualFunc(table.Columns, composite.Columns, func(a, b catalog.Column) bool { return a.Name == b.Name && a.Type.Same(b.Type) }):
		return pgerr.New(pgerr.DatatypeMismatch, `table "%s" does not have the columns of type %s`, table.Name, composite.Name)
	}
	command.Edit(a.Command, table, func(t *catalog.Table) { t.OfType = composite.OID })
	return nil
}

func (a *alteration) dropType(table *catalog.Table, _ *pg.AlterTableCmd) error {
	if table.OfType == 0 {
		return command.ErrWrongType(`"%s" is not a typed table`, table.Name)
	}
	command.Edit(a.Command, table, func(t *catalog.Table) { t.OfType = 0 })
	return nil
}

// TypedTables locks and lists the tables that a change of a relation's columns must reach, which needs CASCADE.
func TypedTables(c *command.Command, relation *catalog.Table, behavior pg.DropBehavior) (tables []*catalog.Table, err error) {
	if relation.OfType != 0 {
		return nil, command.ErrWrongType(`cannot change the columns or the parents of typed table "%s"`, relation.Name)
	}
	for _, t := range catalog.Referrers[*catalog.Table](c.Catalog(), relation.OID) {
		if t.OfType != relation.OID {
			continue
		}
		if behavior != pg.DropBehavior_DROP_CASCADE {
			return nil, pgerr.New(pgerr.DependentObjectsStillExist, `cannot alter type "%s" because it is the type of a typed table`, relation.Name).
				WithHint("Use ALTER ... CASCADE to alter the typed tables too.")
		}
		if err := c.LockFamily(t.OID, txn.AccessExclusive); err != nil {
			return nil, err
		}
		if t = c.Table(t.OID); t != nil && t.OfType == relation.OID {
			tables = append(tables, t)
		}
	}
	return tables, nil
}

// typedReach is TypedTables for the actions of an ALTER statement.
func typedReach(c *command.Command, relation *catalog.Table, cmds []*pg.Node) (tables []*catalog.Table, err error) {
	for i := 0; i < len(cmds) && err == nil; i++ {
		cmd := cmds[i].GetAlterTableCmd()
		if slices.Equal(actionOf(cmd).kinds, rowTypes) || cmd.Subtype == pg.AlterTableType_AT_AddInherit {
			tables, err = TypedTables(c, relation, cmd.Behavior)
		}
	}
	return tables, err
}

// refuseStoredRows fails if rows of a table's type are stored in columns, where a change could not reach them.
func (a *alteration) refuseStoredRows(table *catalog.Table) error {
	what := "its row type"
	if table.Kind == catalog.Composite {
		what = "it"
	}
	refuse := func(user string) error {
		return command.ErrFeature(`cannot alter %s "%s" because %s uses %s`, command.KindOf(table), table.Name, user, what)
	}
	if uses := validate.StoredUses(a.Command, table); len(uses) > 0 {
		return refuse(`column "` + uses[0].Table.Name + "." + uses[0].Column.Name + `"`)
	}
	if index := command.First(a.Catalog().TypeUsers(table), func(o catalog.Object) bool { return o.Class() == catalog.ClassIndex }); index != nil {
		return refuse(`index "` + index.Head().Name + `"`)
	}
	return nil
}

// refuseIndexedRows fails if an index or a partition key holds rows of a table's type, whose order dropping a field would change.
func refuseIndexedRows(c *command.Command, table *catalog.Table) error {
	return command.Each(validate.StoredUses(c, table), func(use validate.StoredUse) error {
		isKey := func(e catalog.Expression) bool { return expressions.PlainColumn(e) == use.Column.ID }
		if use.Table.Key != nil && slices.ContainsFunc(use.Table.Key.Parts, isKey) ||
			slices.ContainsFunc(c.Catalog().Indexes(use.Table.OID), func(ix *catalog.Index) bool { return slices.Contains(expressions.KeyColumns(ix), use.Column.ID) }) {
			return pgerr.Unsupported(`dropping a field of a type that is a key of table "%s"`, use.Table.Name)
		}
		return nil
	})
}
