package fdw

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/tributarydb/tributary/sql/catalog"
)

// Replicator is a Wrapper that can copy a server's rows and follow its changes.
type Replicator interface {
	// Dial returns a connection that is the caller's own. Its values are in their exact text forms.
	Dial(ctx context.Context, to Endpoint) (Link, error)
}

// Endpoint says how to reach a database.
type Endpoint struct {
	// Name is what errors call the server, and Application what the server calls the connection.
	Name, Application string
	// Options and Login are as for a foreign server and its user mapping.
	Options, Login catalog.Options
	// Replication is needed for slots, and rules out Execute.
	Replication bool
	// NeedsPassword refuses a server that does not ask for the one in Login.
	NeedsPassword bool
}

// LSN is a position in a server's log.
type LSN uint64

func (l LSN) String() string { return fmt.Sprintf("%X/%X", uint32(l>>32), uint32(l)) }

// Link is a connection outside any pool or transaction of ours. A call whose context ends closes it.
type Link interface {
	// Version is the server's major one.
	Version() int
	// Query runs some statements, and returns the rows of the last, with "" for NULL.
	Query(ctx context.Context, sql string) ([][]string, error)
	// Execute runs some as one transaction, in one round trip, and returns how many rows each has changed.
	Execute(ctx context.Context, calls []Call) ([]int64, error)
	// CopyOut and CopyIn run a COPY. Each Write has one row.
	CopyOut(ctx context.Context, sql string, to io.Writer) error
	CopyIn(ctx context.Context, sql string, from io.Reader) error

	// CreateSlot makes a slot that keeps the changes from now on, until it is dropped.
	CreateSlot(ctx context.Context, name string) error
	// DropSlot waits until a slot is not in use, and reports whether there was one.
	DropSlot(ctx context.Context, name string) (bool, error)
	// BeginSnapshot makes a slot that ends with the link, and begins a transaction that sees exactly the commits before its position.
	BeginSnapshot(ctx context.Context, slot string) (LSN, error)
	// Follow turns the link into a stream, which lasts until ctx ends.
	Follow(ctx context.Context, feed Feed) (Stream, error)
	Close()
}

// Call is a statement with its parameters, of which nil is NULL.
type Call struct {
	SQL    string
	Params [][]byte
}

// Feed says which changes to follow.
type Feed struct {
	Slot         string
	Publications []string
	// From leaves out the commits before it.
	From LSN
	// Markers asks for the messages of pg_logical_emit_message. OwnChangesOnly leaves out what the server has received by replication.
	Markers, OwnChangesOnly bool
}

// Stream yields committed transactions in the order of their commits, one change at a time.
type Stream interface {
	// Next returns an event of kind Idle if there is none by the deadline. An event's values are the caller's to keep.
	Next(deadline time.Time) (Event, error)
	// Confirm lets the server forget the commits before a position.
	Confirm(LSN) error
}

// EventKind says what an Event is.
type EventKind uint8

// The kinds. Progress comes only between transactions.
const (
	Idle EventKind = iota
	Progress
	Begin
	Insert
	Update
	Delete
	Truncate
	Marker
	Commit
)

// Event is a part of a transaction, or news of the stream.
type Event struct {
	Kind EventKind
	// Position is, for Begin, that of the commit. For Commit and Progress, every commit before it has been yielded.
	Position LSN
	// Sent is when the server sent it. Committed is set for Begin and Commit.
	Sent, Committed time.Time
	Table           *PublishedTable
	// Old has at least the table's identifying columns. It is nil for an insert, and for an update that leaves those alone.
	Old, New Row
	// Tables and RestartsIdentity are for Truncate, and Text for Marker.
	Tables           []*PublishedTable
	RestartsIdentity bool
	Text             string
}

// Identity returns the row whose identifying columns say which row an update or a delete is of.
func (e *Event) Identity() Row {
	if e.Old != nil {
		return e.Old
	}
	return e.New
}

// PublishedTable is a table as the stream has it. A change to its definition gives a new one.
type PublishedTable struct {
	// OID is the publisher's. The names are those that it had at the time of the change.
	OID          uint32
	Schema, Name string
	Columns      []string
	// Identifying has the positions of the columns that find a row. If Full is set they are all of them, and several rows may match.
	Identifying []int
	Full        bool
}

// Row has a value for each column.
type Row []Datum

// Datum is a value in text form, which is nil for NULL.
type Datum struct {
	Text []byte
	// Unchanged stands for a long value that an update has left as it was.
	Unchanged bool
}
