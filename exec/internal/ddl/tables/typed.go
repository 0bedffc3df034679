package tables

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

// A typed table has the columns of a composite type, and changes them only with it.

// LockComposite finds the composite type that OF names, and keeps it from changing.
func LockComposite(c *command.Command, name *pg.TypeName) (*catalog.Table, error) {
	object, err := c.LockType(name, txn.AccessShare)
	if composite, ok := object.(*catalog.Table); ok && composite.Kind == catalog.Composite {
		return composite, nil
	} else if err != nil && !pgerr.Is(err, pgerr.DependentObjectsStillExist) {
		return nil, err
	}
	t, _ := c.Binder().Type(name) // it has just been found
	return nil, command.ErrWrongType("type %s is not a composite type", t)
}

func startTyped(c *command.Command, table *catalog.Table, name *pg.TypeName) error {
	composite, err := LockComposite(c, name)
	if err != nil {
		return err
	}
	table.OfType = composite.OID
	return columns.Copy(table, composite, func(catalog.Column) bool { return false })
}
