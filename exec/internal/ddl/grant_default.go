package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Put gives a new object the privileges that its owner has arranged for.
func (c *command) Put(object catalog.Object) {
	h := object.Head()
	if kind, _ := catalog.Guard(object); kind != 0 && h.ACL == nil && c.catalog().Object(h.OID) == nil {
		owner := c.Names().As(c.catalog().OwnerOf(object)).Attributes()
		acl := defaultsIn(owner, c.Names().Database, kind, kind.Initial(owner.OID))
		for _, grant := range defaultsIn(owner, h.Scope, kind, nil) {
			acl = acl.With(grant)
		}
		if !sameGrants(acl, kind.Initial(owner.OID)) {
			h.ACL = sortedGrants(acl)
		}
	}
	c.Session.Put(object)
}

func defaultsIn(role *catalog.Role, scope types.OID, kind catalog.ACLKind, otherwise catalog.ACL) catalog.ACL {
	for _, d := range role.Defaults {
		if d.Scope == scope && d.Kind == kind {
			return d.ACL
		}
	}
	return otherwise
}

func sortedGrants(acl catalog.ACL) catalog.ACL {
	acl = append(catalog.ACL{}, acl...)
	slices.SortFunc(acl, func(a, b catalog.Grant) int { return cmp.Compare(a.Grantee, b.Grantee) })
	return acl
}

func sameGrants(a, b catalog.ACL) bool { return slices.Equal(sortedGrants(a), sortedGrants(b)) }

func (c *command) alterDefaultPrivileges(stmt *pg.AlterDefaultPrivilegesStmt) error {
	options, repeated := syntax.OptionsByName(stmt.Options)
	g, err := c.readGrant(stmt.Action)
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
		schema, err := c.lockSchema(name, txn.AccessShare)
		if err != nil {
			return err
		}
		scopes = append(scopes[:i], schema.OID)
	}
	specs := options["roles"].GetArg().GetList().GetItems()
	if specs == nil {
		specs = []*pg.Node{{Node: &pg.Node_RoleSpec{RoleSpec: namedRole(c.Names().User)}}}
	}
	return c.eachRole(specs, func(role *catalog.Role) error {
		if !c.Names().Inherits(role.OID) {
			return errDenied("permission denied to change default privileges")
		}
		return each(scopes, func(scope types.OID) error {
			return c.editDefaults(role.OID, scope, g.kind, func(acl catalog.ACL) catalog.ACL {
				return g.applyTo(acl, role.OID, g.whole&g.kind.All())
			})
		})
	})
}

// editDefaults changes a role's default privileges. With a nil result, or one that makes no difference, none are kept.
func (c *command) editDefaults(owner, scope types.OID, kind catalog.ACLKind, change func(catalog.ACL) catalog.ACL) error {
	if err := c.lock(owner, roleLock); err != nil {
		return err
	}
	var initial catalog.ACL
	if scope == c.Names().Database {
		initial = kind.Initial(owner)
	}
	if role := catalog.Get[*catalog.Role](c.catalog(), owner); role != nil {
		edit(c, role, func(r *catalog.Role) {
			acl := change(defaultsIn(r, scope, kind, initial))
			r.Defaults = slices.DeleteFunc(slices.Clone(r.Defaults), func(d catalog.DefaultACL) bool {
				return d.Scope == scope && d.Kind == kind
			})
			if acl != nil && !sameGrants(acl, initial) {
				r.Defaults = append(r.Defaults, catalog.DefaultACL{OID: c.newOID(), Scope: scope, Kind: kind, ACL: sortedGrants(acl)})
			}
		})
	}
	return nil
}

// dropDefaults removes, in the current database, a role's default privileges and its part in those of others.
func (c *command) dropDefaults(role types.OID) error {
	return each(c.catalog().Roles(), func(owner *catalog.Role) error {
		return each(owner.Defaults, func(d catalog.DefaultACL) error {
			scope := c.catalog().Object(d.Scope)
			here := d.Scope == c.Names().Database || scope != nil && scope.Head().Scope == c.Names().Database
			if !here || owner.OID != role && !d.ACL.Mentions(role) {
				return nil
			}
			return c.editDefaults(owner.OID, d.Scope, d.Kind, func(acl catalog.ACL) catalog.ACL {
				if owner.OID == role {
					return nil
				}
				return withoutRole(acl, role)
			})
		})
	})
}
