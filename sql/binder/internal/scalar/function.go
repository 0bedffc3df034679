package scalar

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/routine"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/typing"
)

// argumentsOf lists a call's arguments, and after them what it orders WITHIN GROUP.
func argumentsOf(n *pg.FuncCall) []*pg.Node {
	nodes := slices.Clip(n.Args)
	for i := 0; n.AggWithinGroup && i < len(n.AggOrder); i++ {
		nodes = append(nodes, n.AggOrder[i].GetSortBy().Node)
	}
	return nodes
}

// ResolveCall binds a call's name and arguments, whatever kind of function it is.
func (b *Binder) ResolveCall(n *pg.FuncCall, s *scope.Scope) (call *expr.Expr, err error) {
	if b.Trace != nil {
		defer func() { b.Trace.Calls[n] = call }()
	}
	name, isBuiltin, err := b.Names.BuiltinName(n.Funcname)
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
	if b.stored != nil && name.Name == spellingMark.Name {
		return args[1].Spelled(expr.Spelling(args[0].Value.Word)), nil
	}
	if n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX {
		name.Name = withJSONType(name.Name, args)
	}
	call, err = b.Coercer.WithImplicitCasts(args, func(args []*expr.Expr) (*expr.Expr, error) { return b.chooseCall(n, name, isBuiltin, args, names) })
	if err != nil || b.stored != nil {
		return call, err
	}
	return spelledAs(n, call, args), nil
}

// chooseCall resolves a call whose arguments have been bound. The last of them may have names.
func (b *Binder) chooseCall(n *pg.FuncCall, name catalog.QualifiedName, isBuiltin bool, args []*expr.Expr, names []string) (_ *expr.Expr, err error) {
	if routines := b.Names.Routines(name); routines != nil {
		given := routine.CallArguments{Values: args, Names: names, Spread: n.FuncVariadic}
		if call, err := b.userCall(name, routines, isBuiltin, given); call != nil || err != nil {
			return call, err
		}
	}
	if args, err = inPlaces(name.Name, args, names); err != nil {
		return nil, err
	}
	if call, err := b.memberCall(name, isBuiltin, args); call != nil || err != nil {
		return call, err
	}
	if len(args) == 1 && (!isBuiltin || b.Names.Overloads(name.Name) == nil) { // a field's name, or a type's
		if found := b.Names.Stored.Fields(args[0].Type, name.Name); len(found) > 0 && name.Schema == "" {
			return b.field(args[0], found[0].Index), nil
		}
		if t, found := b.Names.UserType(name); found && !t.IsRow() && typing.Castable(args[0].Type, t, builtin.Explicit) {
			return b.Coercer.Cast(args[0], t)
		}
	}
	if !isBuiltin {
		return nil, coerce.ErrNoFunction(name.String(), args)
	}
	if n.FuncVariadic {
		return b.Coercer.VariadicCall(name.Name, args)
	}
	return b.Coercer.Call(name.Name, args...)
}

func (b *Binder) functionCall(n *pg.FuncCall, s *scope.Scope) (*expr.Expr, error) {
	if n.Over != nil || IsHypothetical(n) || b.isAggregate(n, s) {
		return b.Aggregates.Call(n, s)
	}
	call, err := b.PlainCall(n, s)
	if err != nil {
		return nil, err
	}
	if call.Op == expr.Call && call.Func.Populates && call.Type.Fields == nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "could not determine row type for result of %s", call.Func.Name)
	}
	if !ReturnsSet(call) {
		return b.Coercer.CheckedCall(call, call)
	}
	if s.Allows&scope.AllowSetFunctions == 0 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", s.Clause)
	}
	return b.Coercer.CheckedCall(setValue(s.Level.AddSet(b.Vars, call)), call)
}

// isAggregate reports whether a call is of an aggregate. If a user's routine has its name, only a trial can tell.
func (b *Binder) isAggregate(n *pg.FuncCall, s *scope.Scope) bool {
	name, _ := syntax.DottedName(syntax.Strings(n.Funcname)) // resolving the call reports a bad name
	if n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX {
		name.Name = withJSONType(name.Name, nil)
	}
	routines := b.Names.Routines(name)
	aggregate := func(r *catalog.Routine) bool { return r.Kind == catalog.Aggregate }
	builtIn := slices.ContainsFunc(b.Names.Overloads(name.Name), func(f *builtin.Function) bool { return f.Aggregate != nil })
	switch {
	case !builtIn && !slices.ContainsFunc(routines, aggregate):
		return false
	case !slices.ContainsFunc(routines, func(r *catalog.Routine) bool { return !aggregate(r) }) &&
		(builtIn || b.Names.Overloads(name.Name) == nil):
		return true
	}
	trial := New(b.Names.Fork(), b.Coercer.Format, nil)
	trial.stored, trial.nodes, trial.depth, trial.betweens = b.stored, b.nodes, b.depth, b.betweens
	*trial.Vars = *b.Vars
	call, err := trial.ResolveCall(n, s.In(s.Clause, 0))
	b.nodes = trial.nodes
	return err != nil && builtIn || err == nil && call.Op == expr.Call && call.Func.Aggregate != nil
}

// ReturnsSet reports whether e is the call of a set-returning function.
func ReturnsSet(e *expr.Expr) bool { return e.Op == expr.Call && e.Func.Table != nil }

// PlainCall binds a call that is not of an aggregate.
func (b *Binder) PlainCall(n *pg.FuncCall, s *scope.Scope) (*expr.Expr, error) {
	name, misplaced := strings.Join(syntax.Strings(n.Funcname), "."), ""
	if n.AggWithinGroup {
		return nil, pgerr.Unsupported("%s with WITHIN GROUP", name)
	}
	call, err := b.ResolveCall(n, s)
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

// IsHypothetical reports whether a call is of a hypothetical-set aggregate, such as rank(3) WITHIN GROUP (ORDER BY n).
func IsHypothetical(n *pg.FuncCall) bool {
	return n.AggWithinGroup && slices.Contains([]string{"rank", "dense_rank", "percent_rank", "cume_dist"}, syntax.Strings(n.Funcname)[len(n.Funcname)-1])
}
