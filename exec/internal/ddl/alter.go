package ddl

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// pass is when an action of ALTER TABLE runs. Whatever order they are written in, things are
// dropped before they are added, and columns exist before the constraints that name them.
type pass int

const (
	passDrop pass = iota
	passRetype
	passAddColumn
	passNotNull
	passKey
	passOther
	passLast
)

// action describes one kind of action of ALTER TABLE.
type action struct {
	words string
	pass  pass
	mode  txn.Mode
	kinds []string // of relation that it applies to
	// run is nil for the actions that apply to any relation, and for changes of type, which run together.
	run func(a *alteration, table *catalog.Table, cmd *pg.AlterTableCmd) error
}

var (
	localTables = []string{kindTable}
	stored      = []string{kindTable, kindMaterialized}
	allTables   = []string{kindTable, kindForeign}
	rowTypes    = []string{kindTable, kindForeign, kindType}
	logged      = []string{kindTable, kindSequence}
	hinted      = []string{kindTable, kindIndex, kindMaterialized}
)

var actions = map[pg.AlterTableType]action{
	pg.AlterTableType_AT_AddColumn:                 {"ADD COLUMN", passAddColumn, txn.AccessExclusive, rowTypes, (*alteration).addColumn},
	pg.AlterTableType_AT_DropColumn:                {"DROP COLUMN", passDrop, txn.AccessExclusive, rowTypes, (*alteration).dropColumn},
	pg.AlterTableType_AT_AlterColumnType:           {"ALTER COLUMN ... SET DATA TYPE", passRetype, txn.AccessExclusive, rowTypes, nil},
	pg.AlterTableType_AT_ColumnDefault:             {"ALTER COLUMN ... SET DEFAULT", passOther, txn.AccessExclusive, allTables, (*alteration).changeDefault},
	pg.AlterTableType_AT_SetNotNull:                {"ALTER COLUMN ... SET NOT NULL", passNotNull, txn.AccessExclusive, allTables, (*alteration).addNotNull},
	pg.AlterTableType_AT_DropNotNull:               {"ALTER COLUMN ... DROP NOT NULL", passDrop, txn.AccessExclusive, allTables, (*alteration).dropNotNull},
	pg.AlterTableType_AT_DropExpression:            {"ALTER COLUMN ... DROP EXPRESSION", passDrop, txn.AccessExclusive, allTables, (*alteration).dropExpression},
	pg.AlterTableType_AT_AddIdentity:               {"ALTER COLUMN ... ADD IDENTITY", passOther, txn.AccessExclusive, allTables, (*alteration).addIdentity},
	pg.AlterTableType_AT_SetIdentity:               {"ALTER COLUMN ... SET", passLast, txn.AccessExclusive, allTables, (*alteration).changeIdentity},
	pg.AlterTableType_AT_DropIdentity:              {"ALTER COLUMN ... DROP IDENTITY", passDrop, txn.AccessExclusive, allTables, (*alteration).dropIdentity},
	pg.AlterTableType_AT_AddConstraint:             {"ADD CONSTRAINT", passOther, txn.AccessExclusive, allTables, (*alteration).addTableConstraint},
	pg.AlterTableType_AT_DropConstraint:            {"DROP CONSTRAINT", passDrop, txn.AccessExclusive, allTables, (*alteration).dropConstraint},
	pg.AlterTableType_AT_AlterConstraint:           {"ALTER CONSTRAINT", passLast, txn.AccessExclusive, localTables, (*alteration).alterConstraint},
	pg.AlterTableType_AT_ValidateConstraint:        {"VALIDATE CONSTRAINT", passLast, txn.ShareUpdateExclusive, allTables, (*alteration).validateConstraint},
	pg.AlterTableType_AT_AttachPartition:           {"ATTACH PARTITION", passLast, txn.AccessExclusive, localTables, (*alteration).attach},
	pg.AlterTableType_AT_DetachPartition:           {"DETACH PARTITION", passLast, txn.AccessExclusive, localTables, (*alteration).detach},
	pg.AlterTableType_AT_AddInherit:                {"INHERIT", passLast, txn.AccessExclusive, allTables, (*alteration).addParent},
	pg.AlterTableType_AT_DropInherit:               {"NO INHERIT", passLast, txn.AccessExclusive, allTables, (*alteration).dropParent},
	pg.AlterTableType_AT_AddOf:                     {"OF", passLast, txn.AccessExclusive, localTables, (*alteration).addType},
	pg.AlterTableType_AT_DropOf:                    {"NOT OF", passLast, txn.AccessExclusive, localTables, (*alteration).dropType},
	pg.AlterTableType_AT_SetStorage:                {"ALTER COLUMN ... SET STORAGE", passLast, txn.AccessExclusive, allTables, (*alteration).checkColumnHint},
	pg.AlterTableType_AT_SetStatistics:             {"ALTER COLUMN ... SET STATISTICS", passLast, txn.ShareUpdateExclusive, allTables, (*alteration).checkColumnHint},
	pg.AlterTableType_AT_GenericOptions:            {"OPTIONS", passLast, txn.AccessExclusive, []string{kindForeign}, (*alteration).changeTableOptions},
	pg.AlterTableType_AT_AlterColumnGenericOptions: {"ALTER COLUMN ... OPTIONS", passLast, txn.AccessExclusive, []string{kindForeign}, (*alteration).changeColumnOptions},
	pg.AlterTableType_AT_SetRelOptions:             {"SET", passLast, txn.ShareUpdateExclusive, hinted, nil},
	pg.AlterTableType_AT_ResetRelOptions:           {"RESET", passLast, txn.ShareUpdateExclusive, hinted, nil},
	pg.AlterTableType_AT_SetLogged:                 {"SET LOGGED", passLast, txn.AccessExclusive, logged, nil},
	pg.AlterTableType_AT_SetUnLogged:               {"SET UNLOGGED", passLast, txn.AccessExclusive, logged, nil},
	pg.AlterTableType_AT_ReplicaIdentity:           {"REPLICA IDENTITY", passLast, txn.AccessExclusive, stored, (*alteration).setReplicaIdentity},
	pg.AlterTableType_AT_ClusterOn:                 {"CLUSTER ON", passLast, txn.AccessExclusive, stored, (*alteration).setClustered},
	pg.AlterTableType_AT_DropCluster:               {"SET WITHOUT CLUSTER", passLast, txn.AccessExclusive, stored, (*alteration).setClustered},
	pg.AlterTableType_AT_DropOids:                  {"SET WITHOUT OIDS", passLast, txn.AccessExclusive, allTables, nil},
	pg.AlterTableType_AT_ChangeOwner:               {"OWNER TO", passLast, txn.AccessExclusive, []string{kindTable, kindForeign, kindView, kindMaterialized, kindIndex, kindSequence}, nil},
}

// actionOf also accounts for the actions whose pass or lock depends on their details.
func actionOf(cmd *pg.AlterTableCmd) action {
	a := actions[cmd.Subtype]
	switch def := cmd.Def.GetConstraint(); {
	case cmd.Subtype == pg.AlterTableType_AT_ColumnDefault && cmd.Def == nil:
		a.pass = passDrop
	case cmd.Subtype != pg.AlterTableType_AT_AddConstraint:
	case isKey(def):
		a.pass = passKey
	case def.Contype == pg.ConstrType_CONSTR_FOREIGN:
		a.mode = txn.ShareRowExclusive
	}
	return a
}

// actionWords spells the parser's name for an action, such as AT_SetStorage, as SET STORAGE.
func actionWords(subtype pg.AlterTableType) string {
	name := strings.TrimPrefix(subtype.String(), "AT_")
	return strings.ToUpper(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(name, " $0"))
}

// alteration is an ALTER TABLE being run.
type alteration struct {
	*command
	oid types.OID
	// pending has the constraints of the columns that have been added.
	pending []*pg.Constraint
	// before is the table and its partitions as the statement found them, and conversions read the first one's columns.
	before      []*catalog.Table
	conversions []conversion
}

// lockToAlter locks the relation that an ALTER statement names, and checks that it is of the kind that the statement is for.
func (c *command) lockToAlter(name *pg.RangeVar, said pg.ObjectType, mode txn.Mode) (catalog.Object, error) {
	object, err := c.lockToChange(syntax.TableName(name), mode)
	if err != nil {
		return nil, err
	}
	switch isType := kindOf(object) == kindType; {
	case isType && said == pg.ObjectType_OBJECT_TYPE:
		return object, nil
	case isType:
		return nil, errWrongType(`"%s" is a composite type`, name.Relname).WithHint("Use ALTER TYPE instead.")
	case said == pg.ObjectType_OBJECT_TYPE:
		return nil, errWrongType(`"%s" is not a composite type`, name.Relname)
	}
	if kind := relationKinds[said]; kind != kindTable && kind != kindOf(object) {
		return nil, errWrongType(`"%s" is not %s`, name.Relname, withArticle(kind))
	}
	return object, nil
}

func (c *command) alterTable(stmt *pg.AlterTableStmt) error {
	if relationKinds[stmt.Objtype] == "" && stmt.Objtype != pg.ObjectType_OBJECT_TYPE {
		return pgerr.Unsupported("ALTER %s", syntax.Keyword(stmt.Objtype))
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
	object, err := c.lockToAlter(stmt.Relation, stmt.Objtype, mode)
	if err != nil {
		return c.skipMissing(stmt.MissingOk, stmt.Relation, err)
	}
	if index, ok := object.(*catalog.Index); ok && stmt.Cmds[0].GetAlterTableCmd().Subtype == pg.AlterTableType_AT_AttachPartition {
		return c.attachIndex(index, stmt.Cmds[0].GetAlterTableCmd().Def.GetPartitionCmd().Name)
	}
	if err := each(stmt.Cmds, func(node *pg.Node) error { return c.checkAction(object, node.GetAlterTableCmd()) }); err != nil {
		return err
	}
	table, ok := object.(*catalog.Table)
	if !ok {
		return nil
	}
	typed, err := c.typedReach(table, stmt.Cmds)
	if err != nil {
		return err
	}
	c.only = !stmt.Relation.Inh && len(c.catalog().Below(table.OID)) > 0
	return each(append(typed, table), func(t *catalog.Table) error { return c.runPasses(t, passes[:]) })
}

func (c *command) runPasses(table *catalog.Table, passes [][]*pg.AlterTableCmd) (err error) {
	if err := c.refuseAlterInUse(table.OID); err != nil {
		return err
	}
	a := &alteration{command: c, oid: table.OID, before: c.descendants(table.OID)}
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

func (c *command) refuseAlterInUse(oid types.OID) error {
	return each(c.descendants(oid), func(t *catalog.Table) error { return c.RefuseIfInUse(t, "ALTER TABLE") })
}

// checkAction refuses an action that does not suit a relation. Some actions are no more than that check.
func (c *command) checkAction(object catalog.Object, cmd *pg.AlterTableCmd) error {
	action, kind := actionOf(cmd), kindOf(object)
	switch {
	case kind == kindView && cmd.Subtype == pg.AlterTableType_AT_ColumnDefault:
		return nil
	case kind == kindView && slices.Equal(action.kinds, hinted):
		view := c.table(object.Head().OID).Clone()
		err := c.setViewOptions(view, cmd.Def.GetList().Items, cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions)
		c.Put(view)
		return err
	case !slices.Contains(action.kinds, kind):
		return errNotFor(object, `ALTER action %s cannot be performed on relation "%s"`, action.words, object.Head().Name)
	case slices.Equal(action.kinds, logged) && object.Head().Temporary:
		return errDefinition(`cannot change logged status of table "%s" because it is temporary`, object.Head().Name)
	case slices.Equal(action.kinds, logged) && kind == kindTable:
		edit(c, c.table(object.Head().OID), func(t *catalog.Table) { t.Unlogged = cmd.Subtype == pg.AlterTableType_AT_SetUnLogged })
	case cmd.Subtype == pg.AlterTableType_AT_ChangeOwner:
		return c.giveRelation(c.catalog().Object(object.Head().OID), cmd.Newowner)
	case cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions &&
		slices.ContainsFunc(cmd.Def.GetList().Items, func(n *pg.Node) bool { return n.GetDefElem().Arg != nil }):
		return errSyntax("RESET must not include values for parameters")
	case slices.Equal(action.kinds, hinted):
		return c.alterHints(object.Head().OID, cmd)
	}
	return nil
}

func (a *alteration) runPass(p pass, cmds []*pg.AlterTableCmd) error {
	if p == passRetype && len(cmds) > 0 {
		return a.changeTypes()
	}
	foreignKeys, others := splitForeignKeys(a.pending)
	if due := map[pass][]*pg.Constraint{passKey: others, passOther: foreignKeys}[p]; due != nil {
		if err := a.addConstraints(a.oid, due); err != nil {
			return err
		}
	}
	return each(cmds, func(cmd *pg.AlterTableCmd) error {
		if run := actions[cmd.Subtype].run; run != nil {
			return run(a, a.table(a.oid), cmd)
		}
		return nil
	})
}

func (a *alteration) changeTableOptions(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	options, err := a.changeOptions(a.server(table.Server), fdw.OnTable, table.Options, cmd.Def.GetList().Items)
	if err != nil {
		return err
	}
	edit(a.command, table, func(t *catalog.Table) { t.Options = options })
	return a.admitShard(table.OID) // they may name other rows
}

func errOnlyParent() error {
	return errDefinition("cannot remove constraint from only the partitioned table when partitions exist").
		WithHint("Do not specify the ONLY keyword.")
}
