package ddl

import (
	"cmp"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// newOwner finds a role that the current one may give objects to.
func (c *command) newOwner(spec *pg.RoleSpec) (*catalog.Role, error) {
	role, err := c.role(spec)
	if err == nil && !c.Names().CanBecome(role.OID) {
		err = errDenied(`must be able to SET ROLE "%s"`, role.Name)
	}
	return role, err
}

// changeOwner runs OWNER TO for what is not a relation.
func (c *command) changeOwner(stmt *pg.AlterOwnerStmt) error {
	if _, err := c.role(stmt.Newowner); err != nil {
		return err
	}
	object, err := c.lockGuarded(stmt.ObjectType, stmt.Object)
	switch {
	case err != nil:
		return err
	case object.Class() == catalog.ClassTable && kindOf(object) != kindType:
		return errWrongType("%s is a table's row type", object.Head().Name).WithHint("Use ALTER TABLE instead.")
	case object.Class() == catalog.ClassExtension:
		return pgerr.Unsupported("ALTER %s", syntax.Keyword(stmt.ObjectType))
	}
	return c.give(object, stmt.Newowner)
}

// giveRelation runs OWNER TO for a relation.
func (c *command) giveRelation(object catalog.Object, spec *pg.RoleSpec) error {
	role, err := c.role(spec)
	if err != nil || role.OID == c.catalog().OwnerOf(object) {
		return err
	}
	if object.Class() == catalog.ClassIndex {
		c.warn(pgerr.WrongObjectType, `cannot change owner of index "%s"`, object.Head().Name)
		return nil
	}
	if sequence, ok := object.(*catalog.Sequence); ok && sequence.OwnerTable != 0 {
		return errFeature(`cannot change owner of sequence "%s"`, sequence.Name).WithDetail("%s", c.linkDetail(sequence))
	}
	return c.give(object, spec)
}

// give changes an object's owner to one that could have made it.
func (c *command) give(object catalog.Object, spec *pg.RoleSpec) error {
	role, err := c.newOwner(spec)
	if err != nil || role.OID == c.catalog().OwnerOf(object) {
		return err
	}
	names := c.Names()
	switch o := object.(type) {
	case *catalog.Database:
		err = c.mayMakeDatabase("change owner of")
	case *catalog.Schema:
		err = names.Check(c.database(), catalog.Create)
	case *catalog.Server:
		err = names.As(role.OID).Check(names.Object(o.Extension), catalog.Usage)
	default:
		err = names.As(role.OID).Check(names.Object(o.Head().Scope), catalog.Create)
	}
	if err != nil && !names.IsSuperuser() {
		return err
	}
	return c.handOver(object, role.OID)
}

// handOver also passes on the old owner's grants, and a table's sequences.
func (c *command) handOver(object catalog.Object, owner types.OID) error {
	if object.Head().BuiltIn() {
		return errSystemCatalog(object.Head().Name)
	}
	old := c.catalog().OwnerOf(object)
	changed := catalog.Copy(object)
	changeACLs(changed, func(acl catalog.ACL) catalog.ACL { return acl.Reassigned(old, owner) })
	changed.Head().Owner = owner
	c.Put(changed)
	if object.Class() != catalog.ClassTable {
		return nil
	}
	sequences, err := c.lockOwnedSequences(object.Head().OID, txn.AccessExclusive)
	if err != nil {
		return err
	}
	return each(sequences, func(s *catalog.Sequence) error { return c.handOver(s, owner) })
}

// changeACLs changes each list of grants in a copy of an object.
func changeACLs(copied catalog.Object, change func(catalog.ACL) catalog.ACL) {
	h := copied.Head()
	if h.ACL != nil {
		h.ACL = change(h.ACL)
	}
	h.ColumnACLs = maps.Clone(h.ColumnACLs)
	for column, acl := range h.ColumnACLs {
		if h.ColumnACLs[column] = change(acl); len(h.ColumnACLs[column]) == 0 {
			delete(h.ColumnACLs, column)
		}
	}
}

func grantsMention(o catalog.Object, role types.OID) bool {
	for column, acl := range o.Head().ColumnACLs {
		if acl.Mentions(role) && o.(*catalog.Table).PositionOf(column) >= 0 {
			return true
		}
	}
	return o.Head().ACL.Mentions(role)
}

// belongsTo reports whether a role owns an object in its own right, and not as a part of another.
func (c *command) belongsTo(o catalog.Object, role *catalog.Role) bool {
	kind, _ := catalog.Guard(o)
	return kind != 0 && c.catalog().OwnerOf(o) == role.OID || isMappingFor(o, role)
}

// allObjects lists those of every database, oldest first.
func (c *command) allObjects() []catalog.Object {
	return slices.SortedFunc(c.catalog().All(), func(a, b catalog.Object) int { return cmp.Compare(a.Head().OID, b.Head().OID) })
}

// databaseOf returns the database that an object is within, or nil.
func (c *command) databaseOf(o catalog.Object) *catalog.Database {
	for o != nil {
		o = c.catalog().Object(o.Head().Scope)
		if database, ok := o.(*catalog.Database); ok {
			return database
		}
	}
	return nil
}

// isHere reports whether an object is in the current database, or in none.
func (c *command) isHere(o catalog.Object) bool {
	database := c.databaseOf(o)
	return database == nil || database.OID == c.Names().Database
}

// eachLocked visits the objects that match, and still do once they are locked against change.
func (c *command) eachLocked(match func(catalog.Object) bool, visit func(catalog.Object) error) error {
	return each(c.allObjects(), func(o catalog.Object) error {
		if !match(o) {
			return nil
		}
		err := c.lock(o.Head().OID, txn.ShareUpdateExclusive)
		if o = c.catalog().Object(o.Head().OID); err != nil || o == nil || !match(o) {
			return err
		}
		return visit(o)
	})
}

func (c *command) mayActFor(role *catalog.Role, verb string) error {
	switch {
	case !c.Names().Inherits(role.OID):
		return errDenied("permission denied to %s objects", verb).WithDetail(`That takes the privileges of role "%s".`, role.Name)
	case role.BuiltIn():
		return pgerr.New(pgerr.DependentObjectsStillExist,
			"cannot %s objects owned by role %s because they are required by the database system", verb, role.Name)
	}
	return nil
}

func (c *command) reassignOwned(stmt *pg.ReassignOwnedStmt) error {
	heir, err := c.role(stmt.Newrole)
	if err != nil {
		return err
	} else if !c.Names().Inherits(heir.OID) {
		return c.mayActFor(heir, "reassign")
	}
	return c.eachRole(stmt.Roles, func(role *catalog.Role) error {
		if err := c.mayActFor(role, "reassign"); err != nil {
			return err
		}
		return c.eachLocked(func(o catalog.Object) bool { return c.belongsTo(o, role) && !isMappingFor(o, role) && c.isHere(o) },
			func(o catalog.Object) error { return c.handOver(o, heir.OID) })
	})
}

func (c *command) dropOwned(stmt *pg.DropOwnedStmt) error {
	var targets []depend.Target
	err := c.eachRole(stmt.Roles, func(role *catalog.Role) error {
		if err := c.mayActFor(role, "drop"); err != nil {
			return err
		}
		err := c.eachLocked(func(o catalog.Object) bool {
			return c.isHere(o) && (c.belongsTo(o, role) || grantsMention(o, role.OID))
		}, func(o catalog.Object) error {
			if !c.belongsTo(o, role) {
				changed := catalog.Copy(o)
				changeACLs(changed, func(acl catalog.ACL) catalog.ACL { return withoutRole(acl, role.OID) })
				c.Put(changed)
			} else if o.Class() != catalog.ClassDatabase {
				targets = append(targets, depend.Whole(o))
			}
			return nil
		})
		return cmp.Or(err, c.dropDefaults(role.OID), c.dropMemberships(func(m catalog.Membership) bool { return m.Grantor == role.OID }))
	})
	if err != nil {
		return err
	}
	return c.drop(stmt.Behavior, targets...)
}

func withoutRole(acl catalog.ACL, role types.OID) catalog.ACL {
	return slices.DeleteFunc(slices.Clone(acl), func(g catalog.Grant) bool { return g.Grantee == role || g.Grantor == role })
}
