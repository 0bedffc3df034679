package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// mayLock guards every object that a statement names. A lock that is strong enough to change
// an object is for its owner, so a command is closed to others unless it says otherwise.
func (c *command) mayLock(object catalog.Object, mode txn.Mode) error {
	if c.permit != nil {
		return c.permit(object)
	} else if mode < txn.ShareUpdateExclusive {
		return nil
	}
	if table := c.table(object.Head().Scope); table != nil {
		object = table
	}
	return c.Names().CheckOwner(object)
}

// permitting returns the command with another rule for what it may lock.
func (c *command) permitting(permit func(catalog.Object) error) *command {
	changed := *c
	changed.permit = permit
	return &changed
}

// needing is permitting for those that hold one of some privileges.
func (c *command) needing(anyOf catalog.Privileges) *command {
	return c.permitting(func(o catalog.Object) error { return c.Names().Check(o, anyOf) })
}

func anyone(catalog.Object) error { return nil }

// mayDrop lets the owner of a schema drop what is in it, too.
func (c *command) mayDrop(object catalog.Object) error {
	if schema := catalog.Get[*catalog.Schema](c.catalog(), object.Head().Scope); schema != nil && c.Names().Owns(schema) {
		return nil
	}
	return c.mayLock(object, txn.AccessExclusive)
}

func (c *command) mayMakeDatabase(verb string) error {
	if names := c.Names(); !names.IsSuperuser() && !names.Attributes().CreateDB {
		return errDenied("permission denied to %s database", verb)
	}
	return nil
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
func (c *command) readerOf(view *catalog.Table) catalog.Resolver {
	if view.Hints.Enabled("security_invoker") {
		return c.Names()
	}
	return c.Names().As(c.catalog().OwnerOf(view))
}

// checkGuardedOptions keeps to superusers the options that waive a password or name a file of the server's.
func (c *command) checkGuardedOptions(old, options catalog.Options) error {
	before, _ := old.Get("sslrootcert")
	file, _ := options.Get("sslrootcert")
	switch _, given := options.Get("password_required"); {
	case c.Names().IsSuperuser():
	case given && !options.Enabled("password_required"):
		return errDenied("password_required=false is superuser-only")
	case file != before && file != "":
		return errDenied("sslrootcert is superuser-only")
	}
	return nil
}

func namedRole(name string) *pg.RoleSpec {
	return &pg.RoleSpec{Roletype: pg.RoleSpecType_ROLESPEC_CSTRING, Rolename: name}
}

func (c *command) findRole(spec *pg.RoleSpec) (*catalog.Role, error) {
	name := spec.Rolename
	switch spec.Roletype {
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		name = catalog.PublicUser
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		name = c.Identity().SessionUser
	case pg.RoleSpecType_ROLESPEC_CURRENT_USER, pg.RoleSpecType_ROLESPEC_CURRENT_ROLE:
		name = c.Names().User
	}
	return c.catalog().RoleNamed(name)
}

func (c *command) lockRole(spec *pg.RoleSpec, mode txn.Mode, permit func(catalog.Object) error) (*catalog.Role, error) {
	object, err := c.permitting(permit).lockFound(mode, func() (catalog.Object, error) { return c.findRole(spec) })
	role, _ := object.(*catalog.Role)
	return role, err
}

// role finds a role, and keeps it from being dropped.
func (c *command) role(spec *pg.RoleSpec) (*catalog.Role, error) {
	return c.lockRole(spec, txn.AccessShare, anyone)
}

func (c *command) pinRole(oid types.OID) error {
	if err := c.lock(oid, txn.AccessShare); err != nil || c.catalog().Object(oid) != nil {
		return err
	}
	return pgerr.New(pgerr.UndefinedObject, "role %d was concurrently dropped", oid)
}

// grantee is role for a place where PUBLIC may stand.
func (c *command) grantee(spec *pg.RoleSpec) (types.OID, error) {
	if spec.Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC {
		return catalog.Public, nil
	}
	role, err := c.role(spec)
	if err != nil {
		return 0, err
	}
	return role.OID, nil
}

// eachRole finds the roles of a list in turn.
func (c *command) eachRole(specs []*pg.Node, visit func(*catalog.Role) error) error {
	return each(specs, func(spec *pg.Node) error {
		role, err := c.role(spec.GetRoleSpec())
		if err != nil {
			return err
		}
		return visit(role)
	})
}
