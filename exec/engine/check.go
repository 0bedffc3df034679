package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/tributarydb/tributary/exec/engine/internal/memory"
	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Check verifies a data directory that no server has open, and changes nothing there.
// It reports each file, table and index that is damaged, and fails if it cannot get as far as those.
func Check(ctx context.Context, dir string, report func(damage error)) (err error) {
	const cacheBytes = 256 << 20
	e := newEngine(Config{Settings: settings.Defaults()})
	if e.store, err = storage.Open(storage.Options{Dir: dir, ReadOnly: true, CacheBytes: cacheBytes, VersionBytes: cacheBytes}, e.txns); err != nil {
		return err
	}
	e.memory = memory.NewGate(e.settings, e.store, e.memoryConsumers)
	defer func() { err = errors.Join(err, e.store.Close()) }()
	for _, damage := range e.store.CheckFiles(ctx) {
		if ctx.Err() == nil {
			report(damage)
		}
	}
	if err := errors.Join(e.committed.Open(e.store, e.statistics.Forget), context.Cause(ctx)); err != nil {
		return err
	} else if err := e.recoverPrepared(map[storage.ID]bool{}); err != nil {
		return err
	}
	t := e.txns.Begin(&txn.Owner{})
	defer t.Rollback()
	snapshot := t.Snapshot()
	defer snapshot.Release()
	all := e.committed.Load().Catalog
	for _, database := range catalog.Referrers[*catalog.Database](all, 0) {
		for _, schema := range catalog.Referrers[*catalog.Schema](all, database.OID) {
			for _, table := range catalog.Referrers[*catalog.Table](all, schema.OID) {
				for _, damage := range e.checkTable(ctx, table, snapshot) {
					if ctx.Err() == nil {
						report(fmt.Errorf(`in database "%s", %w`, database.Name, damage))
					}
				}
			}
		}
	}
	return context.Cause(ctx)
}

func (e *Engine) checkTable(ctx context.Context, table *catalog.Table, snapshot *txn.Snapshot) (damage []error) {
	if table.Kind != catalog.Heap {
		return nil
	}
	err := pgerr.Contain(func() error {
		relation, err := e.committed.Load().Relation(table.OID)
		if err == nil && relation.Stored() != nil {
			damage = stored.CheckTable(ctx, e.store, &e.indexing, relation.Stored(), snapshot)
		}
		return err
	})
	if err != nil {
		return []error{fmt.Errorf(`table "%s" cannot be read: %w`, table.Name, err)}
	}
	return damage
}
