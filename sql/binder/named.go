package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// arguments binds a call's arguments. Those that are given by name are put in their places, with defaults between them.
func (b *Binder) arguments(function string, nodes []*pg.Node, s *scope) ([]*expr.Expr, error) {
	first := slices.IndexFunc(nodes, func(n *pg.Node) bool { return n.GetNamedArgExpr() != nil })
	if first < 0 {
		return b.exprs(nodes, s)
	}
	args, err := b.exprs(nodes[:first], s)
	if err != nil {
		return nil, err
	}
	parameters, named, given := builtin.Parameters(function), map[string]*expr.Expr{}, slices.Clone(args)
	for _, node := range nodes[first:] {
		arg := node.GetNamedArgExpr()
		switch {
		case arg == nil:
			return nil, errSyntax("positional argument cannot follow named argument").At(Location(node))
		case named[arg.Name] != nil:
			return nil, errSyntax(`argument name "%s" used more than once`, arg.Name).At(arg.Location)
		}
		if named[arg.Name], err = b.expr(arg.Arg, s); err != nil {
			return nil, err
		}
		given = append(given, named[arg.Name])
	}
	for len(named) > 0 && len(args) < len(parameters) {
		name, fallback, optional := strings.Cut(parameters[len(args)], "=")
		value := named[name]
		if delete(named, name); value == nil && !optional {
			break
		} else if value == nil {
			value = expr.NewConst(vector.StringValue(fallback), types.Unknown)
		}
		args = append(args, value)
	}
	if len(named) > 0 {
		return nil, errNoFunction(function, given)
	}
	return args, nil
}
