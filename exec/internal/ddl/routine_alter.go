package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func namesRoutine(kind pg.ObjectType) bool {
	return kind == pg.ObjectType_OBJECT_FUNCTION || kind == pg.ObjectType_OBJECT_PROCEDURE ||
		kind == pg.ObjectType_OBJECT_ROUTINE || kind == pg.ObjectType_OBJECT_AGGREGATE
}

func spellSignature(name string, inputs []types.Type) string {
	names := make([]string, len(inputs))
	for i, t := range inputs {
		names[i] = t.String()
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}

// findRoutine finds the routine that a statement names, with or without its arguments.
func (c *command) findRoutine(said pg.ObjectType, spec *pg.ObjectWithArgs) (*catalog.Routine, error) {
	name, err := syntax.DottedName(syntax.Strings(spec.Objname))
	if err != nil {
		return nil, err
	} else if name.Schema != "" && name.Schema != "pg_temp" && c.Names().Schema(name.Schema) == nil {
		return nil, errNoSchema(name.Schema)
	}
	var inputs []types.Type
	for _, node := range spec.Objargs {
		t, err := c.routineType(node.GetTypeName())
		inputs = append(inputs, t)
		if err != nil {
			return nil, err
		}
	}
	word := strings.Replace(strings.ToLower(syntax.Keyword(said)), "routine", "function", 1)
	found := slices.DeleteFunc(c.Names().Routines(name), func(r *catalog.Routine) bool {
		return !spec.ArgsUnspecified && !slices.EqualFunc(r.Signature(), inputs, types.Type.Same) &&
			!slices.EqualFunc(r.Arguments(), inputs, func(p catalog.Parameter, t types.Type) bool { return p.Type.Same(t) })
	})
	spelled := spellSignature(name.String(), inputs)
	switch {
	case len(found) == 0 && spec.ArgsUnspecified:
		return nil, pgerr.New(pgerr.UndefinedFunction, `could not find a %s named "%s"`, word, name)
	case len(found) == 0:
		return nil, pgerr.New(pgerr.UndefinedFunction, "%s %s does not exist", word, spelled)
	case spec.ArgsUnspecified && slices.ContainsFunc(found, func(r *catalog.Routine) bool {
		return !slices.EqualFunc(r.Signature(), found[0].Signature(), types.Type.Same)
	}):
		return nil, pgerr.New(pgerr.AmbiguousFunction, `%s name "%s" is not unique`, strings.ToLower(syntax.Keyword(said)), name).
			WithHint("Specify the argument list to select the %s unambiguously.", word)
	case said == pg.ObjectType_OBJECT_AGGREGATE && found[0].Kind != catalog.Aggregate:
		return nil, errWrongType("function %s is not an aggregate", spelled)
	case said != pg.ObjectType_OBJECT_ROUTINE && (said == pg.ObjectType_OBJECT_PROCEDURE) != (found[0].Kind == catalog.Procedure):
		return nil, errWrongType("%s is not a %s", spelled, word)
	}
	return found[0], nil
}

func (c *command) lockRoutine(said pg.ObjectType, spec *pg.ObjectWithArgs, mode txn.Mode) (catalog.Object, error) {
	return c.lockFound(mode, func() (catalog.Object, error) {
		r, err := c.findRoutine(said, spec)
		if err != nil {
			return nil, err
		}
		return r, nil
	})
}

func (c *command) findRoutineToDrop(said pg.ObjectType, spec *pg.ObjectWithArgs) (catalog.Object, error) {
	object, err := c.lockRoutine(said, spec, txn.AccessExclusive)
	if err == nil && said == pg.ObjectType_OBJECT_FUNCTION && object.(*catalog.Routine).Kind == catalog.Aggregate {
		return nil, errWrongType(`"%s" is an aggregate function`, object.Head().Name).
			WithHint("Use DROP AGGREGATE to drop aggregate functions.")
	}
	return object, err
}

func (c *command) alterRoutine(stmt *pg.AlterFunctionStmt) error {
	object, err := c.lockRoutine(stmt.Objtype, stmt.Func, txn.Exclusive)
	if err != nil {
		return err
	}
	changed := *object.(*catalog.Routine)
	if changed.Kind == catalog.Aggregate {
		return errWrongType(`"%s" is an aggregate function`, changed.Name)
	}
	if err = c.readAttributes(&changed, stmt.Actions); err != nil {
		return err
	}
	return c.redefine(&changed)
}

// moveRoutine gives a routine another schema or another name.
func (c *command) moveRoutine(said pg.ObjectType, node *pg.Node, schemaName, name string) error {
	object, err := c.lockRoutine(said, node.GetObjectWithArgs(), txn.AccessExclusive)
	if err != nil {
		return err
	}
	moved := *object.(*catalog.Routine)
	moved.Name = cmp.Or(name, moved.Name)
	if schemaName != "" {
		schema, err := c.creationSchema(&pg.RangeVar{Schemaname: schemaName, Relname: moved.Name, Location: -1})
		if err != nil || schema.OID == moved.Scope {
			return err
		} else if schema.Temporary || moved.Temporary {
			return errFeature("cannot move objects into or out of temporary schemas")
		}
		moved.Scope = schema.OID
	}
	free, err := c.claimOr(moved.Scope, catalog.ClassRoutine, catalog.NameOf(&moved).Name, false, pgerr.New(pgerr.DuplicateFunction,
		`function %s already exists in schema "%s"`, spellSignature(moved.Name, moved.Signature()), c.catalog().SchemaName(&moved)))
	if free {
		c.Put(&moved)
	}
	return err
}

// createAggregate runs CREATE AGGREGATE. The options for moving and partial aggregation only make one faster, and are not kept.
func (c *command) createAggregate(stmt *pg.DefineStmt) error {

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
	r, err := c.newRoutine(catalog.Aggregate, stmt.Defnames, parameters)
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
	if steps.State, err = c.routineType(options["stype"].GetTypeName()); err != nil {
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
	steps.Transition, r.Result, err = c.stepFunction(options["sfunc"], append([]types.Type{steps.State}, r.Signature()...))
	if err == nil && !r.Result.Is(steps.State) {
		err = pgerr.New(pgerr.DatatypeMismatch, "return type of transition function %s is not %s", steps.Transition.Name, steps.State)
	}
	if err == nil && options["finalfunc"].GetTypeName() != nil {
		steps.Final, r.Result, err = c.stepFunction(options["finalfunc"], []types.Type{steps.State})
	}
	r.Steps, r.Volatility, r.Cost = steps, 'i', 1
	if err := cmp.Or(err, checkPseudoTypes(r)); err != nil {
		return err
	}
	return c.putRoutine(r, stmt.Replace)
}

// stepFunction finds a function of an aggregate, and its result type.
func (c *command) stepFunction(node *pg.Node, inputs []types.Type) (catalog.StepFunction, types.Type, error) {
	name, err := syntax.DottedName(syntax.Strings(node.GetTypeName().Names))
	if err != nil {
		return catalog.StepFunction{}, types.Void, err
	}
	routines := c.Names().Routines(name)
	if slices.ContainsFunc(inputs, types.Type.Polymorphic) { // no call can be bound yet
		for _, r := range routines {
			if slices.EqualFunc(r.Signature(), inputs, types.Type.Same) {
				return catalog.StepFunction{OID: r.OID, Name: r.Name}, r.Result, c.pin(r.OID)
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
