// Package pgstatstatements is pg_stat_statements. Its functions need a session, and so are in exec/internal/syscat.
// It is not offered as API.
package pgstatstatements

import (
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/settings"
)

// Name is the extension's.
const Name = "pg_stat_statements"

func init() {
	extension.Register(extension.Extension{
		OID: 9110, Name: Name, Version: "1.10", Comment: "track execution statistics of all SQL statements executed",
		Views: []extension.View{
			{Name: "pg_stat_statements", Call: "pg_stat_statements(true)"},
			{Name: "pg_stat_statements_info", Call: "pg_stat_statements_info()"},
		},
		Settings: settings.OfStatementStatistics(),
	})
}
