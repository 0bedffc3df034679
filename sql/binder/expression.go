package binder

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scalar"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// Argument binds what an EXECUTE gives for the parameter with the given index.
func (b *Binder) Argument(node *pg.Node, index int, t types.Type) (*expr.Expr, error) {
	e, err := b.Expression(node, nil, "EXECUTE parameter")
	if err != nil {
		return nil, err
	}
	if !typing.Castable(e.Type, t, builtin.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s", index+1, e.Type, t).
			WithHint("You will need to rewrite or cast the expression.").At(syntax.Location(node))
	}
	return b.parts().scalar.Coercer.Coerce(e, t, builtin.Assignment)
}

// Expression binds an expression over a table's columns, or over none if table is nil. It allows no
// subquery, aggregate or set. clause is for messages, as in "check constraints". A bare literal stays unknown.
func (b *Binder) Expression(node *pg.Node, table *catalog.Table, clause string) (*expr.Expr, error) {
	return b.parts().scalar.Expr(node, scope.OfTable(table).In(clause, 0))
}

// Condition is Expression for something that must be boolean. construct is for messages, as in "CHECK".
func (b *Binder) Condition(node *pg.Node, table *catalog.Table, clause, construct string) (*expr.Expr, error) {
	return b.parts().scalar.Typed(node, scope.OfTable(table).In(clause, 0), types.Bool, construct)
}

// whenRows are the Variables of a trigger's condition: OLD and NEW.
type whenRows struct{ row types.Type }

func (w whenRows) Named(parts []string) (Variable, int) {
	if i := slices.Index([]string{"old", "new"}, parts[0]); i >= 0 {
		return Variable{Index: i, Type: w.row}, 1
	}
	return Variable{}, 0
}

func (whenRows) Numbered(int) (Variable, bool) { return Variable{}, false }

func (whenRows) Table(string) (Variable, bool) { return Variable{}, false }

func (whenRows) Precedence() Precedence { return VariableWins }

// When binds a trigger's condition, over the columns of catalog.WhenTable.
func (b *Binder) When(node *pg.Node, row types.Type) (*expr.Expr, error) {
	b.Params.Variables = whenRows{row}
	e, err := b.Condition(node, nil, "trigger WHEN condition", "WHEN")
	if err != nil {
		return nil, err
	}
	rows := scope.TableVars(catalog.WhenTable(row))
	return e.Replace(func(n *expr.Expr) *expr.Expr {
		if n.Op == expr.Param {
			return rows[n.Index].Expr().At(n.Location)
		}
		return nil
	}), nil
}

// Assign casts e for storing in a column. what is "expression" or "default expression".
func (b *Binder) Assign(e *expr.Expr, name string, to types.Type, what string) (*expr.Expr, error) {
	return b.parts().scalar.Coercer.Assign(e, name, to, what)
}

// Assignable reports whether there is an assignment cast between two types.
func Assignable(from, to types.Type) bool { return typing.Castable(from, to, builtin.Assignment) }

// Call applies a built-in function to expressions whose types are known.
func Call(name string, args ...*expr.Expr) (*expr.Expr, error) {
	return newCoercer().Call(name, args...)
}

// Cast converts an expression whose type is known to a built-in type.
func Cast(e *expr.Expr, to types.Type) (*expr.Expr, error) { return newCoercer().Cast(e, to) }

// Operator applies an operator to expressions whose types are known.
func Operator(name string, args ...*expr.Expr) (*expr.Expr, error) {
	return newCoercer().Operator(name, args...)
}

// Collated returns the type of a column or a variable, given the name in its COLLATE clause, which may be empty.
func (b *Binder) Collated(t types.Type, name []*pg.Node) (types.Type, error) {
	return b.parts().names.Collated(t, name)
}

// Collate applies the COLLATE clause of a key, which may be empty, unless that changes nothing.
func (b *Binder) Collate(key *expr.Expr, name []*pg.Node) (*expr.Expr, error) {
	if len(name) == 0 && key.Type.Collation == coerce.Indeterminate {
		return nil, coerce.ErrIndeterminate("index expression")
	} else if len(name) == 0 {
		return key, nil
	}
	key = key.Uncollated()
	collation, err := b.parts().names.Collation(name, key.Type)
	if err != nil || collation == key.Type.Collation || collation.IsDefault() && key.Type.Collation == nil {
		return key, err
	}
	return expr.NewCollate(key, collation), nil
}

// CheckCollation refuses a column whose strings have no one collation.
func CheckCollation(column string, t types.Type) error {
	if t.Collation != coerce.Indeterminate {
		return nil
	}
	return pgerr.New(pgerr.IndeterminateCollation, `no collation was derived for column "%s" with collatable type %s`, column, t).
		WithHint("Use the COLLATE clause to set the collation explicitly.")
}

// Direction reads ASC or DESC, and NULLS FIRST or LAST.
func Direction(dir pg.SortByDir, nulls pg.SortByNulls) types.Direction {
	return scalar.Direction(dir, nulls)
}

// newCoercer returns a Coercer that depends on no catalog and no setting.
func newCoercer() *coerce.Coercer {
	return &coerce.Coercer{Names: resolve.New(&catalog.Resolver{}, nil), Format: &types.Format{}, Load: scalar.Load}
}
