// Package tables creates, renames, locks and truncates tables, local and foreign. Package altertable changes their definitions.
package tables

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/exec/internal/ddl/partitions"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

// draft is a table that is being defined, with what has to wait until it is in the catalog.
type draft struct {
	*catalog.Table
	specs       []*columns.Spec
	constraints []*pg.Constraint
	likes       []like
	// conflicts names the columns for which parents have different defaults.
	conflicts []string
}

var onCommitActions = map[pg.OnCommitAction]catalog.OnCommit{
	pg.OnCommitAction_ONCOMMIT_PRESERVE_ROWS: catalog.PreserveRows,
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS:   catalog.DeleteRows,
	pg.OnCommitAction_ONCOMMIT_DROP:          catalog.DropTable,
}

// New starts a table without columns. It returns nil if IF NOT EXISTS skips it.
func New(c *command.Command, stmt *pg.CreateStmt) (*catalog.Table, error) {
	header, free, err := c.NewRelation(stmt.Relation, stmt.IfNotExists)
	if !free {
		return nil, err
	}
	if err := c.ClaimType(header.Scope, header.Name); err != nil {
		return nil, err
	}
	action, given := onCommitActions[stmt.Oncommit]
	if given && !header.Temporary {
		return nil, command.ErrDefinition("ON COMMIT can only be used on temporary tables")
	}
	table := &catalog.Table{Header: header, Kind: catalog.Heap, OnCommit: action, Unlogged: stmt.Relation.Relpersistence == "u"}
	table.RowType, table.RowArray = c.NewOID(), c.NewOID()
	if stmt.Partspec != nil {
		table.Kind = catalog.Partitioned
	}
	table.Hints = hint.With(nil, stmt.Options)
	if err := cmp.Or(hint.CheckTable(table.Kind, stmt.Options), command.CheckTablespace(stmt.Tablespacename), checkTableMethod(stmt.AccessMethod)); err != nil {
		return nil, err
	}
	c.Fresh = table.OID
	return table, nil
}

// CreateFor makes the empty table of a CREATE TABLE AS or a SELECT INTO. It returns nil if ifNotExists skips it.
func CreateFor(s command.Session, into *pg.IntoClause, ifNotExists bool, outputs []plan.Output) (*catalog.Table, error) {
	c := command.New(s)
	table, err := New(c, &pg.CreateStmt{
		Relation: into.Rel, IfNotExists: ifNotExists, Oncommit: into.OnCommit,
		Options: into.Options, Tablespacename: into.TableSpaceName, AccessMethod: into.AccessMethod,
	})
	if table == nil {
		return nil, err
	}
	if len(into.ColNames) > len(outputs) {
		return nil, command.ErrSyntax("too many column names were specified")
	}
	if err := columns.AppendOutputs(table, outputs, syntax.Strings(into.ColNames)); err != nil {
		return nil, err
	}
	columns.Collate(c, table)
	if err := c.PinColumnTypes(table); err != nil {
		return nil, err
	}
	table.Storage = c.NewStorage()
	c.Put(table)
	return table, nil
}

// Create runs CREATE TABLE, or if remote is given, the CREATE FOREIGN TABLE that stmt is part of.
func Create(c *command.Command, stmt *pg.CreateStmt, remote *pg.CreateForeignTableStmt) error {
	table, err := New(c, stmt)
	if table == nil {
		return err
	}
	if remote != nil {
		if err := foreign.MakeForeign(c, table, remote); err != nil {
			return err
		}
	}
	if table.Kind == catalog.Heap {
		table.Storage = c.NewStorage()
	}
	d := &draft{Table: table}
	if stmt.Partbound != nil {
		err = partitions.Start(c, table, stmt.InhRelations[0].GetRangeVar(), stmt.Partbound)
	} else if stmt.OfTypename != nil {
		err = startTyped(c, table, stmt.OfTypename)
	} else {
		err = command.Each(stmt.InhRelations, func(node *pg.Node) error { return inherit(c, d, node.GetRangeVar()) })
	}
	if err != nil {
		return err
	}
	if err := command.Each(stmt.TableElts, func(node *pg.Node) error { return addElement(c, d, node) }); err != nil {
		return err
	}
	if stmt.Partspec != nil {
		if table.Key, err = partitions.Key(c, table, stmt.Partspec); err != nil {
			return err
		}
	}
	if err := c.PinColumnTypes(table); err != nil {
		return err
	}
	c.Put(table)
	return finishTable(c, d)
}

func addElement(c *command.Command, d *draft, node *pg.Node) error {
	switch n := node.Node.(type) {
	case *pg.Node_Constraint:
		d.constraints = append(d.constraints, n.Constraint)
		return nil
	case *pg.Node_TableLikeClause:
		return addLike(c, d, n.TableLikeClause)
	}
	spec, err := columns.Read(c, d.Table, node.GetColumnDef())
	if err != nil {
		return err
	}
	if d.Parent != 0 || d.OfType != 0 {
		err = overrideColumn(d, spec)
	} else if inherited := d.ColumnNamed(spec.Name); inherited != nil && inherited.Inherited {
		err = mergeColumn(c, d, spec)
	} else {
		err = columns.Append(d.Table, spec.Column)
	}
	d.specs = append(d.specs, spec)
	d.constraints = append(d.constraints, spec.Constraints...)
	return err
}

// overrideColumn applies what CREATE TABLE PARTITION OF says of one of the parent's columns.
func overrideColumn(d *draft, spec *columns.Spec) error {
	column := d.ColumnNamed(spec.Name)
	switch {
	case column == nil:
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, spec.Name)
	case slices.ContainsFunc(d.specs, func(s *columns.Spec) bool { return s.Name == spec.Name }):
		return columns.ErrRepeated(spec.Name)
	case spec.Identity != catalog.NotIdentity:
		return command.ErrFeature("identity columns are not supported on partitions")
	}
	column.NotNull = column.NotNull || spec.NotNull
	return checkGeneration(column, spec)
}

// checkGeneration refuses a definition that disagrees with the inherited column on whether it is generated.
func checkGeneration(column *catalog.Column, spec *columns.Spec) error {
	switch {
	case spec.Generated && !column.Generated:
		return pgerr.New(pgerr.InvalidColumnDefinition, `child column "%s" specifies generation expression`, spec.Name).
			WithHint("A child table column cannot be generated unless its parent column is.")
	case column.Generated && !spec.Generated && spec.Value != nil:
		return pgerr.New(pgerr.InvalidColumnDefinition, `column "%s" inherits from generated column but specifies default`, spec.Name)
	}
	return nil
}

// finishTable adds the sequences, defaults, constraints and indexes of a new table.
func finishTable(c *command.Command, d *draft) error {
	if err := command.Each(d.specs, func(spec *columns.Spec) error { return columns.Finish(c, d.OID, spec) }); err != nil {
		return err
	}
	if d.Parent != 0 {
		if err := partitions.Finish(c, d.OID); err != nil {
			return err
		}
	}
	if err := finishChild(c, d); err != nil {
		return err
	}
	// Foreign keys come last, as they may refer to any of the table's own keys.
	keys, others := constraints.SplitForeignKeys(d.constraints)
	if err := constraints.AddAll(c, d.OID, others); err != nil {
		return err
	}
	if err := command.Each(d.likes, func(l like) error { return finishLike(c, d.OID, l) }); err != nil {
		return err
	}
	if err := constraints.AddAll(c, d.OID, keys); err != nil {
		return err
	}
	return shards.Admit(c, d.OID)
}

func checkTableMethod(name string) error {
	if name != "" && name != "heap" {
		return command.ErrNoMethod(name)
	}
	return nil
}
