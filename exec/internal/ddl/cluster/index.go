package cluster

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// indexChanges is what becomes of a table's indexes on the servers. There an index is known by its storage ID,
// so one that gets another is built anew, and twins that trade theirs trade names. An invalid one may or may not be there.
type indexChanges struct {
	dropped []string
	renamed [][2]string
	added   []*plan.Index
}

func (m *Mirror) compareIndexes(c change) (changes indexChanges) {
	isUnique := func(table *plan.Relation, oid types.OID) bool {
		return slices.ContainsFunc(table.Indexes, func(ix *plan.Index) bool { return ix.OID == oid && layout.IsUnique(table, ix) })
	}
	kept, now := map[uint64]bool{}, m.catalog().Indexes(c.to.OID)
	for _, old := range c.before.Indexes(c.from.OID) {
		same := command.First(now, func(ix *catalog.Index) bool { return ix.Storage == old.Storage })
		// A key that has become deferrable is no longer the shards' to enforce.
		if same == nil || same.OID == old.OID && !same.Invalid && isUnique(c.from, old.OID) && !isUnique(c.to, old.OID) {
			changes.dropped = append(changes.dropped, old.Name)
			continue
		}
		if kept[old.Storage] = true; same.Name != old.Name {
			changes.renamed = append(changes.renamed, [2]string{old.Name, same.Name})
		}
	}
	if r := changes.renamed; len(r) == 2 && r[0][1] == r[1][0] { // one takes the name that the other gives up
		slices.Reverse(r)
	}
	changes.added = slices.DeleteFunc(slices.Clone(c.to.Indexes), func(ix *plan.Index) bool { return kept[ix.Storage] })
	return changes
}

func (c indexChanges) drops(shard *plan.Relation) (commands []string) {
	for _, name := range c.dropped {
		commands = append(commands, layout.DropIndex(shard, name, false))
	}
	return commands
}

func (c indexChanges) renames(shard *plan.Relation) (commands []string) {
	for _, names := range c.renamed {
		commands = append(commands, layout.RenameIndex(shard, names[0], names[1]))
	}
	return commands
}

func (m *Mirror) createIndexes(table *plan.Relation, indexes []*plan.Index, commands fdw.Commands) {
	for _, ix := range indexes {
		onEach(commands, table, func(shard *plan.Relation) []string { return layout.CreateIndex(m.catalog(), shard, ix, ix.Name, false) })
		if ix == layout.IdentityIndex(m.catalog(), table) {
			onEach(commands, table, func(shard *plan.Relation) []string { return []string{layout.SetIdentity(shard, ix)} })
		}
	}
}

// noteUnbuilt tells of an index that will serve no query.
func (m *Mirror) noteUnbuilt(table *plan.Relation, ix *plan.Index) {
	if table.IsDistributed() && !ix.Unique && !ix.IsExclusion() && !layout.IsBuilt(m.catalog(), ix) && !table.Distribution.NullKeys {
		m.Notice(pgerr.Notice(`index "%s" is not built on the shards of "%s"`, ix.Name, table.Name).
			WithDetail("It needs an extension, a collation or a function that a stock server does not have."))
	}
}

// BuildIndex implements command.Session. The shards build a valid index with the command's other changes.
func (m *Mirror) BuildIndex(oid types.OID) error {
	index := m.direct.Index(oid)
	if m.direct.Table(index.Table).Distribution == nil {
		return m.Session.BuildIndex(oid)
	}
	table, err := m.Binder().Relations.Relation(index.Table)
	if err != nil {
		return err
	}
	ix := command.First(table.Maintained, func(ix *plan.Index) bool { return ix.Storage == index.Storage })
	m.noteUnbuilt(table, ix)
	if table.IsReference() || index.Global && index.Invalid {
		err = m.Session.BuildIndex(oid)
	} else if index.Global {
		m.outdateKeys(table.OID)
	}
	if err != nil || !index.Invalid {
		return err
	}
	commands := fdw.Commands{}
	onEach(commands, table, func(shard *plan.Relation) []string {
		return layout.CreateIndex(m.catalog(), shard, ix, index.Name, true)
	})
	if err := m.host().ExecuteAlone(m.Context(), m.Remote(), commands); err != nil || index.TwinOf != 0 {
		return err
	} else if err := m.classifyKeys(table.OID, oid); err != nil {
		return err
	}
	return m.sync()
}

// dropsOfUnready spells the commands that drop, beside writers, the indexes which the transaction has marked Unready.
func (m *Mirror) dropsOfUnready() fdw.Commands {
	commands := fdw.Commands{}
	for oid, laid := range m.laid {
		table, _ := m.placed(m.Binder().Relations, oid) // an error is met again by sync
		for _, index := range m.catalog().Indexes(oid) {
			if old := catalog.Get[*catalog.Index](laid.Catalog, index.OID); table != nil && index.Unready && old != nil && !old.Unready {
				onEach(commands, table, func(shard *plan.Relation) []string { return []string{layout.DropIndex(shard, index.Name, true)} })
			}
		}
	}
	return commands
}

// classifyKeys marks as Global the keys of a table that its shards cannot enforce: the valid ones, and one that has just been built.
func (m *Mirror) classifyKeys(oid, built types.OID) error {
	table, err := m.Binder().Relations.Relation(oid)
	if err != nil || table.Kind != catalog.Sharded {
		return err
	}
	for _, ix := range table.Maintained {
		if ix.Global || ix.Invalid && ix.OID != built || !ix.IsExclusion() && (!ix.Unique || layout.ShardsEnforce(m.catalog(), table, ix)) {
			continue
		}
		// An entry is found by its conflict with itself.
		if ix.IsExclusion() && (ix.Deferrable() || slices.ContainsFunc(ix.Excludes, func(f *builtin.Function) bool { return f.Op != "=" && f.Op != "&&" })) {
			return pgerr.Unsupported("on a distributed table, an exclusion constraint that is deferrable or has other operators than = and &&")
		}
		command.Edit(m.direct, ix.Index, func(index *catalog.Index) { index.Global = true })
		m.outdateKeys(oid)
	}
	if !slices.ContainsFunc(m.catalog().Indexes(oid), func(ix *catalog.Index) bool { return ix.Global }) && m.Store().Heap(storage.ID(table.Storage)).Rows() > 0 {
		m.outdateKeys(oid)
	}
	return nil
}

func (m *Mirror) outdateKeys(table types.OID) {
	if !slices.Contains(m.outdatedKeys, table) {
		m.outdatedKeys = append(m.outdatedKeys, table)
	}
}

// rebuildKeys gives a distributed table's global keys new storage, and fills it from the shards. Readers go on until the end.
func (m *Mirror) rebuildKeys(oid types.OID) error {
	global := slices.DeleteFunc(m.catalog().Indexes(oid), func(ix *catalog.Index) bool { return !ix.Global })
	if len(global) > 0 {
		if err := m.direct.Lock(oid, txn.Exclusive); err != nil {
			return err
		}
	}
	command.Edit(m.direct, m.direct.Table(oid), func(t *catalog.Table) { t.Storage = m.direct.NewStorage() })
	for _, index := range global {
		command.Edit(m.direct, index, func(ix *catalog.Index) { ix.Storage = m.direct.NewStorage() })
	}
	if len(global) == 0 { // nothing reads the old storage
		return nil
	}
	return cmp.Or(m.FillGlobalKeys(oid), m.direct.Lock(oid, txn.AccessExclusive))
}
