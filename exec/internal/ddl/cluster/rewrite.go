package cluster

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// Rewrite implements command.Session. Rows go from the old shards to new ones through here, where their values are computed.
// That is also how they reach shards in the first place, and leave them. The shards build their indexes afterwards.
func (m *Mirror) Rewrite(old *catalog.Table, values []*expr.Expr) error {
	table := m.direct.Table(old.OID)
	if !old.IsDistributed() && !table.IsDistributed() {
		return m.Session.Rewrite(old, values)
	}
	commands := fdw.Commands{}
	if table.IsDistributed() && !table.IsOnHome() {
		if err := checkKeyType(table.ColumnOf(table.Distribution.Column)); err != nil {
			return err
		}
	}
	for _, index := range m.catalog().Indexes(table.OID) { // their types may be others now
		command.Edit(m.direct, index, func(ix *catalog.Index) { ix.Global = false })
	}
	if table.Distribution != nil {
		if err := m.prepare(table, commands); err != nil {
			return err
		}
	}
	m.outdatedKeys = slices.DeleteFunc(m.outdatedKeys, func(oid types.OID) bool { return oid == table.OID }) // the copy fills them
	c, err := m.take(table.OID)
	if err != nil {
		return err
	}
	retired := m.retire(old, c.from, commands)
	if c.to != nil {
		if err := m.occupy(c.to, commands); err != nil {
			return err
		}
		onEach(commands, c.to, layout.CreateIdentified)
	}
	if err := m.define(commands); err != nil {
		return err
	} else if err := m.Session.Rewrite(retired, values); err != nil {
		return err
	}
	commands = fdw.Commands{}
	if c.from != nil {
		onEach(commands, m.Binder().Relations.Detached(retired), func(shard *plan.Relation) []string { return []string{layout.Drop(shard)} })
	}
	if c.to != nil {
		if m.createIndexes(c.to, c.to.Indexes, commands); table.Analyzed != nil { // it has rows
			onEach(commands, c.to, analyze)
		}
		defer m.IndexProgress().Start(progress.Index{Table: table.OID, Command: "CREATE INDEX", Phase: "building index"})()
	}
	if err := cmp.Or(m.vacate(c.from, commands), m.define(commands)); err != nil {
		return err
	}
	m.dropEmptyGroups([]change{c})
	return nil
}

// analyze spells the command that follows a load. A server would otherwise plan without statistics until its autovacuum comes by.
func analyze(shard *plan.Relation) []string { return []string{"ANALYZE " + layout.Name(shard)} }

// retire adds the commands that move a table, which the servers have as laid, out of its successor's way. It returns what to read it by.
func (m *Mirror) retire(old *catalog.Table, laid *plan.Relation, commands fdw.Commands) *catalog.Table {
	if laid == nil {
		return old
	}
	retired := old.Clone()
	retired.Distribution = new(*old.Distribution)
	retired.Distribution.Retired = true
	for i, to := range m.Binder().Relations.Detached(retired).Shards {
		// The command may have added columns before it came to this.
		commands.Add(to.Server, slices.Concat(layout.Move(laid.Shards[i], to), layout.AlterColumns(laid.Shards[i], to))...)
	}
	return retired
}
