// Package expressions binds the expressions that the catalog stores, and carries them from a table to its partitions and children.
package expressions

import (
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// ColumnNames returns the names of some of a table's columns.
func ColumnNames(table *catalog.Table, ids []catalog.ColumnID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = table.ColumnOf(id).Name
	}
	return names
}

// Reference returns the expression that reads a column.
func Reference(column *catalog.Column) *expr.Expr {
	return expr.Var{ID: expr.ColumnID(column.ID), Type: column.Type}.Expr()
}

// PlainColumn returns the column that an expression consists of, or 0.
func PlainColumn(e catalog.Expression) catalog.ColumnID {
	if len(e.Columns) == 1 && e.SQL == fmt.Sprint("$", e.Columns[0]) {
		return e.Columns[0]
	}
	return 0
}

// Same reports whether two stored expressions, which may be nil, are the same.
func Same(a, b *catalog.Expression) bool {
	return a == b || a != nil && b != nil && a.SQL == b.SQL
}

// Spell writes a stored expression with its columns' names, for a query of the table.
func Spell(c *command.Command, stored *catalog.Expression, table *catalog.Table) (string, error) {
	e, err := binder.Load(stored, table)
	if err != nil {
		return "", err
	}
	p := expr.Printer{UserType: func(t types.Type) string { return typeSQL(c, t) }, Custom: func(n *expr.Expr) string {
		if n.Op != expr.Column {
			return ""
		}
		return quote.QuoteIdent(table.ColumnOf(catalog.ColumnID(n.ID)).Name)
	}}
	p.Collation = func(collation *types.Collation) string {
		return c.Catalog().SQLName(c.Catalog().Collation(collation.OID))
	}
	p.Schema = func(f *builtin.Function) string { return schemaOf(c, f.Extension) }
	return p.SQL(e), nil
}

func schemaOf(c *command.Command, extension string) string {
	return c.Catalog().Object(c.Names().Installed(extension).Schema).Head().Name
}

// typeSQL spells the name of a type that is user-defined, or an extension's, with its schema.
func typeSQL(c *command.Command, t types.Type) string {
	owner := c.Catalog().TypeOwner(t.ID())
	if owner == nil {
		return quote.QuoteIdent(schemaOf(c, t.Extension)) + "." + t.String()
	} else if t.ID() == catalog.TypeOIDs(owner)[0] {
		return c.Catalog().SQLName(owner)
	}
	return c.Catalog().SQLName(owner) + "[]"
}

// GeneratedColumnIn returns a generated column that e reads, or nil.
func GeneratedColumnIn(e *expr.Expr, table *catalog.Table) *catalog.Column {
	for _, id := range binder.Store(e).Columns {
		if column := table.ColumnOf(id); column.Generated {
			return column
		}
	}
	return nil
}

// Reload binds a stored expression to a table as it is now. construct names it if it must be a condition and no longer is.
func Reload(c *command.Command, stored *catalog.Expression, table types.OID, isCondition bool, construct string) (*expr.Expr, error) {
	inLocale := *stored // a column that has changed may now need it
	inLocale.Locale = c.Names().Locale().Locale
	e, err := binder.Load(&inLocale, c.Table(table))
	switch {
	case err != nil:
		placeless := *pgerr.From(err) // its position is not in the statement's text
		placeless.Offset = 0
		return nil, &placeless
	case isCondition && !e.Type.Is(types.Bool):
		return nil, pgerr.New(pgerr.DatatypeMismatch, "argument of %s must be type boolean, not type %s", construct, e.Type.Plain())
	}
	return e, nil
}

// KeyColumns returns the column of each key of an index, or 0 for an expression.
func KeyColumns(index *catalog.Index) []catalog.ColumnID {
	ids := make([]catalog.ColumnID, len(index.Keys))
	for i, key := range index.Keys {
		ids[i] = PlainColumn(key.Expression)
	}
	return ids
}

// KeyName is what an index's default name calls one of its keys.
func KeyName(c *command.Command, key catalog.Expression, table *catalog.Table) (string, error) {
	if id := PlainColumn(key); id != 0 {
		return table.ColumnOf(id).Name, nil
	}
	text, err := Spell(c, &key, table)
	if err != nil {
		return "", err
	}
	statements, err := parser.Parse("SELECT " + text)
	if err != nil {
		return "", err
	}
	name := syntax.ColumnName(statements[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Val)
	return strings.Replace(name, "?column?", "expr", 1), nil
}
