package binder

import (
	"cmp"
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

// candidate is a routine as one call would use it.
type candidate struct {
	*catalog.Routine
	// places has, for each argument of the call, the index of its parameter among the routine's Arguments.
	places []int
	// packs is set if the last arguments are the elements of a VARIADIC parameter.
	packs     bool
	ambiguous bool
}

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

// VariadicElement is the type of each argument that a VARIADIC parameter takes.
func VariadicElement(variadic types.Type) types.Type {
	switch {
	case variadic.Is(types.AnyArray):
		return types.AnyElement
	case variadic.Is(types.AnyCompatibleArray):
		return types.AnyCompatible
	}
	return variadic.Element()
}

// fit matches a call's arguments, of which the last may have names, with a routine's parameters. It returns the types that they need.
func fit(r *catalog.Routine, count int, names []string, spread bool) (c *candidate, wanted []types.Type) {
	params, positional := r.Arguments(), count-len(names)
	c = &candidate{Routine: r}
	variadic := !spread && len(params) > 0 && params[len(params)-1].Mode == catalog.Variadic
	for i := range count {
		place := i
		if i >= positional {
			place = slices.IndexFunc(params, func(p catalog.Parameter) bool { return p.Name == names[i-positional] })
			if place < positional || variadic {
				return nil, nil
			}
		}
		switch last := len(params) - 1; {
		case variadic && place >= last:
			c.places, c.packs, wanted = append(c.places, last), true, append(wanted, VariadicElement(params[last].Type))
		case place > last:
			return nil, nil
		default:
			c.places = append(c.places, place)
			wanted = append(wanted, params[place].Type)
		}
	}
	for place, p := range params {
		if p.Default == nil && !slices.Contains(c.places, place) {
			return nil, nil
		}
	}
	return c, wanted
}

// routineCall resolves a call among some routines and the built-in functions of its name.
// It returns nil if the call is of a built-in one, or of none.
func (b *Binder) routineCall(name catalog.QualifiedName, routines []*catalog.Routine, builtins []*builtin.Function, args []*expr.Expr, names []string, spread bool) (*expr.Expr, *catalog.Routine, error) {
	overloads, candidates := slices.Clone(builtins), map[*builtin.Function]*candidate{}
	for _, r := range routines {
		c, wanted := fit(r, len(args), names, spread)
		if c == nil {
			continue
		}
		i := slices.IndexFunc(overloads, func(f *builtin.Function) bool { return slices.EqualFunc(f.Args, wanted, types.Type.Same) })
		if i < 0 {
			f := &builtin.Function{Args: wanted, Result: types.Void}
			overloads, candidates[f] = append(overloads, f), c
		} else if rival := candidates[overloads[i]]; rival != nil && rival.Scope == r.Scope && rival.OID != r.OID {
			if rival.packs == c.packs {
				rival.ambiguous = true
			} else if rival.packs {
				candidates[overloads[i]] = c
			}
		}
	}
	// Only here can two overloads differ by a domain alone.
	argTypes := expr.Types(args)
	chosen := slices.DeleteFunc(slices.Clone(overloads), func(f *builtin.Function) bool {
		return !slices.EqualFunc(f.Args, argTypes, func(a, b types.Type) bool { return a.ID() == b.ID() })
	})
	if len(chosen) == 0 {
		slices.SortStableFunc(overloads, func(f, g *builtin.Function) int { return cmp.Compare(countDomains(f), countDomains(g)) })
		chosen = typing.Choose(overloads, argTypes)
	}
	if len(chosen) == 0 || len(chosen) == 1 && candidates[chosen[0]] == nil {
		return nil, nil, nil
	}
	c := candidates[chosen[0]]
	if len(chosen) > 1 || c.ambiguous {
		return nil, nil, errAmbiguousFunction(name.String(), args)
	}
	if b.view != nil && b.view.recording {
		b.view.routines = append(b.view.routines, catalog.ViewRoutine{Name: name.String(), OID: c.OID})
	}
	if b.view == nil || b.view.recording {
		if err := b.Resolver.CheckSchemaOf(name); err != nil {
			return nil, nil, err
		}
	}
	if c.Kind == catalog.Aggregate {
		b.need(b.Resolver.Role, c.OID, catalog.Execute)
	}
	b.Called = append(b.Called, c.OID)
	call, err := b.applyRoutine(c, chosen[0], args)
	return call, c.Routine, err
}

func countDomains(f *builtin.Function) int {
	return len(slices.DeleteFunc(slices.Clone(f.Args), func(t types.Type) bool { return !isDomain(t) }))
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
	f.Result = r.Result
	return f
}

// userCall binds a call whose name some routines have. It returns nil if the call is not of one of them.
func (b *Binder) userCall(n *pg.FuncCall, name catalog.QualifiedName, routines []*catalog.Routine, isBuiltin bool, args []*expr.Expr, names []string) (*expr.Expr, error) {
	var builtins []*builtin.Function
	if isBuiltin && len(names) == 0 && !n.FuncVariadic {
		builtins = b.overloads(name.Name)
	}
	call, r, err := b.routineCall(name, routines, builtins, args, names, n.FuncVariadic)
	switch {
	case call == nil || err != nil:
		return nil, err
	case r.Kind == catalog.Procedure && len(r.Signature()) < len(r.Params): // only CALL has a place for an output
		return nil, nil
	case r.Kind == catalog.Procedure:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is a procedure", signature(name.String(), args)).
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
	call, r, err := b.routineCall(name, b.routines(name), nil, args, names, n.FuncVariadic)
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
