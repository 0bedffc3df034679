package syscat

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
)

func init() {
	define(pgWrapper, "pg_foreign_data_wrapper", wrapperRows)
	define(pgForeignServer, "pg_foreign_server", serverRows)
	define(pgUserMapping, "pg_user_mapping", mappingRows)
	define(3118, "pg_foreign_table", foreignTableRows)
}

func optionList(options catalog.Options) []string {
	return convert(options, func(o catalog.Option) string { return o.Name + "=" + o.Value })
}

type wrapperRow struct {
	OID                                oid
	Fdwname                            name
	Fdwowner, Fdwhandler, Fdwvalidator oid
	Fdwacl                             []aclitem
	Fdwoptions                         []string
}

// wrapperRows gives each extension's wrapper the extension's OID.
func wrapperRows(s *snapshot) []wrapperRow {
	wrappers := slices.DeleteFunc(slices.Clone(every[*catalog.Extension](s)), func(e *catalog.Extension) bool { return !e.IsWrapper() })
	return convert(wrappers, func(e *catalog.Extension) wrapperRow {
		return wrapperRow{
			OID: e.OID, Fdwname: name(e.Name), Fdwowner: s.OwnerOf(e), Fdwacl: s.aclOf(e),
			Fdwhandler: oid(procNamed(e.Name + "_handler")), Fdwvalidator: oid(procNamed(e.Name + "_validator")),
		}
	})
}

type serverRow struct {
	OID                 oid
	Srvname             name
	Srvowner, Srvfdw    oid
	Srvtype, Srvversion optional
	Srvacl              []aclitem
	Srvoptions          []string
}

func serverRows(s *snapshot) []serverRow {
	return convert(every[*catalog.Server](s), func(v *catalog.Server) serverRow {
		wrapper := v.Extension
		if e := catalog.Find[*catalog.Extension](s.Catalog, v.Scope, v.Wrapper); wrapper == 0 && e != nil { // a shard server
			wrapper = e.OID
		}
		return serverRow{v.OID, name(v.Name), s.OwnerOf(v), wrapper, optional(v.Type), optional(v.Version), s.aclOf(v), optionList(v.Options)}
	})
}

type mappingRow struct {
	OID, Umuser, Umserver oid
	Umoptions             []string
}

func mappingRows(s *snapshot) []mappingRow {
	return convert(every[*catalog.UserMapping](s), func(m *catalog.UserMapping) mappingRow {
		user, _ := roleNamed(s.Catalog, m.Name) // PUBLIC is 0
		return mappingRow{m.OID, user, m.Scope, optionList(m.Options)}
	})
}

type foreignTableRow struct {
	Ftrelid, Ftserver oid
	Ftoptions         []string
}

func foreignTableRows(s *snapshot) (rows []foreignTableRow) {
	for _, table := range every[*catalog.Table](s) {
		if table.Kind == catalog.Foreign {
			rows = append(rows, foreignTableRow{table.OID, table.Server, optionList(table.Options)})
		}
	}
	return rows
}
