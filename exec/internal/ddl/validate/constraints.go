package validate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// NotNull fails if a column of a table's own rows has a NULL.
func NotNull(c *command.Command, table *catalog.Table, name string) error {
	if !hasRowsToCheck(c, table) {
		return nil
	}
	if found, err := anyRow(c, table, isNull(table.ColumnNamed(name))); err != nil || !found {
		return err
	}
	return pgerr.New(pgerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, name, table.Name).
		WithObject(c.Catalog().SchemaName(table), table.Name, name, "")
}

// isNull tests a column's own value. For a row, IS NULL would test its fields.
func isNull(column *catalog.Column) string {
	if column.Type.Base().IsRow() {
		return "num_nulls(" + quote.QuoteIdent(column.Name) + ") > 0"
	}
	return quote.QuoteIdent(column.Name) + " IS NULL"
}

// Constraint checks the rows that a foreign key, or one copy of a check, binds.
func Constraint(c *command.Command, k *catalog.Constraint) error {
	if k.Kind == catalog.ForeignKey {
		return ForeignKey(c, k, k.Scope)
	}
	return Check(c, k)
}

// Check fails if a row of a check's own table violates it.
func Check(c *command.Command, check *catalog.Constraint) error {
	table := c.Table(check.Scope)
	if !hasRowsToCheck(c, table) {
		return nil
	}
	condition, err := expressions.Spell(c, check.Check, table)
	if err != nil {
		return err
	}
	if found, err := anyRow(c, table, "NOT "+condition); err != nil || !found {
		return err
	}
	return pgerr.New(pgerr.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, check.Name, table.Name).
		WithObject(c.Catalog().SchemaName(table), table.Name, "", check.Name)
}

// FirstReference returns the first whole key in from that has a match in to, or that has none. It spells it as (a, b)=(1, 2).
// The tables are those of the foreign key, or partitions of them.
func FirstReference(c *command.Command, key *catalog.Constraint, from, to *catalog.Table, matched bool) (string, error) {
	names, target := expressions.ColumnNames(c.Table(key.Scope), key.Columns), c.Table(key.Target)
	var values, present, equal []string
	for i, name := range names {
		value, other := "f."+quote.QuoteIdent(name), target.ColumnOf(key.TargetColumns[i])
		values = append(values, value)
		present = append(present, value+" IS NOT NULL")
		if other.Type.Category == types.CategoryString { // the target's type decides whether trailing spaces count
			value += "::" + expr.TypeName(other.Type.Base().Plain())
		}
		equal = append(equal, "t."+quote.QuoteIdent(other.Name)+" = "+value)
	}
	test := "NOT EXISTS"
	if matched {
		test = "EXISTS"
	}
	row, err := c.FirstRow(fmt.Sprintf("SELECT %s FROM %s f WHERE %s AND %s (SELECT 1 FROM %s t WHERE %s) LIMIT 1", strings.Join(values, ", "),
		c.Catalog().OwnRows(from), strings.Join(present, " AND "), test, c.Catalog().OwnRows(to), strings.Join(equal, " AND ")))
	if row == nil {
		return "", err
	}
	return fmt.Sprintf("(%s)=(%s)", strings.Join(names, ", "), strings.Join(row, ", ")), err
}

// ForeignKey fails if a row in or below a table violates a foreign key that binds it.
func ForeignKey(c *command.Command, key *catalog.Constraint, oid types.OID) error {
	target := c.Table(key.Target)
	var nulls []string
	for _, name := range expressions.ColumnNames(c.Table(key.Scope), key.Columns) {
		nulls = append(nulls, quote.QuoteIdent(name)+" IS NULL")
	}
	return command.Each(c.Heaps(oid), func(table *catalog.Table) error {
		violation := pgerr.New(pgerr.ForeignKeyViolation, `insert or update on table "%s" violates foreign key constraint "%s"`, table.Name, key.Name).
			WithObject(c.Catalog().SchemaName(table), table.Name, "", key.Name)
		if key.MatchFull && len(nulls) > 1 {
			mixed := fmt.Sprintf("(%s) AND NOT (%s)", strings.Join(nulls, " OR "), strings.Join(nulls, " AND "))
			if found, err := anyRow(c, table, mixed); err != nil || found {
				return cmp.Or[error](err, violation.WithDetail("MATCH FULL does not allow mixing of null and nonnull key values."))
			}
		}
		orphan, err := FirstReference(c, key, table, target, false)
		if err != nil || orphan == "" {
			return err
		}
		return violation.WithDetail(`Key %s is not present in table "%s".`, orphan, target.Name)
	})
}
