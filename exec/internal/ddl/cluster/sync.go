package cluster

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// finish follows the last change of a command, or of one of its transactions.
func (m *Mirror) finish() error {
	if m.cluster() == nil {
		return nil
	}
	for i := 0; i < len(m.touched); i++ { // the list grows
		if err := m.conform(m.touched[i]); err != nil {
			return err
		} else if err := m.keepOnHome(m.touched[i]); err != nil {
			return err
		}
	}
	if err := m.sync(); err != nil {
		return err
	}
	m.touched, m.created = nil, nil
	return nil
}

// placed binds a table in one version of the catalog. It returns nil unless that has rows on this cluster's servers.
func (m *Mirror) placed(relations *binder.Relations, oid types.OID) (*plan.Relation, error) {
	table := catalog.Get[*catalog.Table](relations.Catalog, oid)
	if table == nil || table.Distribution == nil || table.Kind != catalog.Heap || table.Distribution.Cluster != m.cluster().OID {
		return nil, nil
	}
	return relations.Relation(oid)
}

// change is a table as the servers have it and as they are to have it. Either may be nil.
type change struct {
	from, to *plan.Relation
	// before is the catalog that from is of.
	before *catalog.Catalog
}

// replaces reports whether the table's rows are gone, as after TRUNCATE.
func (c change) replaces() bool {
	return c.from == nil || c.to == nil || c.from.Storage != c.to.Storage
}

// take returns the change to a table, which then counts as made.
func (m *Mirror) take(oid types.OID) (c change, err error) {
	laid := m.laid[oid]
	if laid == nil {
		return c, nil
	}
	delete(m.laid, oid)
	if c.from, err = m.placed(laid, oid); err == nil {
		c.before = laid.Catalog
		c.to, err = m.placed(m.Binder().Relations, oid)
	}
	return c, err
}

// sync makes the servers' definitions those of the catalog.
func (m *Mirror) sync() error {
	commands := fdw.Commands{}
	dropTypes, err := m.alterTypes(commands)
	if err != nil {
		return err
	}
	var changes []change
	for _, oid := range m.touched {
		if table := m.direct.Table(oid); m.laid[oid] != nil && table != nil && table.Distribution != nil {
			if err := m.prepare(table, commands); err != nil {
				return err
			}
		}
		if c, err := m.take(oid); err != nil {
			return err
		} else if c.from != nil || c.to != nil {
			changes = append(changes, c)
		}
	}
	for _, c := range changes { // first, as another table may take the name
		if c.from != nil && c.replaces() {
			onEach(commands, c.from, func(shard *plan.Relation) []string { return []string{layout.Drop(shard)} })
		}
	}
	for _, c := range changes {
		if err := m.apply(c, commands); err != nil {
			return err
		}
	}
	for _, c := range changes {
		if err := m.vacate(c.from, commands); err != nil {
			return err
		}
	}
	m.onAll(commands, dropTypes...)
	if err := m.define(commands); err != nil {
		return err
	}
	m.dropEmptyGroups(changes)
	outdated := m.outdatedKeys
	m.outdatedKeys = nil
	return command.Each(outdated, m.rebuildKeys)
}

// prepare comes before a table is laid out: it adds the commands for its types, and decides which of its keys are global.
func (m *Mirror) prepare(table *catalog.Table, commands fdw.Commands) error {
	for _, column := range table.Columns {
		if err := m.createTypes(column.Type, commands); err != nil {
			return err
		}
	}
	return cmp.Or(m.classifyKeys(table.OID, 0), m.classifyChecks(table.OID))
}

// apply adds the commands for what is left of a table.
func (m *Mirror) apply(c change, commands fdw.Commands) error {
	if c.to == nil {
		return nil
	}
	if c.replaces() || c.from.Scope != c.to.Scope {
		if err := m.occupy(c.to, commands); err != nil {
			return err
		}
	}
	if c.replaces() {
		onEach(commands, c.to, func(shard *plan.Relation) []string {
			return append(layout.CreateIdentified(shard), addChecks(shard, checksOnlyIn(c.to, nil))...)
		})
		m.createIndexes(c.to, c.to.Indexes, commands)
		return nil
	}
	indexes := m.compareIndexes(c)
	for i, to := range c.to.Shards {
		from := c.from.Shards[i]
		commands.Add(to.Server, slices.Concat(indexes.drops(from), dropChecks(from, checksOnlyIn(c.from, c.to)), layout.Move(from, to),
			layout.AlterColumns(from, to), indexes.renames(to), addChecks(to, checksOnlyIn(c.to, c.from)))...)
	}
	m.createIndexes(c.to, indexes.added, commands)
	// A new primary key's index is built before its columns become NOT NULL.
	if ix := layout.IdentityIndex(m.catalog(), c.to); ix != nil && !slices.Contains(indexes.added, ix) && layout.IdentityIndex(c.before, c.from) == nil {
		onEach(commands, c.to, func(shard *plan.Relation) []string { return []string{layout.SetIdentity(shard, ix)} })
	}
	return nil
}

// onEach adds some commands for each of a table's shards or copies.
func onEach(commands fdw.Commands, table *plan.Relation, spell func(shard *plan.Relation) []string) {
	for _, shard := range table.Shards {
		commands.Add(shard.Server, spell(shard)...)
	}
}

// onAll adds some commands for every server.
func (m *Mirror) onAll(commands fdw.Commands, sql ...string) {
	if len(sql) == 0 {
		return
	}
	for _, server := range m.catalog().ShardServers(m.cluster().OID) {
		commands.Add(server.OID, sql...)
	}
}

func (m *Mirror) lockCluster(mode txn.Mode) error { return m.direct.Lock(m.cluster().OID, mode) }

// occupants counts the tables whose shards are in the same schemas as those of a table, up to two.
func (m *Mirror) occupants(table *plan.Relation) (n int) {
	d := table.Distribution
	for _, other := range catalog.Referrers[*catalog.Table](m.catalog(), cmp.Or(d.Group, d.Cluster)) {
		if other.Kind == catalog.Heap && other.Scope == table.Scope && other.Distribution.Group == d.Group {
			if n++; n == 2 {
				break
			}
		}
	}
	return n
}

// occupy adds the commands that make the schemas for a table's shards.
func (m *Mirror) occupy(table *plan.Relation, commands fdw.Commands) error {
	onEach(commands, table, func(shard *plan.Relation) []string { return []string{layout.CreateSchema(shard)} })
	if m.occupants(table) > 1 {
		if err := m.lockCluster(txn.Share); err != nil || m.occupants(table) > 1 {
			return err
		}
	}
	return m.lockCluster(txn.Exclusive)
}

// vacate adds the commands that drop the schemas which a table, or nil, has been the last to leave.
func (m *Mirror) vacate(table *plan.Relation, commands fdw.Commands) error {
	if table == nil || m.occupants(table) > 0 {
		return nil
	} else if err := m.lockCluster(txn.Exclusive); err != nil || m.occupants(table) > 0 {
		return err
	}
	onEach(commands, table, func(shard *plan.Relation) []string { return []string{"DROP SCHEMA IF EXISTS " + layout.Schema(shard)} })
	return nil
}

// dropEmptyGroups follows vacate, which has locked the cluster if there are any.
func (m *Mirror) dropEmptyGroups(changes []change) {
	for _, c := range changes {
		if c.from != nil && c.from.IsDistributed() && len(catalog.Referrers[*catalog.Table](m.catalog(), c.from.Distribution.Group)) == 0 {
			m.direct.Delete(c.from.Distribution.Group)
		}
	}
}

// createTypes adds the commands that give every server the types within one, and records that they have them.
func (m *Mirror) createTypes(t types.Type, commands fdw.Commands) error {
	for _, needed := range layout.Needed(t) {
		owner := m.catalog().TypeOwner(needed.OID).Head()
		if owner.OnShards {
			continue
		} else if err := m.direct.Lock(owner.OID, txn.ShareUpdateExclusive); err != nil {
			return err
		} else if err := m.lockCluster(txn.Exclusive); err != nil {
			return err
		}
		if marked := catalog.Copy(m.catalog().Object(owner.OID)); !marked.Head().OnShards {
			marked.Head().OnShards = true
			m.direct.Put(marked)
			now, _ := m.catalog().Type(needed.OID)
			m.onAll(commands, layout.CreateType(m.cluster(), now)...)
		}
	}
	return nil
}

// alterTypes adds the commands for the types that have changed. It returns those for the dropped ones, which follow the tables'.
func (m *Mirror) alterTypes(commands fdw.Commands) (drops []string, err error) {
	laid := m.laidTypes
	m.laidTypes = nil
	for _, from := range laid {
		sql := []string{layout.DropType(m.cluster(), from)}
		to, exists := m.catalog().Type(from.OID)
		if exists {
			sql = layout.AlterType(m.cluster(), from, to)
		}
		if len(sql) == 0 {
			continue
		} else if err := m.lockCluster(txn.Share); err != nil {
			return nil, err
		} else if !exists {
			drops = append(drops, sql...)
			continue
		}
		if err := m.createTypes(to, commands); err != nil {
			return nil, err
		}
		m.onAll(commands, sql...)
	}
	return drops, nil
}
