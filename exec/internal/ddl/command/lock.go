package command

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// FindRelation looks a relation up without locking it.
func (c *Command) FindRelation(name catalog.QualifiedName) (catalog.Object, error) {
	if name.Database == "" && name.Schema != "" && name.Schema != "pg_temp" && c.Names().Schema(name.Schema) == nil {
		return nil, ErrNoSchema(name.Schema)
	}
	return c.Names().Relation(name)
}

// LockFound locks what find returns, until that is an object which is already locked.
func (c *Command) LockFound(mode txn.Mode, find func() (catalog.Object, error)) (catalog.Object, error) {
	return c.tryLockFound(mode, true, find)
}

// LockRelation finds a table, an index or a sequence and locks it. Without wait it fails where it would have waited.
func (c *Command) LockRelation(name *pg.RangeVar, mode txn.Mode, wait bool) (catalog.Object, error) {
	return c.tryLockFound(mode, wait, func() (catalog.Object, error) { return c.FindRelation(syntax.TableName(name)) })
}

func (c *Command) tryLockFound(mode txn.Mode, wait bool, find func() (catalog.Object, error)) (catalog.Object, error) {
	for locked := types.OID(0); ; {
		object, err := find()
		if err == nil {
			err = c.MayLock(object, mode)
		}
		if err != nil || object.Head().OID == locked {
			return object, err
		}
		locked = object.Head().OID
		if err := c.TryLock(object, mode, wait); err != nil {
			return nil, err
		}
	}
}

// TryLock locks a relation. Without wait it fails where it would have waited.
func (c *Command) TryLock(object catalog.Object, mode txn.Mode, wait bool) error {
	granted, err := c.Txn().Lock(c.Context(), txn.ObjectTag(uint32(object.Head().OID)), mode, wait)
	if err == nil && !granted {
		return pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on relation "%s"`, object.Head().Name)
	}
	return err
}

// Lock locks an object, which may be gone by then.
func (c *Command) Lock(oid types.OID, mode txn.Mode) error {
	_, err := c.Txn().Lock(c.Context(), txn.ObjectTag(uint32(oid)), mode, true)
	return err
}

// Hold keeps other DDL off some objects until release is called, whatever transactions end meanwhile. Writes go on.
func (c *Command) Hold(oids ...types.OID) (release func(), err error) {
	manager, owner := c.Txn().Manager(), c.Txn().Owner()
	var held []txn.Tag
	release = func() {
		for _, tag := range held {
			manager.Release(owner, tag, txn.ShareUpdateExclusive)
		}
	}
	for _, oid := range oids {
		tag := txn.ObjectTag(uint32(oid))
		if _, err := manager.Acquire(c.Context(), owner, tag, txn.ShareUpdateExclusive, true); err != nil {
			release()
			return nil, err
		}
		held = append(held, tag)
	}
	return release, nil
}

// Pin keeps the objects that a new one refers to from being dropped.
func (c *Command) Pin(oids ...types.OID) error {
	return Each(oids, func(oid types.OID) error {
		oid = c.Local(oid)
		if err := c.Lock(oid, txn.AccessShare); err != nil || c.Catalog().Object(oid) != nil {
			return err
		}
		return pgerr.New(pgerr.UndefinedTable, "could not open relation with OID %d", oid)
	})
}

// BindPinned binds a stored query, which may be absent, until all that it names had been locked against being dropped before.
func (c *Command) BindPinned(bind func() (*catalog.ViewQuery, error)) (*catalog.ViewQuery, error) {
	pinned := map[types.OID]bool{}
	for {
		query, err := bind()
		if query == nil || err != nil {
			return nil, err
		}
		before := len(pinned)
		for _, oid := range query.References() {
			pinned[oid] = true
			if err := c.Lock(c.Local(oid), txn.AccessShare); err != nil {
				return nil, err
			}
		}
		if len(pinned) == before {
			return query, nil
		}
	}
}

// LockNamed finds and locks an object by its name within a scope, or fails with missing.
func LockNamed[T catalog.Object](c *Command, scope types.OID, name string, mode txn.Mode, missing error) (found T, err error) {
	object, err := c.LockFound(mode, func() (catalog.Object, error) {
		if o := c.Catalog().Named(catalog.Name{Scope: scope, Namespace: found.Class().Namespace(), Name: name}); o != nil {
			return o, nil
		}
		return nil, missing
	})
	found, _ = object.(T)
	return found, err
}

// LockFamily locks a table and the partitions or children below it. It goes from the top, since a
// table's lock is what keeps its list of partitions still.
func (c *Command) LockFamily(oid types.OID, mode txn.Mode) error {
	if err := c.Lock(oid, mode); err != nil {
		return err
	}
	return Each(c.Catalog().Below(oid), func(t *catalog.Table) error { return c.LockFamily(t.OID, mode) })
}

// LockToChange locks a relation that the command changes, with its partitions. An index's table is locked first.
func (c *Command) LockToChange(name catalog.QualifiedName, mode txn.Mode) (catalog.Object, error) {
	object, err := c.LockFound(mode, func() (catalog.Object, error) {
		object, err := c.FindRelation(name)
		if index, ok := object.(*catalog.Index); ok {
			if err = c.MayLock(index, mode); err == nil {
				err = c.LockFamily(index.Table, mode)
			}
		}
		return object, err
	})
	if err != nil {
		return nil, err
	}
	if object.Head().BuiltIn() {
		return nil, ErrSystemCatalog(name.Name)
	}
	return object, c.LockFamily(object.Head().OID, mode)
}

// LockAlone is LockToChange without the partitions, for a command that deals with at most one of them.
func (c *Command) LockAlone(name catalog.QualifiedName, mode txn.Mode) (catalog.Object, error) {
	object, err := c.LockFound(mode, func() (catalog.Object, error) {
		object, err := c.FindRelation(name)
		if index, ok := object.(*catalog.Index); ok {
			if err = c.MayLock(index, mode); err == nil {
				err = c.Lock(index.Table, mode)
			}
		}
		return object, err
	})
	if err == nil && object.Head().BuiltIn() {
		return nil, ErrSystemCatalog(name.Name)
	}
	return object, err
}

// LockTable is LockToChange for a table of one of the given kinds. refusal is the message for any other relation.
func (c *Command) LockTable(name *pg.RangeVar, mode txn.Mode, refusal string, kinds ...catalog.TableKind) (*catalog.Table, error) {
	object, err := c.LockToChange(syntax.TableName(name), mode)
	if err != nil {
		return nil, err
	}
	if table, ok := object.(*catalog.Table); ok && slices.Contains(kinds, table.Relkind()) {
		return table, nil
	}
	return nil, ErrNotFor(object, refusal, name.Relname)
}

// LockToAlter locks the relation that an ALTER statement names, and checks that it is of the kind that the statement is for.
func (c *Command) LockToAlter(name *pg.RangeVar, said pg.ObjectType, mode txn.Mode) (catalog.Object, error) {
	object, err := c.LockToChange(syntax.TableName(name), mode)
	if err != nil {
		return nil, err
	}
	return CheckAltered(object, name, said)
}

// CheckAltered returns a relation if it is of the kind that an ALTER statement is for.
func CheckAltered(object catalog.Object, name *pg.RangeVar, said pg.ObjectType) (catalog.Object, error) {
	switch isType := KindOf(object) == KindType; {
	case isType && said == pg.ObjectType_OBJECT_TYPE:
		return object, nil
	case isType:
		return nil, ErrWrongType(`"%s" is a composite type`, name.Relname).WithHint("Use ALTER TYPE instead.")
	case said == pg.ObjectType_OBJECT_TYPE:
		return nil, ErrWrongType(`"%s" is not a composite type`, name.Relname)
	}
	if kind := RelationKinds[said]; kind != KindTable && kind != KindOf(object) {
		return nil, ErrWrongType(`"%s" is not %s`, name.Relname, WithArticle(kind))
	}
	return object, nil
}

// LockSchema finds a schema of the current database and locks it.
func (c *Command) LockSchema(name string, mode txn.Mode) (*catalog.Schema, error) {
	object, err := c.LockFound(mode, func() (catalog.Object, error) {
		if schema := c.Names().Schema(name); schema != nil {
			return schema, nil
		}
		return nil, ErrNoSchema(name)
	})
	schema, _ := object.(*catalog.Schema)
	return schema, err
}

// EachLocked visits the objects that match, and still do once they are locked against change.
func (c *Command) EachLocked(match func(catalog.Object) bool, visit func(catalog.Object) error) error {
	return Each(c.AllObjects(), func(o catalog.Object) error {
		if !match(o) {
			return nil
		}
		err := c.Lock(o.Head().OID, txn.ShareUpdateExclusive)
		if o = c.Catalog().Object(o.Head().OID); err != nil || o == nil || !match(o) {
			return err
		}
		return visit(o)
	})
}
