package command

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/copies"
	"github.com/tributarydb/tributary/exec/internal/largeobject"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/exec/internal/subscription"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Session is what a command needs of the connection that runs it, inside a transaction.
type Session interface {
	Context() context.Context
	Format() *types.Format
	Txn() *txn.Txn
	Store() *storage.Store
	Notice(*pgerr.Error)
	// RefuseInBlock fails if the named command is not alone in its transaction.
	RefuseInBlock(command string) error
	// CommitStep commits the transaction and begins another, for a command that RefuseInBlock has let through.
	CommitStep() error
	// AbandonStep rolls the transaction back, and commits the edits of cleanUp in its place, even after a cancel.
	AbandonStep(cleanUp func()) error
	// WaitForLockers waits for the end of the transactions whose locks on a table conflict with a mode now.
	// It does not ask for that lock, so it holds up no one who comes later.
	WaitForLockers(table types.OID, mode txn.Mode) error

	// Names is the latest committed catalog with this transaction's changes. Others' commits
	// show up at once, so what was read before a lock was granted must be read again.
	Names() catalog.Resolver
	// Put and Delete change the catalog. Data that an object no longer points to is deleted when that is final.
	Put(catalog.Object)
	Delete(types.OID)
	// NoteDrop tells event triggers of an object or a column that is about to go: because it was named, or by CASCADE, or else as a part of another.
	NoteDrop(oid types.OID, column catalog.ColumnID, named, cascaded bool)
	// TradeStorage is Put for two indexes that have taken each other's data.
	TradeStorage(a, b *catalog.Index)
	// TempSchema returns the connection's temporary schema, creating it if need be.
	TempSchema() types.OID

	// MaySet fails if a setting is for superusers to change, and the current user is not one.
	MaySet(name string) error
	// SettingValue checks the value that a SET clause gives, and returns its text.
	SettingValue(*pg.VariableSetStmt) (string, error)
	// Identity names the session's users.
	Identity() builtin.Identity

	// Binder binds against Names as it is now.
	Binder() *binder.Binder
	// Evaluate computes an expression that reads no column.
	Evaluate(*expr.Expr) (vector.Value, error)
	// FirstRow runs a query that sees every commit so far, and returns the text of its first row, or nil.
	FirstRow(sql string) ([]string, error)

	// ScanRows computes expressions of a table's columns here, for each of its own rows, and passes them on in batches.
	ScanRows(table *catalog.Table, values []*expr.Expr, visit func(*vector.Batch) error) error
	// BuildIndex fills an index that has been Put with a new storage id, and checks its uniqueness.
	BuildIndex(index types.OID) error
	IndexProgress() *progress.Tracker[progress.Index]
	// Rewrite copies the rows of a table as it was into the table as it now is. It and its indexes must have
	// new storage ids. values has each new column's value, over the old columns; constraints are checked.
	Rewrite(old *catalog.Table, values []*expr.Expr) error
	// AnyRowByBound reports whether any row of a local or a foreign table is, or if inside is false is not, within the bound of a partition.
	AnyRowByBound(table, partition types.OID, inside bool) (bool, error)
	// RefuseIfInUse fails if an open cursor or a pending deferred check of this connection needs the table.
	RefuseIfInUse(table *catalog.Table, command string) error

	// StatementName is what messages call a statement of any kind.
	StatementName(*pg.Node) string
	// CompileRoutine parses a routine's body.
	CompileRoutine(routine.Shape) error
	// FireTruncate runs a table's BEFORE or AFTER TRUNCATE triggers.
	FireTruncate(table types.OID, timing catalog.Firing) error

	Setting(name string) (string, error)
	LargeObjects() *largeobject.Store

	// Home is nil unless tables are to be kept on one.
	Home() *Home
	// FillGlobalKeys reads a distributed table's shards into the new, empty storage of its global keys, and checks them.
	FillGlobalKeys(table types.OID) error
	// Statistics samples a local table, for when its rows are no longer here. It returns nil if there are none.
	Statistics(table types.OID) *catalog.RemoteStatistics
	// CopySender writes the copies of reference tables, and SendCopies brings them up to date with the transaction's changes.
	CopySender() copies.Sender
	SendCopies() error
	// AfterCommit leaves work for when the transaction has committed and let go of its locks.
	AfterCommit(work func())

	Subscriptions() *subscription.Manager

	// Wrapper finds a foreign-data wrapper by name, or returns nil.
	Wrapper(name string) fdw.Wrapper
	// Remote begins a command on other servers.
	Remote() *fdw.Statement
	// CloseDatabase keeps new connections out of a database until the transaction ends. It fails
	// if there are any now, unless force is set: then it ends them.
	CloseDatabase(database *catalog.Database, force bool) error
}

// Home is the PostgreSQL database that has all that a coordinator must not lose.
type Home struct {
	URL string
	// Login has the options that override the URL's.
	Login map[string]string
}
