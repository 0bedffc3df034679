package tables

import (
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Move gives a relation or a type another schema or name, which has been claimed.
func Move(c *command.Command, object catalog.Object, schema types.OID, name string) error {
	switch o := object.(type) {
	case *catalog.Table:
		return shards.KeepRemoteTables(c, []*catalog.Table{o}, func() {
			command.Edit(c, o, func(t *catalog.Table) { t.Scope, t.Name = schema, name })
		})
	case *catalog.Type:
		command.Edit(c, o, func(t *catalog.Type) { t.Scope, t.Name = schema, name })
	case *catalog.Index:
		command.Edit(c, o, func(index *catalog.Index) { index.Scope, index.Name = schema, name })
	case *catalog.Sequence:
		command.Edit(c, o, func(s *catalog.Sequence) { s.Scope, s.Name = schema, name })
	}
	return nil
}

// Rename also renames the key that an index enforces.
func Rename(c *command.Command, object catalog.Object, name string) error {
	head := object.Head()
	if err := c.Names().Check(c.Catalog().Object(head.Scope), catalog.Create); err != nil {
		return err
	}
	if _, err := c.ClaimRelation(head.Scope, name, false); err != nil {
		return err
	}
	if object.Class() == catalog.ClassTable {
		if err := c.ClaimType(head.Scope, name); err != nil {
			return err
		}
	}
	if key := c.KeyOf(head.OID); key != nil {
		if err := c.CheckConstraintName(c.Table(key.Scope), name); err != nil {
			return err
		}
		command.Edit(c, key, func(k *catalog.Constraint) { k.Name = name })
	}
	return Move(c, object, head.Scope, name)
}
