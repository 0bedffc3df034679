package altertable

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/txn"
)

func (a *alteration) addParent(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	switch {
	case table.Parent != 0:
		return command.ErrWrongType("cannot change inheritance of a partition")
	case table.Kind == catalog.Partitioned:
		return command.ErrWrongType("cannot change inheritance of partitioned table")
	}
	parent, err := tables.LockParent(a.Command, cmd.Def.GetRangeVar(), table)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(a.Descendants(table.OID), func(t *catalog.Table) bool { return t.OID == parent.OID }) {
		return pgerr.New(pgerr.DuplicateTable, "circular inheritance not allowed").
			WithDetail(`"%s" is already a child of "%s".`, parent.Name, table.Name)
	}
	if err := matchColumns(table, parent); err != nil {
		return err
	}
	command.Edit(a.Command, table, func(t *catalog.Table) { t.Inherits = append(slices.Clip(t.Inherits), parent.OID) })
	if err := constraints.AdoptChecks(a.Command, table, parent); err != nil {
		return err
	}
	return shards.Admit(a.Command, table.OID)
}

func (a *alteration) dropParent(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	if table.Parent != 0 {
		return command.ErrWrongType("cannot change inheritance of a partition")
	}
	parent, err := a.LockRelation(cmd.Def.GetRangeVar(), txn.AccessShare, true)
	if err != nil {
		return err
	}
	i := slices.Index(table.Inherits, parent.Head().OID)
	if i < 0 {
		return pgerr.New(pgerr.UndefinedTable, `relation "%s" is not a parent of relation "%s"`, parent.Head().Name, table.Name)
	}
	table = table.Clone()
	table.Inherits = slices.Delete(slices.Clone(table.Inherits), i, i+1)
	for i := range table.Columns {
		column := &table.Columns[i]
		column.Inherited = column.Inherited && len(a.Catalog().ColumnSources(table, column.Name)) > 0
	}
	a.Put(table)
	for _, k := range a.Catalog().Constraints(table.OID) {
		if k.Inherited && len(a.Catalog().CheckSources(k)) == 0 {
			command.Edit(a.Command, k, func(k *catalog.Constraint) { k.Inherited = false })
		}
	}
	return nil
}
