package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// A typed table has the columns of a composite type, and changes them only with it.

func (c *command) lockComposite(name *pg.TypeName) (*catalog.Table, error) {
	object, err := c.lockType(name, txn.AccessShare)
	if composite, ok := object.(*catalog.Table); ok && composite.Kind == catalog.Composite {
		return composite, nil
	} else if err != nil && !pgerr.Is(err, pgerr.DependentObjectsStillExist) {
		return nil, err
	}
	t, _ := c.Binder().Type(name) // it has just been found
	return nil, errWrongType("type %s is not a composite type", t)
}

func (c *command) startTyped(table *catalog.Table, name *pg.TypeName) error {
	composite, err := c.lockComposite(name)
	if err != nil {
		return err
	}
	table.OfType = composite.OID
	return copyColumns(table, composite, func(catalog.Column) bool { return false })
}

func (a *alteration) addType(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	composite, err := a.lockComposite(cmd.Def.GetTypeName())
	switch {
	case err != nil:
		return err
	case len(a.catalog().Parents(table)) > 0:
		return errWrongType("typed tables cannot inherit")
	case !slices.EqualFunc(table.Columns, composite.Columns, func(a, b catalog.Column) bool { return a.Name == b.Name && a.Type.Same(b.Type) }):
		return pgerr.New(pgerr.DatatypeMismatch, `table "%s" does not have the columns of type %s`, table.Name, composite.Name)
	}
	edit(a.command, table, func(t *catalog.Table) { t.OfType = composite.OID })
	return nil
}

func (a *alteration) dropType(table *catalog.Table, _ *pg.AlterTableCmd) error {
	if table.OfType == 0 {
		return errWrongType(`"%s" is not a typed table`, table.Name)
	}
	edit(a.command, table, func(t *catalog.Table) { t.OfType = 0 })
	return nil
}

// typedTables locks and lists the tables that a change of a relation's columns must reach, which needs CASCADE.
func (c *command) typedTables(relation *catalog.Table, behavior pg.DropBehavior) (tables []*catalog.Table, err error) {
	if relation.OfType != 0 {
		return nil, errWrongType(`cannot change the columns or the parents of typed table "%s"`, relation.Name)
	}
	for _, t := range catalog.Referrers[*catalog.Table](c.catalog(), relation.OID) {
		if t.OfType != relation.OID {
			continue
		}
		if behavior != pg.DropBehavior_DROP_CASCADE {
			return nil, pgerr.New(pgerr.DependentObjectsStillExist, `cannot alter type "%s" because it is the type of a typed table`, relation.Name).
				WithHint("Use ALTER ... CASCADE to alter the typed tables too.")
		}
		if err := c.lockFamily(t.OID, txn.AccessExclusive); err != nil {
			return nil, err
		}
		if t = c.table(t.OID); t != nil && t.OfType == relation.OID {
			tables = append(tables, t)
		}
	}
	return tables, nil
}

// typedReach is typedTables for the actions of an ALTER statement.
func (c *command) typedReach(relation *catalog.Table, cmds []*pg.Node) (tables []*catalog.Table, err error) {
	for i := 0; i < len(cmds) && err == nil; i++ {
		cmd := cmds[i].GetAlterTableCmd()
		if slices.Equal(actionOf(cmd).kinds, rowTypes) || cmd.Subtype == pg.AlterTableType_AT_AddInherit {
			tables, err = c.typedTables(relation, cmd.Behavior)
		}
	}
	return tables, err
}
