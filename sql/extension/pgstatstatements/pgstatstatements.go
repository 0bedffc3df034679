// Package pgstatstatements lets a schema declare pg_stat_statements, as many dumps do.
// No statements are tracked, so it is of no more use than in a PostgreSQL that has not preloaded it.
// It is not offered as API.
package pgstatstatements

import "github.com/tributarydb/tributary/sql/extension"

func init() {
	extension.Register(extension.Extension{
		OID: 9110, Name: "pg_stat_statements", Version: "1.10", Comment: "can be declared, but tracks nothing",
		Absent: []string{"pg_stat_statements", "pg_stat_statements_info", "pg_stat_statements_reset"},
	})
}
