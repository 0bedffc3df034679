package monitor

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineFunction("pg_reload_conf() bool volatile", func(c syscat.Call) (vector.Value, error) { return vector.BoolValue(true), c.Live().Reload() })
	syscat.DefineFunction("tributary_backup(text) bool volatile", func(c syscat.Call) (vector.Value, error) {
		return vector.BoolValue(true), c.Live().Backup(c.Args[0].Text())
	})
	syscat.DefineTableFunction("create_cluster_restore_point(text, text) record volatile", "datname name, server_name name, lsn text", restorePoint)
	syscat.DefineTableFunction("create_cluster_restore_point(text) record volatile", "datname name, server_name name, lsn text", restorePoint)
}

func restorePoint(c syscat.Call) (values []vector.Value, _ error) {
	dir := ""
	if len(c.Args) > 1 {
		dir = c.Args[1].Text()
	}
	positions, err := c.Live().RestorePoint(c.Args[0].Text(), dir)
	for _, id := range slices.Sorted(maps.Keys(positions)) {
		if server := c.Names().Object(id); server != nil {
			database := c.Names().Object(server.Head().Scope)
			values = append(values, vector.StringValue(database.Head().Name), vector.StringValue(server.Head().Name), vector.StringValue(positions[id]))
		}
	}
	return values, err
}
