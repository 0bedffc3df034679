package builtin

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Session is what any function may ask of the connection that calls it, even in a parallel worker.
// Immutable functions use only Context and Reserve.
// A worker sees the settings, the role and the catalog as they were when the statement began.
type Session interface {
	// Context ends when the statement must stop; context.Cause is the error to return.
	Context() context.Context
	// Reserve comes before a large allocation, and fails if the server has no room for it.
	Reserve(bytes int64) error
	// Format holds the time zone, the styles and the time that the transaction began.
	Format() *types.Format
	Identity() Identity
	// StatementTime is the timestamp at which the statement began.
	StatementTime() int64
	// SearchPath lists the schemas of search_path that exist, with or without the implicit ones.
	SearchPath(implicit bool) []string
	Setting(name string) (string, error)
	// SerialSequence finds the sequence that a column owns.
	SerialSequence(table types.OID, column string) (name string, found bool, err error)

	types.RelationNames
}

// LiveSession is the connection itself, which a worker does not have.
type LiveSession interface {
	Session
	// Sleep waits, unless the statement must stop.
	Sleep(time.Duration) error
	// SetSetting changes a setting, until the transaction ends if local, and returns its new text.
	SetSetting(name, value string, local bool) (string, error)
	// Blockers lists the connections that the given one is waiting for.
	Blockers(pid int32) []int32
	Sequences() Sequences
	AdvisoryLocks() AdvisoryLocks
}

// Live is for functions that are volatile or SessionOnly, which never run in workers.
func (site *Site) Live() LiveSession { return site.Session.(LiveSession) }

// Identity says who is connected to what.
type Identity struct {
	User, SessionUser, Database string
	PID                         int32
}

// Sequences gives access to sequences by OID.
type Sequences interface {
	NextValue(sequence types.OID) (int64, error)
	CurrentValue(sequence types.OID) (int64, error)
	LastValue() (int64, error)
	SetValue(sequence types.OID, value int64, called bool) error
}

// AdvisoryLock names an advisory lock and the way it is held.
type AdvisoryLock struct {
	Key         int64
	Pair        bool // the key was given as two int4s, which is a key space of its own
	Shared      bool
	Transaction bool // released when the transaction ends, not by the user
}

// AdvisoryLocks gives access to a session's advisory locks.
type AdvisoryLocks interface {
	Acquire(lock AdvisoryLock, wait bool) (bool, error)
	Release(lock AdvisoryLock) bool
	ReleaseAll()
}

// Seedable is a Session with a generator of its own, which setseed needs.
type Seedable interface {
	// Random returns the same generator on every call. It starts with a random seed.
	Random() *rand.PCG
}

// Cursors is a Session that has cursors.
type Cursors interface {
	// CursorPlace returns where the row of a table that a cursor is on is held: the table, or one below it, and the row's ID.
	CursorPlace(cursor string, table types.OID) (holder, row vector.Value, err error)
}
