// Package layout says how distributed and reference tables lie on a shard server, and spells the commands that take a server
// from one definition of a table or a type to another. It does no I/O.
//   - A shard has the table's name, its columns, NOT NULL, and those of its indexes and checks that a stock server can compute.
//   - Defaults, triggers, foreign keys, privileges and policies are not there: they are applied here.
//   - A reference table's copy enforces nothing but the ID of its rows, so its rows can be replaced in any order.
//
// It is not offered as API.
package layout

import (
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// ExactFormat writes a value so that a server reads the same one.
var ExactFormat = &types.Format{ExtraFloatDigits: 3}

// Name spells a shard's table on its server.
func Name(shard *plan.Relation) string { return sqlgen.TableOf(shard).Qualified }

// Schema spells the schema of that table.
func Schema(shard *plan.Relation) string { return shard.Cluster.SchemaFor(shard.Shard, shard.Scope) }

// CreateSchema spells the command that makes it, unless it is there.
func CreateSchema(shard *plan.Relation) string { return "CREATE SCHEMA IF NOT EXISTS " + Schema(shard) }

// Create spells the command that makes a shard's table, without its indexes.
func Create(shard *plan.Relation) string {
	columns := make([]string, len(shard.Columns))
	for i := range shard.Columns {
		columns[i] = column(shard, &shard.Columns[i])
		if requiresValue(shard, &shard.Columns[i]) {
			columns[i] += " NOT NULL"
		}
	}
	if shard.IsReference() {
		columns = append(columns, fmt.Sprintf("CONSTRAINT %s_%d PRIMARY KEY (%[1]s)", catalog.CopyIDColumn, shard.Storage))
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", Name(shard), strings.Join(columns, ", "))
}

// Drop spells the command that drops a shard's table, with its indexes.
func Drop(shard *plan.Relation) string { return "DROP TABLE " + Name(shard) }

func column(shard *plan.Relation, c *catalog.Column) string {
	return quote.QuoteIdent(c.Name) + " " + sqlgen.ShardColumn(shard.Cluster, c.Type)
}

func requiresValue(shard *plan.Relation, c *catalog.Column) bool {
	return c.NotNull && !shard.IsReference()
}

// Move spells the commands that give a shard's table another name or schema.
func Move(from, to *plan.Relation) (commands []string) {
	if Schema(from) != Schema(to) {
		commands = append(commands, fmt.Sprintf("ALTER TABLE %s SET SCHEMA %s", Name(from), Schema(to)))
	}
	if from.RemoteName() != to.RemoteName() {
		commands = append(commands, fmt.Sprintf("ALTER TABLE %s.%s RENAME TO %s", Schema(to), quote.QuoteIdent(from.RemoteName()), quote.QuoteIdent(to.RemoteName())))
	}
	return commands
}

// AlterColumns spells the commands that change the columns of a table, which already has its new name, and keep its rows.
// No column may have another type. One is not made NOT NULL unless its rows have been checked.
func AlterColumns(from, to *plan.Relation) (commands []string) {
	alter := func(format string, args ...any) {
		commands = append(commands, "ALTER TABLE "+Name(to)+" "+fmt.Sprintf(format, args...))
	}
	for _, old := range from.Owner.Columns {
		if to.Owner.PositionOf(old.ID) < 0 {
			alter("DROP COLUMN %s", quote.QuoteIdent(old.Name))
		}
	}
	for i := range to.Owner.Columns {
		now, old := &to.Owner.Columns[i], &catalog.Column{}
		name := quote.QuoteIdent(now.Name)
		switch {
		case from.Owner.PositionOf(now.ID) >= 0:
			if old = from.Owner.ColumnOf(now.ID); old.Name != now.Name {
				alter("RENAME COLUMN %s TO %s", quote.QuoteIdent(old.Name), name)
			}
		case now.Missing != nil: // the server too keeps the value once, for all the old rows
			alter("ADD COLUMN %s DEFAULT %s", column(to, now), quote.QuoteLiteral(string(now.Type.AppendText(nil, *now.Missing, ExactFormat))))
			alter("ALTER COLUMN %s DROP DEFAULT", name)
		default:
			alter("ADD COLUMN %s", column(to, now))
		}
		if requiresValue(to, now) && !requiresValue(to, old) {
			alter("ALTER COLUMN %s SET NOT NULL", name)
		} else if requiresValue(to, old) && !requiresValue(to, now) {
			alter("ALTER COLUMN %s DROP NOT NULL", name)
		}
	}
	return commands
}
