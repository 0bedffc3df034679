package sharding

import (
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineLive(12410, "pg_foreign_xacts", foreignXactRows)
	syscat.DefineFunction("pg_resolve_foreign_xact(text) bool volatile", func(c syscat.Call) (vector.Value, error) {
		return vector.BoolValue(true), c.Live().ResolveForeignXact(c.Args[0].Text(), false)
	})
	syscat.DefineFunction("pg_remove_foreign_xact(text) bool volatile", func(c syscat.Call) (vector.Value, error) {
		return vector.BoolValue(true), c.Live().ResolveForeignXact(c.Args[0].Text(), true)
	})
}

type foreignXactRow struct {
	Identifier           string
	Serverid             types.OID
	ServerName, UserName column.Name
	Status               string
	InDoubt              bool
	LastError            string
}

func foreignXactRows(_ *syscat.Snapshot, session syscat.Session) (rows []foreignXactRow) {
	for _, f := range session.ForeignXacts() {
		row := foreignXactRow{Identifier: f.ID, Serverid: types.OID(f.Server), UserName: column.Name(f.User), Status: "aborting", InDoubt: !f.Live}
		if server := catalog.Get[*catalog.Server](session.Names().Catalog, row.Serverid); server != nil {
			row.ServerName = column.Name(server.Name)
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
