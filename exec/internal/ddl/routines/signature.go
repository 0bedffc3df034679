package routines

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// routineType reads the type of a parameter or a result, which has no modifier.
func routineType(c *command.Command, name *pg.TypeName) (t types.Type, err error) {
	if name.PctType {
		if t, _, err = c.Binder().ColumnType(syntax.Strings(name.Names)); err == nil {
			c.Notice(pgerr.Notice("type reference %s%%TYPE converted to %s", strings.Join(syntax.Strings(name.Names), "."), t.Plain()))
		}
	} else {
		t, err = c.Binder().Type(&pg.TypeName{Names: name.Names, Typmods: name.Typmods, ArrayBounds: name.ArrayBounds, Location: -1})
	}
	if err != nil {
		return t, err
	}
	return t.Plain(), c.PinTypes(t)
}

var parameterModes = map[pg.FunctionParameterMode]catalog.Mode{
	pg.FunctionParameterMode_FUNC_PARAM_OUT: catalog.Out, pg.FunctionParameterMode_FUNC_PARAM_INOUT: catalog.InOut,
	pg.FunctionParameterMode_FUNC_PARAM_VARIADIC: catalog.Variadic, pg.FunctionParameterMode_FUNC_PARAM_TABLE: catalog.TableColumn,
}

func addParameter(c *command.Command, r *catalog.Routine, def *pg.FunctionParameter) (err error) {
	const maxParameters = 100
	p := catalog.Parameter{Name: def.Name, Mode: cmp.Or(parameterModes[def.Mode], catalog.In)}
	if p.Type, err = routineType(c, def.ArgType); pgerr.Is(err, pgerr.UndefinedObject) {
		return pgerr.New(pgerr.UndefinedObject, "type %s does not exist", strings.Join(syntax.Strings(def.ArgType.Names), "."))
	}
	earlier, passed := r.Arguments(), p.IsInput() || r.Kind == catalog.Procedure
	switch {
	case err != nil:
		return err
	case len(earlier) == maxParameters && passed:
		return pgerr.New(pgerr.TooManyArguments, "functions cannot have more than %d arguments", maxParameters)
	case def.ArgType.Setof:
		return errFunction("%ss cannot accept set arguments", r.Kind)
	case passed && len(earlier) > 0 && earlier[len(earlier)-1].Mode == catalog.Variadic && !p.IsInput():
		return errFunction("VARIADIC parameter must be the last parameter")
	case passed && len(earlier) > 0 && earlier[len(earlier)-1].Mode == catalog.Variadic:
		return errFunction("VARIADIC parameter must be the last input parameter")
	case p.Mode == catalog.Variadic && p.Type.Elem == nil && !p.Type.Is(types.AnyArray) && !p.Type.Is(types.AnyCompatibleArray):
		return errFunction("VARIADIC parameter must be an array")
	case p.Name != "" && slices.ContainsFunc(r.Params, func(o catalog.Parameter) bool {
		return o.Name == p.Name && (o.IsInput() && p.IsInput() || o.IsOutput() && p.IsOutput())
	}):
		return errFunction(`parameter name "%s" used more than once`, p.Name)
	case def.Defexpr != nil && !p.IsInput():
		return errFunction("only input parameters can have default values")
	case def.Defexpr != nil:
		p.Default, err = parameterDefault(c, def.Defexpr, p.Type)
	case passed && countDefaults(r) > 0 && !p.IsInput():
		return errFunction("procedure OUT parameters cannot appear after one with a default value")
	case passed && countDefaults(r) > 0:
		return errFunction("input parameters after one with a default value must also have defaults")
	}
	r.Params = append(r.Params, p)
	return err
}

func countDefaults(r *catalog.Routine) int {
	return len(slices.DeleteFunc(r.Arguments(), func(p catalog.Parameter) bool { return p.Default == nil }))
}

func parameterDefault(c *command.Command, node *pg.Node, t types.Type) (*catalog.Expression, error) {
	e, err := c.Binder().Expression(node, nil, "DEFAULT expressions")
	switch {
	case err != nil || t.Polymorphic():
	case !binder.Assignable(e.Type, t):
		err = pgerr.New(pgerr.DatatypeMismatch, "argument of DEFAULT must be type %s, not type %s", t, e.Type.Plain())
	default:
		e, err = c.Binder().Convert(e, t)
	}
	if err != nil {
		return nil, err
	}
	return expressions.Store(c, e)
}

// ReadResult sets a routine's result from RETURNS, which may be nil, and from its output parameters.
func ReadResult(c *command.Command, r *catalog.Routine, name *pg.TypeName) (err error) {
	implied, outputs := types.Record, r.Outputs()
	switch {
	case outputs == nil && name == nil && r.Kind == catalog.Function:
		return errFunction("function result type must be specified")
	case outputs == nil:
		implied = types.Void
	case !r.ReturnsOutputRow():
		implied = outputs[0].Type
	}
	r.Result = implied
	if name == nil {
		return nil
	}
	if r.Result, err = routineType(c, name); err == nil && outputs != nil && r.Result.ID() != implied.ID() {
		err = errFunction("function result type must be %s because of OUT parameters", implied)
	}
	if r.ReturnsSet = name.Setof; r.ReturnsSet {
		r.Rows = defaultRows
	}
	return err
}

func checkPseudoTypes(r *catalog.Routine) error {
	for _, out := range append(r.Outputs(), types.Field{Type: r.Result}) {
		if out.Type.Polymorphic() && !typing.Deducible(out.Type, r.Signature()) {
			return errFunction("cannot determine result data type").
				WithDetail("A result of type %s requires at least one input of its family.", out.Type)
		}
	}
	inSQL := r.Language == catalog.LanguageSQL
	if inSQL && (r.Result.Is(types.Trigger) || r.Result.Is(types.EventTrigger)) {
		return errFunction("SQL functions cannot return type %s", r.Result)
	}
	for _, t := range r.Signature() {
		switch odd := t.Is(types.Any) || t.Is(types.Void) || t.Is(types.Trigger) || t.Is(types.EventTrigger) || t.Is(types.Unknown); {
		case inSQL && (odd || t.Is(types.Record)):
			return errFunction("SQL functions cannot have arguments of type %s", t)
		case odd:
			return command.ErrFeature("PL/pgSQL functions cannot accept type %s", t)
		}
	}
	return nil
}
