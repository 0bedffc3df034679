package altertable

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// alterHints is SET and RESET of a table's or an index's storage parameters.
func alterHints(c *command.Command, oid types.OID, cmd *pg.AlterTableCmd) (err error) {
	nodes, reset := cmd.Def.GetList().Items, cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions
	change := hint.With
	if reset {
		change = hint.Without
	}
	switch o := c.Catalog().Object(oid).(type) {
	case *catalog.Index:
		err = hint.Index.Check(nodes)
		command.Edit(c, o, func(index *catalog.Index) { index.Hints = change(o.Hints, nodes) })
	case *catalog.Table:
		err = hint.CheckTable(o.Kind, nodes)
		command.Edit(c, o, func(table *catalog.Table) { table.Hints = change(o.Hints, nodes) })
	}
	if reset { // any name may be reset
		return nil
	}
	return err
}

// setColumnHint is SET STORAGE, COMPRESSION or STATISTICS, or SET or RESET of a column's parameters.
func (a *alteration) setColumnHint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	if cmd.Name == "" {
		return command.ErrFeature("cannot refer to non-index column by number")
	}
	column, err := columnToAlter(table, cmd.Name, "alter")
	if err != nil {
		return err
	}
	reached := []*catalog.Table{table}
	if !a.Only && (cmd.Subtype == pg.AlterTableType_AT_SetStorage || cmd.Subtype == pg.AlterTableType_AT_SetStatistics) {
		reached = a.Descendants(table.OID)
	}
	return command.Each(reached, func(t *catalog.Table) error {
		hints, err := changedHints(t.ColumnNamed(column.Name), cmd)
		if err == nil {
			a.EditColumn(t.OID, column.Name, func(c *catalog.Column) { c.Hints = hints })
		}
		return err
	})
}

func changedHints(column *catalog.Column, cmd *pg.AlterTableCmd) (hints catalog.ColumnHints, err error) {
	const mostSampled = 10000
	hints, word, nodes := column.Hints, cmd.Def.GetString_().GetSval(), cmd.Def.GetList().GetItems()
	switch target := cmd.Def.GetInteger().GetIval(); {
	case cmd.Subtype == pg.AlterTableType_AT_SetStorage:
		hints.Storage, err = hint.Storage(word, column.Type)
	case cmd.Subtype == pg.AlterTableType_AT_SetCompression:
		hints.Compression, err = hint.Compression(word, column.Type)
	case cmd.Subtype == pg.AlterTableType_AT_SetOptions:
		hints.Options, err = hint.With(hints.Options, nodes), hint.Column.Check(nodes)
	case cmd.Subtype == pg.AlterTableType_AT_ResetOptions:
		hints.Options = hint.Without(hints.Options, nodes)
	case target < -1:
		err = command.ErrParameter("statistics target %d is too low", target)
	default:
		hints.Statistics = new(int16(min(target, mostSampled)))
	}
	return hints, err
}

// setKeyStatistics is SET STATISTICS of an index's expression.
func setKeyStatistics(c *command.Command, oid types.OID, cmd *pg.AlterTableCmd) error {
	index, i := catalog.Get[*catalog.Index](c.Catalog(), oid), int(cmd.Num)-1
	switch {
	case cmd.Name != "":
		return pgerr.Unsupported("naming a column of an index, in place of its number,")
	case i >= len(index.Keys)+len(index.Include):
		return pgerr.New(pgerr.UndefinedColumn, `column number %d of relation "%s" does not exist`, cmd.Num, index.Name)
	case i >= len(index.Keys):
		return command.ErrFeature(`cannot alter statistics on included column "%s" of index "%s"`, c.Table(index.Table).ColumnOf(index.Include[i-len(index.Keys)]).Name, index.Name)
	}
	if id := expressions.PlainColumn(index.Keys[i].Expression); id != 0 {
		return command.ErrFeature(`cannot alter statistics on non-expression column "%s" of index "%s"`, c.Table(index.Table).ColumnOf(id).Name, index.Name).
			WithHint("Alter statistics on table column instead.")
	}
	hints, err := changedHints(&catalog.Column{}, cmd)
	command.Edit(c, index, func(ix *catalog.Index) {
		ix.Keys = slices.Clone(ix.Keys)
		ix.Keys[i].Statistics = hints.Statistics
	})
	return err
}

// These actions prepare a table for logical replication and for CLUSTER, which do not exist here. They are kept for dumps.

func (a *alteration) setReplicaIdentity(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	identity, indexes := cmd.Def.GetReplicaIdentityStmt(), a.Catalog().Indexes(table.OID)
	chosen := command.First(indexes, func(index *catalog.Index) bool { return index.Name == identity.Name })
	if identity.Name != "" {
		if err := a.checkReplicaIndex(table, chosen, identity.Name); err != nil {
			return err
		}
	}
	for _, index := range indexes {
		command.Edit(a.Command, index, func(ix *catalog.Index) { ix.ReplicaIdentity = index == chosen })
	}
	command.Edit(a.Command, table, func(t *catalog.Table) { t.ReplicaIdentity = identity.IdentityType[0] })
	return nil
}

func (a *alteration) checkReplicaIndex(table *catalog.Table, index *catalog.Index, name string) error {
	switch {
	case index == nil:
		return pgerr.New(pgerr.UndefinedObject, `index "%s" for table "%s" does not exist`, name, table.Name)
	case !index.Unique:
		return command.ErrWrongType(`cannot use non-unique index "%s" as replica identity`, name)
	case slices.ContainsFunc(a.Catalog().Constraints(table.OID), func(k *catalog.Constraint) bool {
		return k.Index == index.OID && k.Kind != catalog.ForeignKey && k.Deferrable
	}):
		return command.ErrFeature(`cannot use non-immediate index "%s" as replica identity`, name)
	case index.Predicate != nil:
		return command.ErrFeature(`cannot use partial index "%s" as replica identity`, name)
	}
	return command.Each(index.Keys, func(key catalog.IndexKey) error {
		if id := expressions.PlainColumn(key.Expression); id == 0 {
			return command.ErrFeature(`cannot use expression index "%s" as replica identity`, name)
		} else if column := table.ColumnOf(id); !column.NotNull {
			return command.ErrWrongType(`index "%s" cannot be used as replica identity because column "%s" is nullable`, name, column.Name)
		}
		return nil
	})
}

// setClustered marks the index that is named, if any, and no other.
func (a *alteration) setClustered(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	indexes := a.Catalog().Indexes(table.OID)
	chosen := command.First(indexes, func(index *catalog.Index) bool { return index.Name == cmd.Name })
	switch {
	case table.Kind == catalog.Partitioned:
		return command.ErrFeature("cannot mark index clustered in partitioned table")
	case cmd.Name != "" && chosen == nil:
		return pgerr.New(pgerr.UndefinedObject, `index "%s" for table "%s" does not exist`, cmd.Name, table.Name)
	case chosen != nil && chosen.Invalid:
		return command.ErrFeature(`cannot cluster on invalid index "%s"`, chosen.Name)
	case chosen != nil && (chosen.Predicate != nil || chosen.Method() != "btree"):
		return pgerr.Unsupported("clustering on an index that is partial or is not a btree")
	}
	for _, index := range indexes {
		command.Edit(a.Command, index, func(ix *catalog.Index) { ix.Clustered = index == chosen })
	}
	return nil
}

// setUnlogged marks a sequence, or a table and the sequences that it owns.
func setUnlogged(c *command.Command, oid types.OID, unlogged bool) {
	switch o := c.Catalog().Object(oid).(type) {
	case *catalog.Sequence:
		command.Edit(c, o, func(s *catalog.Sequence) { s.Unlogged = unlogged })
	case *catalog.Table:
		command.Edit(c, o, func(t *catalog.Table) { t.Unlogged = unlogged })
		for _, owned := range catalog.Referrers[*catalog.Sequence](c.Catalog(), oid) {
			setUnlogged(c, owned.OID, unlogged)
		}
	}
}
