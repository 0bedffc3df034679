package rebuild

import (
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// remoteTable is a shard or a copy on a server.
type remoteTable struct {
	server       types.OID
	schema, name string
}

const remoteColumns = `SELECT nspname::text, relname::text, attname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
	JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped WHERE relkind = 'r' AND nspname ~ '^%s_[0-9]+_[0-9]+$'`

// compareMap returns an error for each table that the servers have otherwise than the catalog does.
func compareMap(s Session) (map[types.OID]error, error) {
	c, cluster := s.Names().Catalog, s.Names().ClusterOf(s.Names().Database)
	if cluster == nil {
		return nil, nil
	}
	found, statement := map[remoteTable][]string{}, s.Remote()
	defer statement.End()
	for _, server := range c.ShardServers(cluster.OID) {
		rows, err := s.Wrapper(fdw.ShardWrapper).(fdw.ShardHost).Ask(s.Context(), statement, server.OID, fmt.Sprintf(remoteColumns, cluster.Prefix), 3)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if key := (remoteTable{server.OID, row[0], row[1]}); row[2] != catalog.CopyIDColumn {
				found[key] = append(found[key], row[2])
			}
		}
	}
	outdated := map[types.OID]error{}
	refuse := func(table *catalog.Table, at remoteTable, format string) {
		outdated[table.OID] = pgerr.New(pgerr.ObjectNotInPrerequisiteState, `this coordinator's map of table "%s" is older than its shards`, table.Name).
			WithDetail(format, command.New(s).Server(at.server).Name, at.schema+"."+at.name).
			WithHint("Start the coordinator from a newer backup, or restore the shards to the time of this one.")
	}
	tables := catalog.Referrers[*catalog.Table](c, cluster.OID)
	for _, table := range tables {
		for _, shard := range c.ShardsOf(table) {
			at := remoteTable{shard.Server, cluster.SchemaFor(shard.ID, table.Scope), table.Name}
			if columns := found[at]; columns == nil {
				refuse(table, at, `Server "%s" no longer has %s.`)
			} else if !hasColumns(table, columns) {
				refuse(table, at, `Server "%s" has other columns in %s.`)
			}
			delete(found, at)
		}
	}
	for at, columns := range found {
		if slices.ContainsFunc(cluster.Unsettled, func(p catalog.Placement) bool {
			return p.Server == at.server && cluster.SchemaFor(p.Shard, cluster.LocalSchema(at.schema)) == at.schema
		}) {
			continue
		}
		for _, table := range tables {
			if table.Name == at.name && table.Scope == cluster.LocalSchema(at.schema) {
				refuse(table, at, `Server "%s" has a shard of it, %s, that the map lacks.`)
			} else if table.Kind == catalog.Partitioned && hasColumns(table, columns) {
				refuse(table, at, `Server "%s" has %s, which may be a partition that the map lacks.`)
			}
		}
	}
	return outdated, nil
}

func hasColumns(table *catalog.Table, names []string) bool {
	return len(names) == len(table.Columns) && !slices.ContainsFunc(names, func(name string) bool { return table.ColumnNamed(name) == nil })
}
