// Package roles creates, changes and drops roles, their memberships and their settings.
package roles

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/scram"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// ChangeLock keeps out every other change to a role.
const ChangeLock = txn.ShareUpdateExclusive

// roleFlags finds the attributes that are on or off, by the parser's names for them.
func roleFlags(r *catalog.Role) map[string]*bool {
	return map[string]*bool{
		"superuser": &r.Superuser, "inherit": &r.Inherit, "createrole": &r.CreateRole, "createdb": &r.CreateDB,
		"canlogin": &r.Login, "isreplication": &r.Replication, "bypassrls": &r.BypassRLS,
	}
}

func claimRole(c *command.Command, name string) error {
	if strings.HasPrefix(name, "pg_") {
		return errReservedRole(name)
	}
	_, err := c.ClaimOr(0, catalog.ClassRole, name, false, pgerr.New(pgerr.DuplicateObject, `role "%s" already exists`, name))
	return err
}

func errReservedRole(name string) error {
	return pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, name).WithDetail(`Role names starting with "pg_" are reserved.`)
}

// MayManage returns the rule for changing another role: CREATEROLE, and the ADMIN option on it.
func MayManage(c *command.Command, verb string) func(catalog.Object) error {
	return func(o catalog.Object) error {
		switch names, role := c.Names(), o.(*catalog.Role); {
		case role.BuiltIn() && role.OID != catalog.FirstRole && verb != "drop":
			return errReservedRole(role.Name)
		case names.IsSuperuser():
		case role.Superuser:
			return command.ErrDenied("permission denied to %s role", verb).WithDetail("That takes the SUPERUSER attribute, as the role has it.")
		case !names.Attributes().CreateRole || names.Administrator(role.OID) == 0:
			return command.ErrDenied("permission denied to %s role", verb).
				WithDetail(`That takes the CREATEROLE attribute and the ADMIN option on role "%s".`, role.Name)
		}
		return nil
	}
}

// mayAlterOwn is MayManage for what a role may change in itself.
func mayAlterOwn(c *command.Command, o catalog.Object) error {
	if o.Head().OID == c.Names().Role && !strings.HasPrefix(o.Head().Name, "pg_") {
		return nil
	}
	return MayManage(c, "alter")(o)
}

// setAttributes applies options to a role that is not in the catalog in this form yet.
func setAttributes(c *command.Command, role *catalog.Role, options map[string]*pg.DefElem, verb string) error {
	own := roleFlags(c.Names().Attributes())
	for name, flag := range roleFlags(role) {
		if options[name] == nil {
			continue
		}
		*flag = options[name].Arg.GetBoolean().GetBoolval()
		if name != "inherit" && name != "canlogin" && (*flag || verb == "alter") && !*own[name] && !c.Names().IsSuperuser() {
			return command.ErrDenied("permission denied to %s role", verb).
				WithDetail("Only a role that has the %s attribute may give or take it.", strings.ToUpper(strings.TrimPrefix(name, "is")))
		}
	}
	if role.OID == catalog.FirstRole && !role.Superuser {
		return command.ErrFeature("permission denied to alter role").WithDetail("The bootstrap user must have the SUPERUSER attribute.")
	}
	if option := options["connectionlimit"]; option != nil {
		if role.ConnectionLimit = option.Arg.GetInteger().GetIval(); role.ConnectionLimit < -1 {
			return command.ErrParameter("invalid connection limit: %d", role.ConnectionLimit)
		}
	}
	if option := options["validUntil"]; option != nil {
		until, err := types.Timestamptz.ParseText([]byte(syntax.OptionText(option)), c.Format())
		if err != nil {
			return err
		}
		role.ValidUntil = &until.Word
	}
	if option := options["password"]; option != nil {
		return setPassword(c, role, option)
	}
	return nil
}

var md5Hash = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

func setPassword(c *command.Command, role *catalog.Role, option *pg.DefElem) error {
	password := syntax.OptionText(option)
	switch _, hashed := scram.ParseVerifier(password); {
	case md5Hash.MatchString(password):
		return pgerr.Unsupported("a password that is an MD5 hash")
	case password == "" && option.Arg != nil:
		c.Notice(pgerr.Notice("empty string is not a valid password, clearing password"))
	case password != "" && !hashed:
		password = scram.NewVerifier(password).String()
	}
	role.Password = password
	return nil
}

// Create runs CREATE ROLE.
func Create(c *command.Command, stmt *pg.CreateRoleStmt) error {
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	creator := c.Names()
	if !creator.IsSuperuser() && !creator.Attributes().CreateRole {
		return command.ErrDenied("permission denied to create role").WithDetail("That takes the CREATEROLE attribute.")
	}
	role := &catalog.Role{Header: catalog.Header{OID: c.NewOID(), Name: stmt.Role}, Inherit: true, ConnectionLimit: -1}
	role.Login = stmt.StmtType == pg.RoleStmtType_ROLESTMT_USER
	if err := cmp.Or(setAttributes(c, role, options, "create"), claimRole(c, stmt.Role)); err != nil {
		return err
	}
	c.Put(role)
	if !creator.IsSuperuser() {
		err := editMemberships(c, creator.Role, func(all []catalog.Membership) []catalog.Membership {
			return append(all, catalog.Membership{OID: c.NewOID(), Role: role.OID, Grantor: catalog.FirstRole, Admin: true})
		})
		if err != nil {
			return err
		}
	}
	listed := func(name string) []*pg.Node { return options[name].GetArg().GetList().GetItems() }
	return cmp.Or(
		Each(c, listed("addroleto"), func(group *catalog.Role) error { return addMember(c, group, role, membershipChange{}) }),
		Each(c, listed("rolemembers"), func(member *catalog.Role) error { return addMember(c, role, member, membershipChange{}) }),
		Each(c, listed("adminmembers"), func(member *catalog.Role) error {
			return addMember(c, role, member, membershipChange{options: map[string]bool{"admin": true}})
		}))
}

// Alter runs ALTER ROLE and ALTER GROUP.
func Alter(c *command.Command, stmt *pg.AlterRoleStmt) error {
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	if members := options["rolemembers"]; members != nil { // ALTER GROUP
		group, err := Pin(c, stmt.Role)
		if err != nil {
			return err
		}
		change := removeMember
		if stmt.Action > 0 {
			change = addMember
		}
		return Each(c, members.Arg.GetList().Items, func(member *catalog.Role) error {
			return change(c, group, member, membershipChange{})
		})
	}
	permit := MayManage(c, "alter")
	if len(options) == 1 && options["password"] != nil {
		permit = func(o catalog.Object) error { return mayAlterOwn(c, o) }
	}
	role, err := Lock(c, stmt.Role, ChangeLock, permit)
	if err != nil {
		return err
	}
	changed := *role
	if err = setAttributes(c, &changed, options, "alter"); err == nil {
		c.Put(&changed)
	}
	return err
}

// Rename runs ALTER ROLE RENAME.
func Rename(c *command.Command, from, to string) error {
	role, err := Lock(c, Named(from), txn.AccessExclusive, MayManage(c, "rename"))
	switch {
	case err != nil:
		return err
	case from == c.Identity().SessionUser:
		return command.ErrFeature("session user cannot be renamed")
	case role.OID == c.Names().Role:
		return command.ErrFeature("current user cannot be renamed")
	}
	if err := claimRole(c, to); err != nil {
		return err
	}
	command.Edit(c, role, func(r *catalog.Role) { r.Name = to })
	return c.EachLocked(func(o catalog.Object) bool { return IsMappingFor(o, role) }, func(o catalog.Object) error {
		c.ForgetRemote(command.Edit(c, o.(*catalog.UserMapping), func(m *catalog.UserMapping) { m.Name = to }))
		return nil
	})
}

// Drop runs DROP ROLE.
func Drop(c *command.Command, stmt *pg.DropRoleStmt) error {
	return command.Each(stmt.Roles, func(node *pg.Node) error {
		spec := node.GetRoleSpec()
		if spec.Roletype != pg.RoleSpecType_ROLESPEC_CSTRING {
			return command.ErrParameter("cannot use special role specifier in DROP ROLE")
		}
		role, err := Lock(c, spec, txn.AccessExclusive, MayManage(c, "drop"))
		switch {
		case err != nil:
			return c.SkipIf(stmt.MissingOk && command.IsMissing(err), pgerr.From(err))
		case role.OID == c.Names().Role:
			return pgerr.New(pgerr.ObjectInUse, "current user cannot be dropped")
		case role.Name == c.Identity().SessionUser:
			return pgerr.New(pgerr.ObjectInUse, "session user cannot be dropped")
		case role.BuiltIn():
			return pgerr.New(pgerr.DependentObjectsStillExist,
				"cannot drop role %s because it is required by the database system", role.Name)
		}
		if err := DropMemberships(c, func(m catalog.Membership) bool { return m.Role == role.OID }); err != nil {
			return err
		}
		ties, largeObjects := tiesTo(c, role), 0
		if err := c.LargeObjects().Involving(role.OID, func(_, _ types.OID) { largeObjects++ }); err != nil {
			return err
		} else if largeObjects > 0 {
			ties = append(ties, fmt.Sprintf("owner of, or privileges for, %d of the large objects", largeObjects))
		}
		if len(ties) > 0 {
			return pgerr.New(pgerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, role.Name).
				WithDetail("%s", strings.Join(ties, "\n"))
		}
		c.Delete(role.OID)
		return nil
	})
}

// MayMakeDatabase fails unless the current role has CREATEDB. verb says what it is about to do.
func MayMakeDatabase(c *command.Command, verb string) error {
	if names := c.Names(); !names.IsSuperuser() && !names.Attributes().CreateDB {
		return command.ErrDenied("permission denied to %s database", verb)
	}
	return nil
}
