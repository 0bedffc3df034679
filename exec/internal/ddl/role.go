package ddl

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/scram"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// roleLock keeps out every other change to a role.
const roleLock = txn.ShareUpdateExclusive

// roleFlags finds the attributes that are on or off, by the parser's names for them.
func roleFlags(r *catalog.Role) map[string]*bool {
	return map[string]*bool{
		"superuser": &r.Superuser, "inherit": &r.Inherit, "createrole": &r.CreateRole, "createdb": &r.CreateDB,
		"canlogin": &r.Login, "isreplication": &r.Replication, "bypassrls": &r.BypassRLS,
	}
}

func (c *command) claimRole(name string) error {
	if strings.HasPrefix(name, "pg_") {
		return errReservedRole(name)
	}
	_, err := c.claimOr(0, catalog.ClassRole, name, false, pgerr.New(pgerr.DuplicateObject, `role "%s" already exists`, name))
	return err
}

func errReservedRole(name string) error {
	return pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, name).WithDetail(`Role names starting with "pg_" are reserved.`)
}

// mayManage returns the rule for changing another role: CREATEROLE, and the ADMIN option on it.
func (c *command) mayManage(verb string) func(catalog.Object) error {
	return func(o catalog.Object) error {
		switch names, role := c.Names(), o.(*catalog.Role); {
		case role.BuiltIn() && role.OID != catalog.FirstRole && verb != "drop":
			return errReservedRole(role.Name)
		case names.IsSuperuser():
		case role.Superuser:
			return errDenied("permission denied to %s role", verb).WithDetail("That takes the SUPERUSER attribute, as the role has it.")
		case !names.Attributes().CreateRole || names.Administrator(role.OID) == 0:
			return errDenied("permission denied to %s role", verb).
				WithDetail(`That takes the CREATEROLE attribute and the ADMIN option on role "%s".`, role.Name)
		}
		return nil
	}
}

// mayAlterOwn is mayManage for what a role may change in itself.
func (c *command) mayAlterOwn(o catalog.Object) error {
	if o.Head().OID == c.Names().Role && !strings.HasPrefix(o.Head().Name, "pg_") {
		return nil
	}
	return c.mayManage("alter")(o)
}

// setAttributes applies options to a role that is not in the catalog in this form yet.
func (c *command) setAttributes(role *catalog.Role, options map[string]*pg.DefElem, verb string) error {
	own := roleFlags(c.Names().Attributes())
	for name, flag := range roleFlags(role) {
		if options[name] == nil {
			continue
		}
		*flag = options[name].Arg.GetBoolean().GetBoolval()
		if name != "inherit" && name != "canlogin" && (*flag || verb == "alter") && !*own[name] && !c.Names().IsSuperuser() {
			return errDenied("permission denied to %s role", verb).
				WithDetail("Only a role that has the %s attribute may give or take it.", strings.ToUpper(strings.TrimPrefix(name, "is")))
		}
	}
	if role.OID == catalog.FirstRole && !role.Superuser {
		return errFeature("permission denied to alter role").WithDetail("The bootstrap user must have the SUPERUSER attribute.")
	}
	if option := options["connectionlimit"]; option != nil {
		if role.ConnectionLimit = option.Arg.GetInteger().GetIval(); role.ConnectionLimit < -1 {
			return errParameter("invalid connection limit: %d", role.ConnectionLimit)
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
		return c.setPassword(role, option)
	}
	return nil
}

var md5Hash = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

func (c *command) setPassword(role *catalog.Role, option *pg.DefElem) error {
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

func (c *command) createRole(stmt *pg.CreateRoleStmt) error {
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	creator := c.Names()
	if !creator.IsSuperuser() && !creator.Attributes().CreateRole {
		return errDenied("permission denied to create role").WithDetail("That takes the CREATEROLE attribute.")
	}
	role := &catalog.Role{Header: catalog.Header{OID: c.newOID(), Name: stmt.Role}, Inherit: true, ConnectionLimit: -1}
	role.Login = stmt.StmtType == pg.RoleStmtType_ROLESTMT_USER
	if err := cmp.Or(c.setAttributes(role, options, "create"), c.claimRole(stmt.Role)); err != nil {
		return err
	}
	c.Put(role)
	if !creator.IsSuperuser() {
		err := c.editMemberships(creator.Role, func(all []catalog.Membership) []catalog.Membership {
			return append(all, catalog.Membership{OID: c.newOID(), Role: role.OID, Grantor: catalog.FirstRole, Admin: true})
		})
		if err != nil {
			return err
		}
	}
	listed := func(name string) []*pg.Node { return options[name].GetArg().GetList().GetItems() }
	return cmp.Or(
		c.eachRole(listed("addroleto"), func(group *catalog.Role) error { return c.addMember(group, role, membershipChange{}) }),
		c.eachRole(listed("rolemembers"), func(member *catalog.Role) error { return c.addMember(role, member, membershipChange{}) }),
		c.eachRole(listed("adminmembers"), func(member *catalog.Role) error {
			return c.addMember(role, member, membershipChange{options: map[string]bool{"admin": true}})
		}))
}

func (c *command) alterRole(stmt *pg.AlterRoleStmt) error {
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	if members := options["rolemembers"]; members != nil { // ALTER GROUP
		group, err := c.role(stmt.Role)
		if err != nil {
			return err
		}
		change := map[bool]func(group, member *catalog.Role, how membershipChange) error{true: c.addMember, false: c.removeMember}[stmt.Action > 0]
		return c.eachRole(members.Arg.GetList().Items, func(member *catalog.Role) error {
			return change(group, member, membershipChange{})
		})
	}
	permit := c.mayManage("alter")
	if len(options) == 1 && options["password"] != nil {
		permit = c.mayAlterOwn
	}
	role, err := c.lockRole(stmt.Role, roleLock, permit)
	if err != nil {
		return err
	}
	changed := *role
	if err = c.setAttributes(&changed, options, "alter"); err == nil {
		c.Put(&changed)
	}
	return err
}

func (c *command) renameRole(from, to string) error {
	role, err := c.lockRole(namedRole(from), txn.AccessExclusive, c.mayManage("rename"))
	switch {
	case err != nil:
		return err
	case from == c.Identity().SessionUser:
		return errFeature("session user cannot be renamed")
	case role.OID == c.Names().Role:
		return errFeature("current user cannot be renamed")
	}
	if err := c.claimRole(to); err != nil {
		return err
	}
	edit(c, role, func(r *catalog.Role) { r.Name = to })
	return c.eachLocked(func(o catalog.Object) bool { return isMappingFor(o, role) }, func(o catalog.Object) error {
		c.forget(edit(c, o.(*catalog.UserMapping), func(m *catalog.UserMapping) { m.Name = to }))
		return nil
	})
}

func isMappingFor(o catalog.Object, role *catalog.Role) bool {
	return o.Class() == catalog.ClassUserMapping && o.Head().Name == role.Name
}

// changedSettings applies SET or RESET to the settings that sessions start with in a database, or with 0 in all.
func (c *command) changedSettings(old []catalog.Setting, database types.OID, stmt *pg.VariableSetStmt) ([]catalog.Setting, error) {
	name := stmt.Name
	if definition, known := settings.Lookup(name); known {
		name = definition.Name
	}
	if err := c.MaySet(name); err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(slices.Clone(old), func(s catalog.Setting) bool {
		return c.MaySet(s.Name) == nil && s.Database == database && (s.Name == name || stmt.Kind == pg.VariableSetKind_VAR_RESET_ALL)
	})
	switch stmt.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE, pg.VariableSetKind_VAR_SET_CURRENT:
		value, err := c.SettingValue(stmt)
		return append(kept, catalog.Setting{Database: database, Name: name, Value: value}), err
	case pg.VariableSetKind_VAR_SET_MULTI:
		return nil, pgerr.Unsupported("storing SET %s", name)
	}
	return kept, nil
}

func (c *command) alterDatabaseSetting(name string, stmt *pg.VariableSetStmt) error {
	database, err := lockNamed[*catalog.Database](c, 0, name, txn.ShareUpdateExclusive, errNoDatabase(name))
	if err == nil {
		edit(c, database, func(d *catalog.Database) { d.Settings, err = c.changedSettings(d.Settings, d.OID, stmt) })
	}
	return err
}

func (c *command) alterRoleSetting(stmt *pg.AlterRoleSetStmt) error {
	var scope types.OID
	switch database := catalog.Find[*catalog.Database](c.catalog(), 0, stmt.Database); {
	case stmt.Role == nil && stmt.Database == "":
		return pgerr.Unsupported("ALTER ROLE ALL without IN DATABASE")
	case stmt.Role == nil:
		return c.alterDatabaseSetting(stmt.Database, stmt.Setstmt)
	case database != nil:
		scope = database.OID
	case stmt.Database != "":
		return errNoDatabase(stmt.Database)
	}
	role, err := c.lockRole(stmt.Role, roleLock, c.mayAlterOwn)
	if err == nil {
		edit(c, role, func(r *catalog.Role) { r.Settings, err = c.changedSettings(r.Settings, scope, stmt.Setstmt) })
	}
	return err
}

func (c *command) dropRoles(stmt *pg.DropRoleStmt) error {
	return each(stmt.Roles, func(node *pg.Node) error {
		spec := node.GetRoleSpec()
		if spec.Roletype != pg.RoleSpecType_ROLESPEC_CSTRING {
			return errParameter("cannot use special role specifier in DROP ROLE")
		}
		role, err := c.lockRole(spec, txn.AccessExclusive, c.mayManage("drop"))
		switch {
		case err != nil:
			return c.skipIf(stmt.MissingOk && isMissing(err), pgerr.From(err))
		case role.OID == c.Names().Role:
			return pgerr.New(pgerr.ObjectInUse, "current user cannot be dropped")
		case role.Name == c.Identity().SessionUser:
			return pgerr.New(pgerr.ObjectInUse, "session user cannot be dropped")
		case role.BuiltIn():
			return pgerr.New(pgerr.DependentObjectsStillExist,
				"cannot drop role %s because it is required by the database system", role.Name)
		}
		if err := c.dropMemberships(func(m catalog.Membership) bool { return m.Role == role.OID }); err != nil {
			return err
		}
		if ties := c.tiesTo(role); len(ties) > 0 {
			return pgerr.New(pgerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, role.Name).
				WithDetail("%s", strings.Join(ties, "\n"))
		}
		c.Delete(role.OID)
		return nil
	})
}

// tiesTo describes what keeps a role from being dropped.
func (c *command) tiesTo(role *catalog.Role) (ties []string) {
	for _, o := range c.allObjects() {
		var tie string
		switch described := func() string { return c.describe(depend.Whole(o)) }; {
		case c.belongsTo(o, role):
			tie = "owner of " + described()
		case grantsMention(o, role.OID):
			tie = "privileges for " + described()
		}
		if database := c.databaseOf(o); tie != "" && database != nil && database.OID != c.Names().Database {
			tie = "objects in database " + database.Name
		}
		if other, ok := o.(*catalog.Role); ok {
			if slices.ContainsFunc(other.MemberOf, func(m catalog.Membership) bool { return m.Grantor == role.OID }) && other != role {
				tie = "privileges for membership of role " + other.Name
			}
			if slices.ContainsFunc(other.Defaults, func(d catalog.DefaultACL) bool {
				return c.catalog().Object(d.Scope) != nil && (other.OID == role.OID || d.ACL.Mentions(role.OID))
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
