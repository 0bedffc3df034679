package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Admin runs the functions that manage a cluster. Each is a DDL command.
type Admin struct{ Session command.Session }

func (a Admin) run(work func(*Mirror) error) error {
	m := newMirror(a.Session)
	if err := m.joinHome(); err != nil {
		return err
	} else if err := work(m); err != nil {
		return err
	}
	return m.finish()
}

func errInvalid(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

// Distribute is create_distributed_table. count is 0 unless it was given.
func (a Admin) Distribute(oid types.OID, column, colocateWith string, count int) error {
	return a.run(func(m *Mirror) error {
		table, err := m.lockLocal(oid)
		if err != nil {
			return err
		}
		key := table.ColumnNamed(column)
		if key == nil {
			return command.ErrNoColumn(table, column)
		} else if err := checkKeyType(key); err != nil {
			return err
		}
		if count == 0 && (strings.EqualFold(colocateWith, "default") || strings.EqualFold(colocateWith, "none")) {
			if count, err = m.citusShardCount(); err != nil {
				return err
			}
		}
		group, err := m.chooseGroup(table, key, colocateWith, count)
		if err != nil {
			return err
		}
		return m.spread(table, &catalog.Distribution{Cluster: group.Scope, Group: group.OID}, column)
	})
}

// citusShardCount reads the setting with which migrations written for Citus give shard_count. It returns 0 if that is not set.
func (m *Mirror) citusShardCount() (int, error) {
	setting, _ := m.Setting("citus.shard_count") // it is unknown until it is set
	count, err := strconv.Atoi(setting)
	if setting != "" && (err != nil || count < 1) {
		return 0, errInvalid(`invalid value for parameter "citus.shard_count": "%s"`, setting)
	}
	return count, nil
}

// Reference is create_reference_table.
func (a Admin) Reference(oid types.OID) error {
	return a.run(func(m *Mirror) error {
		table, err := m.lockLocal(oid)
		if err != nil {
			return err
		} else if table.ColumnNamed(catalog.CopyIDColumn) != nil {
			return errInvalid(`a reference table cannot have a column named "%s"`, catalog.CopyIDColumn)
		}
		return m.spread(table, &catalog.Distribution{Cluster: m.cluster().OID}, "")
	})
}

// Undistribute is undistribute_table.
func (a Admin) Undistribute(oid types.OID) error {
	return a.run(func(m *Mirror) error {
		table, err := m.lockRoot(oid)
		if err != nil {
			return err
		} else if table.Distribution == nil || table.IsOnHome() {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `table "%s" is not distributed`, table.Name)
		} else if err := m.SendCopies(); err != nil { // or new copies of the same storage would get its rows twice
			return err
		} else if m.Home() != nil {
			return m.placeOnHome(table, nil)
		}
		return m.spread(table, nil, "")
	})
}

// lockRoot locks a table that is no partition, with those below it.
func (m *Mirror) lockRoot(oid types.OID) (*catalog.Table, error) {
	object, err := m.direct.LockFound(txn.AccessExclusive, func() (catalog.Object, error) {
		if object := m.catalog().Object(oid); object != nil && object.Class().Namespace() == catalog.Relations && m.catalog().Holds(m.Names().Database, object) {
			return object, nil
		} else if object != nil && object.Head().BuiltIn() {
			return nil, command.ErrSystemCatalog(object.Head().Name)
		}
		return nil, pgerr.New(pgerr.UndefinedTable, "relation with OID %d does not exist", oid)
	})
	if err != nil {
		return nil, err
	}
	table, _ := object.(*catalog.Table)
	if kind := command.KindOf(object); kind != command.KindTable {
		return nil, command.ErrWrongType(`"%s" is %s, and only a table can be distributed`, object.Head().Name, command.WithArticle(kind))
	} else if table.Parent != 0 {
		return nil, command.ErrWrongType(`"%s" is a partition`, table.Name).
			WithHint(`Name its table, "%s", whose partitions all follow it.`, m.direct.Table(table.Parent).Name)
	} else if err := m.direct.LockFamily(oid, txn.AccessExclusive); err != nil {
		return nil, err
	}
	return table, command.Each(m.direct.Family(oid), func(t *catalog.Table) error { return m.RefuseIfInUse(t, "change the distribution of") })
}

// lockLocal is lockRoot for a table that is to be spread.
func (m *Mirror) lockLocal(oid types.OID) (*catalog.Table, error) {
	table, err := m.lockRoot(oid)
	switch {
	case err != nil:
		return nil, err
	case table.Distribution != nil && !table.IsOnHome():
		return nil, pgerr.New(pgerr.InvalidTableDefinition, `table "%s" is already distributed`, table.Name).
			WithHint("To spread it in another way, call undistribute_table first.")
	case table.Temporary:
		return nil, pgerr.Unsupported("distributing a temporary table")
	case len(table.Inherits) > 0 || len(m.catalog().Children(oid)) > 0:
		return nil, errInheritance
	}
	return table, m.lockServers()
}

var (
	errInheritance = pgerr.Unsupported("inheritance with a distributed or a reference table").WithHint("Partitioning is supported.")
	errNoServers   = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "this database has no shard servers").
			WithHint("Add one with add_shard_server(name, url).")
)

// lockServers keeps the cluster's servers as they are, and fails if it has none.
func (m *Mirror) lockServers() error {
	if m.cluster() == nil {
		return errNoServers
	} else if err := m.lockCluster(txn.Share); err != nil || len(m.catalog().ShardServers(m.cluster().OID)) > 0 {
		return err
	}
	return errNoServers
}

func checkKeyType(key *catalog.Column) error {
	if partition.CanHash(key.Type) {
		return nil
	}
	return pgerr.Unsupported(`distributing by column "%s", whose type is %s,`, key.Name, key.Type).
		WithHint("Choose an integer, a string in a deterministic collation, a uuid, a number, an enum or a time.")
}

const (
	// minShards leaves a few servers room to become many, and costs a query of all shards little.
	minShards       = 16
	shardsPerServer = 4
	maxShards       = 1024
)

// chooseGroup returns the group that a table joins, which may be new.
func (m *Mirror) chooseGroup(table *catalog.Table, key *catalog.Column, colocateWith string, count int) (*catalog.ShardGroup, error) {
	switch {
	case count < 0 || count > maxShards:
		return nil, errInvalid("shard_count must be between 1 and %d", maxShards)
	case strings.EqualFold(colocateWith, "none"):
		return m.newGroup(key, count, true)
	case !strings.EqualFold(colocateWith, "default") && count != 0:
		return nil, errInvalid("cannot use colocate_with with a table and shard_count at the same time")
	case !strings.EqualFold(colocateWith, "default"):
		return m.groupOf(colocateWith, table, key)
	}
	find := func() *catalog.ShardGroup {
		return command.First(catalog.Referrers[*catalog.ShardGroup](m.catalog(), m.cluster().OID), func(g *catalog.ShardGroup) bool {
			return !g.Private && g.KeyType == catalog.KeyType(key.Type) && (count == 0 || len(g.Shards) == count)
		})
	}
	if group := find(); group != nil {
		return group, nil
	} else if err := m.lockCluster(txn.Exclusive); err != nil || find() != nil {
		return find(), err
	}
	return m.newGroup(key, count, false)
}

func (m *Mirror) groupOf(name string, table *catalog.Table, key *catalog.Column) (*catalog.ShardGroup, error) {
	oid, err := m.Format().Relations.RelationOID(name)
	if err != nil {
		return nil, err
	}
	other := m.direct.Table(oid)
	if other == nil || !other.IsDistributed() || other.IsOnHome() {
		return nil, errInvalid(`cannot colocate "%s" with "%s", which is not a distributed table`, table.Name, name)
	}
	if theirs := other.ColumnOf(other.Distribution.Column); catalog.KeyType(theirs.Type) != catalog.KeyType(key.Type) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, `cannot colocate "%s" with "%s"`, table.Name, other.Name).
			WithDetail("Their distribution columns have the types %s and %s.", key.Type, theirs.Type)
	}
	return catalog.Get[*catalog.ShardGroup](m.catalog(), other.Distribution.Group), nil
}

// newGroup deals the shards out in turn, starting with the server that has fewest.
func (m *Mirror) newGroup(key *catalog.Column, count int, private bool) (*catalog.ShardGroup, error) {
	if err := m.lockCluster(txn.Exclusive); err != nil {
		return nil, err
	}
	cluster, load := m.cluster(), map[types.OID]int{}
	servers := slices.DeleteFunc(m.catalog().ShardServers(cluster.OID), func(s *catalog.Server) bool { return s.Drained })
	if len(servers) == 0 {
		return nil, errNoServers
	}
	for _, group := range catalog.Referrers[*catalog.ShardGroup](m.catalog(), cluster.OID) {
		for _, shard := range group.Shards {
			load[shard.Server]++
		}
	}
	slices.SortStableFunc(servers, func(a, b *catalog.Server) int { return cmp.Compare(load[a.OID], load[b.OID]) })
	if count == 0 {
		setting, _ := m.Setting("default_shard_count")
		count, _ = strconv.Atoi(setting) // it is a number
	}
	if count == 0 {
		for count = minShards; count < min(shardsPerServer*len(servers), maxShards); {
			count *= 2
		}
	}
	group := &catalog.ShardGroup{Header: m.direct.NewHeader(cluster, ""), KeyType: catalog.KeyType(key.Type), Private: private}
	group.Name, group.Owner = fmt.Sprint(group.OID), catalog.FirstRole
	for i := range count {
		id := cluster.LastShard + catalog.ShardID(i+1)
		group.Shards = append(group.Shards, catalog.Shard{ID: id, Modulus: count, Remainder: i, Server: servers[i%len(servers)].OID})
	}
	command.Edit(m.direct, cluster, func(k *catalog.Cluster) { k.LastShard += catalog.ShardID(count) })
	m.direct.Put(group)
	return group, nil
}

// spread gives a table and its partitions a distribution, by the column with a name, or none if it is nil. Their rows follow.
func (m *Mirror) spread(root *catalog.Table, d *catalog.Distribution, column string) error {
	c := command.New(m)
	return command.Each(c.Family(root.OID), func(old *catalog.Table) error {
		if old.Kind == catalog.Foreign && d != nil {
			return pgerr.Unsupported(`distributing a table with a foreign partition, such as "%s",`, old.Name)
		}
		var analyzed *catalog.RemoteStatistics
		if d != nil && d.Group != 0 && old.Kind == catalog.Heap {
			analyzed = cmp.Or(old.Analyzed, m.Statistics(old.OID))
		}
		table := command.Edit(c, old, func(t *catalog.Table) {
			if t.Distribution, t.Analyzed = nil, analyzed; d != nil {
				t.Distribution = new(*d)
			}
			if t.IsDistributed() {
				t.Distribution.Column = t.ColumnNamed(column).ID
			}
		})
		if old.Kind != catalog.Heap {
			return nil
		} else if !old.IsDistributed() && !table.IsDistributed() {
			return m.copyOut(table)
		} else if err := tables.Rewrite(c, old, expr.Exprs(binder.TableVars(old))); err != nil {
			return err
		}
		relation, err := m.Binder().Relations.Relation(old.OID)
		for i := 0; err == nil && i < len(relation.Indexes); i++ {
			m.noteUnbuilt(relation, relation.Indexes[i])
		}
		return err
	})
}

// copyOut fills the copies of a table that has just become a reference table.
func (m *Mirror) copyOut(table *catalog.Table) error {
	if err := m.sync(); err != nil || !table.IsReference() {
		return err
	}
	relation, err := m.Binder().Relations.Relation(table.OID)
	if err != nil {
		return err
	}
	if err := m.CopySender().Fill(relation, relation.Shards); err != nil || m.Store().Heap(storage.ID(table.Storage)).Rows() == 0 {
		return err
	}
	commands := fdw.Commands{}
	onEach(commands, relation, analyze)
	return m.define(commands)
}
