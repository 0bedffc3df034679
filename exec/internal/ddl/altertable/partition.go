package altertable

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/partitions"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/ddl/triggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

func errNotPartitioned(table *catalog.Table) error {
	return pgerr.New(pgerr.InvalidObjectDefinition, `table "%s" is not partitioned`, table.Name)
}

func (a *alteration) attach(parent *catalog.Table, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetPartitionCmd()
	if parent.Key == nil {
		return errNotPartitioned(parent)
	}
	table, err := a.LockTable(def.Name, txn.AccessExclusive, `ALTER action ATTACH PARTITION cannot be performed on relation "%s"`,
		catalog.Heap, catalog.Partitioned, catalog.Foreign)
	switch {
	case err != nil:
		return err
	case table.Parent != 0:
		return command.ErrWrongType(`"%s" is already a partition`, table.Name)
	case table.OfType != 0:
		return command.ErrWrongType("cannot attach a typed table as partition")
	case len(table.Inherits) > 0:
		return command.ErrWrongType("cannot attach inheritance child as partition")
	case len(a.Catalog().Children(table.OID)) > 0:
		return command.ErrWrongType("cannot attach inheritance parent as partition")
	case slices.ContainsFunc(a.Catalog().Lineage(parent.OID), func(t *catalog.Table) bool { return t.OID == table.OID }):
		return pgerr.New(pgerr.DuplicateTable, "circular inheritance not allowed").
			WithDetail(`"%s" is already a child of "%s".`, parent.Name, table.Name)
	}
	table = table.Clone()
	if err := cmp.Or(partitions.CheckSamePersistence("attach", table, parent), a.RefuseIfInUse(table, "ALTER TABLE"),
		checkNoExtraColumn(table, parent), partitions.Place(a.Command, table, parent, def.Bound), matchColumns(table, parent)); err != nil {
		return err
	}
	if err := constraints.AdoptChecks(a.Command, table, parent); err != nil {
		return err
	}
	a.Put(table)
	check := func(table *catalog.Table) error { return validate.Bounds(a.Command, table) }
	if table.Kind == catalog.Foreign {
		check = func(table *catalog.Table) error { return shards.Admit(a.Command, table.OID) }
	}
	if err := check(table); err != nil {
		return err
	}
	if err := partitions.JoinParent(a.Command, table, `cannot attach foreign table "%s" as partition of partitioned table "%s"`); err != nil {
		return err
	}
	return command.Each(a.ForeignKeysFrom(parent.OID), func(key *catalog.Constraint) error { return constraints.AdoptForeignKey(a.Command, key, table) })
}

func checkNoExtraColumn(table, parent *catalog.Table) error {
	return command.Each(table.Columns, func(column catalog.Column) error {
		if parent.Position(column.Name) >= 0 {
			return nil
		}
		return pgerr.New(pgerr.DatatypeMismatch, `table "%s" contains column "%s" not found in parent "%s"`, table.Name, column.Name, parent.Name).
			WithDetail("The new partition may contain only the columns present in parent.")
	})
}

func matchColumns(table, parent *catalog.Table) error {
	return command.Each(parent.Columns, func(wanted catalog.Column) error {
		var must string
		switch column := table.ColumnNamed(wanted.Name); {
		case column == nil:
			return pgerr.New(pgerr.DatatypeMismatch, `child table is missing column "%s"`, wanted.Name)
		case !column.Type.Same(wanted.Type):
			return pgerr.New(pgerr.DatatypeMismatch, `child table "%s" has different type for column "%s"`, table.Name, wanted.Name)
		case wanted.NotNull && !column.NotNull:
			must = "be marked NOT NULL"
		case wanted.Generated && !column.Generated:
			must = "be a generated column"
		case column.Generated && !wanted.Generated:
			must = "not be a generated column"
		default:
			return nil
		}
		return pgerr.New(pgerr.DatatypeMismatch, `column "%s" in child table must %s`, wanted.Name, must)
	})
}

func (a *alteration) detach(parent *catalog.Table, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetPartitionCmd()
	if parent.Key == nil {
		return errNotPartitioned(parent)
	}
	if def.Concurrent {
		return pgerr.Unsupported("DETACH PARTITION CONCURRENTLY")
	}
	object, err := a.FindRelation(syntax.TableName(def.Name))
	if err != nil {
		return err
	}
	table, ok := object.(*catalog.Table)
	if !ok || table.Parent != parent.OID {
		return pgerr.New(pgerr.UndefinedTable, `relation "%s" is not a partition of relation "%s"`, def.Name.Relname, parent.Name)
	}
	refuse := func(key *catalog.Constraint) error { return constraints.RefuseReferences(a.Command, key, table) }
	if err := command.Each(a.Catalog().ForeignKeysReaching(parent.OID), refuse); err != nil {
		return err
	}
	for _, index := range a.Catalog().Indexes(table.OID) {
		command.Edit(a.Command, index, func(index *catalog.Index) { index.Parent = 0 })
	}
	for _, k := range a.Catalog().Constraints(table.OID) {
		command.Edit(a.Command, k, func(k *catalog.Constraint) { k.Parent = 0 })
	}
	triggers.Disown(a.Command, table.OID)
	command.Edit(a.Command, table, func(t *catalog.Table) { t.Parent, t.Bound = 0, nil })
	return command.Each(a.ForeignKeysFrom(parent.OID), func(key *catalog.Constraint) error { return constraints.KeepForeignKey(a.Command, key, table) })
}
