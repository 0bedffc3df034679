package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

func columnNames(table *catalog.Table, ids []catalog.ColumnID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = table.ColumnOf(id).Name
	}
	return names
}

func reference(column *catalog.Column) *expr.Expr {
	return expr.Var{ID: expr.ColumnID(column.ID), Type: column.Type}.Expr()
}

// plainColumn returns the column that an expression consists of, or 0.
func plainColumn(e catalog.Expression) catalog.ColumnID {
	if len(e.Columns) == 1 && e.SQL == fmt.Sprint("$", e.Columns[0]) {
		return e.Columns[0]
	}
	return 0
}

func sameExpression(a, b *catalog.Expression) bool {
	return a == b || a != nil && b != nil && a.SQL == b.SQL
}

// mapping carries what is said of one table's columns over to those of the same names in another.
type mapping struct{ from, to *catalog.Table }

func (m mapping) column(id catalog.ColumnID) *catalog.Column {
	return m.to.ColumnNamed(m.from.ColumnOf(id).Name)
}

func (m mapping) columns(ids []catalog.ColumnID) (mapped []catalog.ColumnID) {
	for _, id := range ids {
		mapped = append(mapped, m.column(id).ID)
	}
	return mapped
}

func (m mapping) bound(e *expr.Expr) *expr.Expr {
	return e.Replace(func(n *expr.Expr) *expr.Expr {
		if n.Op != expr.Column {
			return nil
		}
		return reference(m.column(catalog.ColumnID(n.ID)))
	})
}

func (m mapping) stored(stored *catalog.Expression) (*catalog.Expression, error) {
	if stored == nil || slices.Equal(stored.Columns, m.columns(stored.Columns)) {
		return stored, nil
	}
	e, err := binder.Load(stored, m.from)
	if err != nil {
		return nil, err
	}
	return binder.Store(m.bound(e)), nil
}

// spell writes a stored expression with its columns' names, for a query of the table.
func (c *command) spell(stored *catalog.Expression, table *catalog.Table) (string, error) {
	e, err := binder.Load(stored, table)
	if err != nil {
		return "", err
	}
	return expr.Printer{UserType: c.typeSQL, Custom: func(n *expr.Expr) string {
		if n.Op != expr.Column {
			return ""
		}
		return quote.QuoteIdent(table.ColumnOf(catalog.ColumnID(n.ID)).Name)
	}}.SQL(e), nil
}

// typeSQL spells a user-defined type's name with its schema.
func (c *command) typeSQL(t types.Type) string {
	owner := c.catalog().TypeOwner(t.ID())
	if t.ID() == catalog.TypeOIDs(owner)[0] {
		return c.catalog().SQLName(owner)
	}
	return c.catalog().SQLName(owner) + "[]"
}

// store returns the stored form of a new expression, and pins the relations that it names.
func (c *command) store(e *expr.Expr) (*catalog.Expression, error) {
	stored := binder.Store(e)
	return stored, cmp.Or(c.pin(stored.Objects...), c.pinTypes(stored.Types...))
}

// columnless binds an expression that may read no column. what is its name in the singular.
func (c *command) columnless(node *pg.Node, clause, what string) (*expr.Expr, error) {
	e, err := c.Binder().Expression(node, nil, clause)
	if pgerr.Is(err, pgerr.UndefinedColumn) || err != nil && strings.HasPrefix(err.Error(), "missing FROM-clause") {
		return nil, errFeature("cannot use column reference in %s", what).At(int32(pgerr.From(err).Offset - 1))
	}
	return e, err
}

// keyPart binds one column or expression of an index or a partition key.
func (c *command) keyPart(table *catalog.Table, name string, node *pg.Node, clause, what string) (*expr.Expr, error) {
	if node == nil {
		if column := table.ColumnNamed(name); column != nil {
			return reference(column), nil
		}
		return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name)
	}
	e, err := c.Binder().Expression(node, table, clause)
	if err != nil {
		return nil, err
	}
	return e, c.requireDetachable(e, what)
}

// requireDetachable refuses what cannot be computed apart from a session, as keys are.
func (c *command) requireDetachable(e *expr.Expr, what string) error {
	if err := requireImmutable(e, what); err != nil || !c.Binder().Relations.Inlined(e).CallsRoutine() {
		return err
	}
	return pgerr.Unsupported("a function that is not one SQL expression, in %s,", what)
}

func requireImmutable(e *expr.Expr, what string) error {
	if e.Volatility() != builtin.Immutable {
		return pgerr.New(pgerr.InvalidObjectDefinition, "functions in %s must be marked IMMUTABLE", what)
	}
	return nil
}

// anyRow reports whether a table itself has a row that meets a condition.
func (c *command) anyRow(table *catalog.Table, condition string) (bool, error) {
	return c.searchRows(table, func() (bool, error) {
		row, err := c.FirstRow(fmt.Sprintf("SELECT 1 FROM ONLY %s WHERE %s LIMIT 1", c.catalog().SQLName(table), condition))
		return row != nil, err
	})
}
