package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// subquery binds a query within an expression.
func (b *Binder) subquery(link *pg.SubLink, s *scope) (*relation, *capture, error) {
	if s.allows&subqueries == 0 {
		return nil, nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in %s", strings.TrimSuffix(s.clause, "s"))
	}
	inner := s.subplan()
	r, err := b.selectStatement(link.Subselect.GetSelectStmt(), inner)
	if err != nil {
		return nil, nil, err
	}
	inner.capture.dropUnused(r.node)
	return r, inner.capture, nil
}

func newSubquery(kind plan.SubqueryKind, t types.Type, node plan.Node, c *capture, test *expr.Expr) *expr.Expr {
	e := expr.New(expr.Subquery, t, c.args...)
	s := &plan.Subquery{Kind: kind, Input: node, Params: c.params, Test: test}
	e.Plan = s
	if kind == plan.Scalar || kind == plan.ArrayOfRows {
		s.Result = node.Columns()[0]
	}
	return e
}

func (b *Binder) subLink(link *pg.SubLink, s *scope) (*expr.Expr, error) {
	r, captured, err := b.subquery(link, s)
	if err != nil {
		return nil, err
	}
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return newSubquery(plan.Exists, types.Bool, r.node, captured, nil), nil
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return b.quantifiedSubquery(link, r, captured, s)
	}
	if len(r.columns) != 1 {
		return nil, errSyntax("subquery must return only one column")
	}
	kind, t := plan.Scalar, r.columns[0].Type
	if link.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK {
		kind = plan.ArrayOfRows
		if t.Elem == nil {
			t, err = typing.ArrayOf(t)
		}
	}
	return newSubquery(kind, t, r.only(), captured, nil), err
}

// only returns a node that yields just the relation's columns, in order.
func (r *relation) only() plan.Node {
	vars := r.vars()
	if slices.EqualFunc(vars, r.node.Columns(), func(a, b expr.Var) bool { return a.ID == b.ID }) {
		return r.node
	}
	return &plan.Project{Input: r.node, Vars: vars, Exprs: expr.Exprs(vars)}
}

// rowTest compares a value or a row from outside a subquery with the subquery's row.
func (b *Binder) rowTest(name string, leftNode *pg.Node, r *relation, captured *capture, s *scope) (*expr.Expr, error) {
	left, err := b.operand(leftNode, s)
	switch {
	case err != nil:
		return nil, err
	case len(left) < len(r.columns):
		return nil, errSyntax("subquery has too many columns")
	case len(left) > len(r.columns):
		return nil, errSyntax("subquery has too few columns")
	}
	for i, c := range r.columns {
		// Casts of the left side stay outside, where literals are read and volatile values are computed once.
		pair, err := b.operator(name, left[i], c.Expr())
		if err != nil {
			return nil, err
		}
		left[i] = b.captured(captured, pair.Args[0])
	}
	test, err := b.compareRows(name, left, expr.Exprs(r.vars()))
	if err == nil && !test.Type.Is(types.Bool) {
		err = pgerr.New(pgerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", test.Type)
	}
	return test, err
}

func (b *Binder) quantifiedSubquery(link *pg.SubLink, r *relation, captured *capture, s *scope) (e *expr.Expr, err error) {
	name := "="
	if len(link.OperName) > 0 {
		if name, err = b.operatorName(link.OperName); err != nil {
			return nil, err
		}
	}
	test, err := b.rowTest(name, link.Testexpr, r, captured, s)
	if err != nil {
		return nil, err
	}
	if link.SubLinkType == pg.SubLinkType_ALL_SUBLINK {
		return expr.NewNot(newSubquery(plan.AnyRow, types.Bool, r.node, captured, expr.NewNot(test))), nil
	}
	return newSubquery(plan.AnyRow, types.Bool, r.node, captured, test), nil
}

// compareToSubquery binds "(a, b) op (SELECT ...)".
func (b *Binder) compareToSubquery(name string, left *pg.Node, link *pg.SubLink, s *scope) (*expr.Expr, error) {
	r, captured, err := b.subquery(link, s)
	if err != nil {
		return nil, err
	}
	test, err := b.rowTest(name, left, r, captured, s)
	if err != nil {
		return nil, err
	}
	node := &plan.Project{Input: r.node}
	node.Add(b.names.For(test), test)
	return newSubquery(plan.Scalar, types.Bool, node, captured, nil), nil
}
