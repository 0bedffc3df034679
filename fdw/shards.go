package fdw

import (
	"context"
	"time"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// ShardWrapper names the wrapper that reaches shard servers. It is a ShardHost.
const ShardWrapper = "postgres_fdw"

// ShardHost is a Wrapper whose servers can hold the shards of distributed tables. Unlike a foreign table,
// a shard is made and changed only by us, so its server is never asked what it is like.
type ShardHost interface {
	// Run names the start of the coordinator by which servers know their owner.
	Run() string
	// Inspect describes a server that is to join some others. The caller holds the advisory lock token in its own database.
	Inspect(ctx context.Context, statement *Statement, server *catalog.Server, others []*catalog.Server, token int64) (*ServerFacts, error)
	// Define runs commands that change definitions, as part of the transaction. All servers work at once.
	Define(ctx context.Context, statement *Statement, commands Commands) error
	// Execute is Define for commands that change only rows.
	Execute(ctx context.Context, statement *Statement, commands Commands) error
	// ExecuteAlone runs each command as a transaction of its own, on a connection that has no other.
	ExecuteAlone(ctx context.Context, statement *Statement, commands Commands) error
	// Ask runs a query whose columns are all text, and gives "" for NULL. It sees the transaction's work.
	Ask(ctx context.Context, statement *Statement, server types.OID, sql string, columns int) ([][]string, error)
	// Probe runs a query of one text column on each of some servers at once, outside the transaction.
	// It waits for no pool, and only a few seconds for a server.
	Probe(ctx context.Context, statement *Statement, queries map[types.OID]string) map[types.OID]*Answer
	// Activity lists the processes that work for a client, or for any if that is 0. It asks the servers about those that are slow to answer.
	Activity(ctx context.Context, client int32) []*Process
	// ExportSnapshots has the servers keep the snapshots of a transaction above READ COMMITTED for others, until it ends.
	// It leaves out those that it has not reached, or that fail.
	ExportSnapshots(ctx context.Context, t *txn.Txn) []SharedSnapshot
}

// Answer is a server's to a probe.
type Answer struct {
	Rows []string
	Took time.Duration
	Err  error
}

// SharedSnapshot is a snapshot of a server that other transactions may adopt.
type SharedSnapshot interface {
	Place() txn.Place
	// Import returns the work that gives it to a transaction that has not reached the server, or nil if its user cannot have it.
	// That may run beside the work for other servers. A failure is kept for the scans that it concerns.
	Import(ctx context.Context, statement *Statement) (work func())
}

// Commands has SQL for each of some servers.
type Commands map[types.OID][]string

// Add appends some for a server.
func (c Commands) Add(server types.OID, sql ...string) {
	if len(sql) > 0 {
		c[server] = append(c[server], sql...)
	}
}

// ServerFacts is what decides whether a server can hold shards.
type ServerFacts struct {
	Version                  int // the major one
	Encoding, User, Database string
	MaxPreparedTransactions  int
	// MayCreate is set if the user may create schemas, and Unicode if there is the collation "C.utf8".
	MayCreate, ReadOnly, Unicode bool
	// SameAs is the one of the others that is the same database, or nil.
	SameAs *catalog.Server
	// IsCaller is set if it is the database that asks.
	IsCaller bool
}

// ShardWriter is the Writer of a shard.
type ShardWriter interface {
	// LockMatching is Lock for the row that has, in some columns, exactly the values of one row of cols.
	LockMatching(ctx context.Context, positions []int, cols []*vector.Vector, row int32, lock *plan.RowLock, out *vector.Batch) error
}

// ErrShardMoved is the error of a statement whose snapshots do not agree on where a shard is.
var ErrShardMoved = pgerr.New(pgerr.SerializationFailure, "could not serialize access due to a concurrent move of a shard").
	WithHint("The transaction might succeed if retried.")

// OwnedError is the failure to connect to a shard server that another coordinator has claimed.
type OwnedError struct{ Cause *pgerr.Error }

func (e OwnedError) Error() string { return e.Cause.Error() }
func (e OwnedError) Unwrap() error { return e.Cause }
