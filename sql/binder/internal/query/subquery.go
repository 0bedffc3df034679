package query

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// sublinkQuery binds a query within an expression.
func (b *Binder) sublinkQuery(link *pg.SubLink, s *scope.Scope) (*scope.Relation, *scope.Capture, error) {
	if s.Allows&scope.AllowSubqueries == 0 {
		return nil, nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in %s", strings.TrimSuffix(s.Clause, "s"))
	}
	inner := s.Subplan()
	r, err := b.SelectStatement(link.Subselect.GetSelectStmt(), inner)
	if err != nil {
		return nil, nil, err
	}
	inner.Capture.DropUnused(r.Node)
	return r, inner.Capture, nil
}

func newSubquery(kind plan.SubqueryKind, t types.Type, node plan.Node, c *scope.Capture, test *expr.Expr) *expr.Expr {
	e := expr.New(expr.Subquery, t, c.Args...)
	s := &plan.Subquery{Kind: kind, Input: node, Params: c.Params, Test: test}
	e.Plan = s
	if kind == plan.Scalar || kind == plan.ArrayOfRows {
		s.Result = node.Columns()[0]
	}
	return e
}

// SubLink binds EXISTS, ANY, ALL, ARRAY or a scalar subquery.
func (b *Binder) SubLink(link *pg.SubLink, s *scope.Scope) (*expr.Expr, error) {
	r, captured, err := b.sublinkQuery(link, s)
	if err != nil {
		return nil, err
	}
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return newSubquery(plan.Exists, types.Bool, r.Node, captured, nil), nil
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return b.quantifiedSubquery(link, r, captured, s)
	}
	if len(r.Columns) != 1 {
		return nil, pgerr.Syntax("subquery must return only one column")
	}
	kind, t := plan.Scalar, r.Columns[0].Type
	if link.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK {
		kind = plan.ArrayOfRows
		if t.Elem == nil {
			t, err = typing.ArrayOf(t)
		}
	}
	return newSubquery(kind, t, r.Only(), captured, nil), err
}

// rowTest compares a value or a row from outside a subquery with the subquery's row.
func (b *Binder) rowTest(name string, leftNode *pg.Node, r *scope.Relation, captured *scope.Capture, s *scope.Scope) (*expr.Expr, error) {
	left, err := b.Scalar.Operand(leftNode, s)
	switch {
	case err != nil:
		return nil, err
	case len(left) < len(r.Columns):
		return nil, pgerr.Syntax("subquery has too many columns")
	case len(left) > len(r.Columns):
		return nil, pgerr.Syntax("subquery has too few columns")
	}
	for i, c := range r.Columns {
		// Casts of the left side stay outside, where literals are read and volatile values are computed once.
		pair, err := b.Coercer.Operator(name, left[i], c.Expr())
		if err != nil {
			return nil, err
		}
		if b.Scalar.Trace.Active() && pair.Func != nil && (i == 0 || pair.Func.Extension != "") {
			b.Scalar.Trace.Tests[leftNode] = pair.Func
		}
		left[i] = b.Vars.Captured(captured, pair.Args[0])
	}
	test, err := b.Coercer.CompareRows(name, left, expr.Exprs(r.Vars()))
	if err == nil && !test.Type.Is(types.Bool) {
		err = pgerr.New(pgerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", test.Type)
	}
	return test, err
}

func (b *Binder) quantifiedSubquery(link *pg.SubLink, r *scope.Relation, captured *scope.Capture, s *scope.Scope) (e *expr.Expr, err error) {
	name := "="
	if len(link.OperName) > 0 {
		if name, err = b.Names.OperatorName(link.OperName); err != nil {
			return nil, err
		}
	}
	test, err := b.rowTest(name, link.Testexpr, r, captured, s)
	if err != nil {
		return nil, err
	}
	if link.SubLinkType == pg.SubLinkType_ALL_SUBLINK {
		return expr.NewNot(newSubquery(plan.AnyRow, types.Bool, r.Node, captured, expr.NewNot(test))), nil
	}
	return newSubquery(plan.AnyRow, types.Bool, r.Node, captured, test), nil
}

// CompareRow binds "(a, b) op (SELECT ...)".
func (b *Binder) CompareRow(name string, left *pg.Node, link *pg.SubLink, s *scope.Scope) (*expr.Expr, error) {
	r, captured, err := b.sublinkQuery(link, s)
	if err != nil {
		return nil, err
	}
	test, err := b.rowTest(name, left, r, captured, s)
	if err != nil {
		return nil, err
	}
	node := &plan.Project{Input: r.Node}
	node.Add(b.Vars.For(test), test)
	return newSubquery(plan.Scalar, types.Bool, node, captured, nil), nil
}

// ErrColumnCount refuses SET (a, b) = ... with another number of values.
var ErrColumnCount = pgerr.Syntax("number of columns does not match number of values")

// SubqueryColumn binds one column, counted from 0, of a scalar subquery that must have a given number of them.
func (b *Binder) SubqueryColumn(link *pg.SubLink, index, count int, s *scope.Scope) (*expr.Expr, error) {
	r, captured, err := b.sublinkQuery(link, s)
	switch {
	case err != nil:
		return nil, err
	case len(r.Columns) != count:
		return nil, ErrColumnCount
	}
	r.Columns = r.Columns[index : index+1]
	return newSubquery(plan.Scalar, r.Columns[0].Type, r.Only(), captured, nil), nil
}
