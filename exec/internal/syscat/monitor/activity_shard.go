package monitor

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/exec/internal/syscat/sharding"
	"github.com/tributarydb/tributary/fdw"
	shardlayout "github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

func init() { syscat.DefineLive(12440, "pg_foreign_activity", foreignActivityRows) }

// remoteProcesses lists those of all clients. A client's first is the one that says most about its wait.
func remoteProcesses(s syscat.Session) []*fdw.Process {
	ranks := map[string]int{"Lock": -1, "Extension": 1, "": 2} // and 0 for the server's other waits
	order := func(p *fdw.Process) int { return ranks[p.EventType] }
	return slices.SortedFunc(slices.Values(sharding.ShardHost(s).Activity(s.Context(), 0)), func(a, b *fdw.Process) int {
		return cmp.Or(cmp.Compare(a.Client, b.Client), cmp.Compare(order(a), order(b)), cmp.Compare(a.Server, b.Server), cmp.Compare(a.PID, b.PID))
	})
}

type foreignActivityRow struct {
	Pid                      int32
	ServerName               column.Name
	RemotePid                *int32
	WaitStart                *column.Timestamptz
	WaitEventType, WaitEvent column.Optional
	BlockingPids             []int32
}

func foreignActivityRows(s *syscat.Snapshot, session syscat.Session) (rows []foreignActivityRow) {
	watched := map[int32]bool{}
	for _, b := range session.Backends() {
		watched[b.PID] = syscat.MayWatch(session, b)
	}
	for _, p := range remoteProcesses(session) {
		row := foreignActivityRow{Pid: p.Client, ServerName: s.NameOf(p.Server), RemotePid: syscat.OrNull(p.PID), BlockingPids: append([]int32{}, p.Blockers...)}
		if watched[p.Client] && !p.Awaited.IsZero() {
			row.WaitStart, row.WaitEventType, row.WaitEvent = new(column.Timestamptz(datetime.FromTime(p.Awaited))), column.Optional(p.EventType), column.Optional(p.Event)
		}
		rows = append(rows, row)
	}
	return rows
}

// remoteLockRows has the locks that clients await on other servers, and those that are held on the same objects.
func remoteLockRows(s *syscat.Snapshot, session syscat.Session) (rows []lockRow) {
	type lockOn struct {
		server types.OID
		fdw.RemoteLock
	}
	seen, tables := map[lockOn]bool{}, map[string]types.OID{}
	for _, p := range remoteProcesses(session) {
		for _, l := range p.Locks {
			server := catalog.Get[*catalog.Server](s.Catalog, p.Server)
			if seen[lockOn{p.Server, l}] || server == nil {
				continue
			} else if len(seen) == 0 {
				for _, shard := range sharding.ShardsOf(session, sharding.SpreadTables(s)) {
					tables[shardlayout.Name(shard)] = shard.OID
				}
			}
			seen[lockOn{p.Server, l}] = true
			row := lockRow{Locktype: l.Type, Transactionid: syscat.OrNull(column.XID(l.TransactionID)), Pid: syscat.OrNull(l.Client), Mode: l.Mode, Granted: l.Granted}
			if l.Table[1] != "" {
				row.Database = &server.Scope
			}
			if server.Scope == s.Database {
				row.Relation = syscat.OrNull(tables[quote.QuoteIdent(l.Table[0])+"."+quote.QuoteIdent(l.Table[1])])
			}
			if l.Type == "tuple" {
				row.Page, row.Tuple = &l.Page, &l.Tuple
			}
			rows = append(rows, row)
		}
	}
	return rows
}
