// Package triggers defines triggers. Each partition has a copy of its parent's row triggers.
package triggers

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func errTriggerDefinition(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidObjectDefinition, format, args...)
}

// ErrMissing says that a table has no such trigger.
func ErrMissing(name string, table catalog.Object) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `trigger "%s" for table "%s" does not exist`, name, table.Head().Name)
}

func lockTriggerTable(c *command.Command, name *pg.RangeVar, mode txn.Mode) (*catalog.Table, error) {
	return c.LockTable(name, mode, `relation "%s" cannot have triggers`, catalog.Heap, catalog.Partitioned, catalog.Foreign, catalog.View)
}

// Create runs CREATE TRIGGER.
func Create(c *command.Command, stmt *pg.CreateTrigStmt) error {
	table, err := lockTriggerTable(c.Needing(catalog.MakeTrigger), stmt.Relation, txn.ShareRowExclusive)
	if err != nil {
		return err
	}
	t := &catalog.Trigger{
		Header: c.NewHeader(table, stmt.Trigname), Args: syntax.Strings(stmt.Args),
		Firing: catalog.Firing(stmt.Timing | stmt.Events), Enabled: 'O', Constraint: stmt.Isconstraint,
		Deferrable: stmt.Deferrable, InitiallyDeferred: stmt.Initdeferred,
	}
	if stmt.Row {
		t.Firing |= catalog.EachRow
	}
	if err := checkFiring(table, t, stmt); err != nil {
		return err
	}
	for _, name := range syntax.Strings(stmt.Columns) {
		column := table.ColumnNamed(name)
		if column == nil {
			return command.ErrColumnIs(pgerr.UndefinedColumn, table, name, "does not exist")
		} else if slices.Contains(t.Columns, column.ID) {
			return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name)
		}
		t.Columns = append(t.Columns, column.ID)
	}
	if err := command.Each(stmt.TransitionRels, func(node *pg.Node) error { return addTransition(table, t, node.GetTriggerTransition()) }); err != nil {
		return err
	}
	if t.When, err = triggerCondition(c, table, t.Firing, stmt.WhenClause); err != nil {
		return err
	}
	if stmt.Constrrel != nil {
		from, err := lockTriggerTable(c, stmt.Constrrel, txn.AccessShare)
		if err != nil {
			return err
		}
		t.From = from.OID
	}
	function, err := routines.Lock(c.Needing(catalog.Execute), pg.ObjectType_OBJECT_FUNCTION,
		&pg.ObjectWithArgs{Objname: stmt.Funcname}, txn.AccessShare)
	if name := stmt.Funcname[len(stmt.Funcname)-1].GetString_().Sval; command.IsMissing(err) && builtin.Absent(name) {
		return pgerr.Unsupported("function %s", name)
	} else if err != nil {
		return err
	} else if !function.(*catalog.Routine).Result.Is(types.Trigger) {
		return errTriggerDefinition("function %s must return type trigger", function.Head().Name)
	}
	t.Function = function.Head().OID
	return putTrigger(c, table, t, stmt.Replace)
}

func checkFiring(table *catalog.Table, t *catalog.Trigger, stmt *pg.CreateTrigStmt) error {
	instead := t.Firing&catalog.Instead != 0
	view := table.Kind == catalog.View
	kind := command.KindOf(table)
	refuse := func(what string) error {
		return command.ErrWrongType(`"%s" is a %s`, table.Name, kind).WithDetail("%ss cannot have %s.", strings.ToUpper(kind[:1])+kind[1:], what)
	}
	switch {
	case instead && !view:
		return refuse("INSTEAD OF triggers")
	case view && stmt.Row && !instead:
		return refuse("row-level BEFORE or AFTER triggers")
	case view && t.Firing&catalog.OnTruncate != 0:
		return refuse("TRUNCATE triggers")
	case table.Kind == catalog.Foreign && t.Constraint:
		return refuse("constraint triggers")
	case (view || table.Kind == catalog.Foreign) && stmt.TransitionRels != nil:
		return refuse("triggers with transition tables")
	case stmt.Row && t.Firing&catalog.OnTruncate != 0:
		return command.ErrFeature("TRUNCATE FOR EACH ROW triggers are not supported")
	case instead && !stmt.Row:
		return command.ErrFeature("INSTEAD OF triggers must be FOR EACH ROW")
	case instead && stmt.WhenClause != nil:
		return command.ErrFeature("INSTEAD OF triggers cannot have WHEN conditions")
	case instead && stmt.Columns != nil:
		return command.ErrFeature("INSTEAD OF triggers cannot have column lists")
	}
	return nil
}

func addTransition(table *catalog.Table, t *catalog.Trigger, def *pg.TriggerTransition) error {
	name, word, events, other := &t.OldTable, "OLD", catalog.OnDelete|catalog.OnUpdate, "a DELETE"
	if def.IsNew {
		name, word, events, other = &t.NewTable, "NEW", catalog.OnInsert|catalog.OnUpdate, "an INSERT"
	}
	switch row := t.Firing&catalog.EachRow != 0; {
	case !def.IsTable:
		return command.ErrFeature("ROW variable naming in the REFERENCING clause is not supported").
			WithHint("Use OLD TABLE or NEW TABLE for naming transition tables.")
	case row && table.Kind == catalog.Partitioned:
		return command.ErrFeature(`"%s" is a partitioned table`, table.Name).
			WithDetail("ROW triggers with transition tables are not supported on partitioned tables.")
	case row && table.Parent != 0:
		return command.ErrFeature("ROW triggers with transition tables are not supported on partitions")
	case row && len(table.Inherits) > 0:
		return command.ErrFeature("ROW triggers with transition tables are not supported on inheritance children")
	case t.Firing&catalog.Before != 0:
		return errTriggerDefinition("transition table name can only be specified for an AFTER trigger")
	case t.Firing&catalog.OnTruncate != 0:
		return command.ErrFeature("TRUNCATE triggers with transition tables are not supported")
	case len(t.Firing.Events()) > 1:
		return command.ErrFeature("transition tables cannot be specified for triggers with more than one event")
	case t.Columns != nil:
		return command.ErrFeature("transition tables cannot be specified for triggers with column lists")
	case t.Firing&events == 0:
		return errTriggerDefinition("%s TABLE can only be specified for %s or UPDATE trigger", word, other)
	case *name != "":
		return errTriggerDefinition("%s TABLE cannot be specified multiple times", word)
	case def.Name == t.OldTable || def.Name == t.NewTable:
		return errTriggerDefinition("OLD TABLE name and NEW TABLE name cannot be the same")
	}
	*name = def.Name
	return nil
}

func triggerCondition(c *command.Command, table *catalog.Table, firing catalog.Firing, node *pg.Node) (*catalog.Expression, error) {
	if node == nil {
		return nil, nil
	}
	row, _ := c.Catalog().Type(table.RowType)
	e, err := c.Binder().When(node, row)
	if err != nil {
		return nil, err
	}
	when, err := expressions.Store(c, e)
	readsGenerated := e.Has(func(n *expr.Expr) bool {
		return n.Op == expr.Field && n.Args[0].Op == expr.Column && n.Args[0].ID == 2 && table.Columns[n.Index].Generated
	})
	switch {
	case firing&catalog.EachRow == 0 && when.Columns != nil:
		err = errTriggerDefinition("statement trigger's WHEN condition cannot reference column values")
	case firing&catalog.OnInsert != 0 && when.Reads(1):
		err = errTriggerDefinition("INSERT trigger's WHEN condition cannot reference OLD values")
	case firing&catalog.OnDelete != 0 && when.Reads(2):
		err = errTriggerDefinition("DELETE trigger's WHEN condition cannot reference NEW values")
	case firing&catalog.Before != 0 && readsGenerated:
		err = errTriggerDefinition("BEFORE trigger's WHEN condition cannot reference NEW generated columns")
	}
	return when, err
}

// putTrigger adds a trigger to a table, and a copy of a row trigger to each partition.
func putTrigger(c *command.Command, table *catalog.Table, t *catalog.Trigger, replace bool) error {
	if old := catalog.Find[*catalog.Trigger](c.Catalog(), table.OID, t.Name); old != nil {
		switch {
		case !replace:
			return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" already exists`, t.Name, table.Name)
		case old.Parent != 0 && t.Parent == 0:
			return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" is an internal or a child trigger`, t.Name, table.Name)
		case old.Constraint:
			return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" is a constraint trigger`, t.Name, table.Name)
		}
		dropCopies(c, old)
		t.Header = old.Header
	}
	c.Put(t)
	return command.Each(c.Catalog().Partitions(table.OID), func(partition *catalog.Table) error { return copyTrigger(c, t, partition, replace) })
}

// Lock finds a trigger, whose name follows its table's.
func Lock(c *command.Command, node *pg.Node, mode txn.Mode) (catalog.Object, error) {
	parts := syntax.Strings(node.GetList().Items)
	last := len(parts) - 1
	name, err := syntax.DottedName(parts[:last])
	if err != nil {
		return nil, err
	}
	table, err := c.LockToChange(name, mode)
	if err != nil {
		return nil, err
	}
	return command.LockNamed[*catalog.Trigger](c, table.Head().OID, parts[last], mode, ErrMissing(parts[last], table))
}

// Rename runs ALTER TRIGGER RENAME.
func Rename(c *command.Command, stmt *pg.RenameStmt) error {
	table, err := lockTriggerTable(c, stmt.Relation, txn.AccessExclusive)
	if err != nil {
		return err
	}
	t := catalog.Find[*catalog.Trigger](c.Catalog(), table.OID, stmt.Subname)
	if t == nil {
		return ErrMissing(stmt.Subname, table)
	} else if t.Parent != 0 {
		return command.ErrFeature(`cannot rename trigger "%s" on table "%s"`, t.Name, table.Name)
	}
	return command.Each(Family(c, t), func(t *catalog.Trigger) error {
		if t.Name != stmt.Newname && catalog.Find[*catalog.Trigger](c.Catalog(), t.Scope, stmt.Newname) != nil {
			return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" already exists`, stmt.Newname, c.Table(t.Scope).Name)
		}
		command.Edit(c, t, func(t *catalog.Trigger) { t.Name = stmt.Newname })
		return nil
	})
}
