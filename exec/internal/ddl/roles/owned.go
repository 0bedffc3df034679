package roles

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// GrantsMention reports whether a role gave or holds a privilege on an object or on one of its columns.
func GrantsMention(o catalog.Object, role types.OID) bool {
	for column, acl := range o.Head().ColumnACLs {
		if acl.Mentions(role) && o.(*catalog.Table).PositionOf(column) >= 0 {
			return true
		}
	}
	return o.Head().ACL.Mentions(role)
}

// IsTarget reports whether an object is a policy for a role.
func IsTarget(o catalog.Object, role types.OID) bool {
	policy, ok := o.(*catalog.Policy)
	return ok && slices.Contains(policy.Roles, role)
}

// BelongsTo reports whether a role owns an object in its own right, and not as a part of another.
func BelongsTo(c *command.Command, o catalog.Object, role *catalog.Role) bool {
	kind, _ := catalog.Guard(o)
	owned := kind != 0 || slices.Contains([]catalog.Class{
		catalog.ClassStatistics, catalog.ClassOperator, catalog.ClassOperatorClass, catalog.ClassEventTrigger, catalog.ClassPublication,
	}, o.Class())
	return owned && c.Catalog().OwnerOf(o) == role.OID || IsMappingFor(o, role)
}

// DatabaseOf returns the database that an object is within, or nil.
func DatabaseOf(c *command.Command, o catalog.Object) *catalog.Database {
	for o != nil {
		o = c.Catalog().Object(o.Head().Scope)
		if database, ok := o.(*catalog.Database); ok {
			return database
		}
	}
	return nil
}

// IsMappingFor reports whether an object is one of a role's user mappings.
func IsMappingFor(o catalog.Object, role *catalog.Role) bool {
	return o.Class() == catalog.ClassUserMapping && o.Head().Name == role.Name
}

// tiesTo describes what keeps a role from being dropped.
func tiesTo(c *command.Command, role *catalog.Role) (ties []string) {
	for _, o := range c.AllObjects() {
		var tie string
		switch described := func() string { return c.Describe(depend.Whole(o)) }; {
		case BelongsTo(c, o, role):
			tie = "owner of " + described()
		case IsTarget(o, role.OID):
			tie = "target of " + described()
		case GrantsMention(o, role.OID):
			tie = "privileges for " + described()
		}
		if database := DatabaseOf(c, o); tie != "" && database != nil && database.OID != c.Names().Database {
			tie = "objects in database " + database.Name
		}
		if other, ok := o.(*catalog.Role); ok {
			if slices.ContainsFunc(other.MemberOf, func(m catalog.Membership) bool { return m.Grantor == role.OID }) && other != role {
				tie = "privileges for membership of role " + other.Name
			}
			if slices.ContainsFunc(other.Defaults, func(d catalog.DefaultACL) bool {
				return c.Catalog().Object(d.Scope) != nil && (other.OID == role.OID || d.ACL.Mentions(role.OID))
			}) {
				tie = "default privileges on new objects belonging to role " + other.Name
			}
		}
		if tie != "" && !slices.Contains(ties, tie) {
			ties = append(ties, tie)
		}
	}
	return ties
}
