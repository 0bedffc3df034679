package sharding

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/fdw"
	shardlayout "github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

func init() { syscat.DefineLive(12441, "pg_stat_shard_servers", serverHealthRows) }

// healthQuery leaves the sizes to a query of their own, since those wait for a table that is locked.
const (
	healthQuery = `SELECT json_build_object('Version', split_part(current_setting('server_version'), ' ', 1),
	'ReadOnly', current_setting('transaction_read_only')::bool, 'Standbys', (SELECT count(*) FROM pg_stat_replication
		WHERE pid NOT IN (SELECT active_pid FROM pg_replication_slots WHERE slot_type = 'logical' AND active)),
	'Lag', (SELECT extract(epoch FROM max(replay_lag))::float8 FROM pg_stat_replication
		WHERE pid NOT IN (SELECT active_pid FROM pg_replication_slots WHERE slot_type = 'logical' AND active)))::text`
	bytesQuery = "SELECT coalesce(sum(pg_total_relation_size(to_regclass(name))), 0)::text FROM unnest(ARRAY[%s]::text[]) name"
)

type serverHealthRow struct {
	ServerName       column.Name
	State            string
	ResponseTime     *column.Interval
	ServerVersion    column.Optional
	Shards           int32
	Bytes            *int64
	Balance          *float32
	ConnectionsInUse int32
	XactsInDoubt     int32
	Standbys         *int32
	ReplayLag        *column.Interval
	LastError        column.Optional
}

func intervalOf(d time.Duration) *column.Interval {
	return new(column.Interval(datetime.Interval{Micros: d.Microseconds()}.AppendBinary(nil)))
}

func serverHealthRows(s *syscat.Snapshot, session syscat.Session) (rows []serverHealthRow) {
	cluster := s.ClusterOf(s.Database)
	if cluster == nil {
		return nil
	}
	servers, tables, queries := s.ShardServers(cluster.OID), fdw.Commands{}, map[types.OID]string{}
	for _, server := range servers {
		queries[server.OID] = healthQuery
	}
	health := ShardHost(session).Probe(session.Context(), session.Remote(), queries)
	for _, shard := range ShardsOf(session, SpreadTables(s)) {
		tables.Add(shard.Server, quote.QuoteLiteral(shardlayout.Name(shard)))
	}
	for server, answer := range health {
		if queries[server] = fmt.Sprintf(bytesQuery, strings.Join(tables[server], ", ")); answer.Err != nil {
			delete(queries, server)
		}
	}
	sizes := ShardHost(session).Probe(session.Context(), session.Remote(), queries)
	for _, server := range servers {
		row := knownOf(s, session, server)
		row.readHealth(health[server.OID])
		if size := sizes[server.OID]; size != nil && len(size.Rows) == 1 {
			_ = json.Unmarshal([]byte(size.Rows[0]), &row.Bytes) // it stays NULL
		}
		if !session.Names().Inherits(catalog.ReadAllStats) {
			row.LastError = ""
		}
		rows = append(rows, row)
	}
	setBalance(rows, servers)
	return rows
}

// knownOf fills the columns for which no server is asked.
func knownOf(s *syscat.Snapshot, session syscat.Session, server *catalog.Server) serverHealthRow {
	row := serverHealthRow{ServerName: column.Name(server.Name)}
	for _, group := range catalog.Referrers[*catalog.ShardGroup](s.Catalog, server.Cluster) {
		for _, shard := range group.Shards {
			if shard.Server == server.OID {
				row.Shards++
			}
		}
	}
	for _, pool := range session.Wrapper(server.Wrapper).Pools(server.OID) {
		row.ConnectionsInUse += int32(pool.Busy + pool.Pinned)
	}
	for _, f := range session.ForeignXacts() {
		if types.OID(f.Server) == server.OID && !f.Live {
			row.XactsInDoubt++
		}
	}
	return row
}

func (row *serverHealthRow) readHealth(answer *fdw.Answer) {
	var told struct {
		Version  string
		ReadOnly bool
		Standbys *int32
		Lag      *float64
	}
	err := answer.Err
	if err == nil {
		err = json.Unmarshal([]byte(strings.Join(answer.Rows, "")), &told)
	}
	if err != nil {
		row.State, row.LastError = "down", column.Optional(err.Error())
		return
	}
	row.State, row.ResponseTime, row.ServerVersion, row.Standbys = "up", intervalOf(answer.Took), column.Optional(told.Version), told.Standbys
	if told.ReadOnly {
		row.State = "read-only"
	}
	if told.Lag != nil {
		row.ReplayLag = intervalOf(time.Duration(*told.Lag * float64(time.Second)))
	}
}

// setBalance compares the bytes of each server that takes shards with their mean, if all are known.
func setBalance(rows []serverHealthRow, servers []*catalog.Server) {
	var total, count float64
	for i, row := range rows {
		if servers[i].Drained {
			continue
		} else if row.Bytes == nil {
			return
		}
		total, count = total+float64(*row.Bytes), count+1
	}
	for i := range rows {
		if !servers[i].Drained && total > 0 {
			rows[i].Balance = new(float32(math.Round(100*float64(*rows[i].Bytes)*count/total) / 100))
		}
	}
}
