package move

// A partition keeps its OID, and with that its grants, triggers, defaults and checks. It only turns from a local table
// into a foreign one, or back. Its move:
//
//  1. Locks it against DDL, marks it as Moving, and waits for the writers that were planned without the mark.
//  2. Takes the lock that its writers now share. Those of other partitions do not ask for it.
//  3. Copies the rows (partition_out.go, partition_in.go). A new table on a server is a PendingDrop before it is committed.
//  4. Changes the partition in one local commit, which also makes an old table on a server the PendingDrop.
//  5. Lets the writers go, and drops the old copy once no snapshot is older (departure.go, pending_drop.go).

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// partitionMove is one try at it.
type partitionMove struct {
	*Admin
	table *catalog.Table
	// server is the end that is not here, which link reaches. schema is where a new table goes there.
	server *catalog.Server
	link   fdw.Link
	schema string
	// remote stands for the table there.
	remote *catalog.PendingDrop
	// releases undo the locks that it has taken.
	releases []func()
}

// MovePartition is move_partition. An empty target means local pages, and an empty schema the partition's own.
func (a *Admin) MovePartition(oid types.OID, target, schema string) error {
	if target == "" && schema != "" {
		return pgerr.New(pgerr.InvalidParameterValue, "target_schema needs a target_server")
	}
	defer a.Progress.Start(progress.Move{Moves: progress.Count{Total: 1}})()
	defer a.Janitor.Wake()
	for {
		m := &partitionMove{Admin: a, schema: schema}
		if err := m.try(oid, target); !errors.Is(err, errYield) {
			return err
		}
	}
}

func (m *partitionMove) try(oid types.OID, target string) error {
	m.phase("waiting for other commands")
	release, err := m.Hold(oid)
	if err != nil {
		return err
	}
	defer release()
	if needed, err := m.findEnds(oid, target); !needed {
		return err
	}
	defer m.cleanUp()
	return m.yielding(func() (err error) {
		m.phase("preparing")
		if m.link, err = m.dialAs(m.Context(), m.server, m.Names().Attributes().Name); err != nil {
			return err
		} else if m.table.Kind == catalog.Foreign {
			return m.moveIn()
		}
		return m.moveOut()
	})
}

// findEnds reports whether the partition has anywhere to go.
func (m *partitionMove) findEnds(oid types.OID, target string) (needed bool, _ error) {
	object := m.Catalog().Object(oid)
	if object == nil || object.Class().Namespace() != catalog.Relations || !object.Head().BuiltIn() && !m.Catalog().Holds(m.Names().Database, object) {
		return false, pgerr.New(pgerr.UndefinedTable, "relation with OID %d does not exist", oid)
	}
	m.table, _ = object.(*catalog.Table)
	m.server = catalog.Find[*catalog.Server](m.Catalog(), m.Names().Database, target)
	switch t := m.table; {
	case t != nil && t.Kind == catalog.Partitioned:
		return false, command.ErrWrongType(`"%s" is a partitioned table`, t.Name).WithHint("Move its partitions, one at a time.")
	case t == nil || t.Parent == 0 || t.Detaching:
		return false, command.ErrWrongType(`"%s" is not a partition`, object.Head().Name)
	case target != "" && m.server == nil:
		return false, pgerr.New(pgerr.UndefinedObject, `server "%s" does not exist`, target)
	case m.Home() != nil:
		return false, pgerr.Unsupported("moving a partition to or from local pages on a coordinator that has a home")
	case t.Distribution != nil:
		return false, pgerr.Unsupported("moving a partition of a distributed or a reference table").WithHint("move_shard moves a shard of all its partitions.")
	case t.Temporary:
		return false, pgerr.Unsupported("moving a temporary partition")
	case m.server == nil && t.Kind == catalog.Heap, m.server != nil && m.server.OID == t.Server:
		return false, nil
	case m.server != nil && t.Kind == catalog.Foreign:
		return false, pgerr.Unsupported("moving a partition from one server to another").WithHint("Bring it here first, by leaving out target_server.")
	}
	m.server = cmp.Or(m.server, m.Server(m.table.Server))
	m.Progress.Update(func(p *progress.Move) {
		if p.Rows = 0; m.table.Kind == catalog.Foreign {
			p.Source = m.server.Name
		} else {
			p.Target = m.server.Name
		}
	})
	return true, nil
}

// partitionApplication names the connections that the moves of partitions make.
const partitionApplication = "tributary_move"

func mappingOf(c *catalog.Catalog, server types.OID, user string) *catalog.UserMapping {
	return cmp.Or(catalog.Find[*catalog.UserMapping](c, server, user), catalog.Find[*catalog.UserMapping](c, server, catalog.PublicUser))
}

// dialAs logs in as a user's foreign tables do.
func (a *Admin) dialAs(ctx context.Context, server *catalog.Server, user string) (fdw.Link, error) {
	replicator, ok := a.Wrapper(server.Wrapper).(fdw.Replicator)
	mapping := mappingOf(a.Catalog(), server.OID, user)
	if !ok {
		return nil, pgerr.Unsupported(`moving a partition by foreign-data wrapper "%s"`, server.Wrapper)
	} else if mapping == nil {
		return nil, pgerr.New(pgerr.UndefinedObject, `user mapping not found for "%s"`, user)
	}
	return replicator.Dial(ctx, fdw.Endpoint{ // of two options with one name, the first counts
		Name: server.Name, Application: partitionApplication,
		Options: append(slices.Clip(server.Options), catalog.Option{Name: "dbname", Value: a.Database().Head().Name}),
		Login:   append(slices.Clip(mapping.Options), catalog.Option{Name: "user", Value: user}),
	})
}

func (m *partitionMove) refuse(reason string, args ...any) *pgerr.Error {
	direction := "to"
	if m.table.Kind == catalog.Foreign {
		direction = "off"
	}
	return pgerr.New(pgerr.FeatureNotSupported, `cannot move partition "%s" %s server "%s"`, m.table.Name, direction, m.server.Name).WithDetail(reason, args...)
}

// holdWriters keeps the partition's rows as they are, until cleanUp.
func (m *partitionMove) holdWriters() error {
	m.table = command.Edit(m.Command, m.table, func(t *catalog.Table) { t.Moving = true })
	if err := m.CommitStep(); err != nil {
		return err
	}
	m.phase("waiting for transactions")
	m.Readers.switching.Add(1)
	m.releases = append(m.releases, func() { m.Readers.switching.Add(-1) })
	if err := m.WaitForLockers(m.table.OID, txn.Exclusive); err != nil {
		return err
	} else if err := m.awaitReaders(0); err != nil {
		return err
	}
	manager, owner, tag := m.Txn().Manager(), m.Txn().Owner(), txn.ShardGroupTag(uint32(m.table.OID))
	if _, err := manager.Acquire(m.Context(), owner, tag, txn.Exclusive, true); err != nil {
		return err
	}
	m.releases = append(m.releases, func() { manager.Release(owner, tag, txn.Exclusive) })
	return m.CommitStep()
}

func (m *partitionMove) readsOld(r *Reader) bool {
	table := catalog.Get[*catalog.Table](r.Catalog, m.table.OID)
	return table != nil && table.Moves == m.table.Moves && (r.AnyTable || Reaches(r.Plan, table.OID))
}

// awaitReaders waits for those that are reading the partition now to take their snapshots.
func (m *partitionMove) awaitReaders(patience time.Duration) error {
	_, err := m.Readers.awaitFixed(m.Context(), patience, m.Readers.matching(m.readsOld, m.Txn().Owner()))
	return err
}

func (m *partitionMove) reportRows(rows int) {
	m.Progress.Update(func(p *progress.Move) { p.Rows += int64(rows) })
}

// switchOver commits the edits that give the partition its new place. before is the catalog without them.
func (m *partitionMove) switchOver(before *catalog.Catalog) error {
	m.phase("switching")
	if err := m.awaitReaders(readerPatience); err != nil {
		return err
	}
	d := &Departure{Partition: m.table.OID, before: before, release: func() {}}
	if m.table.Kind == catalog.Foreign {
		d.drop = m.remote.OID
	} else {
		ids := []storage.ID{storage.ID(m.table.Storage)}
		for _, index := range before.Indexes(m.table.OID) {
			ids = append(ids, storage.ID(index.Storage))
		}
		d.release = m.Store().Retain(ids)
	}
	d.admitting.Store(true)
	m.Readers.editDepartures(func(list []*Departure) []*Departure { return append(list, d) })
	if err := m.CommitStep(); err != nil {
		d.release()
		m.Readers.editDepartures(func(list []*Departure) []*Departure {
			return slices.DeleteFunc(list, func(other *Departure) bool { return other == d })
		})
		return err
	}
	m.seeReadersOff(func() { d.admitting.Store(false) }, m.readsOld)
	d.until.Store(uint64(m.Txn().Manager().Horizon().Now())) // the commit in cleanUp puts every new snapshot past that
	return nil
}

// cleanUp follows a try, however that has ended.
func (m *partitionMove) cleanUp() {
	m.phase("cleaning up")
	if m.link != nil {
		m.link.Close()
	}
	err := m.AbandonStep(func() {
		if table := m.Table(m.table.OID); table.Moving {
			command.Edit(m.Command, table, func(t *catalog.Table) { t.Moving = false })
		}
	})
	if err != nil { // the mark costs each writer a lock, and does no other harm
		slog.Warn("could not record the end of a move", "error", err)
	}
	for _, release := range m.releases {
		release()
	}
	if m.remote != nil && m.remote.Unfinished {
		const patience = 2 * time.Second // DDL may be waiting
		ctx, cancel := context.WithTimeout(context.WithoutCancel(m.Context()), patience)
		defer cancel()
		_ = m.dropPending(ctx, m.remote.OID) // or else the janitor does
	}
}
