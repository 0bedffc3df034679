package fdw

import (
	"context"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Administration is what commands and views ask of a wrapper.
type Administration interface {
	// Truncate empties tables of one server, as part of the transaction.
	Truncate(ctx context.Context, statement *Statement, tables []*plan.Relation, restart, cascade bool) error
	// MissingIndex returns the statement that would make a table's server enforce a key, or "" if it does already.
	MissingIndex(ctx context.Context, statement *Statement, table *plan.Relation, key *plan.UniqueKey) (string, error)
	// Columns lists those that a table has on its server, under the server's names. It is empty if there is no such table.
	Columns(ctx context.Context, statement *Statement, table *plan.Relation) ([]Column, error)
	// Analyze reads what a table's server knows of its rows.
	Analyze(ctx context.Context, statement *Statement, table *plan.Relation) (*Statistics, error)
	// Import describes the tables that are asked for.
	Import(ctx context.Context, statement *Statement, server *catalog.Server, request Import) ([]ImportedTable, error)
	// Pools describes the connections to a server.
	Pools(server types.OID) []Pool
}

// The options that name a foreign table and its columns on their server. Without them, the local names do.
const (
	SchemaNameOption = "schema_name"
	TableNameOption  = "table_name"
	ColumnNameOption = "column_name"
)

// RemoteName returns what a column of a foreign table is called on its server.
func RemoteName(column *catalog.Column) string {
	if name, given := column.Options.Get(ColumnNameOption); given {
		return name
	}
	return column.Name
}

// Column is a column on another server.
type Column struct {
	Name string
	// Computed is set for a generated column, and for any column of a view or a foreign table.
	Computed bool
}

// Statistics describes a foreign table.
type Statistics struct {
	Rows float64
	// Columns has those that the server has sampled, by local name.
	Columns map[string]ColumnStatistics
}

// ColumnStatistics describes a column of a foreign table.
type ColumnStatistics struct {
	Type                   types.Type
	Distinct, NullFraction float64
	// Quantiles are in order, and may be absent.
	Quantiles []vector.Value
}

// Pool describes the connections to a server as one user.
type Pool struct {
	User string
	Size int
	// Busy connections serve a scan. Pinned ones belong to a transaction or a snapshot.
	Idle, Busy, Pinned int
}
