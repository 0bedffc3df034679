package roles

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// membershipChange is the rest of a GRANT or a REVOKE of a role.
type membershipChange struct {
	// options has those of admin, inherit and set that were given.
	options map[string]bool
	grantor *pg.RoleSpec
	cascade bool
}

func (how membershipChange) applyTo(m *catalog.Membership) {
	for name, flag := range map[string]*bool{"admin": &m.Admin, "inherit": &m.Inherit, "set": &m.Set} {
		if on, given := how.options[name]; given {
			*flag = on
		}
	}
}

// Grant runs GRANT and REVOKE of roles.
func Grant(c *command.Command, stmt *pg.GrantRoleStmt) error {
	how := membershipChange{options: map[string]bool{}, grantor: stmt.Grantor, cascade: stmt.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, node := range stmt.Opt {
		option := node.GetDefElem()
		if !slices.Contains([]string{"admin", "inherit", "set"}, option.Defname) {
			return command.ErrSyntax(`unrecognized role option "%s"`, option.Defname).At(option.Location)
		}
		how.options[option.Defname] = option.Arg.GetBoolean().GetBoolval()
	}
	return command.Each(stmt.GrantedRoles, func(node *pg.Node) error {
		if len(node.GetAccessPriv().Cols) > 0 {
			return pgerr.New(pgerr.InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE")
		}
		group, err := Pin(c, Named(node.GetAccessPriv().PrivName))
		if err != nil {
			return err
		}
		return Each(c, stmt.GranteeRoles, func(member *catalog.Role) error {
			if stmt.IsGrant {
				return addMember(c, group, member, how)
			}
			return removeMember(c, group, member, how)
		})
	})
}

// membershipGrantor returns the role in whose name a group is granted or revoked.
// Such changes go one at a time, or two of them could close a circle.
func membershipGrantor(c *command.Command, group *catalog.Role, how membershipChange, verb string) (types.OID, error) {
	names := c.Names()
	grantor := names.Administrator(group.OID)
	if grantor == 0 || group.Superuser && !names.IsSuperuser() {
		return 0, command.ErrDenied(`permission denied to %s role "%s"`, verb, group.Name).
			WithDetail("That takes the ADMIN option on it, or for a superuser the SUPERUSER attribute.")
	}
	if how.grantor != nil {
		named, err := Pin(c, how.grantor)
		if err != nil {
			return 0, err
		}
		if grantor = named.OID; !names.Inherits(grantor) || verb == "grant" && names.As(grantor).Administrator(group.OID) == 0 {
			return 0, command.ErrDenied(`permission denied to %s privileges as role "%s"`, verb, named.Name)
		}
	}
	_, err := c.Txn().Lock(c.Context(), command.NameTag(catalog.Name{Namespace: catalog.ClassRole.Namespace()}), txn.Exclusive, true)
	return grantor, err
}

// editMemberships changes a copy of the list of what a role is a member of.
func editMemberships(c *command.Command, member types.OID, change func([]catalog.Membership) []catalog.Membership) error {
	err := c.Lock(member, ChangeLock)
	if role := catalog.Get[*catalog.Role](c.Catalog(), member); err == nil && role != nil {
		command.Edit(c, role, func(r *catalog.Role) { r.MemberOf = change(slices.Clone(r.MemberOf)) })
	}
	return err
}

// DropMemberships removes those of any role that match.
func DropMemberships(c *command.Command, match func(catalog.Membership) bool) error {
	return command.Each(c.Catalog().Roles(), func(role *catalog.Role) error {
		if !slices.ContainsFunc(role.MemberOf, match) {
			return nil
		}
		return editMemberships(c, role.OID, func(all []catalog.Membership) []catalog.Membership { return slices.DeleteFunc(all, match) })
	})
}

func grantOf(group *catalog.Role, grantor types.OID) func(catalog.Membership) bool {
	return func(m catalog.Membership) bool { return m.Role == group.OID && m.Grantor == grantor }
}

func addMember(c *command.Command, group, member *catalog.Role, how membershipChange) error {
	grantor, err := membershipGrantor(c, group, how, "grant")
	switch {
	case err != nil:
		return err
	case group.OID == catalog.DatabaseOwner:
		return command.ErrFeature(`role "%s" cannot have explicit members`, group.Name)
	case member.OID == catalog.DatabaseOwner:
		return command.ErrFeature(`role "%s" cannot be a member of any role`, member.Name)
	case slices.Contains(c.Names().As(group.OID).Groups(), member.OID):
		return pgerr.New(pgerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, group.Name, member.Name)
	case how.options["admin"] && member.OID == grantor && grantor != catalog.FirstRole:
		return pgerr.New(pgerr.InvalidGrantOperation, "ADMIN option cannot be granted back to your own grantor")
	}
	return editMemberships(c, member.OID, func(all []catalog.Membership) []catalog.Membership {
		i := slices.IndexFunc(all, grantOf(group, grantor))
		if i < 0 {
			m := catalog.Membership{OID: c.NewOID(), Role: group.OID, Grantor: grantor, Inherit: member.Inherit, Set: true}
			how.applyTo(&m)
			return append(all, m)
		}
		before := all[i]
		how.applyTo(&all[i])
		if all[i] == before {
			c.Notice(pgerr.Notice(`role "%s" has already been granted membership in role "%s" by role "%s"`, member.Name, group.Name, c.Catalog().RoleName(grantor)))
		}
		return all
	})
}

func removeMember(c *command.Command, group, member *catalog.Role, how membershipChange) error {
	grantor, err := membershipGrantor(c, group, how, "revoke")
	if err != nil {
		return err
	}
	err = editMemberships(c, member.OID, func(all []catalog.Membership) []catalog.Membership {
		switch i := slices.IndexFunc(all, grantOf(group, grantor)); {
		case i < 0:
			c.Warn(pgerr.Warning, `role "%s" has not been granted membership in role "%s" by role "%s"`,
				member.Name, group.Name, c.Catalog().RoleName(grantor))
		case len(how.options) > 0:
			how.applyTo(&all[i])
		default:
			return slices.Delete(all, i, i+1)
		}
		return all
	})
	// What was granted on the strength of an ADMIN option goes with it.
	orphaned := func(m catalog.Membership) bool {
		return m.Role == group.OID && c.Names().As(m.Grantor).Administrator(group.OID) == 0
	}
	for err == nil && slices.ContainsFunc(c.Catalog().Roles(), func(r *catalog.Role) bool { return slices.ContainsFunc(r.MemberOf, orphaned) }) {
		if !how.cascade {
			return ErrDependentPrivileges
		}
		err = DropMemberships(c, orphaned)
	}
	return err
}

// ErrDependentPrivileges refuses a REVOKE that needs CASCADE.
var ErrDependentPrivileges = pgerr.New(pgerr.DependentObjectsStillExist, "dependent privileges exist").
	WithHint("Use CASCADE to revoke them too.")
