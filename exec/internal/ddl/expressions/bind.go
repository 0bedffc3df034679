package expressions

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// Store returns the stored form of a new expression, and pins the relations that it names.
func Store(c *command.Command, e *expr.Expr) (*catalog.Expression, error) {
	stored := binder.Store(e)
	return stored, cmp.Or(c.Pin(stored.Objects...), c.PinTypes(stored.Types...))
}

// Columnless binds an expression that may read no column. what is its name in the singular.
func Columnless(c *command.Command, node *pg.Node, clause, what string) (*expr.Expr, error) {
	e, err := c.Binder().Expression(node, nil, clause)
	if pgerr.Is(err, pgerr.UndefinedColumn) || err != nil && strings.HasPrefix(err.Error(), "missing FROM-clause") {
		return nil, command.ErrFeature("cannot use column reference in %s", what).At(int32(pgerr.From(err).Offset - 1))
	}
	return e, err
}

// KeyPart binds one column or expression of an index or a partition key.
func KeyPart(c *command.Command, table *catalog.Table, name string, node *pg.Node, clause, what string) (*expr.Expr, error) {
	if node == nil {
		if column := table.ColumnNamed(name); column != nil {
			return Reference(column), nil
		}
		return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name)
	}
	e, err := c.Binder().Expression(node, table, clause)
	if err != nil {
		return nil, err
	}
	return e, RequireImmutable(e, what)
}

// RequireImmutable refuses an expression whose value may change. what is its name in the singular.
func RequireImmutable(e *expr.Expr, what string) error {
	if e.Volatility() != builtin.Immutable {
		return pgerr.New(pgerr.InvalidObjectDefinition, "functions in %s must be marked IMMUTABLE", what)
	}
	return nil
}
