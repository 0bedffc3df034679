package roles

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// NewOwner finds a role that the current one may give objects to.
func NewOwner(c *command.Command, spec *pg.RoleSpec) (*catalog.Role, error) {
	role, err := Pin(c, spec)
	if err == nil && !c.Names().CanBecome(role.OID) {
		err = command.ErrDenied(`must be able to SET ROLE "%s"`, role.Name)
	}
	return role, err
}

// Named returns the parser's way of naming a role.
func Named(name string) *pg.RoleSpec {
	return &pg.RoleSpec{Roletype: pg.RoleSpecType_ROLESPEC_CSTRING, Rolename: name}
}

func find(c *command.Command, spec *pg.RoleSpec) (*catalog.Role, error) {
	name := spec.Rolename
	switch spec.Roletype {
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		name = catalog.PublicUser
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		name = c.Identity().SessionUser
	case pg.RoleSpecType_ROLESPEC_CURRENT_USER, pg.RoleSpecType_ROLESPEC_CURRENT_ROLE:
		name = c.Names().User
	}
	return c.Catalog().RoleNamed(name)
}

// Lock finds a role and locks it, if permit allows.
func Lock(c *command.Command, spec *pg.RoleSpec, mode txn.Mode, permit func(catalog.Object) error) (*catalog.Role, error) {
	object, err := c.Permitting(permit).LockFound(mode, func() (catalog.Object, error) { return find(c, spec) })
	role, _ := object.(*catalog.Role)
	return role, err
}

// Pin finds a role, and keeps it from being dropped.
func Pin(c *command.Command, spec *pg.RoleSpec) (*catalog.Role, error) {
	return Lock(c, spec, txn.AccessShare, command.Anyone)
}

// PinOID keeps a role from being dropped.
func PinOID(c *command.Command, oid types.OID) error {
	if err := c.Lock(oid, txn.AccessShare); err != nil || c.Catalog().Object(oid) != nil {
		return err
	}
	return pgerr.New(pgerr.UndefinedObject, "role %d was concurrently dropped", oid)
}

// Grantee is role for a place where PUBLIC may stand.
func Grantee(c *command.Command, spec *pg.RoleSpec) (types.OID, error) {
	if spec.Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC {
		return catalog.Public, nil
	}
	role, err := Pin(c, spec)
	if err != nil {
		return 0, err
	}
	return role.OID, nil
}

// Each finds the roles of a list in turn.
func Each(c *command.Command, specs []*pg.Node, visit func(*catalog.Role) error) error {
	return command.Each(specs, func(spec *pg.Node) error {
		role, err := Pin(c, spec.GetRoleSpec())
		if err != nil {
			return err
		}
		return visit(role)
	})
}
