package operator

import (
	"context"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Host is the connection that a plan runs for.
type Host interface {
	builtin.Session
	StandIn() StandIn
	Memory() *Account
	Wrapper(name string) fdw.Wrapper
	// FlushRows comes before a wait for other servers, and sends the client the rows that are buffered for it. Any goroutine may call it.
	FlushRows()
	// SystemColumns counts the rows of a system table, and returns its columns at some positions: nil for a negative one.
	SystemColumns(version *catalog.Catalog, table *plan.Relation, positions []int) (int, []*vector.Vector, error)
}

// Indexing is what the keys of indexes need of the server. It holds no connection, and any goroutine may use it.
type Indexing interface {
	// KeySession returns the session, for one goroutine, that an index's expressions are computed in.
	// The functions that they call stop with the statement of caller, which is nil for background work.
	KeySession(index *plan.Index, caller builtin.Session) builtin.Session
	// Committed returns the latest catalog.
	Committed() plan.Relations
}

// StandIn is the session for expressions that other goroutines compute. Meanwhile the session's own may change its
// settings, role and catalog: in a routine, or between the fetches of a cursor.
type StandIn interface {
	builtin.Session
	// Refresh makes it answer as the session would now. No other goroutine may be using it.
	Refresh()
}

// Run is what a tree of operators works with. The fields of the last group may change between runs.
type Run struct {
	Host         Host
	Store        *storage.Store
	Indexing     Indexing
	Relations    plan.Relations
	Settings     *settings.Values
	Workers      *WorkerBudget
	NewAllocator func(Allocation) PageAllocator
	// NewAppendPolicy is nil unless append_policy names one.
	NewAppendPolicy func(*settings.Values) AppendPolicy
	// Measures, if not nil, receives what each node did.
	Measures *Measures
	// Counters, if not nil, receives what was done with each table and index.
	Counters *counters.Run

	Snapshot *txn.Snapshot
	Params   []vector.Value
	Remote   *fdw.Statement
	Copy     CopyInput
	// Stepwise is set while its reader asks for only some of the rows, as a routine's loop or a client's Execute may.
	Stepwise bool

	usage *usage
	// ChangesSession is the statement's ChangesSession.
	ChangesSession bool
	// standIn is nil unless some operators have goroutines of their own.
	standIn StandIn
	// Epoch numbers the runs, so that what is kept within one is not used in the next.
	Epoch uint64
	// Ctx is that of the run.
	Ctx context.Context
}

// CopyInput supplies the rows of COPY FROM.
type CopyInput interface {
	Read(out *vector.Batch, limit int) error
	// Line is where a row of the last batch came from.
	Line(row int32) int64
}

// Begin starts a run.
func (r *Run) Begin(ctx context.Context) {
	r.Epoch, r.Ctx = r.Epoch+1, ctx
	if r.standIn != nil {
		r.standIn.Refresh()
	}
}

// End comes after the run's goroutines have ended.
func (r *Run) End() {
	r.usage.Release()
	r.Counters.End()
}
