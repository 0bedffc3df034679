package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// A partition that is moved to a server is an ordinary foreign table there. So it has no copies of the user's types,
// whose values it keeps as text, and its generated columns are the server's to compute.

func hasUserType(e *expr.Expr) bool { return len(Needed(e.Type)) > 0 }

// Computes reports whether any server would give an expression over such a table the value that we do.
func Computes(e *expr.Expr) bool {
	needs, ok := shippable.Expr(e)
	return ok && needs.Version <= OldestVersion && !needs.Unicode && !needs.TimeFormat && !e.Has(hasUserType)
}

// CreatePartition spells the command that makes its table, without indexes.
func CreatePartition(table *plan.Relation) string {
	columns := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		if columns[i] = quote.QuoteIdent(c.Name) + ` text COLLATE "C"`; len(Needed(c.Type)) == 0 {
			columns[i] = column(table, &c)
		}
		if c.Generated {
			columns[i] += " GENERATED ALWAYS AS (" + sqlgen.IndexExpression(table, table.Defaults[i]) + ") STORED"
		}
		columns[i] += choose(c.NotNull, " NOT NULL", "")
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", Name(table), strings.Join(columns, ", "))
}

// CreatePartitionIndex spells the commands that build one of its indexes, with its constraint, or none if the server cannot.
func CreatePartitionIndex(c *catalog.Catalog, table *plan.Relation, ix *plan.Index) []string {
	// Of the user's types, only an enum has equal texts for just its equal values.
	misjudged := func(e *expr.Expr) bool {
		return e != nil && e.Has(hasUserType) && (e.Op != expr.Column || e.Type.Base().Category != types.CategoryEnum)
	}
	if ix.Deferrable() || ix.NullsNotDistinct || slices.ContainsFunc(append(plan.KeyExprs(ix.Keys), ix.Predicate), misjudged) {
		return nil
	}
	plain := new(*ix) // in which a key that is an enum is text
	plain.Keys = slices.Clone(ix.Keys)
	for i, key := range plain.Keys {
		if hasUserType(key.Expr) {
			plain.Keys[i].Expr = key.Expr.WithType(types.Text)
		}
	}
	commands, name := CreateIndex(c, table, plain, ix.Name, false), quote.QuoteIdent(ix.Name)
	if commands == nil {
		return nil
	} else if key := ix.Constraint; key != nil {
		kind := choose(key.Kind == catalog.PrimaryKey, "PRIMARY KEY", "UNIQUE")
		commands = append(commands, fmt.Sprintf("ALTER TABLE %s ADD %s USING INDEX %s", Name(table), kind, name))
	}
	if ix.Parent != 0 {
		schema, _ := table.Options.Get(fdw.SchemaNameOption)
		commands = append(commands, fmt.Sprintf("COMMENT ON INDEX %s.%s IS '%s'", quote.QuoteIdent(schema), name, PartMark(ix.Parent)))
	}
	return commands
}

const partMark = "part of the partitioned index with the Tributary OID "

// PartMark is the comment on an index that is a part of one of the parent's.
func PartMark(parent types.OID) string { return partMark + fmt.Sprint(parent) }

// IsPartMark reports whether a comment is one.
func IsPartMark(comment string) bool { return strings.HasPrefix(comment, partMark) }
