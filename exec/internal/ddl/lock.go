package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// LockRelation finds a table, an index or a sequence and locks it. Without wait it fails where it would have waited.
func LockRelation(s Session, name *pg.RangeVar, mode txn.Mode, wait bool) (catalog.Object, error) {
	return (&command{Session: s}).lockRelation(name, mode, wait)
}

func (c *command) findRelation(name catalog.QualifiedName) (catalog.Object, error) {
	if name.Database == "" && name.Schema != "" && name.Schema != "pg_temp" && c.Names().Schema(name.Schema) == nil {
		return nil, errNoSchema(name.Schema)
	}
	return c.Names().Relation(name)
}

func isMissing(err error) bool {
	return pgerr.Is(err, pgerr.UndefinedTable) || pgerr.Is(err, pgerr.InvalidSchemaName) ||
		pgerr.Is(err, pgerr.UndefinedObject) || pgerr.Is(err, pgerr.UndefinedFunction)
}

// lockFound locks what find returns, until that is an object which is already locked.
func (c *command) lockFound(mode txn.Mode, find func() (catalog.Object, error)) (catalog.Object, error) {
	return c.tryLockFound(mode, true, find)
}

// lockRelation is lockFound for a name. Without wait it fails where it would have waited.
func (c *command) lockRelation(name *pg.RangeVar, mode txn.Mode, wait bool) (catalog.Object, error) {
	return c.tryLockFound(mode, wait, func() (catalog.Object, error) { return c.findRelation(syntax.TableName(name)) })
}

func (c *command) tryLockFound(mode txn.Mode, wait bool, find func() (catalog.Object, error)) (catalog.Object, error) {
	for locked := types.OID(0); ; {
		object, err := find()
		if err == nil {
			err = c.mayLock(object, mode)
		}
		if err != nil || object.Head().OID == locked {
			return object, err
		}
		locked = object.Head().OID
		if err := c.tryLock(object, mode, wait); err != nil {
			return nil, err
		}
	}
}

func (c *command) tryLock(object catalog.Object, mode txn.Mode, wait bool) error {
	granted, err := c.Txn().Lock(c.Context(), txn.ObjectTag(uint32(object.Head().OID)), mode, wait)
	if err == nil && !granted {
		return pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on relation "%s"`, object.Head().Name)
	}
	return err
}

// lock locks an object, which may be gone by then.
func (c *command) lock(oid types.OID, mode txn.Mode) error {
	_, err := c.Txn().Lock(c.Context(), txn.ObjectTag(uint32(oid)), mode, true)
	return err
}

// pin keeps the objects that a new one refers to from being dropped.
func (c *command) pin(oids ...types.OID) error {
	return each(oids, func(oid types.OID) error {
		if err := c.lock(oid, txn.AccessShare); err != nil || c.catalog().Object(oid) != nil {
			return err
		}
		return pgerr.New(pgerr.UndefinedTable, "could not open relation with OID %d", oid)
	})
}

// lockNamed finds and locks an object by its name within a scope, or fails with missing.
func lockNamed[T catalog.Object](c *command, scope types.OID, name string, mode txn.Mode, missing error) (found T, err error) {
	object, err := c.lockFound(mode, func() (catalog.Object, error) {
		if o := c.catalog().Named(catalog.Name{Scope: scope, Namespace: found.Class().Namespace(), Name: name}); o != nil {
			return o, nil
		}
		return nil, missing
	})
	found, _ = object.(T)
	return found, err
}

// lockFamily locks a table and the partitions or children below it. It goes from the top, since a
// table's lock is what keeps its list of partitions still.
func (c *command) lockFamily(oid types.OID, mode txn.Mode) error {
	if err := c.lock(oid, mode); err != nil {
		return err
	}
	return each(c.catalog().Below(oid), func(t *catalog.Table) error { return c.lockFamily(t.OID, mode) })
}

// lockToChange locks a relation that the command changes, with its partitions. An index's table is locked first.
func (c *command) lockToChange(name catalog.QualifiedName, mode txn.Mode) (catalog.Object, error) {
	object, err := c.lockFound(mode, func() (catalog.Object, error) {
		object, err := c.findRelation(name)
		if index, ok := object.(*catalog.Index); ok {
			if err = c.mayLock(index, mode); err == nil {
				err = c.lockFamily(index.Table, mode)
			}
		}
		return object, err
	})
	if err != nil {
		return nil, err
	}
	if object.Head().BuiltIn() {
		return nil, errSystemCatalog(name.Name)
	}
	return object, c.lockFamily(object.Head().OID, mode)
}

func errSystemCatalog(name string) error {
	return pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, name)
}

// lockTable is lockToChange for a table of one of the given kinds. refusal is the message for any other relation.
func (c *command) lockTable(name *pg.RangeVar, mode txn.Mode, refusal string, kinds ...catalog.TableKind) (*catalog.Table, error) {
	object, err := c.lockToChange(syntax.TableName(name), mode)
	if err != nil {
		return nil, err
	}
	if table, ok := object.(*catalog.Table); ok && slices.Contains(kinds, table.Relkind()) {
		return table, nil
	}
	return nil, errNotFor(object, refusal, name.Relname)
}

// lockSources locks what a query of a relation would, but in the given mode.
func (c *command) lockSources(object catalog.Object, mode txn.Mode, wait bool, seen map[types.OID]bool) error {
	oid := object.Head().OID
	if seen[oid] {
		return nil
	}
	seen[oid] = true
	if err := c.tryLock(object, mode, wait); err != nil {
		return err
	}
	below := c.catalog().Below(oid)
	if view := c.table(oid); view != nil && view.Kind == catalog.View {
		for _, source := range view.View.Sources {
			if t := c.table(source.OID); t != nil {
				if err := c.readerOf(view).Check(t, lockPrivileges(mode)); err != nil {
					return err
				}
				below = append(below, t)
			}
		}
	}
	return each(below, func(t *catalog.Table) error { return c.lockSources(t, mode, wait, seen) })
}

func (c *command) lockTables(stmt *pg.LockStmt) error {
	mode := txn.Mode(stmt.Mode)
	return each(stmt.Relations, func(node *pg.Node) error {
		name := node.GetRangeVar()
		object, err := c.needing(lockPrivileges(mode)).lockRelation(name, mode, !stmt.Nowait)
		if err != nil {
			return err
		}
		switch kind := kindOf(object); {
		case kind != kindTable && kind != kindView && kind != kindSystem:
			return errNotFor(object, `cannot lock relation "%s"`, name.Relname)
		case kind == kindTable && !name.Inh:
			return nil
		}
		return c.lockSources(object, mode, !stmt.Nowait, map[types.OID]bool{})
	})
}
