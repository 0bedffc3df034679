package scalar

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/routine"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/typing"
)

// userCall binds a call whose name some routines have. It returns nil if the call is not of one of them.
func (b *Binder) userCall(name catalog.QualifiedName, routines []*catalog.Routine, isBuiltin bool, given routine.CallArguments) (*expr.Expr, error) {
	var builtins []*builtin.Function
	if len(given.Names) == 0 && !given.Spread {
		builtins = b.overloads(name, isBuiltin)
	}
	call, r, err := b.Routines.RoutineCall(name, routines, builtins, given)
	switch {
	case call == nil || err != nil:
		return nil, err
	case r.Kind == catalog.Procedure && len(r.Signature()) < len(r.Params): // only CALL has a place for an output
		return nil, nil
	case r.Kind == catalog.Procedure:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is a procedure", coerce.Signature(name.String(), given.Values)).
			WithHint("To call a procedure, use CALL.")
	case b.Inlines:
		return b.Inline(call), nil
	}
	return call, nil
}

// Procedure binds the call of a CALL statement. Its type is a row of the output parameters, or void.
func (b *Binder) Procedure(n *pg.FuncCall) (*expr.Expr, error) {
	name, _, err := b.Names.BuiltinName(n.Funcname)
	if err != nil {
		return nil, err
	}
	args, names, err := b.arguments(n.Args, (&scope.Scope{}).In("CALL argument", 0))
	if err != nil {
		return nil, err
	}
	call, r, err := b.Routines.RoutineCall(name, b.Names.Routines(name), nil, routine.CallArguments{Values: args, Names: names, Spread: n.FuncVariadic})
	switch spelled := coerce.Signature(name.String(), args); {
	case err != nil:
		return nil, pgerr.At(err, n.Location)
	case call == nil && len(typing.Choose(b.Names.Overloads(name.Name), expr.Types(args))) == 0:
		return nil, pgerr.New(pgerr.UndefinedFunction, "procedure %s does not exist", spelled).At(n.Location).
			WithHint("No procedure matches the given name and argument types. You might need to add explicit type casts.")
	case call == nil || r.Kind != catalog.Procedure:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is not a procedure", spelled).
			WithHint("To call a function, use SELECT.").At(n.Location)
	}
	return call, nil
}
