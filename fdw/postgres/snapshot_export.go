package postgres

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/connect"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/txn"
)

// sharedSnapshot is a transaction's snapshot of a server, which that server has exported.
type sharedSnapshot struct {
	wrapper *wrapper
	login   connect.Login
	id      string
	// started is that of the server. After a restart it hands out the same ids again.
	started string
	before  txn.Moment
}

// ExportSnapshots implements fdw.ShardHost.
func (w *wrapper) ExportSnapshots(ctx context.Context, t *txn.Txn) (all []fdw.SharedSnapshot) {
	for _, remote := range t.Remotes() {
		if s, ok := remote.(*session); ok && s.pool.wrapper == w {
			if shared := s.export(ctx); shared != nil {
				all = append(all, shared)
			}
		}
	}
	return all
}

// export returns nil if the session has no snapshot, or its server could not export one, as under a savepoint.
func (s *session) export(ctx context.Context) *sharedSnapshot {
	if s.takeTurn(ctx, nil) != nil {
		return nil
	}
	defer s.endTurn()
	if s.conn == nil || len(s.setup) > 0 {
		return nil
	}
	c, err := s.request(ctx)
	if err != nil {
		return nil
	}
	ids, err := c.column(ctx, "SELECT pg_catalog.pg_export_snapshot()")
	if s.failure = err; err != nil || len(ids) != 1 {
		return nil
	}
	return &sharedSnapshot{wrapper: s.pool.wrapper, login: s.pool.Login, id: ids[0], started: c.started, before: s.accesses.before}
}

// Place implements fdw.SharedSnapshot.
func (e *sharedSnapshot) Place() txn.Place { return txn.Place(e.login.Server) }

// Import implements fdw.SharedSnapshot.
func (e *sharedSnapshot) Import(ctx context.Context, statement *fdw.Statement) (work func()) {
	server := catalog.Get[*catalog.Server](statement.Catalog, e.login.Server)
	if server == nil {
		return nil
	}
	p, err := e.wrapper.findPool(statement, server)
	if err != nil || p.Login != e.login { // another user mapping would have another session
		return nil
	}
	s := e.wrapper.joinSession(statement, p)
	s.imported = e
	return func() { s.reach(ctx) }
}

// beginImported is begin for a session that has another's snapshot. That is already part of a consistent cut.
func (s *session) beginImported(ctx context.Context) (err error) {
	for retried := false; ; retried = true {
		if s.conn, err = s.pool.pin(ctx, clientOf(s.txn)); err != nil {
			return err
		}
		c := s.conn
		if c.started == s.imported.started {
			c.control(slices.Insert(c.begin(s.txn.Isolation), 1, "SET TRANSACTION SNAPSHOT "+quote.QuoteLiteral(s.imported.id)))
			s.accesses.before = s.imported.before
			if err = s.takeSnapshot(ctx); err == nil {
				return nil
			}
		}
		again := c.diedIdle() && !retried
		if s.release(); again {
			continue
		} else if importFailed(err) {
			err = nil
		}
		return cmp.Or[error](err, pgerr.New(pgerr.ConnectionFailure, `the imported snapshot no longer exists on server "%s"`, s.pool.Name))
	}
}
