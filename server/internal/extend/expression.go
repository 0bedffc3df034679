package extend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/quote"
)

// expression implements testbed.Expr.
type expression struct {
	tree *expr.Expr
	name namer
}

func (name namer) expr(e *expr.Expr) testbed.Expr {
	if e == nil {
		return nil
	}
	return &expression{e, name}
}

func treeOf(e testbed.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	return e.(*expression).tree
}

// keywords has the operations that go by a name, and are not functions.
var keywords = map[expr.Op]string{
	expr.And: "AND", expr.Or: "OR", expr.Not: "NOT", expr.IsNull: "IS NULL", expr.IsNotNull: "IS NOT NULL", expr.Coalesce: "COALESCE",
}

func (e *expression) Type() string { return e.tree.Type.Name }

func (e *expression) Column() (testbed.Column, bool) {
	if e.tree.Op != expr.Column {
		return testbed.Column{}, false
	}
	return e.name(e.tree.Var()), true
}

func (e *expression) Constant() (testbed.Value, bool) { return e.tree.Value, e.tree.IsConst() }

// Op gives none for a user's or an extension's function, whose name could be taken for a built-in one's.
func (e *expression) Op() string {
	if f := e.tree.Func; e.tree.Op == expr.Call && slices.Contains(builtin.Named(f.Name), f) && f.Extension == "" {
		return cmp.Or(f.Op, f.Name)
	}
	return keywords[e.tree.Op]
}

func (e *expression) Args() []testbed.Expr {
	if e.Op() == "" {
		return nil
	}
	return convert(e.tree.Args, e.name.expr)
}

func (e *expression) Columns() (columns []testbed.Column) {
	e.tree.Walk(func(part *expr.Expr) {
		if part.Op == expr.Column && !slices.Contains(columns, e.name(part.Var())) {
			columns = append(columns, e.name(part.Var()))
		}
	})
	return columns
}

func (e *expression) Equal(other testbed.Expr) bool { return e.tree.Equal(treeOf(other)) }

func (e *expression) Volatile() bool { return e.tree.Volatile() }

func (e *expression) CanFail() bool { return e.tree.CanFail() }

func (e *expression) String() string {
	return expr.Printer{Custom: func(part *expr.Expr) string {
		switch part.Op {
		case expr.Subquery:
			return "(SubPlan)"
		case expr.Column, expr.Outer:
			return quote.QuoteIdent(cmp.Or(e.name(part.Var()).Name, fmt.Sprint("column", part.ID)))
		}
		return ""
	}}.SQL(e.tree)
}
