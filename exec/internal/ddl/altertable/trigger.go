package altertable

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/triggers"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/txn"
)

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
	named := slices.DeleteFunc(a.Catalog().Triggers(table.OID), func(t *catalog.Trigger) bool {
		return cmd.Name != "" && t.Name != cmd.Name
	})
	if len(named) == 0 && cmd.Name != "" {
		return triggers.ErrMissing(cmd.Name, table)
	}
	for _, t := range named {
		for _, member := range triggers.Family(a.Command, t) {
			if member == t || !a.Only {
				command.Edit(a.Command, member, func(t *catalog.Trigger) { t.Enabled = state })
			}
		}
	}
	if cmd.Subtype == pg.AlterTableType_AT_EnableTrigAll ||
		cmd.Subtype == pg.AlterTableType_AT_DisableTrigAll { // PostgreSQL's foreign keys are triggers
		if len(a.ForeignKeysFrom(table.OID))+len(a.Catalog().ForeignKeysReaching(table.OID)) == 0 && state == 'D' {
			return nil
		} else if state == 'D' && !a.Names().IsSuperuser() {
			return command.ErrDenied(`permission denied: table "%s" has system triggers`, table.Name)
		}
		for _, member := range a.Family(table.OID) {
			if member.OID == table.OID || !a.Only {
				command.Edit(a.Command, member, func(t *catalog.Table) { t.KeysDisabled = state == 'D' })
			}
		}
	}
	return nil
}
