package privileges

import (
	"cmp"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/policies"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/exec/internal/ddl/sequences"
	"github.com/tributarydb/tributary/exec/internal/ddl/subscriptions"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// ChangeOwner runs OWNER TO for what is not a relation.
func ChangeOwner(c *command.Command, stmt *pg.AlterOwnerStmt) error {
	if _, err := roles.Pin(c, stmt.Newowner); err != nil {
		return err
	} else if stmt.ObjectType == pg.ObjectType_OBJECT_LARGEOBJECT {
		return changeLargeObjectOwner(c, stmt)
	} else if stmt.ObjectType == pg.ObjectType_OBJECT_SUBSCRIPTION {
		return subscriptions.ChangeOwner(c, stmt.Object.GetString_().Sval, stmt.Newowner)
	}
	object, err := lockGuarded(c, stmt.ObjectType, stmt.Object)
	switch {
	case err != nil:
		return err
	case object.Class() == catalog.ClassTable && command.KindOf(object) != command.KindType:
		return command.ErrWrongType("%s is a table's row type", object.Head().Name).WithHint("Use ALTER TABLE instead.")
	case object.Class() == catalog.ClassExtension:
		return pgerr.Unsupported("ALTER %s", syntax.Keyword(stmt.ObjectType))
	}
	return give(c, object, stmt.Newowner)
}

// ChangeRelationOwner runs OWNER TO for a relation.
func ChangeRelationOwner(c *command.Command, object catalog.Object, spec *pg.RoleSpec) error {
	role, err := roles.Pin(c, spec)
	if err != nil || role.OID == c.Catalog().OwnerOf(object) {
		return err
	}
	if object.Class() == catalog.ClassIndex {
		c.Warn(pgerr.WrongObjectType, `cannot change owner of index "%s"`, object.Head().Name)
		return nil
	}
	if sequence, ok := object.(*catalog.Sequence); ok && sequence.OwnerTable != 0 {
		return command.ErrFeature(`cannot change owner of sequence "%s"`, sequence.Name).WithDetail("%s", sequences.LinkDetail(c, sequence))
	}
	return give(c, object, spec)
}

// give changes an object's owner to one that could have made it.
func give(c *command.Command, object catalog.Object, spec *pg.RoleSpec) error {
	role, err := roles.NewOwner(c, spec)
	if err != nil || role.OID == c.Catalog().OwnerOf(object) {
		return err
	}
	names := c.Names()
	switch o := object.(type) {
	case *catalog.Database:
		err = roles.MayMakeDatabase(c, "change owner of")
	case *catalog.EventTrigger:
		if !names.As(role.OID).IsSuperuser() {
			return command.ErrDenied(`permission denied to change owner of event trigger "%s"`, o.Name).WithHint("The owner of an event trigger must be a superuser.")
		}
	case *catalog.Schema:
		err = names.Check(c.Database(), catalog.Create)
	case *catalog.Server:
		err = names.As(role.OID).Check(names.Object(o.Extension), catalog.Usage)
	default:
		err = names.As(role.OID).Check(names.Object(o.Head().Scope), catalog.Create)
	}
	if err != nil && !names.IsSuperuser() {
		return err
	}
	return handOver(c, object, role.OID)
}

// handOver also passes on the old owner's grants, and a table's sequences.
func handOver(c *command.Command, object catalog.Object, owner types.OID) error {
	if object.Head().BuiltIn() {
		return command.ErrSystemCatalog(object.Head().Name)
	}
	old := c.Catalog().OwnerOf(object)
	changed := catalog.Copy(object)
	changeACLs(changed, func(acl catalog.ACL) catalog.ACL { return acl.Reassigned(old, owner) })
	changed.Head().Owner = owner
	c.Put(changed)
	if object.Class() != catalog.ClassTable {
		return nil
	}
	sequences, err := sequences.LockOwned(c, object.Head().OID, txn.AccessExclusive)
	if err != nil {
		return err
	}
	return command.Each(sequences, func(s *catalog.Sequence) error { return handOver(c, s, owner) })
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

// isHere reports whether an object is in the current database, or in none.
func isHere(c *command.Command, o catalog.Object) bool {
	database := roles.DatabaseOf(c, o)
	return database == nil || database.OID == c.Names().Database
}

func mayActFor(c *command.Command, role *catalog.Role, verb string) error {
	switch {
	case !c.Names().Inherits(role.OID):
		return command.ErrDenied("permission denied to %s objects", verb).WithDetail(`That takes the privileges of role "%s".`, role.Name)
	case role.BuiltIn():
		return pgerr.New(pgerr.DependentObjectsStillExist,
			"cannot %s objects owned by role %s because they are required by the database system", verb, role.Name)
	}
	return nil
}

// ReassignOwned runs REASSIGN OWNED.
func ReassignOwned(c *command.Command, stmt *pg.ReassignOwnedStmt) error {
	heir, err := roles.Pin(c, stmt.Newrole)
	if err != nil {
		return err
	} else if !c.Names().Inherits(heir.OID) {
		return mayActFor(c, heir, "reassign")
	}
	return roles.Each(c, stmt.Roles, func(role *catalog.Role) error {
		if err := mayActFor(c, role, "reassign"); err != nil {
			return err
		} else if err := reassignLargeObjects(c, role.OID, heir.OID); err != nil {
			return err
		}
		return c.EachLocked(func(o catalog.Object) bool {
			return roles.BelongsTo(c, o, role) && !roles.IsMappingFor(o, role) && isHere(c, o)
		},
			func(o catalog.Object) error { return handOver(c, o, heir.OID) })
	})
}

// DropOwned runs DROP OWNED.
func DropOwned(c *command.Command, stmt *pg.DropOwnedStmt) error {
	var targets []depend.Target
	err := roles.Each(c, stmt.Roles, func(role *catalog.Role) error {
		if err := mayActFor(c, role, "drop"); err != nil {
			return err
		} else if err := dropLargeObjects(c, role.OID); err != nil {
			return err
		}
		err := c.EachLocked(func(o catalog.Object) bool {
			return isHere(c, o) && (roles.BelongsTo(c, o, role) || roles.GrantsMention(o, role.OID))
		}, func(o catalog.Object) error {
			if !roles.BelongsTo(c, o, role) {
				changed := catalog.Copy(o)
				changeACLs(changed, func(acl catalog.ACL) catalog.ACL { return withoutRole(acl, role.OID) })
				c.Put(changed)
			} else if o.Class() != catalog.ClassDatabase {
				targets = append(targets, depend.Whole(o))
			}
			return nil
		})
		return cmp.Or(err, policies.Forget(c, role.OID), dropDefaults(c, role.OID), roles.DropMemberships(c, func(m catalog.Membership) bool { return m.Grantor == role.OID }))
	})
	if err != nil {
		return err
	}
	return drop.Targets(c, stmt.Behavior, targets...)
}

func withoutRole(acl catalog.ACL, role types.OID) catalog.ACL {
	return slices.DeleteFunc(slices.Clone(acl), func(g catalog.Grant) bool { return g.Grantee == role || g.Grantor == role })
}
