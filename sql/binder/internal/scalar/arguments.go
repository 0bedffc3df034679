package scalar

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// arguments binds a call's arguments. names are those of the last ones, if they are given by name.
func (b *Binder) arguments(nodes []*pg.Node, s *scope.Scope) (args []*expr.Expr, names []string, err error) {
	args = make([]*expr.Expr, len(nodes))
	for i, node := range nodes {
		switch arg := node.GetNamedArgExpr(); {
		case arg == nil && names != nil:
			return nil, nil, pgerr.Syntax("positional argument cannot follow named argument").At(syntax.Location(node))
		case arg == nil:
		case slices.Contains(names, arg.Name):
			return nil, nil, pgerr.Syntax(`argument name "%s" used more than once`, arg.Name).At(arg.Location)
		default:
			node, names = arg.Arg, append(names, arg.Name)
		}
		if args[i], err = b.Expr(node, s); err != nil {
			return nil, nil, err
		}
	}
	return args, names, nil
}

// inPlaces puts the named arguments of a built-in function in their places, with defaults between them.
func inPlaces(function string, given []*expr.Expr, names []string) ([]*expr.Expr, error) {
	if names == nil {
		return given, nil
	}
	positional := len(given) - len(names)
	args := slices.Clone(given[:positional])
	parameters := builtin.Parameters(function)
	left := len(names)
	for left > 0 && len(args) < len(parameters) {
		name, fallback, optional := strings.Cut(parameters[len(args)], "=")
		if i := slices.Index(names, name); i >= 0 {
			args, left = append(args, given[positional+i]), left-1
		} else if optional {
			args = append(args, expr.NewConst(vector.StringValue(fallback), types.Unknown))
		} else {
			break
		}
	}
	if left > 0 {
		return nil, coerce.ErrNoFunction(function, given)
	}
	return args, nil
}
