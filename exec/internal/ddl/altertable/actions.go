package altertable

import (
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/sql/catalog"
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
	localTables = []string{command.KindTable}
	stored      = []string{command.KindTable, command.KindMaterialized}
	allTables   = []string{command.KindTable, command.KindForeign}
	columned    = []string{command.KindTable, command.KindForeign, command.KindMaterialized}
	rowTypes    = []string{command.KindTable, command.KindForeign, command.KindType}
	logged      = []string{command.KindTable, command.KindSequence}
	placed      = []string{command.KindTable, command.KindMaterialized, command.KindIndex}
	hinted      = []string{command.KindTable, command.KindIndex, command.KindMaterialized}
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
	pg.AlterTableType_AT_DetachPartitionFinalize:   {"DETACH PARTITION ... FINALIZE", passLast, txn.ShareUpdateExclusive, localTables, (*alteration).finalizeDetach},
	pg.AlterTableType_AT_AddInherit:                {"INHERIT", passLast, txn.AccessExclusive, allTables, (*alteration).addParent},
	pg.AlterTableType_AT_DropInherit:               {"NO INHERIT", passLast, txn.AccessExclusive, allTables, (*alteration).dropParent},
	pg.AlterTableType_AT_AddOf:                     {"OF", passLast, txn.AccessExclusive, localTables, (*alteration).addType},
	pg.AlterTableType_AT_DropOf:                    {"NOT OF", passLast, txn.AccessExclusive, localTables, (*alteration).dropType},
	pg.AlterTableType_AT_SetStorage:                {"ALTER COLUMN ... SET STORAGE", passLast, txn.AccessExclusive, columned, (*alteration).setColumnHint},
	pg.AlterTableType_AT_SetStatistics:             {"ALTER COLUMN ... SET STATISTICS", passLast, txn.ShareUpdateExclusive, columned, (*alteration).setColumnHint},
	pg.AlterTableType_AT_SetCompression:            {"ALTER COLUMN ... SET COMPRESSION", passLast, txn.AccessExclusive, stored, (*alteration).setColumnHint},
	pg.AlterTableType_AT_SetOptions:                {"ALTER COLUMN ... SET", passLast, txn.ShareUpdateExclusive, columned, (*alteration).setColumnHint},
	pg.AlterTableType_AT_ResetOptions:              {"ALTER COLUMN ... RESET", passLast, txn.ShareUpdateExclusive, columned, (*alteration).setColumnHint},
	pg.AlterTableType_AT_GenericOptions:            {"OPTIONS", passLast, txn.AccessExclusive, []string{command.KindForeign}, (*alteration).changeTableOptions},
	pg.AlterTableType_AT_AlterColumnGenericOptions: {"ALTER COLUMN ... OPTIONS", passLast, txn.AccessExclusive, []string{command.KindForeign}, (*alteration).changeColumnOptions},
	pg.AlterTableType_AT_SetRelOptions:             {"SET", passLast, txn.ShareUpdateExclusive, hinted, nil},
	pg.AlterTableType_AT_ResetRelOptions:           {"RESET", passLast, txn.ShareUpdateExclusive, hinted, nil},
	pg.AlterTableType_AT_SetTableSpace:             {"SET TABLESPACE", passLast, txn.AccessExclusive, placed, nil},
	pg.AlterTableType_AT_SetLogged:                 {"SET LOGGED", passLast, txn.AccessExclusive, logged, nil},
	pg.AlterTableType_AT_SetUnLogged:               {"SET UNLOGGED", passLast, txn.AccessExclusive, logged, nil},
	pg.AlterTableType_AT_ReplicaIdentity:           {"REPLICA IDENTITY", passLast, txn.AccessExclusive, stored, (*alteration).setReplicaIdentity},
	pg.AlterTableType_AT_ClusterOn:                 {"CLUSTER ON", passLast, txn.AccessExclusive, stored, (*alteration).setClustered},
	pg.AlterTableType_AT_DropCluster:               {"SET WITHOUT CLUSTER", passLast, txn.AccessExclusive, stored, (*alteration).setClustered},
	pg.AlterTableType_AT_EnableRowSecurity:         {"ENABLE ROW SECURITY", passLast, txn.AccessExclusive, localTables, (*alteration).setRowSecurity},
	pg.AlterTableType_AT_DisableRowSecurity:        {"DISABLE ROW SECURITY", passLast, txn.AccessExclusive, localTables, (*alteration).setRowSecurity},
	pg.AlterTableType_AT_ForceRowSecurity:          {"FORCE ROW SECURITY", passLast, txn.AccessExclusive, localTables, (*alteration).setRowSecurity},
	pg.AlterTableType_AT_NoForceRowSecurity:        {"NO FORCE ROW SECURITY", passLast, txn.AccessExclusive, localTables, (*alteration).setRowSecurity},
	pg.AlterTableType_AT_DropOids:                  {"SET WITHOUT OIDS", passLast, txn.AccessExclusive, allTables, nil},
	pg.AlterTableType_AT_ChangeOwner:               {"OWNER TO", passLast, txn.AccessExclusive, []string{command.KindTable, command.KindForeign, command.KindView, command.KindMaterialized, command.KindIndex, command.KindSequence}, nil},
}

// actionOf also accounts for the actions whose pass or lock depends on their details.
func actionOf(cmd *pg.AlterTableCmd) action {
	a := actions[cmd.Subtype]
	switch def := cmd.Def.GetConstraint(); {
	case cmd.Subtype == pg.AlterTableType_AT_ColumnDefault && cmd.Def == nil:
		a.pass = passDrop
	case cmd.Def.GetPartitionCmd().GetConcurrent():
		a.mode = txn.ShareUpdateExclusive
	case cmd.Subtype != pg.AlterTableType_AT_AddConstraint:
	case constraints.IsKey(def) || def.Contype == pg.ConstrType_CONSTR_EXCLUSION:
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
