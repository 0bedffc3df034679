package privileges

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// AlterDefault runs ALTER DEFAULT PRIVILEGES.
func AlterDefault(c *command.Command, stmt *pg.AlterDefaultPrivilegesStmt) error {
	options, repeated := syntax.OptionsByName(stmt.Options)
	g, err := readGrant(c, stmt.Action)
	switch err = cmp.Or(repeated, err); {
	case err != nil:
		return err
	case len(g.onColumns) > 0:
		return errGrant("default privileges cannot be set for columns")
	case g.kind == catalog.OnSchema && options["schemas"] != nil:
		return errGrant("cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
	}
	scopes := []types.OID{c.Names().Database}
	for i, name := range syntax.Strings(options["schemas"].GetArg().GetList().GetItems()) {
		schema, err := c.LockSchema(name, txn.AccessShare)
		if err != nil {
			return err
		}
		scopes = append(scopes[:i], schema.OID)
	}
	specs := options["roles"].GetArg().GetList().GetItems()
	if specs == nil {
		specs = []*pg.Node{{Node: &pg.Node_RoleSpec{RoleSpec: roles.Named(c.Names().User)}}}
	}
	return roles.Each(c, specs, func(role *catalog.Role) error {
		if !c.Names().Inherits(role.OID) {
			return command.ErrDenied("permission denied to change default privileges")
		}
		return command.Each(scopes, func(scope types.OID) error {
			return editDefaults(c, role.OID, scope, g.kind, func(acl catalog.ACL) catalog.ACL {
				return g.applyTo(acl, role.OID, g.whole&g.kind.All())
			})
		})
	})
}

// editDefaults changes a role's default privileges. With a nil result, or one that makes no difference, none are kept.
func editDefaults(c *command.Command, owner, scope types.OID, kind catalog.ACLKind, change func(catalog.ACL) catalog.ACL) error {
	if err := c.Lock(owner, roles.ChangeLock); err != nil {
		return err
	}
	var initial catalog.ACL
	if scope == c.Names().Database {
		initial = kind.Initial(owner)
	}
	if role := catalog.Get[*catalog.Role](c.Catalog(), owner); role != nil {
		command.Edit(c, role, func(r *catalog.Role) {
			acl := change(command.DefaultsIn(r, scope, kind, initial))
			r.Defaults = slices.DeleteFunc(slices.Clone(r.Defaults), func(d catalog.DefaultACL) bool {
				return d.Scope == scope && d.Kind == kind
			})
			if acl != nil && !command.SameGrants(acl, initial) {
				r.Defaults = append(r.Defaults, catalog.DefaultACL{OID: c.NewOID(), Scope: scope, Kind: kind, ACL: command.SortedGrants(acl)})
			}
		})
	}
	return nil
}

// dropDefaults removes, in the current database, a role's default privileges and its part in those of others.
func dropDefaults(c *command.Command, role types.OID) error {
	return command.Each(c.Catalog().Roles(), func(owner *catalog.Role) error {
		return command.Each(owner.Defaults, func(d catalog.DefaultACL) error {
			scope := c.Catalog().Object(d.Scope)
			here := d.Scope == c.Names().Database || scope != nil && scope.Head().Scope == c.Names().Database
			if !here || owner.OID != role && !d.ACL.Mentions(role) {
				return nil
			}
			return editDefaults(c, owner.OID, d.Scope, d.Kind, func(acl catalog.ACL) catalog.ACL {
				if owner.OID == role {
					return nil
				}
				return withoutRole(acl, role)
			})
		})
	})
}
