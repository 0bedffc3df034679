package syscat

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	function("pg_reload_conf() bool volatile", func(c call) (vector.Value, error) { return vector.BoolValue(true), c.live().Reload() })
	function("tributary_backup(text) bool volatile", func(c call) (vector.Value, error) {
		return vector.BoolValue(true), c.live().Backup(c.args[0].Text())
	})
	tableFunction("create_cluster_restore_point(text, text) record volatile", "datname name, server_name name, lsn text", restorePoint)
	tableFunction("create_cluster_restore_point(text) record volatile", "datname name, server_name name, lsn text", restorePoint)
}

func restorePoint(c call) (values []vector.Value, _ error) {
	dir := ""
	if len(c.args) > 1 {
		dir = c.args[1].Text()
	}
	positions, err := c.live().RestorePoint(c.args[0].Text(), dir)
	for _, id := range slices.Sorted(maps.Keys(positions)) {
		if server := c.Names().Object(id); server != nil {
			database := c.Names().Object(server.Head().Scope)
			values = append(values, vector.StringValue(database.Head().Name), vector.StringValue(server.Head().Name), vector.StringValue(positions[id]))
		}
	}
	return values, err
}
