package scalar

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/expr"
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

func (b *Binder) inputTest(function string, args []*pg.Node, s *scope.Scope) (*expr.Expr, error) {
	name := args[1].GetAConst().GetSval()
	if name == nil || s.Allows&scope.AllowSubqueries == 0 {
		return nil, pgerr.Unsupported("%s outside a query, or with a type name that is not a literal,", function)
	}
	t, err := b.Names.TypeSpelled(name.Sval)
	if err != nil {
		return nil, err
	}
	text, err := b.Typed(args[0], s, types.Text, function)
	if err != nil {
		return nil, err
	}
	read := expr.New(expr.ViaText, t, expr.InnerValue(types.Text).Expr())
	if read, err = b.Coercer.Constrain(read, t); err != nil {
		return nil, err
	}
	e := expr.New(expr.Attempt, inputTests[function], text)
	e.Inner = []*expr.Expr{read}
	return e, nil
}
