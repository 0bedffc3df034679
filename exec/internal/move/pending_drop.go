package move

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// unfinishedMark is the comment on a new table until it counts. A backup may have been taken meanwhile,
// and a server that is started from that must not drop the table.
const unfinishedMark = "unfinished move of a partition"

// findRemote makes the record for the partition's table on the server, which the link sees.
func (m *partitionMove) findRemote(name string) error {
	rows, err := m.link.Query(m.Context(), "SELECT "+quote.QuoteLiteral(name)+"::regclass::oid")
	if err != nil {
		return err
	}
	oid, err := strconv.ParseUint(rows[0][0], 10, 32)
	m.remote = &catalog.PendingDrop{
		Header: m.NewHeader(m.Database(), ""), Server: m.server.OID, User: m.Names().Attributes().Name,
		Table: name, RemoteOID: uint32(oid), Unfinished: m.table.Kind == catalog.Heap,
	}
	m.remote.Name, m.remote.Owner = fmt.Sprint(m.remote.OID), catalog.FirstRole
	return err
}

func (a *Admin) pendingDrops() []*catalog.PendingDrop {
	return catalog.Referrers[*catalog.PendingDrop](a.Catalog(), a.Names().Database)
}

// DropPending drops what it can of the tables that the moves of a database's partitions have left on servers.
func (a *Admin) DropPending() {
	for _, pending := range a.pendingDrops() {
		ctx, cancel := context.WithTimeout(a.Context(), settleTimeout)
		if err := a.dropPending(ctx, pending.OID); err != nil {
			slog.Debug("could not yet drop a table that a move has left", "table", pending.Table, "error", err)
		}
		cancel()
	}
}

// dropPending passes over one that is being filled, read or dropped.
func (a *Admin) dropPending(ctx context.Context, oid types.OID) error {
	manager, owner, tag := a.Txn().Manager(), a.Txn().Owner(), txn.ObjectTag(uint32(oid))
	if granted, err := manager.Acquire(ctx, owner, tag, txn.ShareUpdateExclusive, false); !granted {
		return err
	}
	defer manager.Release(owner, tag, txn.ShareUpdateExclusive)
	pending := catalog.Get[*catalog.PendingDrop](a.Catalog(), oid)
	if pending == nil || slices.ContainsFunc(a.Readers.Departures(), func(d *Departure) bool { return d.drop == oid }) {
		return nil
	}
	if server := a.Server(pending.Server); server == nil || mappingOf(a.Catalog(), server.OID, pending.User) == nil {
		slog.Warn("a move has left a table on a server that can no longer be reached", "table", pending.Table)
	} else if link, err := a.dialAs(ctx, server, pending.User); err != nil {
		return err
	} else if err := dropRemote(ctx, link, pending); err != nil {
		return err
	}
	return a.AbandonStep(func() { a.Delete(oid) })
}

// dropRemote first ends the connection of a move that was cut off, which might yet commit the table. It closes the link.
func dropRemote(ctx context.Context, link fdw.Link, pending *catalog.PendingDrop) error {
	defer link.Close()
	_, err := poll(ctx, 0, func() (bool, error) {
		rows, err := link.Query(ctx, fmt.Sprintf(`SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
			WHERE relation = %d AND datname = current_database() AND usename = current_user AND application_name = '%s'`, pending.RemoteOID, partitionApplication))
		return len(rows) == 0, err
	})
	if err != nil {
		return err
	}
	query := fmt.Sprintf("SELECT 1 WHERE to_regclass(%s)::oid = %d", quote.QuoteLiteral(pending.Table), pending.RemoteOID)
	if pending.Unfinished {
		query += fmt.Sprintf(" AND obj_description(%d, 'pg_class') = '%s'", pending.RemoteOID, unfinishedMark)
	}
	rows, err := link.Query(ctx, query)
	if len(rows) == 0 {
		return err
	}
	return run(ctx, link, "SET LOCAL lock_timeout = 500; DROP TABLE "+pending.Table)
}

// awaitDrops waits until the tables that match have been dropped.
func (a *Admin) awaitDrops(match func(*catalog.PendingDrop) bool) error {
	_, err := poll(a.Context(), 0, func() (bool, error) {
		a.Readers.ReleaseDepartures(a.Txn().Manager().Horizon())
		pending := command.First(a.pendingDrops(), match)
		if pending == nil {
			return true, nil
		} else if slices.ContainsFunc(a.Readers.Departures(), func(d *Departure) bool { return d.drop == pending.OID && txn.Timestamp(d.until.Load()) >= a.Called }) {
			return false, pgerr.New(pgerr.ObjectInUse, "table %s is kept for this statement, which is older than the last move", pending.Table).
				WithHint("Make each move of a partition a statement of its own.")
		} else if err := a.dropPending(a.Context(), pending.OID); !pgerr.Is(err, pgerr.LockNotAvailable) {
			return false, err
		}
		return false, nil
	})
	return err
}
