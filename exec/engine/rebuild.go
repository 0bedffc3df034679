package engine

import (
	"context"

	"github.com/tributarydb/tributary/exec/internal/rebuild"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/txn"
)

// startRebuilding finds out what local storage lacks, and has that brought back in the background.
func (e *Engine) startRebuilding() error {
	c := e.committed.Load().Catalog
	host := rebuild.Host{Store: e.store, Manager: e.txns, Within: func(ctx context.Context, database *catalog.Database, work func(rebuild.Session) error) error {
		return e.within(ctx, database, func(s *Session) error { return work(s) })
	}}
	standing, err := e.store.Standing()
	if err != nil {
		return err
	} else if !standing.Restored && rebuild.FindsOtherOwner(host, c) {
		standing.Restored = true
		e.store.MarkRestored()
	}
	e.rebuilding.Start(host, c, standing)
	e.adopts.Store(standing.Restored)
	return nil
}

// claimant implements postgres.Claimant.
type claimant struct{ engine *Engine }

func (c claimant) Run() string              { return c.engine.coordinator.Run() }
func (c claimant) Succeeds(run string) bool { return c.engine.coordinator.Succeeds(run) }

// Adopts is false without the lease, since the run that it does not know may then be its successor.
func (c claimant) Adopts() bool { return c.engine.adopts.Load() && c.engine.HoldsLease() }

// within runs the server's own work in a database, as a transaction of a new session.
func (e *Engine) within(ctx context.Context, database *catalog.Database, work func(*Session) error) error {
	s := e.newSession(nil)
	defer s.cancel(nil)
	values := *s.values
	values.SynchronousCommit, values.DefaultIsolation, values.DefaultReadOnly = true, settings.ReadCommitted, false
	values.ForeignTwophaseCommit, values.SearchPath = settings.Defaults().ForeignTwophaseCommit, []string{"pg_catalog", "pg_temp"}
	s.adopt(configuration{values: &values, lasting: &values})
	s.ctx = ctx
	s.sharedCtx.Store(&ctx)
	if err := s.enter(database.Name); err != nil {
		return err
	}
	defer e.txns.Release(s.owner, txn.ObjectTag(uint32(s.database.OID)), txn.AccessShare)
	defer s.rollback()
	return pgerr.Contain(func() error {
		s.begin()
		if err := work(s); err != nil {
			return err
		}
		return s.commit()
	})
}
