// Package altertable runs ALTER TABLE. Its actions are rows in the table of actions.go, and run in passes, whatever order they are written in.
package altertable

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/exec/internal/ddl/privileges"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/exec/internal/ddl/views"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// alteration is an ALTER TABLE being run.
type alteration struct {
	*command.Command
	oid types.OID
	// pending has the constraints of the columns that have been added.
	pending []*pg.Constraint
	// before is the table and its partitions as the statement found them, and conversions read the first one's columns.
	before      []*catalog.Table
	conversions []shards.Conversion
}

// Run runs ALTER TABLE, and the statements that share its grammar, such as ALTER INDEX.
func Run(c *command.Command, stmt *pg.AlterTableStmt) error {
	if command.RelationKinds[stmt.Objtype] == "" && stmt.Objtype != pg.ObjectType_OBJECT_TYPE {
		return pgerr.Unsupported("ALTER %s", syntax.Keyword(stmt.Objtype))
	}
	if cmd := stmt.Cmds[0].GetAlterTableCmd(); cmd.Def.GetPartitionCmd() != nil {
		return runPartitionAction(c, stmt, cmd)
	}
	var mode txn.Mode
	var passes [passLast + 1][]*pg.AlterTableCmd
	for _, node := range stmt.Cmds {
		cmd := node.GetAlterTableCmd()
		action := actionOf(cmd)
		if action.words == "" {
			return pgerr.Unsupported("ALTER %s action %s", syntax.Keyword(stmt.Objtype), actionWords(cmd.Subtype))
		}
		mode = max(mode, action.mode)
		passes[action.pass] = append(passes[action.pass], cmd)
	}
	object, err := c.LockToAlter(stmt.Relation, stmt.Objtype, mode)
	if err != nil {
		return c.SkipMissing(stmt.MissingOk, stmt.Relation, err)
	}
	if err := command.Each(stmt.Cmds, func(node *pg.Node) error { return checkAction(c, object, node.GetAlterTableCmd()) }); err != nil {
		return err
	}
	table, ok := object.(*catalog.Table)
	if !ok {
		return nil
	}
	if table.Detaching {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot alter partition "%s" with an incomplete detach`, table.Name).WithHint(finalizeHint)
	}
	typed, err := typedReach(c, table, stmt.Cmds)
	if err != nil {
		return err
	}
	c.Only = !stmt.Relation.Inh && len(c.Catalog().Below(table.OID)) > 0
	return command.Each(append(typed, table), func(t *catalog.Table) error { return runPasses(c, t, passes[:]) })
}

func runPasses(c *command.Command, table *catalog.Table, passes [][]*pg.AlterTableCmd) (err error) {
	if err := refuseAlterInUse(c, table.OID); err != nil {
		return err
	}
	a := &alteration{Command: c, oid: table.OID, before: c.Descendants(table.OID)}
	if a.conversions, err = a.readConversions(passes[passRetype]); err != nil {
		return err
	}
	for p, cmds := range passes {
		if err := a.runPass(pass(p), cmds); err != nil {
			return err
		}
	}
	return nil
}

func refuseAlterInUse(c *command.Command, oid types.OID) error {
	return command.Each(c.Descendants(oid), func(t *catalog.Table) error { return c.RefuseIfInUse(t, "ALTER TABLE") })
}

// checkAction refuses an action that does not suit a relation. Some actions are no more than that check.
func checkAction(c *command.Command, object catalog.Object, cmd *pg.AlterTableCmd) error {
	action, kind := actionOf(cmd), command.KindOf(object)
	switch {
	case kind == command.KindView && cmd.Subtype == pg.AlterTableType_AT_ColumnDefault:
		return nil
	case kind == command.KindView && slices.Equal(action.kinds, hinted):
		view := c.Table(object.Head().OID).Clone()
		err := views.SetOptions(c, view, cmd.Def.GetList().Items, cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions)
		c.Put(view)
		return err
	case kind == command.KindIndex && cmd.Subtype == pg.AlterTableType_AT_SetStatistics:
		return setKeyStatistics(c, object.Head().OID, cmd)
	case !slices.Contains(action.kinds, kind):
		return command.ErrNotFor(object, `ALTER action %s cannot be performed on relation "%s"`, action.words, object.Head().Name)
	case slices.Equal(action.kinds, logged) && object.Head().Temporary:
		return command.ErrDefinition(`cannot change logged status of table "%s" because it is temporary`, object.Head().Name)
	case slices.Equal(action.kinds, logged):
		setUnlogged(c, object.Head().OID, cmd.Subtype == pg.AlterTableType_AT_SetUnLogged)
	case cmd.Subtype == pg.AlterTableType_AT_SetTableSpace:
		return command.CheckTablespace(cmd.Name)
	case cmd.Subtype == pg.AlterTableType_AT_ChangeOwner:
		return privileges.ChangeRelationOwner(c, c.Catalog().Object(object.Head().OID), cmd.Newowner)
	case cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions &&
		slices.ContainsFunc(cmd.Def.GetList().Items, func(n *pg.Node) bool { return n.GetDefElem().Arg != nil }):
		return command.ErrSyntax("RESET must not include values for parameters")
	case slices.Equal(action.kinds, hinted):
		return alterHints(c, object.Head().OID, cmd)
	}
	return nil
}

func (a *alteration) runPass(p pass, cmds []*pg.AlterTableCmd) error {
	if p == passRetype && len(cmds) > 0 {
		return a.changeTypes()
	}
	foreignKeys, others := constraints.SplitForeignKeys(a.pending)
	if due := map[pass][]*pg.Constraint{passKey: others, passOther: foreignKeys}[p]; due != nil {
		if err := constraints.AddAll(a.Command, a.oid, due); err != nil {
			return err
		}
	}
	return command.Each(cmds, func(cmd *pg.AlterTableCmd) error {
		if run := actions[cmd.Subtype].run; run != nil {
			return run(a, a.Table(a.oid), cmd)
		}
		return nil
	})
}

func (a *alteration) changeTableOptions(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	options, err := foreign.ChangeOptions(a.Command, a.Server(table.Server), fdw.OnTable, table.Options, cmd.Def.GetList().Items)
	if err != nil {
		return err
	}
	command.Edit(a.Command, table, func(t *catalog.Table) { t.Options = options })
	return shards.Admit(a.Command, table.OID) // they may name other rows
}

func (a *alteration) setRowSecurity(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	command.Edit(a.Command, table, func(t *catalog.Table) {
		switch cmd.Subtype {
		case pg.AlterTableType_AT_EnableRowSecurity, pg.AlterTableType_AT_DisableRowSecurity:
			t.RowSecurity = cmd.Subtype == pg.AlterTableType_AT_EnableRowSecurity
		default:
			t.ForceRowSecurity = cmd.Subtype == pg.AlterTableType_AT_ForceRowSecurity
		}
	})
	return nil
}

func errOnlyParent() error {
	return command.ErrDefinition("cannot remove constraint from only the partitioned table when partitions exist").
		WithHint("Do not specify the ONLY keyword.")
}
