package engine

import (
	"context"
	"sync"

	"github.com/tributarydb/tributary/exec/engine/internal/snapshots"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

func (s *Session) exportTerms() snapshots.Terms {
	return snapshots.Terms{Txn: s.tx.Txn, Database: s.database.OID, ReadOnly: s.values.ReadOnly, Safe: s.tx.safe}
}

// ExportSnapshot implements syscat.Session.
func (s *Session) ExportSnapshot() (string, error) {
	if s.tx.Enclosing(s.tx.Position()) != 0 {
		return "", pgerr.New(pgerr.ActiveSQLTransaction, "cannot export a snapshot from a subtransaction")
	}
	view := snapshots.View{Catalog: s.tx.firstCatalog}
	if s.tx.Isolation == txn.ReadCommitted {
		view.Catalog = s.engine.committed.Load()
	} else if !s.tx.placement.mixed { // no one map goes with its snapshots
		view.Servers = s.Wrapper(fdw.ShardWrapper).(fdw.ShardHost).ExportSnapshots(s.ctx, s.tx.Txn)
	}
	s.tx.exported = true
	return s.engine.exports.Add(s.exportTerms(), view), nil
}

func (s *Session) importSnapshot(name string) error {
	tx := s.tx
	if tx.queried || len(tx.savepoints) > 0 {
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION SNAPSHOT must be called before any query")
	}
	tx.Isolation = s.Isolation()
	view, safe, err := s.engine.exports.Import(name, s.exportTerms())
	if err != nil {
		return err
	}
	tx.firstCatalog, tx.queried, tx.safe = view.Catalog, true, safe
	// The servers' snapshots are imported now, since the exporter may end before they are read.
	var all sync.WaitGroup
	for _, shared := range view.Servers {
		if work := shared.Import(s.ctx, s.NewRemote(s.relations())); work != nil {
			tx.ImportServer(shared.Place())
			all.Go(func() {
				if err := pgerr.Contain(func() error { work(); return nil }); err != nil {
					s.Stop(err)
				}
			})
		}
	}
	all.Wait()
	return context.Cause(s.ctx)
}
