package routine

import (
	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
	"github.com/tributarydb/tributary/sql/vector"
)

// Step binds a function of an aggregate, whose arguments are the parameters of the result. It also reports whether it is strict.
func (b *Binder) Step(name catalog.QualifiedName, routines []*catalog.Routine, inputs []types.Type) (call *expr.Expr, strict bool, err error) {
	args := make([]*expr.Expr, len(inputs))
	for i, t := range inputs {
		args[i] = &expr.Expr{Op: expr.Param, Index: i, Type: t, Location: -1}
	}
	call, r, err := b.RoutineCall(name, routines, nil, CallArguments{Values: args, Spread: true})
	if call == nil && err == nil {
		call, err = b.Coercer.Call(name.Name, args...)
	}
	switch {
	case err != nil:
		return nil, false, err
	case call.Op != expr.Call || call.Func.Impl == nil || r != nil && r.Kind != catalog.Function:
		return nil, false, pgerr.New(pgerr.DatatypeMismatch, "function %s does not return one value", coerce.Signature(name.String(), args))
	}
	return call, !call.Func.CalledOnNull || r != nil && r.Strict, nil
}

func (b *Binder) storedStep(f catalog.StepFunction, inputs ...types.Type) (*expr.Expr, bool, error) {
	var routines []*catalog.Routine
	if f.OID != 0 {
		routines = append(routines, catalog.Get[*catalog.Routine](b.Names.Resolver.Catalog, f.OID))
	}
	// The function is known by its OID, so this call is no part of any view that is being defined.
	names := resolve.New(b.Names.Resolver, b.Names.Added)
	own := &Binder{Names: names, Coercer: &coerce.Coercer{Names: names, Format: b.Coercer.Format, Load: b.Coercer.Load}}
	return own.Step(catalog.QualifiedName{Name: f.Name}, routines, inputs)
}

// defineAggregate gives the call of a user's aggregate its implementation.
func (b *Binder) defineAggregate(call *expr.Expr, r *catalog.Routine, bound typing.Bindings) error {
	state, err := bound.Actual(r.Steps.State)
	if err != nil {
		return err
	}
	step, strict, err := b.storedStep(r.Steps.Transition, append([]types.Type{state}, expr.Types(call.Args)...)...)
	finish, initial := &expr.Expr{Op: expr.Param, Type: state}, vector.Null
	if err == nil && r.Steps.Final.Name != "" {
		finish, _, err = b.storedStep(r.Steps.Final, state)
	}
	if err == nil && r.Steps.Initial != nil {
		initial, err = state.ParseText([]byte(*r.Steps.Initial), b.Coercer.Format)
	}
	call.Func.Impl, call.Func.Aggregate = nil, &builtin.Aggregate{New: func(site *builtin.Site) builtin.Accumulator {
		return builtin.Fold{
			Initial: initial, Strict: strict, Step: eval.Function(site.Session, step), Finish: eval.Function(site.Session, finish),
		}.Accumulator()
	}}
	return err
}
