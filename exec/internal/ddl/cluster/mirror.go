// Package cluster spreads tables over shard servers, and keeps those servers in step with the catalog.
//
// No DDL command knows of shards. Each runs on a Mirror, which notes what the command touches, and afterwards compares
// the old definitions with the new. The commands that follow from that run on the servers inside the transaction.
// So they commit with the catalog, by two-phase commit, and roll back with it or with a savepoint.
//
// Whoever adds a table to a shard's schema holds Share on the Cluster. Adding or removing a server, a group,
// a type or such a schema takes Exclusive.
package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Mirror is a session whose changes to the catalog reach the shard servers.
type Mirror struct {
	command.Session
	// direct changes the catalog unnoticed, where the servers need not hear of it or have been told.
	direct *command.Command

	// laid has, for each table that has been touched, a version of the catalog by which the servers have it.
	laid    map[types.OID]*binder.Relations
	touched []types.OID
	latest  *binder.Relations // of those versions
	// laidTypes has the types that have been touched, as the servers have them.
	laidTypes []types.Type
	// created has the tables that the command has made.
	created []types.OID
	// outdatedKeys has the tables whose global keys are to be read from the shards again.
	outdatedKeys []types.OID
}

// Run runs a command, and brings the servers in step with what it has done.
func Run(s command.Session, run func(command.Session) error) error {
	return Admin{s}.run(func(m *Mirror) error { return run(m) })
}

func newMirror(s command.Session) *Mirror {
	return &Mirror{Session: s, direct: command.New(s), laid: map[types.OID]*binder.Relations{}}
}

func (m *Mirror) catalog() *catalog.Catalog { return m.Names().Catalog }

func (m *Mirror) cluster() *catalog.Cluster { return m.catalog().ClusterOf(m.Names().Database) }

func (m *Mirror) host() fdw.ShardHost { return m.Wrapper(fdw.ShardWrapper).(fdw.ShardHost) }

func (m *Mirror) define(commands fdw.Commands) error {
	if len(commands) == 0 {
		return nil
	}
	return m.host().Define(m.Context(), m.Remote(), commands)
}

// Put implements command.Session.
func (m *Mirror) Put(object catalog.Object) {
	if m.touch(object); object.Class() == catalog.ClassTable && m.catalog().Object(object.Head().OID) == nil {
		m.created = append(m.created, object.Head().OID)
	}
	m.Session.Put(object)
}

// Delete implements command.Session.
func (m *Mirror) Delete(oid types.OID) {
	if object := m.catalog().Object(oid); object != nil {
		m.touch(object)
	}
	m.Session.Delete(oid)
}

// TradeStorage implements command.Session.
func (m *Mirror) TradeStorage(a, b *catalog.Index) {
	m.touch(a)
	m.Session.TradeStorage(a, b)
}

// touch comes before a change to an object, which the command has locked.
func (m *Mirror) touch(object catalog.Object) {
	now := m.catalog()
	if m.cluster() == nil {
		return
	}
	if old := now.Object(object.Head().OID); catalog.TypeOIDs(old) != nil && old.Head().OnShards && now.Holds(m.Names().Database, old) {
		t, _ := now.Type(catalog.TypeOIDs(old)[0])
		if !slices.ContainsFunc(m.laidTypes, func(laid types.Type) bool { return laid.OID == t.OID }) {
			m.laidTypes = append(m.laidTypes, t)
		}
	}
	var table types.OID
	switch o := object.(type) {
	case *catalog.Table:
		table = o.OID
	case *catalog.Index:
		table = o.Table
	case *catalog.Constraint:
		table = o.Scope
	}
	if table == 0 || m.laid[table] != nil {
		return
	}
	// An earlier version serves if it can, as binding a partition anew goes over all the others.
	if m.latest == nil || !sameDefinition(m.latest.Catalog, now, table) {
		m.latest = m.Binder().Relations
	}
	m.laid[table], m.touched = m.latest, append(m.touched, table)
}

func sameDefinition(a, b *catalog.Catalog, table types.OID) bool {
	return a.Object(table) == b.Object(table) && slices.Equal(a.Indexes(table), b.Indexes(table)) && slices.Equal(a.Constraints(table), b.Constraints(table))
}

// FirstRow implements command.Session. Like the next two, it may read shards, which must then be as the catalog has them.
func (m *Mirror) FirstRow(sql string) ([]string, error) {
	if err := m.sync(); err != nil {
		return nil, err
	}
	return m.Session.FirstRow(sql)
}

// ScanRows implements command.Session.
func (m *Mirror) ScanRows(table *catalog.Table, values []*expr.Expr, visit func(*vector.Batch) error) error {
	if table.Distribution != nil {
		if err := m.sync(); err != nil {
			return err
		}
	}
	return m.Session.ScanRows(table, values, visit)
}

// AnyRowByBound implements command.Session.
func (m *Mirror) AnyRowByBound(table, partition types.OID, inside bool) (bool, error) {
	if err := m.sync(); err != nil {
		return false, err
	}
	return m.Session.AnyRowByBound(table, partition, inside)
}

// FireTruncate implements command.Session.
func (m *Mirror) FireTruncate(table types.OID, timing catalog.Firing) error {
	if len(m.catalog().Triggers(table)) > 0 {
		if err := m.sync(); err != nil {
			return err
		}
	}
	return m.Session.FireTruncate(table, timing)
}

// CommitStep implements command.Session.
func (m *Mirror) CommitStep() error {
	unready := m.dropsOfUnready()
	if err := m.finish(); err != nil {
		return err
	} else if err := m.Session.CommitStep(); err != nil || len(unready) == 0 {
		return err
	}
	return m.host().ExecuteAlone(m.Context(), m.Remote(), unready)
}

// cleanUpTimeout bounds work on servers that follows a failure or a commit, and that nothing depends on.
const cleanUpTimeout = 30 * time.Second

// AbandonStep implements command.Session.
func (m *Mirror) AbandonStep(cleanUp func()) error {
	*m = *newMirror(m.Session)
	var unready fdw.Commands
	if err := m.Session.AbandonStep(func() { cleanUp(); unready = m.dropsOfUnready() }); err != nil || len(unready) == 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(m.Context()), cleanUpTimeout)
	defer cancel()
	return m.host().ExecuteAlone(ctx, m.Remote(), unready)
}
