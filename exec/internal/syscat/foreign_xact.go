package syscat

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	defineLive(12410, "pg_foreign_xacts", foreignXactRows)
	function("pg_resolve_foreign_xact(text) bool volatile", func(c call) (vector.Value, error) {
		return vector.BoolValue(true), c.live().ResolveForeignXact(c.args[0].Text(), false)
	})
	function("pg_remove_foreign_xact(text) bool volatile", func(c call) (vector.Value, error) {
		return vector.BoolValue(true), c.live().ResolveForeignXact(c.args[0].Text(), true)
	})
}

type foreignXactRow struct {
	Identifier           string
	Serverid             types.OID
	ServerName, UserName name
	Status               string
	InDoubt              bool
	LastError            string
}

func foreignXactRows(_ *snapshot, session Session) (rows []foreignXactRow) {
	for _, f := range session.ForeignXacts() {
		row := foreignXactRow{Identifier: f.ID, Serverid: types.OID(f.Server), UserName: name(f.User), Status: "aborting", InDoubt: !f.Live}
		if server := catalog.Get[*catalog.Server](session.Names().Catalog, row.Serverid); server != nil {
			row.ServerName = name(server.Name)
		}
		if f.Committed {
			row.Status = "committing"
		} else if f.Unknown {
			row.Status = "unknown"
		} else if f.Live {
			row.Status = "preparing"
		}
		if f.Failure != nil {
			row.LastError = f.Failure.Error()
		}
		rows = append(rows, row)
	}
	return rows
}
