package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// alterHints is SET and RESET of a table's or an index's storage parameters.
func (c *command) alterHints(oid types.OID, cmd *pg.AlterTableCmd) (err error) {
	nodes, reset := cmd.Def.GetList().Items, cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions
	change := hint.With
	if reset {
		change = hint.Without
	}
	switch o := c.catalog().Object(oid).(type) {
	case *catalog.Index:
		err = hint.Index.Check(nodes)
		edit(c, o, func(index *catalog.Index) { index.Hints = change(o.Hints, nodes) })
	case *catalog.Table:
		err = hint.CheckTable(o.Kind, nodes)
		edit(c, o, func(table *catalog.Table) { table.Hints = change(o.Hints, nodes) })
	}
	if reset { // any name may be reset
		return nil
	}
	return err
}

func checkTablespace(name string) error {
	if name != "" && name != "pg_default" {
		return pgerr.New(pgerr.UndefinedObject, `tablespace "%s" does not exist`, name)
	}
	return nil
}

func checkTableMethod(name string) error {
	if name != "" && name != "heap" {
		return errNoMethod(name)
	}
	return nil
}

func errNoMethod(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
}

// checkColumnHint checks SET STORAGE or SET STATISTICS, which are not kept either.
func (*alteration) checkColumnHint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	if cmd.Name == "" {
		return errFeature("cannot refer to non-index column by number")
	}
	column, err := columnToAlter(table, cmd.Name, "alter")
	switch storage := strings.ToLower(cmd.Def.GetString_().GetSval()); {
	case err != nil:
		return err
	case cmd.Def.GetInteger().GetIval() < -1:
		return errParameter("statistics target %d is too low", cmd.Def.GetInteger().Ival)
	case storage == "" || storage == "plain" || storage == "default":
	case storage != "external" && storage != "extended" && storage != "main":
		return errParameter(`invalid storage type "%s"`, storage)
	case column.Type.Size != -1:
		return errFeature("column data type %s can only have storage PLAIN", column.Type)
	}
	return nil
}
