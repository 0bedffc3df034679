package routines

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// CreateAggregate runs CREATE AGGREGATE. The options for moving and partial aggregation only make one faster, and are not kept.
func CreateAggregate(c *command.Command, stmt *pg.DefineStmt) error {

	options := map[string]*pg.Node{}
	for _, node := range stmt.Definition {
		options[strings.TrimSuffix(node.GetDefElem().Defname, "1")] = cmp.Or(node.GetDefElem().Arg, &pg.Node{})
	}
	var parameters []*pg.Node
	switch base := options["basetype"]; {
	case !stmt.Oldstyle && stmt.Args[1].GetInteger().GetIval() >= 0:
		return pgerr.Unsupported("an ordered-set aggregate")
	case !stmt.Oldstyle:
		parameters = stmt.Args[0].GetList().GetItems()
	case base == nil:
		return errFunction("aggregate input type must be specified")
	case base.GetTypeName() != nil:
		parameters = []*pg.Node{{Node: &pg.Node_FunctionParameter{FunctionParameter: &pg.FunctionParameter{ArgType: base.GetTypeName()}}}}
	case !strings.EqualFold(base.GetString_().GetSval(), "any"):
		return pgerr.Unsupported("a quoted BASETYPE")
	}
	r, err := New(c, catalog.Aggregate, stmt.Defnames, parameters)
	switch {
	case err != nil:
		return err
	case options["stype"].GetTypeName() == nil:
		return errFunction("aggregate stype must be specified")
	case options["sfunc"].GetTypeName() == nil:
		return errFunction("aggregate sfunc must be specified")
	case options["finalfunc_extra"] != nil:
		return pgerr.Unsupported("FINALFUNC_EXTRA")
	}
	steps := &catalog.AggregateSteps{}
	if steps.State, err = routineType(c, options["stype"].GetTypeName()); err != nil {
		return err
	}
	if initial := options["initcond"]; initial != nil {
		text := initial.GetString_().GetSval() + initial.GetFloat().GetFval()
		if initial.GetInteger() != nil {
			text = fmt.Sprint(initial.GetInteger().Ival)
		}
		if _, err := steps.State.ParseText([]byte(text), c.Format()); err != nil && !steps.State.Polymorphic() {
			return err
		}
		steps.Initial = &text
	}
	steps.Transition, r.Result, err = stepFunction(c, options["sfunc"], append([]types.Type{steps.State}, r.Signature()...))
	if err == nil && !r.Result.Is(steps.State) {
		err = pgerr.New(pgerr.DatatypeMismatch, "return type of transition function %s is not %s", steps.Transition.Name, steps.State)
	}
	if err == nil && options["finalfunc"].GetTypeName() != nil {
		steps.Final, r.Result, err = stepFunction(c, options["finalfunc"], []types.Type{steps.State})
	}
	r.Steps, r.Volatility, r.Cost = steps, 'i', 1
	if given := options["parallel"]; given != nil {
		word := syntax.OptionText(&pg.DefElem{Arg: given})
		if !slices.Contains([]string{"safe", "restricted", "unsafe"}, word) {
			return command.ErrSyntax(`parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`)
		}
		r.Parallel = word[0]
	}
	if err := cmp.Or(err, checkPseudoTypes(r)); err != nil {
		return err
	}
	return Put(c, r, stmt.Replace)
}

// stepFunction finds a function of an aggregate, and its result type.
func stepFunction(c *command.Command, node *pg.Node, inputs []types.Type) (catalog.StepFunction, types.Type, error) {
	name, err := syntax.DottedName(syntax.Strings(node.GetTypeName().Names))
	if err != nil {
		return catalog.StepFunction{}, types.Void, err
	}
	routines := c.Names().Routines(name)
	if slices.ContainsFunc(inputs, types.Type.Polymorphic) { // no call can be bound yet
		for _, r := range routines {
			if slices.EqualFunc(r.Signature(), inputs, types.Type.Same) {
				return catalog.StepFunction{OID: r.OID, Name: r.Name}, r.Result, c.Pin(r.OID)
			}
		}
		for _, f := range builtin.Named(name.Name) {
			if slices.EqualFunc(f.Args, inputs, types.Type.Is) {
				return catalog.StepFunction{Name: f.Name}, f.Result, nil
			}
		}
		return catalog.StepFunction{}, types.Void, pgerr.New(pgerr.UndefinedFunction,
			"function %s does not exist", spellSignature(name.String(), inputs))
	}
	call, _, err := c.Binder().Step(name, routines, inputs)
	if err != nil {
		return catalog.StepFunction{}, types.Void, err
	}
	return catalog.StepFunction{OID: call.Func.Routine, Name: name.Name}, call.Type, nil
}
