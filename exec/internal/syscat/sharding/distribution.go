package sharding

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineTableFunction("get_distribution_commands() text", "get_distribution_commands text", distributionCommands)
}

// distributionCommands spells the calls that spread a restored database as this one is. A group's oldest table makes the group.
func distributionCommands(c syscat.Call) (commands []vector.Value, _ error) {
	names := c.Names()
	tables := SpreadTables(&syscat.Snapshot{Catalog: names.Catalog, Database: names.Database})
	slices.SortFunc(tables, func(a, b *catalog.Table) int { return cmp.Compare(a.OID, b.OID) })
	firstOf := map[types.OID]string{}
	// Two groups that "default" could stand for stay apart, so only the first is offered to later tables.
	offered := map[string]bool{}
	for _, t := range tables {
		if t.Parent != 0 || t.IsOnHome() {
			continue
		}
		table := quote.QuoteLiteral(quote.QuoteIdent(names.Object(t.Scope).Head().Name) + "." + quote.QuoteIdent(t.Name))
		command := "create_reference_table(" + table
		if t.IsDistributed() {
			group := catalog.Get[*catalog.ShardGroup](names.Catalog, t.Distribution.Group)
			command = fmt.Sprintf("create_distributed_table(%s, %s, ", table, quote.QuoteLiteral(t.ColumnOf(t.Distribution.Column).Name))
			switch shape := fmt.Sprint(group.KeyType, " ", len(group.Shards)); {
			case firstOf[group.OID] != "":
				command += "colocate_with => " + firstOf[group.OID]
			case group.Private || offered[shape]:
				command, firstOf[group.OID] = command+fmt.Sprintf("colocate_with => 'none', shard_count => %d", len(group.Shards)), table
			default:
				command, firstOf[group.OID], offered[shape] = command+fmt.Sprintf("shard_count => %d", len(group.Shards)), table, true
			}
		}
		commands = append(commands, vector.StringValue("SELECT "+command+");"))
	}
	return commands, nil
}
