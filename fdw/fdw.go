// Package fdw is the interface between the executor and foreign-data wrappers.
// It is not offered as API.
package fdw

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// Wrapper reaches one kind of foreign server. One instance serves all connections.
type Wrapper interface {
	// Pushdown serves the planning of one statement.
	Pushdown(ctx context.Context, statement *Statement) plan.Pushdown
	// CheckOptions refuses an OPTIONS list that is not right for its place.
	CheckOptions(place Place, options catalog.Options) error
	// NewScan prepares to run a node that Plan returned.
	NewScan(node *plan.ForeignScan) Scan
	// NewWriter starts one statement's changes to a foreign table.
	NewWriter(statement *Statement, table *plan.Relation) (Writer, error)
	// FixSnapshot returns the work that makes some reads of a server see what has been committed there by then.
	// It may run beside that for other servers. It reports whether reads are left that will take snapshots later.
	// A failure is kept for the scan that it concerns.
	FixSnapshot(ctx context.Context, statement *Statement, server *catalog.Server, reads []Read) (work func() (deferred bool))
	Administration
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
	Footprint
	// SharesConnections is set if its scans may use the connections that the transaction writes through.
	SharesConnections bool
	// Cut is told of each snapshot that its scans take, unless it is nil.
	Cut *txn.Cut
	// Began comes before all of its snapshots.
	Began txn.Mark
	// Lends is set if the routines that it calls will read through the snapshots that FixSnapshot takes.
	Lends bool
	// Lender is set in such a routine. Its scans use the snapshots among that statement's Resources, and share its Cut.
	Lender *Statement
	// Moves has watched since before its scans, if they lock rows.
	Moves txn.MoveWatch
	// Taken is set once it has taken snapshots ahead of its scans, and Deferred if that has left some to be taken later.
	Taken, Deferred bool
	// Overtaken, unless nil, comes to be set if a shard has moved before it had all its snapshots. No later row can be trusted.
	Overtaken *atomic.Bool
	// Concluding is set if its one write is the last work of its transaction that can fail, and so may take the COMMIT along.
	// If that write is sent whole, the scan's own context never ends, lest a cancel hide the commit. This one stands in for it.
	Concluding context.Context //nolint:containedctx // it lasts as long as the statement
	// Resources are what wrappers keep for it, until End.
	Resources []Resource
}

// Footprint is what a plan does on other servers.
type Footprint struct {
	// Scans counts the ForeignScans.
	Scans int
	// Servers has those that they read. Revisited has those that may be read at more than one moment.
	Servers, Revisited []types.OID
	// Locks is set if any scan finds rows to lock or to change.
	Locks bool
	// Writes is set if any is a write that is sent whole.
	Writes bool
	// Reads counts the scans that do not.
	Reads int
	// Local is set if it also reads local storage.
	Local bool
	// StableCalls has the routines that it calls which are not volatile.
	StableCalls []types.OID
}

// Read is a scan that a run of a statement may open.
type Read struct {
	Node *plan.ForeignScan
	// Args has the values that it will be opened with, unless it is Late.
	Args []vector.Value
	// Late is set if they are not known at the start, or if it may be opened again.
	Late bool
	// Eager is set if it may start before it is opened.
	Eager bool
}

// Resource is something that lasts as long as a statement.
type Resource interface{ Release() }

// Tentative is a Resource that outlasts its statement, unless that has to start again.
type Tentative interface{ Abandon() }

// Abandon undoes FixSnapshot.
func (s *Statement) Abandon() {
	for _, r := range s.Resources {
		if tentative, ok := r.(Tentative); ok {
			tentative.Abandon()
		}
	}
	s.End()
}

// End follows the closing of the statement's scans.
func (s *Statement) End() {
	for _, r := range s.Resources {
		r.Release()
	}
	s.Resources = nil
	if s.Cut != nil && s.Lender == nil {
		s.Cut.Release()
	}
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

// Metered is a Scan that can tell EXPLAIN ANALYZE of each read from its server.
type Metered interface {
	Meter(note func(bytes int, wait time.Duration))
}

// Counting is a Scan that keeps figures of its own for EXPLAIN ANALYZE.
type Counting interface {
	CountWith(count func(label string, n int64))
}
