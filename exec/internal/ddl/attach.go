package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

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
	table, err := a.lockTable(def.Name, txn.AccessExclusive, `ALTER action ATTACH PARTITION cannot be performed on relation "%s"`,
		catalog.Heap, catalog.Partitioned, catalog.Foreign)
	switch {
	case err != nil:
		return err
	case table.Parent != 0:
		return errWrongType(`"%s" is already a partition`, table.Name)
	case table.OfType != 0:
		return errWrongType("cannot attach a typed table as partition")
	case len(table.Inherits) > 0:
		return errWrongType("cannot attach inheritance child as partition")
	case len(a.catalog().Children(table.OID)) > 0:
		return errWrongType("cannot attach inheritance parent as partition")
	case slices.ContainsFunc(a.catalog().Lineage(parent.OID), func(t *catalog.Table) bool { return t.OID == table.OID }):
		return pgerr.New(pgerr.DuplicateTable, "circular inheritance not allowed").
			WithDetail(`"%s" is already a child of "%s".`, parent.Name, table.Name)
	}
	table = table.Clone()
	if err := cmp.Or(checkSamePersistence("attach", table, parent), a.RefuseIfInUse(table, "ALTER TABLE"),
		checkNoExtraColumn(table, parent), a.placePartition(table, parent, def.Bound), matchColumns(table, parent)); err != nil {
		return err
	}
	if err := a.adoptChecks(table, parent); err != nil {
		return err
	}
	a.Put(table)
	check := a.checkBounds
	if table.Kind == catalog.Foreign {
		check = func(table *catalog.Table) error { return a.admitShard(table.OID) }
	}
	if err := check(table); err != nil {
		return err
	}
	if err := a.joinParent(table, `cannot attach foreign table "%s" as partition of partitioned table "%s"`); err != nil {
		return err
	}
	return each(a.foreignKeysFrom(parent.OID), func(key *catalog.Constraint) error { return a.adoptForeignKey(key, table) })
}

func checkNoExtraColumn(table, parent *catalog.Table) error {
	return each(table.Columns, func(column catalog.Column) error {
		if parent.Position(column.Name) >= 0 {
			return nil
		}
		return pgerr.New(pgerr.DatatypeMismatch, `table "%s" contains column "%s" not found in parent "%s"`, table.Name, column.Name, parent.Name).
			WithDetail("The new partition may contain only the columns present in parent.")
	})
}

func matchColumns(table, parent *catalog.Table) error {
	return each(parent.Columns, func(wanted catalog.Column) error {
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

// adoptChecks makes a table's own checks the copies of its new parent's, all of which it must have.
func (c *command) adoptChecks(table, parent *catalog.Table) error {
	return each(c.catalog().Constraints(parent.OID), func(check *catalog.Constraint) error {
		if check.Kind != catalog.Check || check.NoInherit {
			return nil
		}
		wanted, err := mapping{parent, table}.stored(check.Check)
		switch own := c.constraint(table.OID, check.Name); {
		case err != nil:
			return err
		case own == nil || own.Kind != catalog.Check:
			return pgerr.New(pgerr.DatatypeMismatch, `child table is missing constraint "%s"`, check.Name)
		case !sameExpression(own.Check, wanted):
			return pgerr.New(pgerr.DatatypeMismatch,
				`child table "%s" has different definition for check constraint "%s"`, table.Name, check.Name)
		case own.NoInherit:
			return errNotInheritable(own, table)
		case own.NotValid && !check.NotValid:
			return pgerr.New(pgerr.InvalidObjectDefinition,
				`constraint "%s" conflicts with NOT VALID constraint on child table "%s"`, check.Name, table.Name)
		case parent.Kind == catalog.Partitioned:
			edit(c, own, func(own *catalog.Constraint) { own.Parent = check.OID })
		}
		return nil
	})
}

// foreignKeyFor returns a copy of an ancestor's foreign key that reads a partition's columns.
func (c *command) foreignKeyFor(key *catalog.Constraint, table *catalog.Table) *catalog.Constraint {
	m, copied := mapping{c.table(key.Scope), table}, *key
	copied.Columns, copied.DeleteSets = m.columns(key.Columns), m.columns(key.DeleteSets)
	return &copied
}

func sameForeignKey(a, b *catalog.Constraint) bool {
	return a.Target == b.Target && slices.Equal(a.Columns, b.Columns) && slices.Equal(a.TargetColumns, b.TargetColumns) &&
		a.MatchFull == b.MatchFull && a.OnUpdate == b.OnUpdate && a.OnDelete == b.OnDelete && slices.Equal(a.DeleteSets, b.DeleteSets) &&
		a.Deferrable == b.Deferrable && a.InitiallyDeferred == b.InitiallyDeferred && a.NotValid == b.NotValid
}

// adoptForeignKey checks a new partition's rows against an ancestor's foreign key, unless it
// has the same key itself: then that one is no longer needed.
func (c *command) adoptForeignKey(key *catalog.Constraint, table *catalog.Table) error {
	if err := c.lockFamily(key.Target, txn.ShareRowExclusive); err != nil {
		return err
	}
	wanted := c.foreignKeyFor(key, table)
	if own := first(c.catalog().Constraints(table.OID), func(k *catalog.Constraint) bool { return sameForeignKey(k, wanted) }); own != nil {
		c.Delete(own.OID)
		return nil
	}
	return c.checkReferences(key, table.OID)
}

func (a *alteration) detach(parent *catalog.Table, cmd *pg.AlterTableCmd) error {
	def := cmd.Def.GetPartitionCmd()
	if parent.Key == nil {
		return errNotPartitioned(parent)
	}
	if def.Concurrent {
		return pgerr.Unsupported("DETACH PARTITION CONCURRENTLY")
	}
	object, err := a.findRelation(syntax.TableName(def.Name))
	if err != nil {
		return err
	}
	table, ok := object.(*catalog.Table)
	if !ok || table.Parent != parent.OID {
		return pgerr.New(pgerr.UndefinedTable, `relation "%s" is not a partition of relation "%s"`, def.Name.Relname, parent.Name)
	}
	refuse := func(key *catalog.Constraint) error { return a.refuseReferences(key, table) }
	if err := each(a.catalog().ForeignKeysReaching(parent.OID), refuse); err != nil {
		return err
	}
	for _, index := range a.catalog().Indexes(table.OID) {
		edit(a.command, index, func(index *catalog.Index) { index.Parent = 0 })
	}
	for _, k := range a.catalog().Constraints(table.OID) {
		edit(a.command, k, func(k *catalog.Constraint) { k.Parent = 0 })
	}
	a.disownTriggers(table.OID)
	edit(a.command, table, func(t *catalog.Table) { t.Parent, t.Bound = 0, nil })
	return each(a.foreignKeysFrom(parent.OID), func(key *catalog.Constraint) error { return a.keepForeignKey(key, table) })
}

// refuseReferences fails if a foreign key refers to a row of a partition that is leaving the key's target.
func (c *command) refuseReferences(key *catalog.Constraint, table *catalog.Table) error {
	if err := c.lockFamily(key.Scope, txn.ShareRowExclusive); err != nil || c.catalog().Object(key.OID) == nil {
		return err
	}
	referrer := c.table(key.Scope)
	found, err := c.firstReference(key, referrer, table, true)
	if err != nil || found == "" {
		return err
	}
	return pgerr.New(pgerr.ForeignKeyViolation, `removing partition "%s" violates foreign key constraint "%s"`, table.Name, key.Name).
		WithDetail(`Key %s is still referenced from table "%s".`, found, referrer.Name)
}

// keepForeignKey gives a detached partition a foreign key of its own in place of an ancestor's.
func (c *command) keepForeignKey(key *catalog.Constraint, table *catalog.Table) error {
	if err := c.lockFamily(key.Target, txn.ShareRowExclusive); err != nil {
		return err
	}
	own, name := c.foreignKeyFor(key, table), key.Name
	if c.constraint(table.OID, name) != nil {
		name = ""
	}
	name, err := c.nameConstraint(table, name, own.Columns, "fkey")
	if err == nil {
		own.Header = c.newHeader(table, name)
		c.Put(own)
	}
	return err
}
