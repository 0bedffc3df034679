package syscat

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	define(pgExtension, "pg_extension", extensionRows)
	define(3394, "pg_init_privs", initialPrivilegeRows)
	tableFunction("pg_available_extensions() record", "name name, default_version text, comment text", func(call) (values []vector.Value, _ error) {
		add := func(name, comment string) {
			values = append(values, vector.StringValue(name), vector.StringValue(extension.Version(name)), vector.StringValue(comment))
		}
		add(catalog.LanguagePLpgSQL, "the language PL/pgSQL")
		add("postgres_fdw", "tables on other PostgreSQL servers")
		for _, e := range extension.All() {
			add(e.Name, e.Comment)
		}
		return values, nil
	})
}

type extensionRow struct {
	OID                    oid
	Extname                name
	Extowner, Extnamespace oid
	Extrelocatable         bool
	Extversion             string
	Extconfig              []oid
	Extcondition           []string
}

// A wrapper has nothing in any schema. It is shown in public, where PostgreSQL would have put it.
func extensionRows(s *snapshot) []extensionRow {
	schema := catalog.SystemSchema
	if public := catalog.Find[*catalog.Schema](s.Catalog, s.database, "public"); public != nil {
		schema = public.OID
	}
	rows := []extensionRow{{
		OID: catalog.PLpgSQLExtension, Extname: catalog.LanguagePLpgSQL, Extowner: superuser, Extnamespace: catalog.SystemSchema,
		Extversion: extension.Version(catalog.LanguagePLpgSQL),
	}}
	for _, e := range every[*catalog.Extension](s) {
		rows = append(rows, extensionRow{
			OID: e.OID, Extname: name(e.Name), Extowner: s.OwnerOf(e), Extnamespace: cmp.Or(e.Schema, schema),
			Extrelocatable: true, Extversion: extension.Version(e.Name),
		})
	}
	return rows
}

type initialPrivilegeRow struct {
	Objoid, Classoid oid
	Objsubid         int32
	Privtype         char
	Initprivs        []aclitem
}

// initialPrivilegeRows tells pg_dump what CREATE EXTENSION grants.
func initialPrivilegeRows(s *snapshot) (rows []initialPrivilegeRow) {
	for _, view := range every[*catalog.Table](s) {
		if owner := s.OwnerOf(view); view.Extension != 0 {
			acl := catalog.OnTable.Initial(owner).With(catalog.Grant{Grantee: catalog.Public, Grantor: owner, Privileges: catalog.Select})
			rows = append(rows, initialPrivilegeRow{view.OID, pgClass, 0, 'e', aclItems(s.Catalog, acl)})
		}
	}
	return rows
}

func (s *snapshot) installed(name string) *catalog.Extension {
	return catalog.Find[*catalog.Extension](s.Catalog, s.database, name)
}

// home returns the schema and the owner of what is built in, or of an extension's member. The schema is 0 if that is not installed.
func (s *snapshot) home(extension string) (schema, owner oid) {
	if extension == "" {
		return catalog.SystemSchema, superuser
	} else if e := s.installed(extension); e != nil {
		return e.Schema, s.OwnerOf(e)
	}
	return 0, 0
}

// has reports whether a routine is in the database. Where an older format stored a member as a user's routine, that is listed instead.
func (s *snapshot) has(r routine) bool {
	e := s.installed(r.Extension)
	return r.Extension == "" || e != nil && !slices.ContainsFunc(catalog.Referrers[*catalog.Routine](s.Catalog, e.OID), func(old *catalog.Routine) bool {
		return old.Name == r.Name && slices.EqualFunc(old.Signature(), r.Args, types.Type.Is)
	})
}

func (s *snapshot) memberTypeRows() (rows []typeRow) {
	for _, e := range every[*catalog.Extension](s) {
		rows = append(rows, convert(types.OfExtension(e.Name), func(t types.Type) typeRow { return typeRowOf(t, e.Schema, s.OwnerOf(e)) })...)
	}
	return rows
}

// memberClass is an operator class of an extension.
type memberClass struct {
	operatorClassRow
	extension string
}

// memberClasses lists those of every extension, for the access methods that there are.
func memberClasses() (all []memberClass) {
	const first = 11000 // after the server's own
	for _, e := range extension.All() {
		for _, c := range e.OperatorClasses {
			if i := slices.IndexFunc(methods, func(m methodRow) bool { return string(m.Amname) == c.Method }); i >= 0 {
				id := oid(first + len(all))
				all = append(all, memberClass{operatorClassRow{id, methods[i].OID, name(c.Name), 0, 0, id, c.Type.OID, c.Default, 0}, e.Name})
			}
		}
	}
	return all
}

// operatorClasses lists the server's own, and those of the database's extensions.
func (s *snapshot) operatorClasses() []operatorClassRow {
	rows := slices.Clone(operatorClasses())
	for _, c := range memberClasses() {
		if c.Opcnamespace, c.Opcowner = s.home(c.extension); c.Opcnamespace != 0 {
			rows = append(rows, c.operatorClassRow)
		}
	}
	return rows
}

// ofMembers tells pg_dump what CREATE EXTENSION will bring back.
func (d *dependencies) ofMembers(e *catalog.Extension) {
	add := func(member bool, class, id oid) {
		if member {
			d.add(address{class: class, id: id}, addressOf(e), dependsAsMember)
		}
	}
	for _, t := range types.OfExtension(e.Name) {
		add(true, pgType, t.OID)
	}
	for _, r := range routines() {
		if r.Extension == e.Name && d.has(r) {
			add(isNamed(r), pgProc, r.id)
			add(isOperator(r), pgOperator, r.id)
			add(isCast(r), pgCast, r.id)
		}
	}
	for _, c := range memberClasses() {
		add(c.extension == e.Name, pgOperatorClass, c.OID)
		add(c.extension == e.Name, pgOperatorFamily, c.OID)
	}
}

// The catalogs, apart from those of stored objects, that an extension has members in.
const (
	pgCast           = 2605
	pgOperatorClass  = 2616
	pgOperator       = 2617
	pgOperatorFamily = 2753
)
