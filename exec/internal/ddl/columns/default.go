package columns

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// BindDefault returns a column's default or generation expression as it is stored.
func BindDefault(c *command.Command, table *catalog.Table, column *catalog.Column, node *pg.Node) (_ *catalog.Expression, err error) {
	var e *expr.Expr
	if column.Generated {
		e, err = bindGeneration(c, table, node)
	} else {
		e, err = expressions.Columnless(c, node, "DEFAULT expressions", "DEFAULT expression")
	}
	if err != nil {
		return nil, err
	}
	assigned, err := c.Binder().Assign(e, column.Name, column.Type, "default expression")
	if err != nil {
		return nil, err
	}
	if e.Type.Is(types.Unknown) { // a literal is read now, under the settings of now
		for e = assigned; e.Op == expr.Fit || e.Op == expr.MapArray || e.Op == expr.Constrain; {
			e = e.Args[0]
		}
	}
	if e.Op == expr.Const && e.Value.Null && !column.Generated && column.Type.Domain == nil && column.Type.Mod == types.NoMod {
		return nil, nil
	}
	return expressions.Store(c, e)
}

func bindGeneration(c *command.Command, table *catalog.Table, node *pg.Node) (*expr.Expr, error) {
	e, err := c.Binder().Expression(node, table, "column generation expressions")
	if err != nil {
		return nil, err
	}
	if column := expressions.GeneratedColumnIn(e, table); column != nil {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, column.Name).
			WithDetail("A generated column cannot reference another generated column.")
	}
	if e.Volatility() != builtin.Immutable {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, "generation expression is not immutable")
	}
	return e, nil
}

// DefaultValue returns a column's default as a value of its type.
func DefaultValue(c *command.Command, table *catalog.Table, column *catalog.Column) (*expr.Expr, error) {
	if column.Default == nil {
		return binder.DomainDefault(column.Type)
	}
	e, err := binder.Load(column.Default, table)
	if err != nil {
		return nil, err
	}
	return c.Binder().Assign(e, column.Name, column.Type, "default expression")
}
