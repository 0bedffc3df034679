package altertable

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/exec/internal/ddl/partitions"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

// runPartitionAction runs ATTACH or DETACH, which the grammar allows only alone. They neither lock nor visit the other partitions.
func runPartitionAction(c *command.Command, stmt *pg.AlterTableStmt, cmd *pg.AlterTableCmd) error {
	action, def := actionOf(cmd), cmd.Def.GetPartitionCmd()
	object, err := c.LockAlone(syntax.TableName(stmt.Relation), action.mode)
	if err == nil {
		_, err = command.CheckAltered(object, stmt.Relation, stmt.Objtype)
	}
	if err != nil {
		return c.SkipMissing(stmt.MissingOk, stmt.Relation, err)
	}
	if index, ok := object.(*catalog.Index); ok && cmd.Subtype == pg.AlterTableType_AT_AttachPartition {
		return indexes.Attach(c, index, def.Name)
	}
	if err := checkAction(c, object, cmd); err != nil {
		return err
	}
	parent := object.(*catalog.Table)
	if err := c.RefuseIfInUse(parent, "ALTER TABLE"); err != nil {
		return err
	} else if parent.Key == nil {
		return errNotPartitioned(parent)
	}
	return action.run(&alteration{Command: c, oid: parent.OID}, parent, cmd)
}

func errNotPartitioned(table *catalog.Table) error {
	return pgerr.New(pgerr.InvalidObjectDefinition, `table "%s" is not partitioned`, table.Name)
}

func (a *alteration) attach(parent *catalog.Table, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetPartitionCmd()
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
		case !columns.SameCollation(*column, wanted):
			return columns.ErrChildCollation(table.Name, wanted.Name)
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
