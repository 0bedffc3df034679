package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

func signature(name string, args []*expr.Expr) string {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.Type.Plain().String()
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}

func errNoFunction(name string, args []*expr.Expr) error {
	if builtin.Absent(name) {
		return pgerr.Unsupported("function %s", name)
	}
	return pgerr.New(pgerr.UndefinedFunction, "function %s does not exist", signature(name, args)).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

func (b *Binder) overloads(name string) []*builtin.Function {
	if added := b.Added[name]; added != nil {
		return added
	}
	return builtin.Named(name)
}

// call resolves a built-in function of any kind.
func (b *Binder) call(name string, args ...*expr.Expr) (*expr.Expr, error) {
	overloads, argTypes := b.overloads(name), expr.Types(args)
	// A type's name is a cast, where no function is an exact match and none is needed.
	if t, ok := types.ByName(name); ok && len(args) == 1 && !args[0].Type.IsRow() && typing.Exactly(overloads, argTypes...) == nil {
		cast := builtin.FindCast(args[0].Type, t)
		if (cast == nil || cast.Impl == nil || cast.Name == "") && typing.Castable(args[0].Type, t, builtin.Explicit) {
			return b.cast(args[0], t)
		}
	}
	switch candidates := typing.Choose(overloads, argTypes); len(candidates) {
	case 0:
		return nil, errNoFunction(name, args)
	case 1:
		return b.apply(candidates[0], args)
	}
	return nil, errAmbiguousFunction(name, args)
}

func errAmbiguousFunction(name string, args []*expr.Expr) error {
	return pgerr.New(pgerr.AmbiguousFunction, "function %s is not unique", signature(name, args)).
		WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
}

// Call applies a built-in function to expressions whose types are known.
func Call(name string, args ...*expr.Expr) (*expr.Expr, error) {
	return new(Binder).call(name, args...)
}

// argumentsOf lists a call's arguments, and after them what it orders WITHIN GROUP.
func argumentsOf(n *pg.FuncCall) []*pg.Node {
	nodes := slices.Clip(n.Args)
	for i := 0; n.AggWithinGroup && i < len(n.AggOrder); i++ {
		nodes = append(nodes, n.AggOrder[i].GetSortBy().Node)
	}
	return nodes
}

// resolveCall binds a call's name and arguments, whatever kind of function it is.
func (b *Binder) resolveCall(n *pg.FuncCall, s *scope) (call *expr.Expr, err error) {
	if b.trace != nil {
		defer func() { b.trace.Calls[n] = call }()
	}
	name, isBuiltin, err := b.builtinName(n.Funcname)
	if err != nil {
		return nil, err
	}
	if _, tests := inputTests[name.Name]; tests && isBuiltin && len(n.Args) == 2 {
		return b.inputTest(name.Name, n.Args, s)
	}
	if b.stored != nil && name.Name == storedCall {
		return b.loadStoredCall(n, s)
	}
	args, names, err := b.arguments(argumentsOf(n), s)
	if err != nil {
		return nil, err
	}
	if routines := b.routines(name); routines != nil {
		given := callArguments{values: args, names: names, spread: n.FuncVariadic}
		if call, err := b.userCall(name, routines, isBuiltin, given); call != nil || err != nil {
			return call, err
		}
	}
	if args, err = inPlaces(name.Name, args, names); err != nil {
		return nil, err
	}
	if len(args) == 1 && (!isBuiltin || b.overloads(name.Name) == nil) { // a field's name, or a type's
		if found := b.view.fields(args[0].Type, name.Name); len(found) > 0 && name.Schema == "" {
			return fieldAt(args[0], found[0].index), nil
		}
		if t, found := b.userType(name); found && !t.IsRow() && typing.Castable(args[0].Type, t, builtin.Explicit) {
			return b.cast(args[0], t)
		}
	}
	if !isBuiltin {
		return nil, errNoFunction(name.String(), args)
	}
	if n.FuncVariadic {
		return b.variadicCall(name.Name, args)
	}
	return b.call(name.Name, args...)
}

func (b *Binder) functionCall(n *pg.FuncCall, s *scope) (*expr.Expr, error) {
	if n.Over != nil {
		return b.windowCall(n, s)
	}
	name := syntax.Strings(n.Funcname)[len(n.Funcname)-1]
	if n.AggWithinGroup && slices.Contains(hypotheticalSets, name) {
		return b.hypotheticalCall(name, n, s)
	}
	if b.isAggregate(n, s) {
		return b.aggregateCall(n, s)
	}
	call, err := b.plainCall(n, s)
	if err != nil {
		return nil, err
	}
	if call.Op == expr.Call && call.Func.Populates && call.Type.Fields == nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "could not determine row type for result of %s", name)
	}
	if !returnsSet(call) {
		return checkedCall(call, call)
	}
	if s.allows&setFunctions == 0 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", s.clause)
	}
	return checkedCall(setValue(s.level.addSet(b, call)), call)
}

// isAggregate reports whether a call is of an aggregate. If a user's routine has its name, only a trial can tell.
func (b *Binder) isAggregate(n *pg.FuncCall, s *scope) bool {
	name, _ := syntax.DottedName(syntax.Strings(n.Funcname)) // resolving the call reports a bad name
	routines := b.routines(name)
	aggregate := func(r *catalog.Routine) bool { return r.Kind == catalog.Aggregate }
	builtIn := slices.ContainsFunc(b.overloads(name.Name), func(f *builtin.Function) bool { return f.Aggregate != nil })
	switch {
	case !builtIn && !slices.ContainsFunc(routines, aggregate):
		return false
	case !slices.ContainsFunc(routines, func(r *catalog.Routine) bool { return !aggregate(r) }) &&
		(builtIn || b.overloads(name.Name) == nil):
		return true
	}
	trial := *b
	trial.Params.Types, trial.Params.Lifted, trial.trace = slices.Clone(b.Params.Types), slices.Clone(b.Params.Lifted), nil
	call, err := trial.resolveCall(n, s.in(s.clause, 0))
	b.nodes = trial.nodes
	return err != nil && builtIn || err == nil && call.Op == expr.Call && call.Func.Aggregate != nil
}

func returnsSet(e *expr.Expr) bool { return e.Op == expr.Call && e.Func.Table != nil }

// plainCall binds a call that is not of an aggregate.
func (b *Binder) plainCall(n *pg.FuncCall, s *scope) (*expr.Expr, error) {
	name, misplaced := strings.Join(syntax.Strings(n.Funcname), "."), ""
	if n.AggWithinGroup {
		return nil, pgerr.Unsupported("%s with WITHIN GROUP", name)
	}
	call, err := b.resolveCall(n, s)
	switch {
	case err != nil:
		return nil, err
	case call.Op == expr.Call && call.Func.Window != nil:
		return nil, pgerr.New(pgerr.WrongObjectType, "window function %s requires an OVER clause", name)
	case n.AggStar:
		misplaced = name + "(*)"
	case n.AggDistinct:
		misplaced = "DISTINCT"
	case len(n.AggOrder) > 0:
		misplaced = "ORDER BY"
	case n.AggFilter != nil:
		misplaced = "FILTER"
	default:
		return call, nil
	}
	return nil, pgerr.New(pgerr.WrongObjectType, "%s specified, but %s is not an aggregate function", misplaced, name)
}

// addSet registers a set-returning call of the select list. One that reads another's rows runs a stage later.
func (l *level) addSet(b *Binder, call *expr.Expr) plan.SetCall {
	stage, reads := 0, expr.Columns(call)
	for i, calls := range l.sets {
		for _, other := range calls {
			if other.Call.Equal(call) && !call.Volatile() {
				return other
			}
			if len(reads.Filter(other.Vars)) > 0 {
				stage = i + 1
			}
		}
	}
	if stage == len(l.sets) {
		l.sets = append(l.sets, nil)
	}
	set := plan.SetCall{Call: call, Vars: b.setVars(call)}
	l.sets[stage] = append(l.sets[stage], set)
	return set
}

// expandSets runs the registered set-returning calls over node.
func (l *level) expandSets(node plan.Node) plan.Node {
	for _, calls := range l.sets {
		node = &plan.ProjectSet{Input: node, Calls: calls}
	}
	return node
}

// apply calls f, which matches args, casting each to the type that it declares.
func (b *Binder) apply(f *builtin.Function, args []*expr.Expr) (*expr.Expr, error) {
	bound, _ := typing.Match(f, expr.Types(args))
	call := expr.NewCall(f, slices.Clone(args)...)
	for i, arg := range args {
		want, err := bound.Actual(typing.Declared(f, i))
		if err != nil {
			return nil, err
		}
		if !want.Is(types.Any) {
			if call.Args[i], err = b.coerce(arg, want, builtin.Implicit); err != nil {
				return nil, err
			}
		}
	}
	if f.Compare != 0 || f.Aggregate != nil && f.Aggregate.Extreme != 0 {
		if err := typing.CheckComparable(call.Args[0].Type, call.Args[len(args)-1].Type); err != nil {
			return nil, err
		}
	}
	if f.Compare != 0 && f.Args[0].Is(types.Record) {
		if err := b.alignRows(call.Args); err != nil {
			return nil, err
		}
	}
	var err error
	call.Type, err = bound.Actual(f.Result)
	return call, err
}
