// Package status says which queries describe a server's clusters, for "tributary status" and for metrics alike.
// They read only views that users can read too. It is not offered as API.
package status

import (
	"context"
	"fmt"
	"strings"
)

// Query runs SQL in a database. It gives each value as text, with "" for NULL.
type Query func(ctx context.Context, database, sql string) ([][]string, error)

// Section is one table of a report.
type Section struct {
	Title   string
	Columns []Column
	from    string
	// perDatabase is set if its view shows only the current database.
	perDatabase bool
	// Count, unless empty, names the gauge that counts its rows.
	Count, CountHelp string
	Rows             [][]string
}

// Column is a column of a Section. At most one of Label and Gauge is set: the name that it has among metrics.
type Column struct {
	// Heading is empty if it is only for metrics.
	Heading, Label, Gauge, Help string
	sql                         string
}

// The columns of Servers that say how each is.
const (
	ServerName  = 1
	ServerState = 2
)

func sections() []Section {
	return []Section{
		{Title: "Servers", from: "pg_stat_shard_servers ORDER BY server_name", perDatabase: true, Columns: []Column{
			{Heading: "database", Label: "database", sql: "current_database()"},
			{Heading: "server", Label: "server", sql: "server_name"},
			{Heading: "state", sql: "state"},
			{Gauge: "shard_server_up", Help: "Whether a shard server answers, and takes writes.", sql: "(state = 'up')::int"},
			{Heading: "version", sql: "server_version"},
			{Heading: "response", sql: "round(1000 * extract(epoch FROM response_time), 1) || ' ms'"},
			{Gauge: "shard_server_response_seconds", Help: "How long it took to answer.", sql: "extract(epoch FROM response_time)"},
			{Heading: "shards", Gauge: "shard_server_shards", Help: "Its shards.", sql: "shards"},
			{Heading: "size", sql: "pg_size_pretty(bytes)"},
			{Gauge: "shard_server_bytes", Help: "The disk that its shards and reference tables take.", sql: "bytes"},
			{Heading: "balance", Gauge: "shard_server_balance", Help: "Its bytes over the mean of its cluster.", sql: "balance"},
			{Heading: "connections", Gauge: "shard_server_connections_in_use", Help: "Our connections to it that are in use.", sql: "connections_in_use"},
			{Heading: "in doubt", Gauge: "shard_server_commits_in_doubt", Help: "The outcomes that it has yet to hear.", sql: "xacts_in_doubt"},
			{Heading: "standbys", Gauge: "shard_server_standbys", Help: "The standbys that follow it.", sql: "standbys"},
			{Heading: "lag", sql: "replay_lag"},
			{Gauge: "shard_server_replay_lag_seconds", Help: "How far its slowest standby is behind.", sql: "extract(epoch FROM replay_lag)"},
			{Heading: "error", sql: "last_error"},
		}},
		{
			Title: "Commits in doubt", from: "pg_foreign_xacts WHERE in_doubt ORDER BY server_name, identifier",
			Count: "commits_in_doubt", CountHelp: "Outcomes that a server has yet to hear, of transactions that have left them to the resolvers.",
			Columns: []Column{
				{Heading: "server", sql: "server_name"}, {Heading: "identifier", sql: "identifier"},
				{Heading: "status", sql: "status"}, {Heading: "error", sql: "last_error"},
			},
		},
		{
			Title: "Moves", from: "pg_stat_progress_move ORDER BY pid", Count: "moves", CountHelp: "Running calls that move or split shards.",
			Columns: []Column{
				{Heading: "database", Label: "database", sql: "datname"}, {Heading: "pid", Label: "pid", sql: "pid"}, {Heading: "shard", sql: "shard_id"},
				{Heading: "from", sql: "source_server"}, {Heading: "to", sql: "target_server"}, {Heading: "phase", sql: "phase"},
				{Heading: "moves left", Gauge: "move_shards_left", Help: "The shards that a call has yet to move.", sql: "moves_total - moves_done"},
				{Heading: "rows copied", Gauge: "move_rows_copied", Help: "The rows that it has copied.", sql: "tuples_copied"},
				{Heading: "changes applied", Gauge: "move_changes_applied", Help: "The changes that it has applied.", sql: "changes_applied"},
			},
		},
		{
			Title: "Subscriptions", perDatabase: true,
			from: `pg_subscription s LEFT JOIN (SELECT subid, count(pid) AS workers, max(lag) AS lag, max(last_error) AS last_error
				FROM pg_stat_subscription GROUP BY subid) w ON subid = s.oid
				WHERE subdbid = (SELECT oid FROM pg_database WHERE datname = current_database()) ORDER BY subname`,
			Columns: []Column{
				{Heading: "database", Label: "database", sql: "current_database()"}, {Heading: "subscription", Label: "subscription", sql: "subname"},
				{Heading: "state", sql: "CASE WHEN NOT subenabled THEN 'disabled' WHEN workers > 0 THEN 'running' ELSE 'stopped' END"},
				{Gauge: "subscription_running", Help: "Whether a subscription has a worker.", sql: "(coalesce(workers, 0) > 0)::int"},
				{Heading: "lag", sql: "lag"},
				{Gauge: "subscription_lag_seconds", Help: "How far it is behind its publisher.", sql: "extract(epoch FROM lag)"},
				{Heading: "error", sql: "last_error"},
			},
		},
	}
}

// Read describes every database that the user may enter, starting from one of them. Servers comes first.
func Read(ctx context.Context, query Query, first string) ([]Section, error) {
	databases, err := query(ctx, first, "SELECT datname FROM pg_database WHERE datallowconn AND has_database_privilege(oid, 'CONNECT') ORDER BY 1")
	if err != nil {
		return nil, err
	}
	all := sections()
	for _, database := range databases {
		for i := range all {
			if section := &all[i]; section.perDatabase || database[0] == first {
				rows, err := query(ctx, database[0], section.sql())
				if err != nil {
					return nil, err
				}
				section.Rows = append(section.Rows, rows...)
			}
		}
	}
	return all, nil
}

func (s *Section) sql() string {
	values := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		values[i] = fmt.Sprintf("%s AS c%d", column.sql, i)
	}
	return "SELECT " + strings.Join(values, ", ") + " FROM " + s.from
}
