package sharding

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineLive(12400, "pg_foreign_pools", poolRows)
	syscat.DefineFunction("postgres_fdw_disconnect_all() bool volatile", func(c syscat.Call) (vector.Value, error) {
		return disconnect(c, catalog.Referrers[*catalog.Server](c.Names().Catalog, c.Names().Database)...), nil
	})
	syscat.DefineFunction("postgres_fdw_disconnect(text) bool volatile", func(c syscat.Call) (vector.Value, error) {
		server := catalog.Find[*catalog.Server](c.Names().Catalog, c.Names().Database, c.Args[0].Text())
		if server == nil {
			return vector.Null, pgerr.New(pgerr.UndefinedObject, `server "%s" does not exist`, c.Args[0].Text())
		}
		return disconnect(c, server), nil
	})
}

type poolRow struct {
	ServerName, RemoteUser       column.Name
	PoolSize, Idle, Busy, Pinned int32
}

func poolRows(s *syscat.Snapshot, session syscat.Session) (rows []poolRow) {
	for _, server := range catalog.Referrers[*catalog.Server](s.Catalog, s.Database) {
		for _, p := range session.Wrapper(server.Wrapper).Pools(server.OID) {
			rows = append(rows, poolRow{column.Name(server.Name), column.Name(p.User), int32(p.Size), int32(p.Idle), int32(p.Busy), int32(p.Pinned)})
		}
	}
	return rows
}

// disconnect closes the servers' idle connections now, and the others once they are free. It reports whether any was idle.
func disconnect(c syscat.Call, servers ...*catalog.Server) vector.Value {
	closed := false
	for _, server := range servers {
		wrapper := c.Live().Wrapper(server.Wrapper)
		closed = closed || slices.ContainsFunc(wrapper.Pools(server.OID), func(p fdw.Pool) bool { return p.Idle > 0 })
		wrapper.Forget(server.OID)
	}
	return vector.BoolValue(closed)
}
