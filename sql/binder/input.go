package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// inputTests has the result types of the functions that try to read a text as a value of a type that they are given by name.
var inputTests = map[string]types.Type{
	"pg_input_is_valid": types.Bool,
	"pg_input_error_info": types.RecordOf([]types.Field{
		{Name: "message", Type: types.Text}, {Name: "detail", Type: types.Text}, {Name: "hint", Type: types.Text},
		{Name: "sql_error_code", Type: types.Text},
	}),
}

func (b *Binder) inputTest(function string, args []*pg.Node, s *scope) (*expr.Expr, error) {
	name := args[1].GetAConst().GetSval()
	if name == nil || s.allows&subqueries == 0 {
		return nil, pgerr.Unsupported("%s outside a query, or with a type name that is not a literal,", function)
	}
	t, err := b.TypeSpelled(name.Sval)
	if err != nil {
		return nil, err
	}
	text, err := b.typed(args[0], s, types.Text, function)
	if err != nil {
		return nil, err
	}
	read := expr.New(expr.ViaText, t, expr.InnerValue(types.Text).Expr())
	if read, err = constrain(read, t); err != nil {
		return nil, err
	}
	e := expr.New(expr.Attempt, inputTests[function], text)
	e.Inner = []*expr.Expr{read}
	return e, nil
}

// TypeSpelled resolves the text of a type's name.
func (b *Binder) TypeSpelled(text string) (types.Type, error) {
	if statements, err := parser.Parse("SELECT NULL::" + text); err == nil && len(statements) == 1 {
		query := statements[0].Node.GetSelectStmt()
		list := query.GetTargetList()
		if len(list) == 1 && query.FromClause == nil && list[0].GetResTarget().Val.GetTypeCast().GetArg().GetAConst() != nil {
			return b.typeName(list[0].GetResTarget().Val.GetTypeCast().TypeName)
		}
	}
	return types.Type{}, errSyntax(`invalid type name "%s"`, text)
}
