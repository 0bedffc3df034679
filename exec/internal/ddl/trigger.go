package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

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

func errNoTrigger(name string, table catalog.Object) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `trigger "%s" for table "%s" does not exist`, name, table.Head().Name)
}

func (c *command) lockTriggerTable(name *pg.RangeVar, mode txn.Mode) (*catalog.Table, error) {
	return c.lockTable(name, mode, `relation "%s" cannot have triggers`, catalog.Heap, catalog.Partitioned, catalog.Foreign, catalog.View)
}

func (c *command) createTrigger(stmt *pg.CreateTrigStmt) error {
	table, err := c.needing(catalog.MakeTrigger).lockTriggerTable(stmt.Relation, txn.ShareRowExclusive)
	if err != nil {
		return err
	}
	t := &catalog.Trigger{
		Header: c.newHeader(table, stmt.Trigname), Args: syntax.Strings(stmt.Args),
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
			return errColumnIs(pgerr.UndefinedColumn, table, name, "does not exist")
		} else if slices.Contains(t.Columns, column.ID) {
			return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name)
		}
		t.Columns = append(t.Columns, column.ID)
	}
	if err := each(stmt.TransitionRels, func(node *pg.Node) error { return addTransition(table, t, node.GetTriggerTransition()) }); err != nil {
		return err
	}
	if t.When, err = c.triggerCondition(table, t.Firing, stmt.WhenClause); err != nil {
		return err
	}
	if stmt.Constrrel != nil {
		from, err := c.lockTriggerTable(stmt.Constrrel, txn.AccessShare)
		if err != nil {
			return err
		}
		t.From = from.OID
	}
	function, err := c.needing(catalog.Execute).lockRoutine(pg.ObjectType_OBJECT_FUNCTION,
		&pg.ObjectWithArgs{Objname: stmt.Funcname}, txn.AccessShare)
	if name := stmt.Funcname[len(stmt.Funcname)-1].GetString_().Sval; isMissing(err) && builtin.Absent(name) {
		return pgerr.Unsupported("function %s", name)
	} else if err != nil {
		return err
	} else if !function.(*catalog.Routine).Result.Is(types.Trigger) {
		return errTriggerDefinition("function %s must return type trigger", function.Head().Name)
	}
	t.Function = function.Head().OID
	return c.putTrigger(table, t, stmt.Replace)
}

func checkFiring(table *catalog.Table, t *catalog.Trigger, stmt *pg.CreateTrigStmt) error {
	instead := t.Firing&catalog.Instead != 0
	view := table.Kind == catalog.View
	kind := kindOf(table)
	refuse := func(what string) error {
		return errWrongType(`"%s" is a %s`, table.Name, kind).WithDetail("%ss cannot have %s.", strings.ToUpper(kind[:1])+kind[1:], what)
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
		return errFeature("TRUNCATE FOR EACH ROW triggers are not supported")
	case instead && !stmt.Row:
		return errFeature("INSTEAD OF triggers must be FOR EACH ROW")
	case instead && stmt.WhenClause != nil:
		return errFeature("INSTEAD OF triggers cannot have WHEN conditions")
	case instead && stmt.Columns != nil:
		return errFeature("INSTEAD OF triggers cannot have column lists")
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
		return errFeature("ROW variable naming in the REFERENCING clause is not supported").
			WithHint("Use OLD TABLE or NEW TABLE for naming transition tables.")
	case row && table.Kind == catalog.Partitioned:
		return errFeature(`"%s" is a partitioned table`, table.Name).
			WithDetail("ROW triggers with transition tables are not supported on partitioned tables.")
	case row && table.Parent != 0:
		return errFeature("ROW triggers with transition tables are not supported on partitions")
	case row && len(table.Inherits) > 0:
		return errFeature("ROW triggers with transition tables are not supported on inheritance children")
	case t.Firing&catalog.Before != 0:
		return errTriggerDefinition("transition table name can only be specified for an AFTER trigger")
	case t.Firing&catalog.OnTruncate != 0:
		return errFeature("TRUNCATE triggers with transition tables are not supported")
	case len(t.Firing.Events()) > 1:
		return errFeature("transition tables cannot be specified for triggers with more than one event")
	case t.Columns != nil:
		return errFeature("transition tables cannot be specified for triggers with column lists")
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

func (c *command) triggerCondition(table *catalog.Table, firing catalog.Firing, node *pg.Node) (*catalog.Expression, error) {
	if node == nil {
		return nil, nil
	}
	row, _ := c.catalog().Type(table.RowType)
	e, err := c.Binder().When(node, row)
	if err != nil {
		return nil, err
	}
	when, err := c.store(e)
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
func (c *command) putTrigger(table *catalog.Table, t *catalog.Trigger, replace bool) error {
	if old := catalog.Find[*catalog.Trigger](c.catalog(), table.OID, t.Name); old != nil {
		switch {
		case !replace:
			return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" already exists`, t.Name, table.Name)
		case old.Parent != 0 && t.Parent == 0:
			return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" is an internal or a child trigger`, t.Name, table.Name)
		case old.Constraint:
			return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" is a constraint trigger`, t.Name, table.Name)
		}
		c.dropCopies(old)
		t.Header = old.Header
	}
	c.Put(t)
	return each(c.catalog().Partitions(table.OID), func(partition *catalog.Table) error { return c.copyTrigger(t, partition, replace) })
}

func (c *command) copyTrigger(t *catalog.Trigger, partition *catalog.Table, replace bool) error {
	if t.Firing&catalog.EachRow == 0 {
		return nil
	}
	copied := *t
	copied.Header = c.newHeader(partition, t.Name)
	copied.Parent = t.OID
	copied.Columns = nil
	copied.When = nil
	return c.putTrigger(partition, &copied, replace)
}

// triggerFamily lists a trigger and its copies.
func (c *command) triggerFamily(t *catalog.Trigger) []*catalog.Trigger {
	family := []*catalog.Trigger{t}
	for i := 0; i < len(family); i++ {
		family = append(family, catalog.Referrers[*catalog.Trigger](c.catalog(), family[i].OID)...)
	}
	return family
}

func (c *command) dropCopies(t *catalog.Trigger) {
	for _, copied := range c.triggerFamily(t)[1:] {
		c.Delete(copied.OID)
	}
}

// adoptTriggers gives a new partition its parent's row triggers.
func (c *command) adoptTriggers(table *catalog.Table) error {
	for _, t := range c.catalog().Triggers(table.OID) {
		if t.Firing&catalog.EachRow != 0 && t.OldTable+t.NewTable != "" {
			return errFeature(`trigger "%s" prevents table "%s" from becoming a partition`, t.Name, table.Name)
		}
	}
	return each(c.catalog().Triggers(table.Parent), func(t *catalog.Trigger) error { return c.copyTrigger(t, table, false) })
}

// disownTriggers drops those that a table had only as a partition.
func (c *command) disownTriggers(table types.OID) {
	for _, t := range c.catalog().Triggers(table) {
		if t.Parent != 0 {
			c.dropCopies(t)
			c.Delete(t.OID)
		}
	}
}

// lockTrigger finds a trigger, whose name follows its table's.
func (c *command) lockTrigger(node *pg.Node, mode txn.Mode) (catalog.Object, error) {
	parts := syntax.Strings(node.GetList().Items)
	last := len(parts) - 1
	name, err := syntax.DottedName(parts[:last])
	if err != nil {
		return nil, err
	}
	table, err := c.lockToChange(name, mode)
	if err != nil {
		return nil, err
	}
	return lockNamed[*catalog.Trigger](c, table.Head().OID, parts[last], mode, errNoTrigger(parts[last], table))
}

func (c *command) renameTrigger(stmt *pg.RenameStmt) error {
	table, err := c.lockTriggerTable(stmt.Relation, txn.AccessExclusive)
	if err != nil {
		return err
	}
	t := catalog.Find[*catalog.Trigger](c.catalog(), table.OID, stmt.Subname)
	if t == nil {
		return errNoTrigger(stmt.Subname, table)
	} else if t.Parent != 0 {
		return errFeature(`cannot rename trigger "%s" on table "%s"`, t.Name, table.Name)
	}
	return each(c.triggerFamily(t), func(t *catalog.Trigger) error {
		if t.Name != stmt.Newname && catalog.Find[*catalog.Trigger](c.catalog(), t.Scope, stmt.Newname) != nil {
			return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" already exists`, stmt.Newname, c.table(t.Scope).Name)
		}
		edit(c, t, func(t *catalog.Trigger) { t.Name = stmt.Newname })
		return nil
	})
}

// triggerStates has what each action of ALTER TABLE makes of a trigger's Enabled.
var triggerStates = map[pg.AlterTableType]byte{
	pg.AlterTableType_AT_EnableTrig: 'O', pg.AlterTableType_AT_EnableTrigAll: 'O', pg.AlterTableType_AT_EnableTrigUser: 'O',
	pg.AlterTableType_AT_DisableTrig: 'D', pg.AlterTableType_AT_DisableTrigAll: 'D', pg.AlterTableType_AT_DisableTrigUser: 'D',
	pg.AlterTableType_AT_EnableAlwaysTrig: 'A', pg.AlterTableType_AT_EnableReplicaTrig: 'R',
}

func init() {
	for subtype := range triggerStates {
		actions[subtype] = action{"ENABLE or DISABLE TRIGGER", passOther, txn.ShareRowExclusive, allTables, (*alteration).switchTriggers}
	}
}

func (a *alteration) switchTriggers(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	state := triggerStates[cmd.Subtype]
	named := slices.DeleteFunc(a.catalog().Triggers(table.OID), func(t *catalog.Trigger) bool {
		return cmd.Name != "" && t.Name != cmd.Name
	})
	if len(named) == 0 && cmd.Name != "" {
		return errNoTrigger(cmd.Name, table)
	}
	for _, t := range named {
		for _, member := range a.triggerFamily(t) {
			if member == t || !a.only {
				edit(a.command, member, func(t *catalog.Trigger) { t.Enabled = state })
			}
		}
	}
	if cmd.Subtype == pg.AlterTableType_AT_EnableTrigAll ||
		cmd.Subtype == pg.AlterTableType_AT_DisableTrigAll { // PostgreSQL's foreign keys are triggers
		if len(a.foreignKeysFrom(table.OID))+len(a.catalog().ForeignKeysReaching(table.OID)) == 0 && state == 'D' {
			return nil
		} else if state == 'D' && !a.Names().IsSuperuser() {
			return errDenied(`permission denied: table "%s" has system triggers`, table.Name)
		}
		for _, member := range a.family(table.OID) {
			if member.OID == table.OID || !a.only {
				edit(a.command, member, func(t *catalog.Table) { t.KeysDisabled = state == 'D' })
			}
		}
	}
	return nil
}
