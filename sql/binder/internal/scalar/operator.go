package scalar

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// Operand binds one side of a comparison: the fields of a row constructor, or else one value.
func (b *Binder) Operand(node *pg.Node, s *scope.Scope) ([]*expr.Expr, error) {
	if row := node.GetRowExpr(); row != nil {
		return b.Expanded(row.Args, s)
	}
	return b.Exprs([]*pg.Node{node}, s)
}

// operands binds both sides of an operator. They are lists of fields only if both are row constructors.
func (b *Binder) operands(left, right *pg.Node, s *scope.Scope) (l, r []*expr.Expr, err error) {
	if left.GetRowExpr() == nil || right.GetRowExpr() == nil {
		both, err := b.Exprs([]*pg.Node{left, right}, s)
		return both[:1], both[1:], err
	}
	if l, err = b.Operand(left, s); err == nil {
		r, err = b.Operand(right, s)
	}
	if err == nil && len(l) != len(r) {
		err = pgerr.Syntax("unequal number of entries in row expressions")
	}
	return l, r, err
}

func (b *Binder) binary(name string, left, right *pg.Node, s *scope.Scope) (*expr.Expr, error) {
	if link := right.GetSubLink(); left.GetRowExpr() != nil && link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
		return b.Subqueries.CompareRow(name, left, link, s)
	}
	l, r, err := b.operands(left, right, s)
	if err != nil {
		return nil, err
	}
	if len(l) == 1 && b.usesUserOperator(name, l[0], r[0]) {
		return b.applyOperator(catalog.QualifiedName{Name: name}, l[0], r[0])
	}
	e, err := b.Coercer.CompareRows(name, l, r)
	if err == nil && len(l) == 1 && e.Comparison() != 0 && sameFamily(l[0].Type.Base(), r[0].Type.Base()) {
		e = withUnwrittenCasts(e, l[0], r[0])
	}
	return e, err
}

func (b *Binder) operation(n *pg.A_Expr, s *scope.Scope) (*expr.Expr, error) {
	if e, err := b.userOperation(n, s); e != nil || err != nil {
		return e, err
	}
	name, err := b.Names.OperatorName(n.Name)
	if err != nil {
		return nil, err
	}
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE, pg.A_Expr_Kind_AEXPR_SIMILAR:
		if n.Lexpr != nil {
			return b.binary(name, n.Lexpr, n.Rexpr, s)
		}
		operand, err := b.Expr(n.Rexpr, s)
		if err != nil {
			return nil, err
		}
		return b.Coercer.Operator(name, operand)
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return b.distinctFrom(n, s)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return b.nullIf(n, s)
	case pg.A_Expr_Kind_AEXPR_IN:
		e, err := b.inList(n.Lexpr, n.Rexpr.GetList().Items, s)
		if err == nil && name == "<>" {
			e = expr.NewNot(e)
		}
		return e, err
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return b.quantified(name, n, s)
	}
	return b.between(n, s)
}

// comparedAsTheyAre are the families whose types PostgreSQL compares with one another by operators of their own. We cast one side.
var comparedAsTheyAre = [][]types.Type{{types.Date, types.Timestamp, types.Timestamptz}, {types.Name, types.Text}}

func sameFamily(a, b types.Type) bool {
	return slices.ContainsFunc(comparedAsTheyAre, func(family []types.Type) bool {
		return slices.ContainsFunc(family, a.Is) && slices.ContainsFunc(family, b.Is)
	})
}

// nullIf has the type that PostgreSQL's equality operator takes on its left.
func (b *Binder) nullIf(n *pg.A_Expr, s *scope.Scope) (*expr.Expr, error) {
	l, r, err := b.operands(n.Lexpr, n.Rexpr, s)
	if err != nil {
		return nil, err
	} else if len(l) != 1 || len(r) != 1 {
		return nil, pgerr.Unsupported("NULLIF of row constructors")
	}
	equal, err := b.builtinOperator("NULLIF", "=", l[0], r[0])
	if err != nil {
		return nil, err
	}
	own, compared := l[0].Type.Base(), equal.Args[0].Type.Base()
	if own.Is(compared) || !sameFamily(own, compared) {
		return expr.New(expr.NullIf, compared, equal.Args...).WithFunc(equal.Func), nil
	}
	conversion, err := b.Coercer.Cast(expr.InnerValue(own).Expr(), compared)
	e := expr.New(expr.NullIf, own, l[0], equal.Args[1]).WithFunc(equal.Func)
	e.Inner = []*expr.Expr{conversion}
	return e, err
}

func (b *Binder) between(n *pg.A_Expr, s *scope.Scope) (*expr.Expr, error) {
	// The operand is bound twice, so nesting doubles the work at each level.
	const maxNesting = 8
	if b.betweens++; b.betweens > maxNesting {
		return nil, pgerr.New(pgerr.StatementTooComplex, "BETWEEN is nested more than %d deep", maxNesting)
	}
	defer func() { b.betweens-- }()
	within := func(low, high *pg.Node) (*expr.Expr, error) {
		above, err := b.binary(">=", n.Lexpr, low, s)
		if err != nil {
			return nil, err
		}
		below, err := b.binary("<=", n.Lexpr, high, s)
		return expr.Join(expr.And, above, below), err
	}
	bounds := n.Rexpr.GetList().Items
	e, err := within(bounds[0], bounds[1])
	if err == nil && (n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN_SYM || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM) {
		var swapped *expr.Expr
		swapped, err = within(bounds[1], bounds[0])
		e = expr.Join(expr.Or, e, swapped)
	}
	if n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN || n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		e = expr.NewNot(e)
	}
	return e, err
}

func (b *Binder) distinctFrom(n *pg.A_Expr, s *scope.Scope) (*expr.Expr, error) {
	left, right, err := b.operands(n.Lexpr, n.Rexpr, s)
	if err != nil {
		return nil, err
	}
	same := make([]*expr.Expr, len(left))
	for i := range left {
		// A bare NULL needs no equality operator.
		if other := right[i]; other.Type.Is(types.Unknown) && other.Value.Null {
			same[i] = expr.New(expr.IsNull, types.Bool, left[i])
			continue
		}
		equal, err := b.builtinOperator("IS DISTINCT FROM", "=", left[i], right[i])
		if err != nil {
			return nil, err
		}
		same[i] = expr.New(expr.NotDistinct, types.Bool, equal.Args...).WithFunc(equal.Func)
	}
	if n.Kind == pg.A_Expr_Kind_AEXPR_DISTINCT {
		return expr.NewNot(expr.Join(expr.And, same...)), nil
	}
	return expr.Join(expr.And, same...), nil
}

// inList compares the items that read no column in one type, and the others one by one.
func (b *Binder) inList(leftNode *pg.Node, nodes []*pg.Node, s *scope.Scope) (*expr.Expr, error) {
	var alternatives []*expr.Expr
	if leftNode.GetRowExpr() != nil {
		for _, node := range nodes {
			equal, err := b.binary("=", leftNode, node, s)
			if err != nil {
				return nil, err
			}
			alternatives = append(alternatives, equal)
		}
		return expr.Join(expr.Or, alternatives...), nil
	}
	all, err := b.Exprs(append([]*pg.Node{leftNode}, nodes...), s)
	if err != nil {
		return nil, err
	}
	left, items := all[0], all[1:]
	if slices.ContainsFunc(items, func(item *expr.Expr) bool { return b.usesUserOperator("=", left, item) }) {
		return b.inByUserOperator(left, items)
	}
	readsColumn := func(e *expr.Expr) bool { return e.HasOp(expr.Column) }
	fixed := slices.DeleteFunc(slices.Clone(items), readsColumn)
	if t, err := typing.Common("IN", append(expr.Types(all[:1]), expr.Types(fixed)...)); err == nil && len(fixed) > 1 {
		in, err := b.inValues(left, fixed, t.Plain())
		if err != nil {
			return nil, err
		}
		alternatives, items = append(alternatives, in), slices.DeleteFunc(items, func(e *expr.Expr) bool { return !readsColumn(e) })
	}
	for _, item := range items {
		equal, err := b.Coercer.Operator("=", left, item)
		if err != nil {
			return nil, err
		}
		alternatives = append(alternatives, equal)
	}
	return expr.Join(expr.Or, alternatives...), nil
}

func (b *Binder) inValues(left *expr.Expr, items []*expr.Expr, t types.Type) (*expr.Expr, error) {
	sample := expr.NewNull(t)
	if err := b.Coercer.Derive(sample, items); err != nil {
		return nil, err
	}
	equal, err := b.Coercer.Operator("=", left, sample)
	if err != nil {
		return nil, err
	}
	in := expr.New(expr.In, types.Bool, equal.Args[0]).WithFunc(equal.Func)
	for _, item := range items {
		if item, err = b.Coercer.Coerce(item, t, builtin.Implicit); err == nil {
			item, err = b.Coercer.Coerce(item, equal.Args[1].Type, builtin.Implicit)
		}
		if err != nil {
			return nil, err
		}
		in.Args = append(in.Args, coerce.InOrderOf(item, equal.Args[0].Type.Collation))
	}
	return in, nil
}

// quantified binds "x op ANY (array)" and "x op ALL (array)".
func (b *Binder) quantified(name string, n *pg.A_Expr, s *scope.Scope) (*expr.Expr, error) {
	args, err := b.Exprs([]*pg.Node{n.Lexpr, n.Rexpr}, s)
	if err != nil {
		return nil, err
	}
	element := args[1].Type
	if element.Elem != nil {
		element = element.Element().Base()
	} else if !element.Is(types.Unknown) {
		return nil, pgerr.New(pgerr.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	sample := expr.NewNull(element)
	if err := b.Coercer.Derive(sample, args[1:]); err != nil {
		return nil, err
	}
	test, err := b.builtinOperator("ANY or ALL", name, args[0], sample)
	if err != nil {
		return nil, err
	}
	if !test.Type.Is(types.Bool) {
		return nil, pgerr.New(pgerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	}
	arrayType, err := typing.ArrayOf(test.Args[1].Type.Base().Plain())
	if err != nil {
		return nil, err
	}
	array, err := b.Coercer.Coerce(args[1], arrayType, builtin.Implicit)
	if err != nil {
		return nil, err
	}
	array, op := coerce.InOrderOf(array, test.Args[1].Type.Collation), expr.AnyOf
	if n.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL {
		op = expr.AllOf
	}
	return expr.New(op, types.Bool, test.Args[0], array).WithFunc(test.Func), err
}
