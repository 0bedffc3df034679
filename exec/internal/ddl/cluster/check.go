package cluster

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// Every row that passes through here is checked here. The shards have the checks too, so that a write which they make by themselves need return no rows.

// classifyChecks marks those of a table that its shards are to have.
func (m *Mirror) classifyChecks(oid types.OID) error {
	table, err := m.Binder().Relations.Relation(oid)
	for i := 0; err == nil && i < len(table.Checks); i++ {
		check := table.Checks[i]
		if on := table.Kind == catalog.Sharded && layout.ShardsCheck(m.catalog(), check); on != check.OnShards {
			command.Edit(m.direct, m.direct.Constraint(oid, check.Name), func(k *catalog.Constraint) { k.OnShards = on })
		}
	}
	return err
}

// checksOnlyIn lists the checks that the shards have in one definition of a table and not in another, which may be nil.
func checksOnlyIn(table, other *plan.Relation) []plan.Check {
	return slices.DeleteFunc(slices.Clone(table.Checks), func(check plan.Check) bool {
		return !check.OnShards || table.Kind != catalog.Sharded || other != nil && slices.ContainsFunc(other.Checks, func(same plan.Check) bool {
			return same.OnShards && same.Name == check.Name && same.Expr.Equal(check.Expr)
		})
	})
}

func addChecks(shard *plan.Relation, checks []plan.Check) (commands []string) {
	for _, check := range checks {
		commands = append(commands, layout.AddCheck(shard, check))
	}
	return commands
}

func dropChecks(shard *plan.Relation, checks []plan.Check) (commands []string) {
	for _, check := range checks {
		commands = append(commands, layout.DropCheck(shard, check.Name))
	}
	return commands
}
