package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func (m *Mirror) requireSuperuser(action string) error {
	if m.Names().IsSuperuser() {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "must be superuser to %s", action)
}

// AddServer is add_shard_server.
func (a Admin) AddServer(name, address string) error {
	return a.run(func(m *Mirror) error {
		if err := m.requireSuperuser("add a shard server"); err != nil {
			return err
		}
		options, login, err := m.readURL(address, nil)
		if err != nil {
			return err
		}
		references, err := m.lockMembership(txn.ShareRowExclusive)
		if err != nil {
			return err
		}
		server, err := m.putServer(name, options, login)
		if err != nil {
			return err
		}
		return m.furnish(server, references)
	})
}

// lockMembership comes before a server joins or leaves. It makes the cluster if need be, and returns its reference tables, locked.
func (m *Mirror) lockMembership(mode txn.Mode) (references []types.OID, err error) {
	if free, err := m.direct.Claim(m.Names().Database, catalog.ClassCluster, catalog.ClusterName); err != nil {
		return nil, err
	} else if free {
		header := m.direct.NewHeader(m.direct.Database(), catalog.ClusterName)
		header.Owner = catalog.FirstRole
		m.direct.Put(&catalog.Cluster{Header: header, Prefix: "tributary_" + strings.ToLower(rand.Text()[:6])})
	}
	if err := m.lockCluster(txn.Exclusive); err != nil {
		return nil, err
	}
	for _, table := range catalog.Referrers[*catalog.Table](m.catalog(), m.cluster().OID) {
		if !table.IsReference() || table.Kind != catalog.Heap {
			continue
		} else if err := m.direct.Lock(table.OID, mode); err != nil {
			return nil, err
		} else if now := m.direct.Table(table.OID); now != nil && now.IsReference() {
			references = append(references, table.OID)
		}
	}
	return references, m.SendCopies()
}

func (m *Mirror) putServer(name string, options, login catalog.Options) (*catalog.Server, error) {
	const longestName = 63
	if name == "" || len(name) > longestName {
		return nil, errInvalid("the name of a shard server must have from 1 to %d bytes", longestName)
	} else if _, err := foreign.ClaimServer(m.direct, name, false); err != nil {
		return nil, err
	}
	others := m.catalog().ShardServers(m.cluster().OID)
	server := &catalog.Server{Header: m.direct.NewHeader(m.direct.Database(), name), Wrapper: fdw.ShardWrapper, Cluster: m.cluster().OID, Options: options}
	mapping := &catalog.UserMapping{Header: m.direct.NewHeader(server, catalog.PublicUser), Options: login}
	server.Owner, mapping.Owner = catalog.FirstRole, catalog.FirstRole
	m.direct.Put(server)
	m.direct.Put(mapping)
	wrapper := m.Wrapper(fdw.ShardWrapper)
	// The connections that are made before it knows its owner are not held to that.
	forget := func() { wrapper.Forget(server.OID) }
	m.Txn().OnRollback(forget)
	m.Txn().OnCommit(forget)
	token := mathrand.Int64()
	if _, err := m.Session.FirstRow(fmt.Sprintf("SELECT pg_catalog.pg_advisory_xact_lock(%d)", token)); err != nil {
		return nil, err
	}
	facts, err := m.host().Inspect(m.Context(), m.Remote(), server, others, token)
	if err == nil {
		err = checkFacts(name, facts)
	}
	if err != nil {
		return nil, err
	}
	return command.Edit(m.direct, server, func(s *catalog.Server) { s.Unicode = facts.Unicode }), nil
}

func checkFacts(name string, facts *fdw.ServerFacts) error {
	unfit := func(format string, args ...any) *pgerr.Error {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `server "%s" cannot hold shards: %s`, name, fmt.Sprintf(format, args...))
	}
	switch {
	case facts.SameAs != nil:
		return pgerr.New(pgerr.DuplicateObject, `server "%s" is the same database as shard server "%s"`, name, facts.SameAs.Name).
			WithHint("Give each shard server a database of its own.")
	case facts.IsCaller:
		return unfit("it is this very database").WithHint("Give each shard server a database of its own.")
	case facts.Version < layout.OldestVersion:
		return unfit("its version is %d", facts.Version).WithHint("Upgrade it to PostgreSQL %d or later.", layout.OldestVersion)
	case facts.Encoding != "UTF8":
		return unfit("its encoding is %s", facts.Encoding).WithHint("Create a database there with ENCODING 'UTF8' TEMPLATE template0, and add that.")
	case facts.ReadOnly:
		return unfit("it is read-only").WithHint("Name the primary, and turn default_transaction_read_only off there.")
	case !facts.MayCreate:
		return unfit(`role "%s" lacks the privilege to create schemas`, facts.User).
			WithHint("Run this there: GRANT CREATE ON DATABASE %s TO %s;", quote.QuoteIdent(facts.Database), quote.QuoteIdent(facts.User))
	case facts.MaxPreparedTransactions == 0:
		return unfit("max_prepared_transactions is 0").WithHint("Set max_prepared_transactions there to its max_connections, and restart it.")
	}
	return nil
}

// furnish gives a new server the types and the reference tables that all the others have.
func (m *Mirror) furnish(server *catalog.Server, references []types.OID) error {
	commands, indexes, made := fdw.Commands{}, fdw.Commands{}, map[types.OID]bool{}
	commands.Add(server.OID, layout.CreateOwner(m.cluster().Prefix, m.host().Run())...)
	for _, object := range m.direct.AllObjects() {
		if !object.Head().OnShards || catalog.TypeOIDs(object) == nil || !m.catalog().Holds(server.Scope, object) {
			continue
		}
		t, _ := m.catalog().Type(catalog.TypeOIDs(object)[0])
		for _, needed := range layout.Needed(t) {
			if !made[needed.OID] {
				made[needed.OID] = true
				commands.Add(server.OID, layout.CreateType(m.cluster(), needed)...)
			}
		}
	}
	var shards []*plan.Relation
	for _, oid := range references {
		table, err := m.Binder().Relations.Relation(oid)
		if err != nil {
			return err
		}
		shard := table.CopyOn(server.OID)
		commands.Add(server.OID, layout.CreateSchema(shard), layout.Create(shard))
		for _, ix := range table.Indexes {
			indexes.Add(server.OID, layout.CreateIndex(m.catalog(), shard, ix, ix.Name, false)...)
		}
		indexes.Add(server.OID, analyze(shard)...)
		shards = append(shards, shard)
	}
	if err := m.define(commands); err != nil {
		return err
	} else if err := command.Each(shards, func(shard *plan.Relation) error { return m.CopySender().Fill(shard.Owner, []*plan.Relation{shard}) }); err != nil {
		return err
	}
	return m.define(indexes)
}

// RemoveServer is remove_shard_server.
func (a Admin) RemoveServer(name string) error {
	return a.run(func(m *Mirror) error {
		if err := m.requireSuperuser("remove a shard server"); err != nil {
			return err
		} else if _, err := m.shardServer(name); err != nil {
			return err
		} else if _, err := m.lockMembership(txn.AccessExclusive); err != nil {
			return err
		}
		server, err := m.shardServer(name)
		if err != nil {
			return err
		}
		if server.Home {
			return pgerr.New(pgerr.ObjectInUse, `cannot remove server "%s" because it is the cluster's home`, name)
		} else if groups := catalog.Referrers[*catalog.ShardGroup](m.catalog(), server.OID); len(groups) > 0 {
			return pgerr.New(pgerr.DependentObjectsStillExist, `cannot remove shard server "%s" because it holds shards`, name).
				WithDetail(`It has rows of table "%s".`, catalog.Referrers[*catalog.Table](m.catalog(), groups[0].OID)[0].Name).
				WithHint("Move them to the other servers first, with drain_shard_server.")
		}
		if partitions := catalog.Referrers[*catalog.Table](m.catalog(), server.OID); len(partitions) > 0 {
			return pgerr.New(pgerr.DependentObjectsStillExist, `cannot remove shard server "%s" because it holds partition "%s"`, name, partitions[0].Name).
				WithHint("Bring that back first, with move_partition.")
		}
		ClearAfterCommit(m.direct, server)
		return drop.Cascade(m.Session, server.OID)
	})
}

func (m *Mirror) shardServer(name string) (*catalog.Server, error) {
	if server := catalog.Find[*catalog.Server](m.catalog(), m.Names().Database, name); server != nil && server.Cluster != 0 {
		return server, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `shard server "%s" does not exist`, name)
}

const dropSchemas = `DO $$ DECLARE s name; BEGIN
	FOR s IN SELECT nspname FROM pg_namespace WHERE nspname ~ '^%s(_|$)' LOOP EXECUTE format('DROP SCHEMA %%I CASCADE', s); END LOOP; END $$`

// ClearAfterCommit drops all that the cluster has on a server which the transaction removes. That cannot be part of the commit,
// since the resolver finds servers through the catalog. It also lets one that is gone for good be removed.
func ClearAfterCommit(c *command.Command, server *catalog.Server) {
	cluster, statement, wrapper := catalog.Get[*catalog.Cluster](c.Catalog(), server.Cluster), c.Remote(), c.Wrapper(server.Wrapper)
	c.AfterCommit(func() {
		ctx, cancel := context.WithTimeout(context.Background(), cleanUpTimeout)
		defer cancel()
		defer wrapper.Forget(server.OID)
		if err := wrapper.(fdw.ShardHost).ExecuteAlone(ctx, statement, fdw.Commands{server.OID: {fmt.Sprintf(dropSchemas, cluster.Prefix)}}); err != nil {
			c.Notice(pgerr.New(pgerr.Warning, `could not clear server "%s": %v`, server.Name, err).WithSeverity(pgerr.SeverityWarning).
				WithHint("Drop the schemas there whose names start with %s.", cluster.Prefix))
		}
	})
}
