package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// draft is a table that is being defined, with what has to wait until it is in the catalog.
type draft struct {
	*catalog.Table
	specs       []*columnSpec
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

// newTable starts a table without columns. It returns nil if IF NOT EXISTS skips it.
func (c *command) newTable(stmt *pg.CreateStmt) (*catalog.Table, error) {
	header, free, err := c.newRelation(stmt.Relation, stmt.IfNotExists)
	if !free {
		return nil, err
	}
	if err := c.claimType(header.Scope, header.Name); err != nil {
		return nil, err
	}
	action, given := onCommitActions[stmt.Oncommit]
	if given && !header.Temporary {
		return nil, errDefinition("ON COMMIT can only be used on temporary tables")
	}
	table := &catalog.Table{Header: header, Kind: catalog.Heap, OnCommit: action, Unlogged: stmt.Relation.Relpersistence == "u"}
	table.RowType, table.RowArray = c.newOID(), c.newOID()
	if stmt.Partspec != nil {
		table.Kind = catalog.Partitioned
	}
	table.Hints = hint.With(nil, stmt.Options)
	if err := cmp.Or(hint.CheckTable(table.Kind, stmt.Options), checkTablespace(stmt.Tablespacename), checkTableMethod(stmt.AccessMethod)); err != nil {
		return nil, err
	}
	c.fresh = table.OID
	return table, nil
}

// CreateTableFor makes the empty table of a CREATE TABLE AS or a SELECT INTO. It returns nil if ifNotExists skips it.
func CreateTableFor(s Session, into *pg.IntoClause, ifNotExists bool, columns []plan.Output) (*catalog.Table, error) {
	c := &command{Session: s}
	table, err := c.newTable(&pg.CreateStmt{
		Relation: into.Rel, IfNotExists: ifNotExists, Oncommit: into.OnCommit,
		Options: into.Options, Tablespacename: into.TableSpaceName, AccessMethod: into.AccessMethod,
	})
	if table == nil {
		return nil, err
	}
	if len(into.ColNames) > len(columns) {
		return nil, errSyntax("too many column names were specified")
	}
	if err := appendOutputs(table, columns, syntax.Strings(into.ColNames)); err != nil {
		return nil, err
	}
	if err := c.pinColumnTypes(table); err != nil {
		return nil, err
	}
	table.Storage = c.newStorage()
	c.Put(table)
	return table, nil
}

// appendOutputs gives a table the columns of a query. The first of them take the given names.
func appendOutputs(table *catalog.Table, outputs []plan.Output, names []string) error {
	for i, output := range outputs {
		column := catalog.Column{Name: output.Name, Type: output.Type}
		if i < len(names) {
			column.Name = names[i]
		}
		if column.Type.Is(types.Unknown) {
			column.Type = types.Text
		}
		if err := appendColumn(table, column); err != nil {
			return err
		}
	}
	return nil
}

func (c *command) createTable(stmt *pg.CreateStmt, foreign *pg.CreateForeignTableStmt) error {
	table, err := c.newTable(stmt)
	if table == nil {
		return err
	}
	if foreign != nil {
		if err := c.makeForeign(table, foreign); err != nil {
			return err
		}
	}
	if table.Kind == catalog.Heap {
		table.Storage = c.newStorage()
	}
	d := &draft{Table: table}
	if stmt.Partbound != nil {
		err = c.startPartition(table, stmt.InhRelations[0].GetRangeVar(), stmt.Partbound)
	} else if stmt.OfTypename != nil {
		err = c.startTyped(table, stmt.OfTypename)
	} else {
		err = each(stmt.InhRelations, func(node *pg.Node) error { return c.inherit(d, node.GetRangeVar()) })
	}
	if err != nil {
		return err
	}
	if err := each(stmt.TableElts, func(node *pg.Node) error { return c.addElement(d, node) }); err != nil {
		return err
	}
	if stmt.Partspec != nil {
		if table.Key, err = c.partitionKey(table, stmt.Partspec); err != nil {
			return err
		}
	}
	if err := c.pinColumnTypes(table); err != nil {
		return err
	}
	c.Put(table)
	return c.finishTable(d)
}

func (c *command) addElement(d *draft, node *pg.Node) error {
	switch n := node.Node.(type) {
	case *pg.Node_Constraint:
		d.constraints = append(d.constraints, n.Constraint)
		return nil
	case *pg.Node_TableLikeClause:
		return c.addLike(d, n.TableLikeClause)
	}
	spec, err := c.readColumn(d.Table, node.GetColumnDef())
	if err != nil {
		return err
	}
	if d.Parent != 0 || d.OfType != 0 {
		err = overrideColumn(d, spec)
	} else if inherited := d.ColumnNamed(spec.Name); inherited != nil && inherited.Inherited {
		err = c.mergeColumn(d, spec)
	} else {
		err = appendColumn(d.Table, spec.Column)
	}
	d.specs = append(d.specs, spec)
	d.constraints = append(d.constraints, spec.constraints...)
	return err
}

// overrideColumn applies what CREATE TABLE PARTITION OF says of one of the parent's columns.
func overrideColumn(d *draft, spec *columnSpec) error {
	column := d.ColumnNamed(spec.Name)
	switch {
	case column == nil:
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, spec.Name)
	case slices.ContainsFunc(d.specs, func(s *columnSpec) bool { return s.Name == spec.Name }):
		return errColumnRepeated(spec.Name)
	case spec.Identity != catalog.NotIdentity:
		return errFeature("identity columns are not supported on partitions")
	}
	column.NotNull = column.NotNull || spec.NotNull
	return checkGeneration(column, spec)
}

// checkGeneration refuses a definition that disagrees with the inherited column on whether it is generated.
func checkGeneration(column *catalog.Column, spec *columnSpec) error {
	switch {
	case spec.Generated && !column.Generated:
		return pgerr.New(pgerr.InvalidColumnDefinition, `child column "%s" specifies generation expression`, spec.Name).
			WithHint("A child table column cannot be generated unless its parent column is.")
	case column.Generated && !spec.Generated && spec.value != nil:
		return pgerr.New(pgerr.InvalidColumnDefinition, `column "%s" inherits from generated column but specifies default`, spec.Name)
	}
	return nil
}

// finishTable adds the sequences, defaults, constraints and indexes of a new table.
func (c *command) finishTable(d *draft) error {
	if err := each(d.specs, func(spec *columnSpec) error { return c.finishColumn(d.OID, spec) }); err != nil {
		return err
	}
	if d.Parent != 0 {
		if err := c.finishPartition(d.OID); err != nil {
			return err
		}
	}
	if err := c.finishChild(d); err != nil {
		return err
	}
	// Foreign keys come last, as they may refer to any of the table's own keys.
	keys, others := splitForeignKeys(d.constraints)
	if err := c.addConstraints(d.OID, others); err != nil {
		return err
	}
	if err := each(d.likes, func(l like) error { return c.finishLike(d.OID, l) }); err != nil {
		return err
	}
	if err := c.addConstraints(d.OID, keys); err != nil {
		return err
	}
	return c.admitShard(d.OID)
}
