package cluster

import (
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// With a home, each database's cluster has that as a server, which takes no shards but one: the only shard of a group of its own.
// A table that would be local is distributed over that group instead, by any column.

// homeName is that of the server.
const homeName = "home"

func (m *Mirror) homeServer() *catalog.Server {
	if m.cluster() == nil {
		return nil
	}
	return command.First(m.catalog().ShardServers(m.cluster().OID), func(s *catalog.Server) bool { return s.Home })
}

// joinHome adds the server, if there is a home and the database has yet to use it.
func (m *Mirror) joinHome() error {
	home := m.Home()
	if home == nil || m.homeServer() != nil {
		return nil
	}
	options, login, err := m.readURL(home.URL, home.Login)
	if err != nil {
		return err
	}
	references, err := m.lockMembership(txn.ShareRowExclusive)
	if err != nil || m.homeServer() != nil {
		return err
	}
	server, err := m.putServer(homeName, options, login)
	if err != nil {
		return err
	}
	return m.furnish(command.Edit(m.direct, server, func(s *catalog.Server) { s.Home, s.Drained = true, true }), references)
}

// MoveHome places on the home all the tables of a database that are only here.
func (a Admin) MoveHome() error {
	return a.run(func(m *Mirror) error {
		for _, object := range m.direct.AllObjects() {
			if table, ok := object.(*catalog.Table); ok && m.catalog().Holds(m.Names().Database, table) && table.Parent == 0 {
				if err := m.direct.LockFamily(table.OID, txn.AccessExclusive); err != nil {
					return err
				} else if err := m.keepOnHome(table.OID); err != nil {
					return pgerr.From(err).WithWhere(`moving table "%s" to the home`, table.Name)
				}
			}
		}
		return nil
	})
}

// FollowHome gives the server the address and the login that this coordinator has reached the home by.
func (a Admin) FollowHome() error {
	m := newMirror(a.Session)
	server := m.homeServer()
	if server == nil {
		return nil
	}
	options, login, err := m.readURL(m.Home().URL, m.Home().Login)
	mapping := catalog.Find[*catalog.UserMapping](m.catalog(), server.OID, catalog.PublicUser)
	if err != nil || mapping == nil {
		return err
	}
	for _, o := range server.Options { // ALTER SERVER may have added others
		if _, given := options.Get(o.Name); !given && !slices.Contains([]string{"sslmode", "sslrootcert", "target_session_attrs"}, o.Name) {
			options = append(options, o)
		}
	}
	if !slices.Equal(options, server.Options) || !slices.Equal(login, mapping.Options) {
		command.Edit(m.direct, server, func(s *catalog.Server) { s.Options = options })
		command.Edit(m.direct, mapping, func(u *catalog.UserMapping) { u.Options = login })
		m.Wrapper(fdw.ShardWrapper).Forget(server.OID)
	}
	return nil
}

// keepOnHome places there a table that would otherwise be only here, with its partitions. If some of those are foreign, each of the others goes alone.
func (m *Mirror) keepOnHome(oid types.OID) error {
	table := m.direct.Table(oid)
	if m.Home() == nil || table == nil || table.Distribution != nil || table.Temporary {
		return nil
	}
	family := m.direct.Family(oid)
	if table.IsOnlyHere() || table.Kind == catalog.Partitioned && !slices.ContainsFunc(family, (*catalog.Table).IsRemote) && table.Parent == 0 {
		return m.placeOnHome(table, nil)
	}
	return command.Each(family[1:], func(t *catalog.Table) error { return m.keepOnHome(t.OID) })
}

// placeOnHome distributes a table by any column but some. One that has no other stays here, and takes no rows.
func (m *Mirror) placeOnHome(table *catalog.Table, except []catalog.ColumnID) error {
	id := command.First(m.keyCandidates(table), func(id catalog.ColumnID) bool { return !slices.Contains(except, id) })
	if id == 0 && table.Distribution == nil {
		if m.Store().Heap(storage.ID(table.Storage)).Rows() > 0 {
			return pgerr.Unsupported(`keeping the rows of "%s", which has no columns, on the home`, table.Name)
		}
		return nil
	} else if id == 0 {
		return m.spread(table, nil, "")
	} else if err := m.lockServers(); err != nil {
		return err
	}
	group, err := m.homeGroup()
	if err != nil {
		return err
	}
	return m.spread(table, &catalog.Distribution{Cluster: group.Scope, Group: group.OID, NullKeys: true, Home: true}, table.ColumnOf(id).Name)
}

func (m *Mirror) homeGroup() (*catalog.ShardGroup, error) {
	find := func() *catalog.ShardGroup {
		return command.First(catalog.Referrers[*catalog.ShardGroup](m.catalog(), m.cluster().OID), func(g *catalog.ShardGroup) bool { return g.Home })
	}
	if group := find(); group != nil {
		return group, nil
	} else if err := m.lockCluster(txn.Exclusive); err != nil || find() != nil {
		return find(), err
	}
	cluster := command.Edit(m.direct, m.cluster(), func(k *catalog.Cluster) { k.LastShard++ })
	group := &catalog.ShardGroup{
		Header: m.direct.NewHeader(cluster, ""), Private: true, Home: true,
		Shards: []catalog.Shard{{ID: cluster.LastShard, Modulus: 1, Server: m.homeServer().OID}},
	}
	group.Name, group.Owner = fmt.Sprint(group.OID), catalog.FirstRole
	m.direct.Put(group)
	return group, nil
}

// releaseParents takes its distribution from each partitioned table of a tree on the home. The partitions with rows keep theirs.
func (m *Mirror) releaseParents(root *catalog.Table) {
	for _, t := range m.direct.Family(root.OID) {
		if t.Kind == catalog.Partitioned {
			command.Edit(m.direct, t, func(t *catalog.Table) { t.Distribution = nil })
		}
	}
}
