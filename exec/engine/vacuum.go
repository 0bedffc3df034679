package engine

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/stats"
	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// vacuum is VACUUM and ANALYZE. They do now what would otherwise happen in the background, or when a plan needs it.
func (s *Session) vacuum(stmt *pg.VacuumStmt) (string, error) {
	command := "ANALYZE"
	if stmt.IsVacuumcmd {
		command = "VACUUM"
		if err := s.RefuseInBlock(command); err != nil {
			return "", err
		}
	}
	// A fold leaves its rows with no stamp, so FREEZE asks for nothing more.
	on := map[string]bool{"analyze": !stmt.IsVacuumcmd, "full": false, "freeze": false, "verbose": false, "skip_locked": false}
	if stmt.IsVacuumcmd { // there are no statistics of a database to bring up to date
		on["skip_database_stats"], on["only_database_stats"] = false, false
	}
	lacking := []string{"parallel", "index_cleanup", "truncate", "process_toast", "disable_page_skipping"}
	if err := syntax.ReadSwitches(command, stmt.Options, on, lacking...); err != nil {
		return "", err
	} else if on["only_database_stats"] {
		return command, nil
	}
	// The locks that finding the tables takes must not be held while a stronger one is waited for:
	// a CONCURRENTLY command that has that one waits for every holder of any.
	beforeLocks := s.tx.Savepoint()
	tables, err := s.vacuumTargets(stmt.Rels)
	s.tx.RollbackTo(beforeLocks)
	s.tx.Release(beforeLocks)
	for i := 0; i < len(tables) && err == nil; i++ {
		err = s.maintain(tables[i], stmt.IsVacuumcmd, on["full"], on["analyze"], !on["skip_locked"])
	}
	return command, err
}

func (s *Session) vacuumTargets(named []*pg.Node) (tables []types.OID, err error) {
	for _, node := range named {
		object, err := ddl.LockRelation(s, node.GetVacuumRelation().Relation, txn.AccessShare, true)
		if err != nil {
			return nil, err
		}
		table, ok := object.(*catalog.Table)
		if !ok {
			s.warn(pgerr.Warning, `skipping "%s" --- cannot vacuum or analyze non-tables`, object.Head().Name)
			continue
		}
		relation, err := s.relations().Relation(table.OID)
		if err == nil {
			_, err = binder.ColumnList(relation, syntax.Strings(node.GetVacuumRelation().VaCols))
		}
		if err != nil {
			return nil, err
		}
		for _, member := range s.Names().Family(table) {
			tables = append(tables, member.OID)
		}
	}
	for _, schema := range catalog.Referrers[*catalog.Schema](s.Names().Catalog, s.database.OID) {
		if len(named) == 0 && (!schema.Temporary || schema.OID == s.tempSchema) {
			for _, table := range catalog.Referrers[*catalog.Table](s.Names().Catalog, schema.OID) {
				if table.Kind != catalog.Foreign { // other servers are asked only by name
					tables = append(tables, table.OID)
				}
			}
		}
	}
	return tables, nil
}

func (s *Session) maintain(oid types.OID, vacuum, full, analyze, wait bool) error {
	if locked, err := s.tx.Lock(s.ctx, txn.ObjectTag(uint32(oid)), txn.ShareUpdateExclusive, wait); !locked {
		return err
	}
	relations := s.relations()
	if relations.Catalog.Object(oid) == nil {
		return nil
	}
	if names, object := s.Names(), relations.Catalog.Object(oid); !names.Owns(object) && !names.Owns(names.Object(names.Database)) {
		s.warn(pgerr.Warning, `permission denied to %s "%s", skipping it`,
			map[bool]string{true: "vacuum", false: "analyze"}[vacuum], object.Head().Name)
		return nil
	}
	if vacuum {
		s.tracking.counters.Note(oid, counters.Vacuums, counters.LastVacuum)
	}
	if analyze {
		s.tracking.counters.Note(oid, counters.Analyzes, counters.LastAnalyze)
	}
	table, err := relations.Relation(oid)
	if err == nil && vacuum && table.Stored() != nil {
		err = stored.Vacuum(s.ctx, s.engine.store, &s.engine.indexing, table.Stored(), full)
	}
	if err == nil && len(table.Shards) > 0 {
		err = s.maintainShards(table, vacuum, full, analyze)
	}
	if err == nil && analyze && (table.Kind == catalog.Foreign || table.Kind == catalog.Sharded) {
		return s.analyzeForeign(table)
	} else if err == nil && analyze {
		return s.statistics(relations).Analyze(table)
	}
	return err
}

// maintainShards runs VACUUM or ANALYZE on a table's shards or copies.
func (s *Session) maintainShards(table *plan.Relation, vacuum, full, analyze bool) error {
	host, commands := s.Wrapper(fdw.ShardWrapper).(fdw.ShardHost), fdw.Commands{}
	command, run := fmt.Sprintf("VACUUM (FULL %t, ANALYZE %t) ", full, analyze), host.ExecuteAlone
	if !vacuum {
		if command = "ANALYZE "; len(s.tx.Remotes()) > 0 { // the table may be new
			run = host.Execute
		}
	}
	for _, shard := range table.Shards {
		commands.Add(shard.Server, command+layout.Name(shard))
	}
	return run(s.ctx, s.Remote(), commands)
}

// analyzeForeign keeps what the servers of a foreign or a distributed table know of it.
func (s *Session) analyzeForeign(table *plan.Relation) error {
	statement, parts := s.Remote(), table.Shards
	if table.Kind == catalog.Foreign {
		parts = []*plan.Relation{table}
	}
	told := make([]*fdw.Statistics, len(parts))
	for i, part := range parts {
		var err error
		if told[i], err = s.Wrapper(catalog.Get[*catalog.Server](statement.Catalog, part.Server).Wrapper).Analyze(s.ctx, statement, part); err != nil {
			return err
		}
	}
	s.Put(stats.WithRemote(catalog.Get[*catalog.Table](statement.Catalog, table.OID), told))
	return nil
}

// resumeSweeps opens the indexes whose clean-up the last run has left, since storage cannot compute their keys by itself.
func (e *Engine) resumeSweeps() {
	unswept, version := map[storage.ID]bool{}, e.committed.Load()
	for _, id := range e.store.UnsweptIndexes() {
		unswept[id] = true
	}
	for object := range version.Catalog.All() {
		index, ok := object.(*catalog.Index)
		if !ok || !unswept[storage.ID(index.Storage)] {
			continue
		}
		table, err := version.Relation(index.Table)
		if err != nil || table.Stored() == nil { // after an error it waits for the table's first use
			continue
		}
		for _, ix := range table.Stored().Indexes {
			stored.OpenIndex(e.store, &e.indexing, table.Stored(), ix)
		}
	}
}
