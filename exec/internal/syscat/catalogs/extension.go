package catalogs

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.Define(pgExtension, "pg_extension", extensionRows)
	syscat.Define(3394, "pg_init_privs", initialPrivilegeRows)
	syscat.DefineTableFunction("pg_available_extensions() record", "name name, default_version text, comment text", func(syscat.Call) (values []vector.Value, _ error) {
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
	OID                    types.OID
	Extname                column.Name
	Extowner, Extnamespace types.OID
	Extrelocatable         bool
	Extversion             string
	Extconfig              []types.OID
	Extcondition           []string
}

// A wrapper has nothing in any schema. It is shown in public, where PostgreSQL would have put it.
func extensionRows(s *syscat.Snapshot) []extensionRow {
	schema := catalog.SystemSchema
	if public := catalog.Find[*catalog.Schema](s.Catalog, s.Database, "public"); public != nil {
		schema = public.OID
	}
	rows := []extensionRow{{
		OID: catalog.PLpgSQLExtension, Extname: catalog.LanguagePLpgSQL, Extowner: SuperuserOID, Extnamespace: catalog.SystemSchema,
		Extversion: extension.Version(catalog.LanguagePLpgSQL),
	}}
	for _, e := range syscat.Every[*catalog.Extension](s) {
		rows = append(rows, extensionRow{
			OID: e.OID, Extname: column.Name(e.Name), Extowner: s.OwnerOf(e), Extnamespace: cmp.Or(e.Schema, schema),
			Extrelocatable: true, Extversion: extension.Version(e.Name),
		})
	}
	return rows
}

type initialPrivilegeRow struct {
	Objoid, Classoid types.OID
	Objsubid         int32
	Privtype         column.Char
	Initprivs        []column.ACLItem
}

// initialPrivilegeRows tells pg_dump what CREATE EXTENSION grants.
func initialPrivilegeRows(s *syscat.Snapshot) (rows []initialPrivilegeRow) {
	for _, view := range syscat.Every[*catalog.Table](s) {
		if owner := s.OwnerOf(view); view.Extension != 0 {
			acl := catalog.OnTable.Initial(owner).With(catalog.Grant{Grantee: catalog.Public, Grantor: owner, Privileges: catalog.Select})
			rows = append(rows, initialPrivilegeRow{view.OID, pgClass, 0, 'e', ACLItems(s.Catalog, acl)})
		}
	}
	return rows
}

// Installed returns the database's extension of a name, or nil.
func Installed(s *syscat.Snapshot, name string) *catalog.Extension {
	return catalog.Find[*catalog.Extension](s.Catalog, s.Database, name)
}

// schemaOfExtension returns the schema and the owner of what is built in, or of an extension's member. The schema is 0 if that is not installed.
func schemaOfExtension(s *syscat.Snapshot, extension string) (schema, owner types.OID) {
	if extension == "" {
		return catalog.SystemSchema, SuperuserOID
	} else if e := Installed(s, extension); e != nil {
		return e.Schema, s.OwnerOf(e)
	}
	return 0, 0
}

// isInstalled reports whether a routine is in the database. Where an older format stored a member as a user's routine, that is listed instead.
func isInstalled(s *syscat.Snapshot, r routine) bool {
	e := Installed(s, r.Extension)
	return r.Extension == "" || e != nil && !slices.ContainsFunc(catalog.Referrers[*catalog.Routine](s.Catalog, e.OID), func(old *catalog.Routine) bool {
		return old.Name == r.Name && slices.EqualFunc(old.Signature(), r.Args, types.Type.Is)
	})
}

func memberTypeRows(s *syscat.Snapshot) (rows []typeRow) {
	for _, e := range syscat.Every[*catalog.Extension](s) {
		rows = append(rows, syscat.Convert(types.OfExtension(e.Name), func(t types.Type) typeRow { return typeRowOf(t, e.Schema, s.OwnerOf(e)) })...)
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
				id := types.OID(first + len(all))
				all = append(all, memberClass{operatorClassRow{id, methods[i].OID, column.Name(c.Name), 0, 0, id, c.Type.OID, c.Default, 0}, e.Name})
			}
		}
	}
	return all
}

// operatorClassesIn lists the server's own, and those of the database's extensions.
func operatorClassesIn(s *syscat.Snapshot) []operatorClassRow {
	rows := slices.Clone(operatorClasses())
	for _, c := range memberClasses() {
		if c.Opcnamespace, c.Opcowner = schemaOfExtension(s, c.extension); c.Opcnamespace != 0 {
			rows = append(rows, c.operatorClassRow)
		}
	}
	return rows
}

// ofMembers tells pg_dump what CREATE EXTENSION will bring back.
func (d *dependencies) ofMembers(e *catalog.Extension) {
	add := func(member bool, class, id types.OID) {
		if member {
			d.add(address{class: class, id: id}, addressOf(e), dependsAsMember)
		}
	}
	for _, t := range types.OfExtension(e.Name) {
		add(true, pgType, t.OID)
	}
	for _, r := range routines() {
		if r.Extension == e.Name && isInstalled(d.Snapshot, r) {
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
