package binder

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
	"github.com/tributarydb/tributary/sql/vector"
)

// routines lists the users' routines that a name may mean. Within a view, they are those that it first meant.
func (b *Binder) routines(name catalog.QualifiedName) (found []*catalog.Routine) {
	if b.Resolver.Catalog == nil {
		return nil
	}
	if b.view == nil || b.view.recording {
		return b.Resolver.Routines(name)
	}
	for _, known := range b.view.routines {
		if known.Name == name.String() {
			found = append(found, catalog.Get[*catalog.Routine](b.Resolver.Catalog, known.OID))
		}
	}
	return found
}

// applyRoutine makes a call that has one argument for each parameter, in order.
func (b *Binder) applyRoutine(c *candidate, shape *builtin.Function, args []*expr.Expr) (*expr.Expr, error) {
	params, args, written := c.Arguments(), slices.Clone(args), slices.Max(append([]int{-1}, c.places...))+1
	for place, p := range params {
		if slices.Contains(c.places, place) {
			continue
		}
		value, err := Load(p.Default, nil)
		if err != nil {
			return nil, err
		}
		args = append(args, value)
		shape.Args = append(shape.Args, p.Type)
		c.places = append(c.places, place)
	}
	bound, ok := typing.Match(shape, expr.Types(args))
	if !ok {
		return nil, pgerr.New(pgerr.DatatypeMismatch, `arguments declared "anyelement" are not all alike`)
	}
	given, err := b.apply(shape, args)
	if err != nil {
		return nil, err
	}
	call := expr.NewCall(b.functionFor(c.Routine), make([]*expr.Expr, len(params))...)
	call.Func.Omitted = len(params) - written
	for i, arg := range given.Args {
		switch place := c.places[i]; {
		case !c.packs || place < len(params)-1:
			call.Args[place] = arg
		case call.Args[place] != nil:
			call.Args[place].Args = append(call.Args[place].Args, arg)
		default:
			array, err := bound.Actual(params[place].Type)
			if err != nil {
				return nil, err
			}
			call.Args[place] = expr.New(expr.Array, array, arg)
		}
	}
	if call.Type, err = resultOf(c.Routine, bound); err == nil && c.Kind == catalog.Aggregate {
		err = b.defineAggregate(call, c.Routine, bound)
	}
	return call, err
}

func resultOf(r *catalog.Routine, bound typing.Bindings) (_ types.Type, err error) {
	if !r.ReturnsOutputRow() {
		return bound.Actual(r.Result)
	}
	fields := r.Outputs()
	for i := 0; i < len(fields) && err == nil; i++ {
		fields[i].Type, err = bound.Actual(fields[i].Type)
	}
	return types.RecordOf(fields), err
}

// volatilityOf returns what a routine was declared to be.
func volatilityOf(r *catalog.Routine) builtin.Volatility {
	return builtin.Volatility(strings.IndexByte("isv", r.Volatility))
}

// functionFor never gives a routine the name of a built-in function, since those are told apart by name.
func (b *Binder) functionFor(r *catalog.Routine) *builtin.Function {
	name := r.Name
	if b.overloads(name) != nil {
		name = b.Resolver.SchemaName(r) + "." + name
	}
	f := builtin.UserFunction(r.OID, name, volatilityOf(r), r.ReturnsSet)
	for _, p := range r.Arguments() {
		f.Args = append(f.Args, p.Type)
	}
	f.Result, f.Cost = r.Result, r.Cost
	return f
}

// userCall binds a call whose name some routines have. It returns nil if the call is not of one of them.
func (b *Binder) userCall(name catalog.QualifiedName, routines []*catalog.Routine, isBuiltin bool, given callArguments) (*expr.Expr, error) {
	var builtins []*builtin.Function
	if isBuiltin && len(given.names) == 0 && !given.spread {
		builtins = b.overloads(name.Name)
	}
	call, r, err := b.routineCall(name, routines, builtins, given)
	switch {
	case call == nil || err != nil:
		return nil, err
	case r.Kind == catalog.Procedure && len(r.Signature()) < len(r.Params): // only CALL has a place for an output
		return nil, nil
	case r.Kind == catalog.Procedure:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is a procedure", signature(name.String(), given.values)).
			WithHint("To call a procedure, use CALL.")
	case b.inlines:
		return b.inline(call), nil
	}
	return call, nil
}

// Procedure binds the call of a CALL statement. Its type is a row of the output parameters, or void.
func (b *Binder) Procedure(n *pg.FuncCall) (*expr.Expr, error) {
	name, _, err := b.builtinName(n.Funcname)
	if err != nil {
		return nil, err
	}
	args, names, err := b.arguments(n.Args, (&scope{}).in("CALL argument", 0))
	if err != nil {
		return nil, err
	}
	call, r, err := b.routineCall(name, b.routines(name), nil, callArguments{values: args, names: names, spread: n.FuncVariadic})
	switch spelled := signature(name.String(), args); {
	case err != nil:
		return nil, at(err, n.Location)
	case call == nil && len(typing.Choose(b.overloads(name.Name), expr.Types(args))) == 0:
		return nil, pgerr.New(pgerr.UndefinedFunction, "procedure %s does not exist", spelled).At(n.Location).
			WithHint("No procedure matches the given name and argument types. You might need to add explicit type casts.")
	case call == nil || r.Kind != catalog.Procedure:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is not a procedure", spelled).
			WithHint("To call a function, use SELECT.").At(n.Location)
	}
	return call, nil
}

// OutputsOf lists the columns that the call of a procedure returns.
func OutputsOf(call *expr.Expr) (columns []plan.Output) {
	for _, field := range call.Type.Fields {
		columns = append(columns, plan.Output{Var: expr.Var{Type: field.Type}, Name: field.Name})
	}
	return columns
}

// outputName is the name of the one output parameter of the user's function that e calls, or "".
func (b *Binder) outputName(e *expr.Expr) string {
	if e.Op != expr.Call || e.Func.Routine == 0 {
		return ""
	}
	params := catalog.Get[*catalog.Routine](b.Resolver.Catalog, e.Func.Routine).Params
	if i := slices.IndexFunc(params, catalog.Parameter.IsOutput); i >= 0 {
		return params[i].Name
	}
	return ""
}

// storedCall is what a stored expression calls in place of a user's function. Its arguments are the function's
// OID, name, volatility and Omitted, a NULL of the result's type, and then the function's own.
const storedCall = "$call"

func spellStoredCall(p expr.Printer, call *expr.Expr) string {
	f := call.Func
	return fmt.Sprintf("%s(%s)", quote.QuoteIdent(storedCall), p.List(append([]*expr.Expr{
		expr.NewConst(vector.StringValue(fmt.Sprint(f.Routine)), types.Unknown), expr.NewConst(vector.StringValue(f.Name), types.Unknown),
		expr.NewConst(vector.IntValue(int64(f.Volatility)), types.Int4), expr.NewConst(vector.IntValue(int64(f.Omitted)), types.Int4),
		expr.New(expr.Coalesce, call.Type, expr.NewNull(call.Type.Base())),
	}, call.Args...), ", "))
}

func (b *Binder) loadStoredCall(n *pg.FuncCall, s *scope) (*expr.Expr, error) {
	args, err := b.exprs(n.Args, s)
	if err != nil {
		return nil, err
	}
	oid, err := strconv.ParseUint(args[0].Value.Text(), 10, 32)
	f := builtin.UserFunction(types.OID(oid), args[1].Value.Text(), builtin.Volatility(args[2].Value.Word), false)
	f.Omitted, f.Result, f.Args = int(args[3].Value.Word), args[4].Type, expr.Types(args[5:])
	return expr.NewCall(f, args[5:]...), err
}
