package scalar

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// maxNodes stops a short text from growing without end, as views that each use another twice would.
const maxNodes = 5_000_000

// Expr binds an expression. A bare literal or parameter keeps the type unknown, for its context to decide.
func (b *Binder) Expr(node *pg.Node, s *scope.Scope) (*expr.Expr, error) {
	if b.nodes++; b.nodes > maxNodes {
		return nil, pgerr.New(pgerr.StatementTooComplex, "statement has more than %d expressions", maxNodes)
	}
	// The parser bounds one text's depth, but views can be stacked.
	const maxDepth = 50_000
	if b.depth++; b.depth > maxDepth {
		return nil, pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded")
	}
	e, err := b.dispatch(node, s)
	b.depth--
	if err != nil {
		return nil, pgerr.At(err, syntax.Location(node))
	}
	if b.Names.DefaultCollation != nil && e.Op != expr.Column { // a column has had it since it was made
		e.Type = b.Names.WithDefault(e.Type)
	}
	if b.Trace.Active() {
		b.Trace.NoteExpr(node, e, s)
	}
	return e, nil
}

func (b *Binder) dispatch(node *pg.Node, s *scope.Scope) (*expr.Expr, error) {
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return b.constant(n.AConst, s)
	case *pg.Node_ColumnRef:
		return b.columnRef(n.ColumnRef, s)
	case *pg.Node_ParamRef:
		return b.param(n.ParamRef)
	case *pg.Node_AExpr:
		e, err := b.operation(n.AExpr, s)
		return e, pgerr.At(err, n.AExpr.Location)
	case *pg.Node_FuncCall:
		return b.functionCall(n.FuncCall, s)
	case *pg.Node_TypeCast:
		return b.typeCast(n.TypeCast, s)
	case *pg.Node_BoolExpr:
		return b.logic(n.BoolExpr, s)
	case *pg.Node_NullTest:
		return b.nullTest(n.NullTest, s)
	case *pg.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest, s)
	case *pg.Node_CaseExpr:
		return b.caseExpr(n.CaseExpr, s)
	case *pg.Node_CoalesceExpr:
		return b.uniform(expr.Coalesce, "COALESCE", n.CoalesceExpr.Args, s)
	case *pg.Node_MinMaxExpr:
		return b.extreme(n.MinMaxExpr, s)
	case *pg.Node_SqlvalueFunction:
		return b.keywordFunction(n.SqlvalueFunction)
	case *pg.Node_SubLink:
		return b.Subqueries.SubLink(n.SubLink, s)
	case *pg.Node_GroupingFunc:
		return b.Aggregates.Grouping(n.GroupingFunc, s)
	case *pg.Node_CollateClause:
		return b.collate(n.CollateClause, s)
	case *pg.Node_AArrayExpr:
		return b.arrayConstructor(n.AArrayExpr, types.Unknown, s)
	case *pg.Node_RowExpr:
		return b.row(n.RowExpr, s)
	case *pg.Node_AIndirection:
		return b.indirection(n.AIndirection, s)
	case *pg.Node_SetToDefault:
		return nil, pgerr.Syntax("DEFAULT is not allowed in this context")
	}
	return b.dispatchJSON(node, s)
}

// dispatchJSON goes on with the expressions of SQL/JSON.
func (b *Binder) dispatchJSON(node *pg.Node, s *scope.Scope) (*expr.Expr, error) {
	switch n := node.Node.(type) {
	case *pg.Node_JsonValueExpr:
		return b.jsonValue(n.JsonValueExpr, s)
	case *pg.Node_JsonObjectConstructor:
		return b.jsonObject(n.JsonObjectConstructor, s)
	case *pg.Node_JsonArrayConstructor:
		return b.jsonArray(n.JsonArrayConstructor, s)
	case *pg.Node_JsonArrayQueryConstructor:
		return b.jsonArrayOfQuery(n.JsonArrayQueryConstructor, s)
	case *pg.Node_JsonObjectAgg:
		return b.jsonObjectAggregate(n.JsonObjectAgg, s)
	case *pg.Node_JsonArrayAgg:
		return b.jsonAggregate("_agg", n.JsonArrayAgg.AbsentOnNull, n.JsonArrayAgg.Constructor, s, valueNode(n.JsonArrayAgg.Arg))
	case *pg.Node_JsonIsPredicate:
		return b.isJSON(n.JsonIsPredicate, s)
	}
	return nil, pgerr.Unsupported("%s", syntax.Describe(node))
}

// Exprs binds each of a list of expressions.
func (b *Binder) Exprs(nodes []*pg.Node, s *scope.Scope) (exprs []*expr.Expr, err error) {
	exprs = make([]*expr.Expr, len(nodes))
	for i := 0; i < len(nodes) && err == nil; i++ {
		exprs[i], err = b.Expr(nodes[i], s)
	}
	return exprs, err
}

// Typed binds an expression that must be of one type, or castable to it.
func (b *Binder) Typed(node *pg.Node, s *scope.Scope, t types.Type, construct string) (*expr.Expr, error) {
	e, err := b.Expr(node, s)
	if err != nil {
		return nil, err
	}
	if e, err = b.Coercer.Require(e, t, construct); err != nil {
		return nil, pgerr.At(err, syntax.Location(node))
	}
	return e, nil
}

// Condition binds a clause such as WHERE, which may be absent.
func (b *Binder) Condition(node *pg.Node, s *scope.Scope) (*expr.Expr, error) {
	if node == nil {
		return nil, nil
	}
	return b.Typed(node, s, types.Bool, s.Clause)
}

// Settled binds an expression whose context gives it no type.
func (b *Binder) Settled(node *pg.Node, s *scope.Scope) (*expr.Expr, error) {
	e, err := b.Expr(node, s)
	if err != nil {
		return nil, err
	}
	return b.Coercer.Settle(e)
}

func (b *Binder) typeCast(n *pg.TypeCast, s *scope.Scope) (*expr.Expr, error) {
	t, err := b.Names.Type(n.TypeName)
	if err != nil {
		return nil, err
	}
	if array := n.Arg.GetAArrayExpr(); array != nil && t.Elem != nil {
		e, err := b.arrayConstructor(array, t.Base(), s)
		if err != nil {
			return nil, err
		}
		return b.Coercer.Cast(e, t)
	}
	if raw := n.Arg.GetAConst().GetSval(); raw != nil && b.stored != nil && t.UserDefined() {
		return storedConstant(raw.Sval, t)
	}
	if t.Is(types.Interval) { // its literal is read with the modifier, which a parameter's is not
		s = s.In(s.Clause, s.Allows&^scope.AllowLifting)
	}
	e, err := b.Expr(n.Arg, s)
	if err != nil {
		return nil, err
	}
	e, err = b.Coercer.Cast(e, t)
	return e, pgerr.At(err, n.Location)
}

func (b *Binder) collate(n *pg.CollateClause, s *scope.Scope) (*expr.Expr, error) {
	e, err := b.Expr(n.Arg, s)
	if err != nil {
		return nil, err
	}
	collation, err := b.Names.Collation(n.Collname, e.Type)
	return expr.NewCollate(e.Uncollated(), collation), pgerr.At(err, n.Location)
}

func (b *Binder) logic(n *pg.BoolExpr, s *scope.Scope) (e *expr.Expr, err error) {
	op, word := expr.And, "AND"
	switch n.Boolop {
	case pg.BoolExprType_OR_EXPR:
		op, word = expr.Or, "OR"
	case pg.BoolExprType_NOT_EXPR:
		op, word = expr.Not, "NOT"
	}
	args := make([]*expr.Expr, len(n.Args))
	for i := 0; i < len(args) && err == nil; i++ {
		args[i], err = b.Typed(n.Args[i], s, types.Bool, word)
	}
	return expr.New(op, types.Bool, args...), err
}

func (b *Binder) nullTest(n *pg.NullTest, s *scope.Scope) (*expr.Expr, error) {
	op, ofRow := expr.IsNull, "record_is_null"
	if n.Nulltesttype == pg.NullTestType_IS_NOT_NULL {
		op, ofRow = expr.IsNotNull, "record_is_not_null"
	}
	// A row is NULL if all its fields are, and NOT NULL if none is.
	fields, err := b.Operand(n.Arg, s)
	if err == nil && n.Arg.GetRowExpr() == nil && fields[0].Type.IsRow() {
		return b.Coercer.Call(ofRow, fields[0])
	}
	for i := 0; i < len(fields) && err == nil; i++ {
		fields[i] = expr.New(op, types.Bool, fields[i])
	}
	return expr.Join(expr.And, fields...), err
}

func (b *Binder) booleanTest(n *pg.BooleanTest, s *scope.Scope) (*expr.Expr, error) {
	words := [...]string{"", "IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE", "IS UNKNOWN", "IS NOT UNKNOWN"}
	e, err := b.Typed(n.Arg, s, types.Bool, words[n.Booltesttype])
	if err != nil {
		return nil, err
	}
	switch n.Booltesttype {
	case pg.BoolTestType_IS_UNKNOWN:
		return expr.New(expr.IsNull, types.Bool, e), nil
	case pg.BoolTestType_IS_NOT_UNKNOWN:
		return expr.New(expr.IsNotNull, types.Bool, e), nil
	case pg.BoolTestType_IS_FALSE, pg.BoolTestType_IS_NOT_FALSE:
		e = expr.NewNot(e)
	}
	e = expr.New(expr.IsTrue, types.Bool, e)
	if n.Booltesttype == pg.BoolTestType_IS_NOT_TRUE || n.Booltesttype == pg.BoolTestType_IS_NOT_FALSE {
		e = expr.NewNot(e)
	}
	return e, nil
}

func (b *Binder) caseExpr(n *pg.CaseExpr, s *scope.Scope) (e *expr.Expr, err error) {
	s = s.In(s.Clause, s.Allows&^scope.AllowSetFunctions)
	var subject *expr.Expr
	if n.Arg != nil {
		if subject, err = b.Settled(n.Arg, s); err != nil {
			return nil, err
		}
	}
	// ELSE comes first, since it counts first in the choice of a type.
	tests, results := make([]*expr.Expr, len(n.Args)), slices.Repeat([]*expr.Expr{expr.NewNull(types.Unknown)}, len(n.Args)+1)
	for i, node := range n.Args {
		when := node.GetCaseWhen()
		if subject == nil {
			tests[i], err = b.Typed(when.Expr, s, types.Bool, "CASE/WHEN")
		} else if tests[i], err = b.Expr(when.Expr, s); err == nil {
			tests[i], err = b.Coercer.Operator("=", expr.New(expr.Subject, subject.Type), tests[i])
		}
		if err == nil {
			results[i+1], err = b.Expr(when.Result, s)
		}
		if err != nil {
			return nil, pgerr.At(err, when.Location)
		}
	}
	if n.Defresult != nil {
		if results[0], err = b.Expr(n.Defresult, s); err != nil {
			return nil, err
		}
	}
	t, err := b.Coercer.Unify("CASE", results)
	e = expr.New(expr.Case, t)
	for i, test := range tests {
		e.Args = append(e.Args, test, results[i+1])
	}
	e.Args = append(e.Args, results[0])
	if subject != nil {
		e = expr.New(expr.CaseOf, t, subject, e)
	}
	return e, err
}

// uniform binds a construct whose arguments and result are all of one type.
func (b *Binder) uniform(op expr.Op, construct string, nodes []*pg.Node, s *scope.Scope) (*expr.Expr, error) {
	args, err := b.Exprs(nodes, s.In(s.Clause, s.Allows&^scope.AllowSetFunctions))
	if err != nil {
		return nil, err
	}
	t, err := b.Coercer.Unify(construct, args)
	e := expr.New(op, t, args...)
	if err == nil {
		err = b.Coercer.Derive(e, args)
	}
	return e, err
}

func (b *Binder) extreme(n *pg.MinMaxExpr, s *scope.Scope) (*expr.Expr, error) {
	op, word := expr.Greatest, "GREATEST"
	if n.Op == pg.MinMaxOp_IS_LEAST {
		op, word = expr.Least, "LEAST"
	}
	e, err := b.uniform(op, word, n.Args, s)
	if err == nil && e.Type.Collation == coerce.Indeterminate {
		err = coerce.ErrIndeterminate("string comparison")
	} else if err == nil && e.Type.Order() == nil {
		err = pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", e.Type.Plain())
	}
	return e, err
}

// keywordFunctions gives the function behind each of CURRENT_DATE and its kin, and the type that it is cast to.
var keywordFunctions = map[string]struct {
	function string
	result   types.Type
}{
	"current_date":      {"transaction_timestamp", types.Date},
	"current_time":      {"transaction_timestamp", types.Timetz},
	"current_timestamp": {"transaction_timestamp", types.Timestamptz},
	"localtime":         {"transaction_timestamp", types.Time},
	"localtimestamp":    {"transaction_timestamp", types.Timestamp},
	"current_role":      {"current_user", types.Name},
	"current_user":      {"current_user", types.Name},
	"user":              {"current_user", types.Name},
	"session_user":      {"session_user", types.Name},
	"current_catalog":   {"current_database", types.Name},
	"current_schema":    {"current_schema", types.Name},
}

func (b *Binder) keywordFunction(n *pg.SQLValueFunction) (*expr.Expr, error) {
	f := keywordFunctions[syntax.KeywordFunctionName(n)]
	e, err := b.Coercer.Call(f.function)
	if err != nil {
		return nil, err
	}
	const maxPrecision = 6
	return b.Coercer.Cast(e, f.result.WithMod(min(n.Typmod, maxPrecision)))
}
