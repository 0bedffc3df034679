package fdw

import (
	"time"

	"github.com/tributarydb/tributary/sql/types"
)

// Process is a process of another server that works for one of our clients.
type Process struct {
	Client int32
	Server types.OID
	// PID is the server's own, or 0 while the client waits for a connection.
	PID int32
	// Awaited is when the client began to wait for it. That and the rest are zero if it does not.
	Awaited          time.Time
	EventType, Event string
	// Blockers has the clients that it waits for, with 0 for whatever is no client's.
	Blockers []int32
	// Locks has the one that it awaits, and the others on the same object.
	Locks []RemoteLock
}

// RemoteLock is a row of another server's pg_locks.
type RemoteLock struct {
	// Client is 0 if it is no client's.
	Client     int32
	Type, Mode string
	Granted    bool
	// Table has the schema and the name of its relation, if it has one.
	Table         [2]string
	Page          int32
	Tuple         int16
	TransactionID uint32
}
