package syscat

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
)

func init() {
	define(pgAuthID, "pg_authid", roleRows)
	define(1261, "pg_auth_members", memberRows)
	define(2964, "pg_db_role_setting", roleSettingRows)
	define(pgDefaultACL, "pg_default_acl", defaultACLRows)
	define(pgDatabase, "pg_database", databaseRows)
	define(pgNamespace, "pg_namespace", namespaceRows)
	define(1213, "pg_tablespace", func(*snapshot) []tablespaceRow {
		return []tablespaceRow{{
			OID:      defaultTablespace,
			Spcname:  "pg_default",
			Spcowner: superuser,
		}, {OID: globalTablespace, Spcname: "pg_global", Spcowner: superuser}}
	})
}

// Superuser is the name of the role that every server starts with.
const Superuser = "postgres"

const superuser = catalog.FirstRole

type roleRow struct {
	OID                                                                                         oid
	Rolname                                                                                     name
	Rolsuper, Rolinherit, Rolcreaterole, Rolcreatedb, Rolcanlogin, Rolreplication, Rolbypassrls bool
	Rolconnlimit                                                                                int32
	Rolpassword                                                                                 optional
	Rolvaliduntil                                                                               *timestamptz
}

func roleRows(s *snapshot) []roleRow {
	return convert(s.Roles(), func(r *catalog.Role) roleRow {
		return roleRow{
			r.OID, name(r.Name), r.Superuser, r.Inherit, r.CreateRole, r.CreateDB, r.Login, r.Replication, r.BypassRLS,
			r.ConnectionLimit, optional(r.Password), (*timestamptz)(r.ValidUntil),
		}
	})
}

func roleName(c *catalog.Catalog, id oid) (string, bool) {
	return c.RoleName(id), catalog.Get[*catalog.Role](c, id) != nil
}

func roleNamed(c *catalog.Catalog, called string) (oid, error) {
	role, err := c.RoleNamed(called)
	if err != nil {
		return 0, err
	}
	return role.OID, nil
}

type memberRow struct {
	OID, Roleid, Member, Grantor          oid
	AdminOption, InheritOption, SetOption bool
}

func memberRows(s *snapshot) (rows []memberRow) {
	for _, role := range s.Roles() {
		for _, m := range role.MemberOf {
			rows = append(rows, memberRow{m.OID, m.Role, role.OID, m.Grantor, m.Admin, m.Inherit, m.Set})
		}
	}
	return rows
}

type roleSettingRow struct {
	Setdatabase, Setrole oid
	Setconfig            []string
}

func roleSettingRows(s *snapshot) (rows []roleSettingRow) {
	add := func(role oid, all []catalog.Setting) {
		for _, setting := range all {
			if setting.Database != 0 && s.Object(setting.Database) == nil {
				continue
			}
			i := slices.IndexFunc(rows, func(row roleSettingRow) bool { return row.Setrole == role && row.Setdatabase == setting.Database })
			if i < 0 {
				i = len(rows)
				rows = append(rows, roleSettingRow{Setdatabase: setting.Database, Setrole: role})
			}
			rows[i].Setconfig = append(rows[i].Setconfig, setting.Name+"="+setting.Value)
		}
	}
	for _, database := range catalog.Referrers[*catalog.Database](s.Catalog, 0) {
		add(0, database.Settings)
	}
	for _, role := range s.Roles() {
		add(role.OID, role.Settings)
	}
	return rows
}

const pgDefaultACL = 826

type defaultACLRow struct {
	OID, Defaclrole, Defaclnamespace oid
	Defaclobjtype                    char
	Defaclacl                        []aclitem
}

var defaultACLWords = map[catalog.ACLKind]string{
	catalog.OnTable:    "relations",
	catalog.OnSequence: "sequences",
	catalog.OnRoutine:  "functions",
	catalog.OnType:     "types",
	catalog.OnSchema:   "schemas",
}

func describeDefaultACL(c *catalog.Catalog, id oid) (text string) {
	for _, role := range c.Roles() {
		if i := slices.IndexFunc(role.Defaults, func(d catalog.DefaultACL) bool { return d.OID == id }); i >= 0 {
			text = "default privileges on new " + defaultACLWords[role.Defaults[i].Kind] + " belonging to role " + role.Name
			if schema := catalog.Get[*catalog.Schema](c, role.Defaults[i].Scope); schema != nil {
				text += " in schema " + schema.Name
			}
		}
	}
	return text
}

func defaultACLRows(s *snapshot) (rows []defaultACLRow) {
	for _, role := range s.Roles() {
		for _, d := range role.Defaults {
			row := defaultACLRow{OID: d.OID, Defaclrole: role.OID, Defaclobjtype: char(d.Kind), Defaclacl: aclItems(s.Catalog, d.ACL)}
			if d.Kind == catalog.OnSequence {
				row.Defaclobjtype = 'S'
			}
			if schema := catalog.Get[*catalog.Schema](s.Catalog, d.Scope); schema != nil && schema.Scope == s.database {
				row.Defaclnamespace = schema.OID
			} else if d.Scope != s.database {
				continue
			}
			rows = append(rows, row)
		}
	}
	return rows
}

const (
	defaultTablespace = 1663
	globalTablespace  = 1664
	utf8Encoding      = 6
)

var tablespaces = map[string]oid{"pg_default": defaultTablespace, "pg_global": globalTablespace}

type tablespaceRow struct {
	OID        oid
	Spcname    name
	Spcowner   oid
	Spcacl     []aclitem
	Spcoptions []string
}

type databaseRow struct {
	OID                                       oid
	Datname                                   name
	Datdba                                    oid
	Encoding                                  int32
	Datlocprovider                            char
	Datistemplate, Datallowconn               bool
	Datconnlimit                              int32
	Datfrozenxid                              func(Session) xid
	Datminmxid                                xid
	Dattablespace                             oid
	Datcollate, Datctype                      string
	Daticulocale, Daticurules, Datcollversion optional
	Datacl                                    []aclitem
}

func databaseRows(s *snapshot) []databaseRow {
	return convert(catalog.Referrers[*catalog.Database](s.Catalog, 0), func(d *catalog.Database) databaseRow {
		return databaseRow{
			OID: d.OID, Datname: name(d.Name), Datdba: s.OwnerOf(d), Encoding: utf8Encoding, Datlocprovider: providerOf(d.LocaleSpec), Datallowconn: true,
			Datconnlimit: -1, Dattablespace: defaultTablespace, Datcollate: cmp.Or(d.Collate, "C"), Datctype: cmp.Or(d.Ctype, "C"),
			Daticulocale: optional(d.ICU), Datacl: s.aclOf(d), Datfrozenxid: frozenID, Datminmxid: firstMultiXact,
		}
	})
}

type namespaceRow struct {
	OID      oid
	Nspname  name
	Nspowner oid
	Nspacl   []aclitem
}

func namespaceRows(s *snapshot) []namespaceRow {
	return convert(every[*catalog.Schema](s), func(schema *catalog.Schema) namespaceRow {
		return namespaceRow{schema.OID, name(schema.Name), s.OwnerOf(schema), s.aclOf(schema)}
	})
}
