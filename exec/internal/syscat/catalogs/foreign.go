package catalogs

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	syscat.Define(pgWrapper, "pg_foreign_data_wrapper", wrapperRows)
	syscat.Define(pgForeignServer, "pg_foreign_server", serverRows)
	syscat.Define(pgUserMapping, "pg_user_mapping", mappingRows)
	syscat.Define(3118, "pg_foreign_table", foreignTableRows)
}

func optionList(options catalog.Options) []string {
	return syscat.Convert(options, func(o catalog.Option) string { return o.Name + "=" + o.Value })
}

type wrapperRow struct {
	OID                                types.OID
	Fdwname                            column.Name
	Fdwowner, Fdwhandler, Fdwvalidator types.OID
	Fdwacl                             []column.ACLItem
	Fdwoptions                         []string
}

// wrapperRows gives each extension's wrapper the extension's OID.
func wrapperRows(s *syscat.Snapshot) []wrapperRow {
	wrappers := slices.DeleteFunc(slices.Clone(syscat.Every[*catalog.Extension](s)), func(e *catalog.Extension) bool { return !e.IsWrapper() })
	return syscat.Convert(wrappers, func(e *catalog.Extension) wrapperRow {
		return wrapperRow{
			OID: e.OID, Fdwname: column.Name(e.Name), Fdwowner: s.OwnerOf(e), Fdwacl: aclOf(s, e),
			Fdwhandler: types.OID(procNamed(e.Name + "_handler")), Fdwvalidator: types.OID(procNamed(e.Name + "_validator")),
		}
	})
}

type serverRow struct {
	OID                 types.OID
	Srvname             column.Name
	Srvowner, Srvfdw    types.OID
	Srvtype, Srvversion column.Optional
	Srvacl              []column.ACLItem
	Srvoptions          []string
}

func serverRows(s *syscat.Snapshot) []serverRow {
	return syscat.Convert(syscat.Every[*catalog.Server](s), func(v *catalog.Server) serverRow {
		wrapper := v.Extension
		if e := catalog.Find[*catalog.Extension](s.Catalog, v.Scope, v.Wrapper); wrapper == 0 && e != nil { // a shard server
			wrapper = e.OID
		}
		return serverRow{v.OID, column.Name(v.Name), s.OwnerOf(v), wrapper, column.Optional(v.Type), column.Optional(v.Version), aclOf(s, v), optionList(v.Options)}
	})
}

type mappingRow struct {
	OID, Umuser, Umserver types.OID
	Umoptions             []string
}

func mappingRows(s *syscat.Snapshot) []mappingRow {
	return syscat.Convert(syscat.Every[*catalog.UserMapping](s), func(m *catalog.UserMapping) mappingRow {
		user, _ := roleNamed(s.Catalog, m.Name) // PUBLIC is 0
		return mappingRow{m.OID, user, m.Scope, optionList(m.Options)}
	})
}

type foreignTableRow struct {
	Ftrelid, Ftserver types.OID
	Ftoptions         []string
}

func foreignTableRows(s *syscat.Snapshot) (rows []foreignTableRow) {
	for _, table := range syscat.Every[*catalog.Table](s) {
		if table.Kind == catalog.Foreign {
			rows = append(rows, foreignTableRow{table.OID, table.Server, optionList(table.Options)})
		}
	}
	return rows
}
