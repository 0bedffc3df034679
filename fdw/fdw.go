// Package fdw is the interface between the executor and foreign-data wrappers.
package fdw

import (
	"context"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// Wrapper reaches one kind of foreign server. One instance serves all connections.
type Wrapper interface {
	plan.Pushdown
	// CheckOptions refuses an OPTIONS list that is not right for its place.
	CheckOptions(place Place, options catalog.Options) error
	// NewScan prepares to run a node that Plan returned.
	NewScan(node *plan.ForeignScan) Scan
	// NewInserter starts one statement's inserts into a foreign table.
	NewInserter(statement *Statement, server *catalog.Server, table *plan.Relation) (Inserter, error)
	// Forget drops whatever is kept for a server or user mapping that has been changed or dropped.
	Forget(object types.OID)
	// Servers gives the resolver of two-phase commits its way to the servers of the latest committed catalog.
	Servers(latest func() *catalog.Catalog) txn.Servers
	// Close ends all of its connections and goroutines.
	Close()
}

// Place is what an OPTIONS list belongs to.
type Place uint8

// The places.
const (
	OnServer Place = iota
	OnUserMapping
	OnTable
	OnColumn
)

// Statement is what a wrapper may know of the statement that it works for.
type Statement struct {
	Txn      *txn.Txn
	Settings *settings.Values
	Catalog  *catalog.Catalog
	User     string
	// Command is that of its snapshot. It must see the transaction's earlier commands, and no others.
	Command uint32
	// ScansNothing is set if its plan has no ForeignScan, so that it cannot meet its own writes.
	ScansNothing bool
}

// Scan reads the result of a ForeignScan. Its calls never overlap, but scans of one statement run
// at once, on several goroutines; others may be left open in between, under cursors.
type Scan interface {
	// Open starts a run, with the values of the node's Args. It does no I/O, and is called
	// on the connection's goroutine, so it may join the transaction.
	// ctx lasts until Close. When it ends, Next returns its cause promptly.
	Open(ctx context.Context, statement *Statement, args []vector.Value) error
	// Next resets out and fills it with 1 to limit rows, or returns io.EOF once the server has said
	// that the result is whole. It does not wait for more rows while it has some.
	Next(out *vector.Batch, limit int) error
	// Close ends the run, finished or not. The scan may then be opened again.
	Close()
}

// Inserter sends rows to a foreign table. It is used on the connection's goroutine.
type Inserter interface {
	// Insert takes rows with all of the table's columns. It may hold them back until Flush.
	Insert(ctx context.Context, rows *vector.Batch) error
	// Flush returns once the server has accepted every row. It is not called if the statement fails.
	Flush(ctx context.Context) error
}
