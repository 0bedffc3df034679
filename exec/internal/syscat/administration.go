package syscat

import "github.com/tributarydb/tributary/sql/vector"

func init() {
	function("pg_reload_conf() bool volatile", func(c call) (vector.Value, error) { return vector.BoolValue(true), c.live().Reload() })
	function("tributary_backup(text) bool volatile", func(c call) (vector.Value, error) {
		return vector.BoolValue(true), c.live().Backup(c.args[0].Text())
	})
}
