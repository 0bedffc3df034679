package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/cluster"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/exec/internal/ddl/schemas"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/ddl/subscriptions"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/exec/internal/ddl/views"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// The engine takes these steps itself: at start-up, at the end of a transaction, or within a statement that also runs a query.

// CreateDatabase adds a database, with its schema public.
func CreateDatabase(s Session, name string) error { return schemas.CreateFirstDatabase(s, name) }

// BindStoredBodies migrates the routine bodies that format 1 kept as text alone.
func BindStoredBodies(s Session) { routines.BindStoredBodies(s) }

// LockRelation finds a table, an index or a sequence and locks it. Without wait it fails where it would have waited.
func LockRelation(s Session, name *pg.RangeVar, mode txn.Mode, wait bool) (catalog.Object, error) {
	return command.New(s).LockRelation(name, mode, wait)
}

// DropCascade drops an object and all that depends on it, without notices.
func DropCascade(s Session, oid types.OID) error { return drop.Cascade(s, oid) }

// Truncate empties one table that the caller has to itself, without regard to partitions or foreign keys.
func Truncate(s Session, table *catalog.Table) { tables.Empty(s, table) }

// CreateTableFor makes the empty table of a CREATE TABLE AS or a SELECT INTO. It returns nil if ifNotExists skips it.
func CreateTableFor(s Session, into *pg.IntoClause, ifNotExists bool, columns []plan.Output) (*catalog.Table, error) {
	if s.Home() == nil {
		return tables.CreateFor(s, into, ifNotExists, columns)
	}
	var table *catalog.Table
	if err := cluster.Run(s, func(s Session) (err error) {
		table, err = tables.CreateFor(s, into, ifNotExists, columns)
		return err
	}); err != nil || table == nil {
		return nil, err
	}
	return command.New(s).Table(table.OID), nil // it has been placed on the home
}

// CreateMaterialized makes a materialized view, for the caller to fill. It returns nil if IF NOT EXISTS skips it.
func CreateMaterialized(s Session, statement parser.Statement) (*catalog.Table, error) {
	return views.CreateMaterialized(s, statement)
}

// StartRefresh locks a materialized view and records whether it will have rows. The caller replaces them.
func StartRefresh(s Session, stmt *pg.RefreshMatViewStmt) (*catalog.Table, error) {
	return views.StartRefresh(s, stmt)
}

// RefreshConcurrently changes the rows of a materialized view that differ from those which fill puts into an empty table.
func RefreshConcurrently(s Session, view *catalog.Table, fill func(*catalog.Table) error) error {
	return views.RefreshConcurrently(s, view, fill)
}

// InlineBlock returns the code of a DO statement as a routine.
func InlineBlock(stmt *pg.DoStmt) (*catalog.Routine, error) { return routines.InlineBlock(stmt) }

// ClusterAdmin returns what runs the functions that manage a cluster.
func ClusterAdmin(s Session) cluster.Admin { return cluster.Admin{Session: s} }

// RefreshSequences sets those that a subscription's publisher also has, and counts them.
func RefreshSequences(s Session, subscription string) (int64, error) {
	return subscriptions.RefreshSequences(command.New(s), subscription)
}

// CheckShard makes the checks that were put off for a table that is marked Unchecked.
func CheckShard(s Session, oid types.OID) error { return shards.Check(s, oid) }

// Unreadable reports whether an error says that a foreign table cannot be read for now, and nothing of its rows.
func Unreadable(err error) bool { return validate.Unreadable(err) }

// PinRole keeps a role from being dropped until the transaction ends.
func PinRole(s Session, role types.OID) error { return roles.PinOID(command.New(s), role) }
