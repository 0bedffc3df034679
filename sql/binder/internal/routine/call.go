package routine

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// applyRoutine makes a call that has one argument for each parameter, in order.
func (b *Binder) applyRoutine(c *candidate, shape *builtin.Function, args []*expr.Expr) (*expr.Expr, error) {
	params, args, written := c.Arguments(), slices.Clone(args), slices.Max(append([]int{-1}, c.places...))+1
	for place, p := range params {
		if slices.Contains(c.places, place) {
			continue
		}
		value, err := b.Coercer.Load(p.Default, nil)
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
	given, err := b.Coercer.Apply(shape, args)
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
	if call.Type, err = resultOf(c.Routine, bound); err == nil {
		err = b.Coercer.CollateRoutineCall(call)
	}
	if err == nil && c.Kind == catalog.Aggregate {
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

// VolatilityOf returns what a routine was declared to be.
func VolatilityOf(r *catalog.Routine) builtin.Volatility {
	return builtin.Volatility(strings.IndexByte("isv", r.Volatility))
}

// functionFor never gives a routine the name of a built-in function, since those are told apart by name.
func (b *Binder) functionFor(r *catalog.Routine) *builtin.Function {
	name := r.Name
	if b.Names.Overloads(name) != nil {
		name = b.Names.Resolver.SchemaName(r) + "." + name
	}
	f := builtin.UserFunction(r.OID, name, VolatilityOf(r), r.ReturnsSet)
	for _, p := range r.Arguments() {
		f.Args = append(f.Args, p.Type)
	}
	f.Result, f.Cost = r.Result, r.Cost
	return f
}

// OutputName is the name of the one output parameter of the user's function that e calls, or "".
func (b *Binder) OutputName(e *expr.Expr) string {
	if e.Op != expr.Call || e.Func.Routine == 0 {
		return ""
	}
	params := catalog.Get[*catalog.Routine](b.Names.Resolver.Catalog, e.Func.Routine).Params
	if i := slices.IndexFunc(params, catalog.Parameter.IsOutput); i >= 0 {
		return params[i].Name
	}
	return ""
}
