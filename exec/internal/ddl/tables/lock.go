package tables

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// lockSources locks what a query of a relation would, but in the given mode.
func lockSources(c *command.Command, object catalog.Object, mode txn.Mode, wait bool, seen map[types.OID]bool) error {
	oid := object.Head().OID
	if seen[oid] {
		return nil
	}
	seen[oid] = true
	if err := c.TryLock(object, mode, wait); err != nil {
		return err
	}
	below := c.Catalog().Below(oid)
	if view := c.Table(oid); view != nil && view.Kind == catalog.View {
		for _, source := range view.View.Sources {
			if t := c.Table(source.OID); t != nil {
				if err := readerOf(c, view).Check(t, lockPrivileges(mode)); err != nil {
					return err
				}
				below = append(below, t)
			}
		}
	}
	return command.Each(below, func(t *catalog.Table) error { return lockSources(c, t, mode, wait, seen) })
}

// Lock runs LOCK TABLE.
func Lock(c *command.Command, stmt *pg.LockStmt) error {
	mode := txn.Mode(stmt.Mode)
	return command.Each(stmt.Relations, func(node *pg.Node) error {
		name := node.GetRangeVar()
		object, err := c.Needing(lockPrivileges(mode)).LockRelation(name, mode, !stmt.Nowait)
		if err != nil {
			return err
		}
		switch kind := command.KindOf(object); {
		case kind != command.KindTable && kind != command.KindView && kind != command.KindSystem:
			return command.ErrNotFor(object, `cannot lock relation "%s"`, name.Relname)
		case kind == command.KindTable && !name.Inh:
			return nil
		}
		return lockSources(c, object, mode, !stmt.Nowait, map[types.OID]bool{})
	})
}

// lockPrivileges returns those of which LOCK TABLE needs one.
func lockPrivileges(mode txn.Mode) catalog.Privileges {
	privileges := catalog.Update | catalog.Delete | catalog.Truncate
	if mode <= txn.RowExclusive {
		privileges |= catalog.Insert
	}
	if mode == txn.AccessShare {
		privileges |= catalog.Select
	}
	return privileges
}

// readerOf returns the rights that a view reaches its sources with.
func readerOf(c *command.Command, view *catalog.Table) catalog.Resolver {
	if view.Hints.Enabled("security_invoker") {
		return c.Names()
	}
	return c.Names().As(c.Catalog().OwnerOf(view))
}
