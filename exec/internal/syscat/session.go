package syscat

import (
	"net/netip"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/move"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/exec/internal/subscription"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/deparse"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Naming is what it takes to read and print the names of objects.
type Naming interface {
	types.RelationNames
	Format() *types.Format
	Names() catalog.Resolver
	Binder() *binder.Binder
}

// Reader is what a stable function may use, even in a parallel worker.
type Reader interface {
	builtin.Session
	Naming
	// TriggerDepth counts the triggers that are running.
	TriggerDepth() int
	// LiveRows counts the rows that a table stores itself.
	LiveRows(*catalog.Table) int64
	// StoredBytes is the disk that a table or an index takes by itself.
	StoredBytes(catalog.Object) (int64, error)
}

// Session is the connection that reads a catalog or calls a volatile function, and its window on the server.
type Session interface {
	Reader
	builtin.LiveSession

	// SettingValues returns the settings as they are, as RESET would make them, and as the server has them.
	SettingValues() (current, reset, server *settings.Values)
	PreparedStatements() []PreparedStatement
	Cursors() []Cursor

	Txn() *txn.Txn
	// ExportSnapshot names the statement's view, for SET TRANSACTION SNAPSHOT.
	ExportSnapshot() (string, error)

	// ServerTimes returns when the server started, and when it last read its settings.
	ServerTimes() (started, loaded int64)
	Backends() []Backend
	LockStates() []txn.LockState
	// Counters returns those of the server, of this connection and of all statements. Readings lasts as long as the statement.
	Counters() (*counters.Server, *counters.Session, *counters.Statements)
	Readings() *Readings
	Notice(*pgerr.Error)
	PreparedXacts() []PreparedXact
	ForeignXacts() []txn.ForeignTransaction
	// ResolveForeignXact tells a server the outcome of one now, or gives up doing so.
	ResolveForeignXact(id string, giveUp bool) error
	// Reload reads the settings files again.
	Reload() error
	// Backup copies the data directory to a new one.
	Backup(dir string) error
	// RestorePoint makes one on every shard server, with a backup of the same moment. It returns its position in each server's WAL.
	RestorePoint(name, dir string) (map[types.OID]string, error)
	// Signal cancels another connection's statement or ends the connection, and reports whether there is one.
	Signal(pid int32, terminate bool) (bool, error)

	// Notify sends a notification at commit, and Channels lists those that are listened to.
	Notify(channel, payload string) error
	Channels() []string

	Wrapper(name string) fdw.Wrapper
	// Remote begins a command on other servers.
	Remote() *fdw.Statement
	// ClusterAdmin fails if the transaction may not call a function that changes the cluster.
	ClusterAdmin(function string) (ClusterAdmin, error)
	Subscriptions() *subscription.Manager
	// RefreshSequences sets those that a subscription's publisher also has, and counts them.
	RefreshSequences(subscription string) (int64, error)
	// MoveShards does the work of a function that moves shards, or that only plans to, outside the transaction.
	MoveShards(function string, changes bool, work func(*move.Admin) error) error

	// SequencePosition returns the last value that a sequence gave, if it has given any.
	SequencePosition(*catalog.Sequence) (int64, bool)
}

// PreparedStatement is a named statement of a connection. Times here are timestamps.
type PreparedStatement struct {
	Name, Text      string
	Prepared        int64
	Params, Results []types.Type
	FromSQL         bool
}

// Cursor is a named portal of a connection.
type Cursor struct {
	Name, Text   string
	Created      int64
	Hold, Scroll bool
}

// Backend is what a connection is doing.
type Backend struct {
	PID                       int32
	Database, User            types.OID
	Application, State, Query string
	Link
	// TransactionStart is 0 between transactions.
	Start, TransactionStart, QueryStart int64
	Progress                            *progress.Reports
	Owner                               *txn.Owner
}

// Link is how a client is connected. It has no addresses over a Unix socket.
type Link struct {
	Client, Server netip.AddrPort
	// TLSVersion and CipherSuite are numbered as in crypto/tls, and are 0 without it.
	TLSVersion, CipherSuite uint16
}

// PreparedXact is a transaction that awaits COMMIT PREPARED.
type PreparedXact struct {
	Number          uint32
	GID             string
	Prepared        int64
	Database, Owner types.OID
}

// StyleOf is how definitions are printed for a session.
func StyleOf(s Naming) deparse.Style { return PrettyIf(s, false) }

// PrettyIf is the style of a function that takes PostgreSQL's pretty flag.
func PrettyIf(s Naming, pretty bool) deparse.Style {
	return deparse.Style{Names: s.Names(), Format: s.Format(), Binder: s.Binder, Pretty: pretty}
}

// ClusterAdmin changes a database's shard servers, and how its tables lie on them.
type ClusterAdmin interface {
	AddServer(name, url string) error
	RemoveServer(name string) error
	// Distribute takes 0 for a count that was not given.
	Distribute(table types.OID, column, colocateWith string, count int) error
	Reference(table types.OID) error
	Undistribute(table types.OID) error
}

// MayWatch reports whether a session may know what another is doing.
func MayWatch(session Session, b Backend) bool {
	names := session.Names()
	return names.Inherits(b.User) || names.Inherits(catalog.ReadAllStats)
}
