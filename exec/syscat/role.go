package syscat

import (
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

func init() {
	define(1260, "pg_authid", func(s *snapshot) []roleRow { return roles(s.Catalog) })
	define(pgDatabase, "pg_database", databaseRows)
	define(pgNamespace, "pg_namespace", namespaceRows)
	define(1213, "pg_tablespace", func(*snapshot) []tablespaceRow {
		return []tablespaceRow{{OID: defaultTablespace, Spcname: "pg_default", Spcowner: superuser}, {OID: 1664, Spcname: "pg_global", Spcowner: superuser}}
	})
}

// Superuser is the name of the role that every server starts with.
const Superuser = "postgres"

// The OIDs of the built-in roles.
const (
	superuser     = 10
	databaseOwner = 6171
)

type roleRow struct {
	OID                                                                                         oid
	Rolname                                                                                     name
	Rolsuper, Rolinherit, Rolcreaterole, Rolcreatedb, Rolcanlogin, Rolreplication, Rolbypassrls bool
	Rolconnlimit                                                                                int32
	Rolpassword                                                                                 optional
	Rolvaliduntil                                                                               *timestamptz
}

// roles is the one source of roles for every catalog and function.
func roles(*catalog.Catalog) []roleRow {
	return []roleRow{
		{superuser, Superuser, true, true, true, true, true, true, true, -1, "", nil},
		{OID: databaseOwner, Rolname: "pg_database_owner", Rolinherit: true, Rolconnlimit: -1},
	}
}

// ownerOf is the one source of ownership.
func ownerOf(object catalog.Object) oid {
	if object.Class() == catalog.ClassSchema && object.Head().Name == "public" {
		return databaseOwner
	}
	return superuser
}

func roleName(c *catalog.Catalog, id oid) (string, bool) {
	all := roles(c)
	if i := slices.IndexFunc(all, func(r roleRow) bool { return r.OID == id }); i >= 0 {
		return string(all[i].Rolname), true
	}
	return fmt.Sprintf("unknown (OID=%d)", id), false
}

func roleNamed(c *catalog.Catalog, called string) (oid, error) {
	all := roles(c)
	if i := slices.IndexFunc(all, func(r roleRow) bool { return string(r.Rolname) == called }); i >= 0 {
		return all[i].OID, nil
	}
	return 0, pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, called)
}

const (
	defaultTablespace = 1663
	utf8Encoding      = 6
)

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
	Datfrozenxid, Datminmxid                  xid
	Dattablespace                             oid
	Datcollate, Datctype                      string
	Daticulocale, Daticurules, Datcollversion optional
	Datacl                                    []aclitem
}

func databaseRows(s *snapshot) []databaseRow {
	return convert(catalog.Referrers[*catalog.Database](s.Catalog, 0), func(d *catalog.Database) databaseRow {
		return databaseRow{
			OID: d.OID, Datname: name(d.Name), Datdba: ownerOf(d), Encoding: utf8Encoding, Datlocprovider: 'c', Datallowconn: true,
			Datconnlimit: -1, Dattablespace: defaultTablespace, Datcollate: "C", Datctype: "C",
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
		row := namespaceRow{OID: schema.OID, Nspname: name(schema.Name), Nspowner: ownerOf(schema)}
		if row.Nspowner == databaseOwner {
			row.Nspacl = []aclitem{"pg_database_owner=UC/pg_database_owner", "=U/pg_database_owner"}
		}
		return row
	})
}
