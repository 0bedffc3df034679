package catalogs

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	syscat.Define(pgAuthID, "pg_authid", roleRows)
	syscat.Define(1261, "pg_auth_members", memberRows)
	syscat.Define(2964, "pg_db_role_setting", roleSettingRows)
	syscat.Define(pgDefaultACL, "pg_default_acl", defaultACLRows)
	syscat.Define(pgDatabase, "pg_database", databaseRows)
	syscat.Define(pgNamespace, "pg_namespace", namespaceRows)
	syscat.Define(1213, "pg_tablespace", func(*syscat.Snapshot) []tablespaceRow {
		return []tablespaceRow{{
			OID:      defaultTablespace,
			Spcname:  "pg_default",
			Spcowner: SuperuserOID,
		}, {OID: globalTablespace, Spcname: "pg_global", Spcowner: SuperuserOID}}
	})
}

// Superuser is the name of the role that every server starts with.
const Superuser = "postgres"

// SuperuserOID is that role's OID.
const SuperuserOID = catalog.FirstRole

type roleRow struct {
	OID                                                                                         types.OID
	Rolname                                                                                     column.Name
	Rolsuper, Rolinherit, Rolcreaterole, Rolcreatedb, Rolcanlogin, Rolreplication, Rolbypassrls bool
	Rolconnlimit                                                                                int32
	Rolpassword                                                                                 column.Optional
	Rolvaliduntil                                                                               *column.Timestamptz
}

func roleRows(s *syscat.Snapshot) []roleRow {
	return syscat.Convert(s.Roles(), func(r *catalog.Role) roleRow {
		return roleRow{
			r.OID, column.Name(r.Name), r.Superuser, r.Inherit, r.CreateRole, r.CreateDB, r.Login, r.Replication, r.BypassRLS,
			r.ConnectionLimit, column.Optional(r.Password), (*column.Timestamptz)(r.ValidUntil),
		}
	})
}

func roleName(c *catalog.Catalog, id types.OID) (string, bool) {
	return c.RoleName(id), catalog.Get[*catalog.Role](c, id) != nil
}

func roleNamed(c *catalog.Catalog, called string) (types.OID, error) {
	role, err := c.RoleNamed(called)
	if err != nil {
		return 0, err
	}
	return role.OID, nil
}

type memberRow struct {
	OID, Roleid, Member, Grantor          types.OID
	AdminOption, InheritOption, SetOption bool
}

func memberRows(s *syscat.Snapshot) (rows []memberRow) {
	for _, role := range s.Roles() {
		for _, m := range role.MemberOf {
			rows = append(rows, memberRow{m.OID, m.Role, role.OID, m.Grantor, m.Admin, m.Inherit, m.Set})
		}
	}
	return rows
}

type roleSettingRow struct {
	Setdatabase, Setrole types.OID
	Setconfig            []string
}

func roleSettingRows(s *syscat.Snapshot) (rows []roleSettingRow) {
	add := func(role types.OID, all []catalog.Setting) {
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
	OID, Defaclrole, Defaclnamespace types.OID
	Defaclobjtype                    column.Char
	Defaclacl                        []column.ACLItem
}

var defaultACLWords = map[catalog.ACLKind]string{
	catalog.OnTable:    "relations",
	catalog.OnSequence: "sequences",
	catalog.OnRoutine:  "functions",
	catalog.OnType:     "types",
	catalog.OnSchema:   "schemas",
}

func describeDefaultACL(c *catalog.Catalog, id types.OID) (text string) {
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

func defaultACLRows(s *syscat.Snapshot) (rows []defaultACLRow) {
	for _, role := range s.Roles() {
		for _, d := range role.Defaults {
			row := defaultACLRow{OID: d.OID, Defaclrole: role.OID, Defaclobjtype: column.Char(d.Kind), Defaclacl: ACLItems(s.Catalog, d.ACL)}
			if d.Kind == catalog.OnSequence {
				row.Defaclobjtype = 'S'
			}
			if schema := catalog.Get[*catalog.Schema](s.Catalog, d.Scope); schema != nil && schema.Scope == s.Database {
				row.Defaclnamespace = schema.OID
			} else if d.Scope != s.Database {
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

var tablespaces = map[string]types.OID{"pg_default": defaultTablespace, "pg_global": globalTablespace}

type tablespaceRow struct {
	OID        types.OID
	Spcname    column.Name
	Spcowner   types.OID
	Spcacl     []column.ACLItem
	Spcoptions []string
}

type databaseRow struct {
	OID                                       types.OID
	Datname                                   column.Name
	Datdba                                    types.OID
	Encoding                                  int32
	Datlocprovider                            column.Char
	Datistemplate, Datallowconn               bool
	Datconnlimit                              int32
	Datfrozenxid                              func(syscat.Session) column.XID
	Datminmxid                                column.XID
	Dattablespace                             types.OID
	Datcollate, Datctype                      string
	Daticulocale, Daticurules, Datcollversion column.Optional
	Datacl                                    []column.ACLItem
}

func databaseRows(s *syscat.Snapshot) []databaseRow {
	return syscat.Convert(catalog.Referrers[*catalog.Database](s.Catalog, 0), func(d *catalog.Database) databaseRow {
		return databaseRow{
			OID: d.OID, Datname: column.Name(d.Name), Datdba: s.OwnerOf(d), Encoding: utf8Encoding, Datlocprovider: providerOf(d.LocaleSpec), Datallowconn: true,
			Datconnlimit: -1, Dattablespace: defaultTablespace, Datcollate: cmp.Or(d.Collate, "C"), Datctype: cmp.Or(d.Ctype, "C"),
			Daticulocale: column.Optional(d.ICU), Datacl: aclOf(s, d), Datfrozenxid: frozenID, Datminmxid: FirstMultiXact,
		}
	})
}

type namespaceRow struct {
	OID      types.OID
	Nspname  column.Name
	Nspowner types.OID
	Nspacl   []column.ACLItem
}

func namespaceRows(s *syscat.Snapshot) []namespaceRow {
	return syscat.Convert(syscat.Every[*catalog.Schema](s), func(schema *catalog.Schema) namespaceRow {
		return namespaceRow{schema.OID, column.Name(schema.Name), s.OwnerOf(schema), aclOf(s, schema)}
	})
}
