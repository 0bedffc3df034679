package cluster

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// conform follows a command's changes to a table. It spreads a partition as its parent is, and refuses what cannot be distributed.
func (m *Mirror) conform(oid types.OID) error {
	table := m.direct.Table(oid)
	switch {
	case table == nil:
		return nil
	case table.Parent != 0:
		return m.followParent(table, m.direct.Table(table.Parent))
	case len(table.Inherits) > 0:
		return command.Each(append(m.catalog().Parents(table), table), func(t *catalog.Table) error {
			if t.Distribution == nil || t.IsOnHome() {
				return nil
			} else if t.Distribution.NullKeys { // its user has not asked for that
				return m.spread(t, nil, "")
			}
			return errInheritance
		})
	case table.IsReference() && table.ColumnNamed(catalog.CopyIDColumn) != nil:
		return errInvalid(`a reference table cannot have a column named "%s"`, catalog.CopyIDColumn)
	case table.Distribution == nil && slices.Contains(m.created, oid):
		return m.distributeNew(table)
	}
	return nil
}

func keyName(table *catalog.Table) string {
	if !table.IsDistributed() {
		return ""
	}
	return table.ColumnOf(table.Distribution.Column).Name
}

func (m *Mirror) followParent(table, parent *catalog.Table) error {
	switch own, theirs := table.Distribution, parent.Distribution; {
	case own == nil && theirs == nil, own != nil && theirs != nil && own.Group == theirs.Group && keyName(table) == keyName(parent):
		return nil
	case theirs == nil && table.IsOnHome():
		m.releaseParents(table)
		return nil
	case theirs == nil && !own.NullKeys:
		return pgerr.Unsupported(`attaching distributed table "%s" to "%s", which is not distributed,`, table.Name, parent.Name)
	case theirs != nil && theirs.NullKeys && table.Kind == catalog.Foreign:
		for parent.Parent != 0 {
			parent = m.direct.Table(parent.Parent)
		}
		if err := m.direct.LockFamily(parent.OID, txn.AccessExclusive); err != nil {
			return err
		} else if parent.IsOnHome() {
			m.releaseParents(parent)
			return nil
		}
		return m.spread(m.direct.Table(parent.OID), nil, "")
	}
	if err := m.lockServers(); err != nil {
		return err
	}
	return m.spread(table, parent.Distribution, keyName(parent))
}

// distributeNew heeds distribute_new_tables.
func (m *Mirror) distributeNew(table *catalog.Table) error {
	if on, _ := m.Setting("distribute_new_tables"); on != "on" || table.Temporary || command.KindOf(table) != command.KindTable ||
		len(m.catalog().Children(table.OID)) > 0 {
		return nil
	}
	return m.ChooseKey(table, nil)
}

// ChooseKey implements drop.KeyChooser. It picks the first column of the primary key that will do, or else the table's first.
// With no such column, the table is a local one.
func (m *Mirror) ChooseKey(table *catalog.Table, except []catalog.ColumnID) error {
	if table.IsOnHome() {
		return m.placeOnHome(table, except)
	}
	id := command.First(m.keyCandidates(table), func(id catalog.ColumnID) bool {
		return !slices.Contains(except, id) && partition.CanHash(table.ColumnOf(id).Type)
	})
	if id == 0 && table.Distribution == nil {
		return nil
	} else if id == 0 {
		return m.spread(table, nil, "")
	} else if err := m.lockServers(); err != nil {
		return err
	}
	group, err := m.chooseGroup(table, table.ColumnOf(id), "default", 0)
	if err != nil {
		return err
	}
	return m.spread(table, &catalog.Distribution{Cluster: group.Scope, Group: group.OID, NullKeys: true}, table.ColumnOf(id).Name)
}

// keyCandidates lists the columns of a table's primary key, and then all its columns.
func (m *Mirror) keyCandidates(table *catalog.Table) (candidates []catalog.ColumnID) {
	if key := m.direct.PrimaryKey(table.OID); key != nil {
		candidates = slices.Clone(key.Columns)
	}
	for _, column := range table.Columns {
		candidates = append(candidates, column.ID)
	}
	return candidates
}
