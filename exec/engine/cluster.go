package engine

import (
	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/internal/copies"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/write"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// ClusterAdmin implements syscat.Session.
func (s *Session) ClusterAdmin(function string) (syscat.ClusterAdmin, error) {
	return ddl.ClusterAdmin(s), s.RefuseIfReadOnly(function + "()")
}

// Copies implements write.WriteHost.
func (s *Session) Copies() *copies.Backlog { return &s.tx.copies }

// ShardWrites implements write.WriteHost.
func (s *Session) ShardWrites() *write.ShardWrites { return &s.tx.shardWrites }

// CopySender implements ddl.Session.
func (s *Session) CopySender() copies.Sender {
	return copies.Sender{Ctx: s.ctx, Store: s.engine.store, Relations: s.relations(), Wrapper: s.Wrapper(fdw.ShardWrapper), Statement: s.Remote()}
}

// SendCopies implements ddl.Session.
func (s *Session) SendCopies() error {
	if !s.tx.copies.Pending() {
		return nil
	}
	sender := s.CopySender()
	defer sender.Statement.End()
	return s.tx.copies.Send(sender)
}

// AfterCommit implements ddl.Session.
func (s *Session) AfterCommit(work func()) {
	tx, before := s.tx, len(s.tx.afterCommit)
	tx.afterCommit = append(tx.afterCommit, work)
	tx.OnRollback(func() { tx.afterCommit = tx.afterCommit[:before] })
}

// FillGlobalKeys implements ddl.Session.
func (s *Session) FillGlobalKeys(oid types.OID) error {
	defer s.runAs(s.Names().OwnerOf(s.Names().Object(oid)))() // the keys may call the owner's functions
	return s.withLatest(func(run *operator.Run) error {
		table, err := run.Relations.Relation(oid)
		if err != nil {
			return err
		}
		return write.FillGlobalKeys(s.ctx, write.NewWrites(run, s, nil), table, func(visit func(*vector.Batch) error) error {
			return s.ScanRows(table.Table, expr.Exprs(table.GlobalKeys.Vars), visit)
		})
	})
}

// Statistics implements ddl.Session.
func (s *Session) Statistics(oid types.OID) *catalog.RemoteStatistics {
	table, err := s.relations().Relation(oid)
	if err != nil {
		return nil
	}
	return s.statistics(s.relations()).Summary(table)
}

// ServersToFix implements snapshots.Session. A transaction's first statement takes the snapshots of all the shard servers, so that
// it sees the cluster as of one moment. One that starts on a single server and may write is taken for a tenant's, and spared that.
func (s *Session) ServersToFix(f *fdw.Footprint) (servers []types.OID) {
	if s.tx.queried || len(f.Servers) == 1 && !s.values.ReadOnly {
		return nil
	}
	if names := s.Names(); names.ClusterOf(names.Database) != nil {
		for _, server := range names.ShardServers(names.ClusterOf(names.Database).OID) {
			servers = append(servers, server.OID)
		}
	}
	return servers
}

// refuseUnseenRows comes before DDL reads every row of a plan's tables, which it has locked against writers.
// Above READ COMMITTED the shards would show it only its snapshot, and the rest would go unchecked or be lost.
func (s *Session) refuseUnseenRows(c *plancache.Plan) error {
	for _, lock := range c.Locks {
		table := catalog.Get[*catalog.Table](c.Relations.Catalog, types.OID(lock.Tag.Major))
		if table != nil && s.tx.shardWrites.MayMissRows(s.tx.Txn, table.OID) {
			return errUnseenRows(table)
		}
	}
	return nil
}

func errUnseenRows(table *catalog.Table) error {
	return pgerr.New(pgerr.SerializationFailure, `could not serialize access due to concurrent writes to table "%s"`, table.Name).
		WithHint("The transaction might succeed if retried, or at READ COMMITTED.")
}

// inLocalTerms gives an error that a shard has raised the schema of the table that the user knows.
func (s *Session) inLocalTerms(err error) error {
	failure, cluster := pgerr.From(err), s.Names().ClusterOf(s.database.OID)
	if failure.Schema == "" || cluster == nil {
		return err
	}
	schema := s.Names().Object(cluster.LocalSchema(failure.Schema))
	if schema == nil {
		return err
	}
	local := *failure
	local.Schema = schema.Head().Name
	return &local
}
