// Package operators defines users' operators and casts. Each is another way to write the call of a function.
package operators

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
	"github.com/tributarydb/tributary/txn"
)

func errFunction(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...)
}

func readType(c *command.Command, name *pg.TypeName) (types.Type, error) {
	t, err := c.Binder().Type(name)
	if err != nil {
		return t, err
	}
	return t.Plain(), c.PinTypes(t)
}

// function is what an operator or a cast needs to know of the one that it calls.
type function struct {
	catalog.StepFunction
	args   []types.Type
	result types.Type
}

// findFunction finds a built-in function or a user's by its name and its arguments.
func findFunction(c *command.Command, spec *pg.ObjectWithArgs) (function, error) {
	var args []types.Type
	for _, node := range spec.Objargs {
		t, err := readType(c, node.GetTypeName())
		if err != nil {
			return function{}, err
		}
		args = append(args, t)
	}
	name := strings.TrimPrefix(strings.Join(syntax.Strings(spec.Objname), "."), "pg_catalog.")
	if f := typing.Exactly(builtin.Named(name), args...); f != nil && f.Impl != nil {
		return function{catalog.StepFunction{Name: name}, f.Args, f.Result}, nil
	}
	object, err := routines.Lock(c.Needing(catalog.Execute), pg.ObjectType_OBJECT_FUNCTION, spec, txn.AccessShare)
	if err != nil {
		return function{}, err
	}
	r := object.(*catalog.Routine)
	if r.Kind != catalog.Function || r.ReturnsSet {
		return function{}, pgerr.Unsupported("an aggregate or a set-returning function in an operator or a cast")
	}
	return function{catalog.StepFunction{OID: r.OID}, r.Signature(), r.Result}, nil
}

// nameOption reads an option whose value is a dotted name, which the grammar may take for a type's.
func nameOption(option *pg.DefElem) []*pg.Node {
	arg := option.GetArg()
	if arg.GetString_() != nil {
		return []*pg.Node{arg}
	}
	return append(slices.Clone(arg.GetList().GetItems()), arg.GetTypeName().GetNames()...)
}

// Create runs CREATE OPERATOR.
func Create(c *command.Command, stmt *pg.DefineStmt) error {
	schema, name, err := c.SchemaFor(stmt.Defnames)
	if err != nil {
		return err
	}
	o, options := &catalog.Operator{Header: c.NewHeader(schema, name)}, map[string]*pg.DefElem{}
	for _, node := range stmt.Definition {
		option := node.GetDefElem()
		options[option.Defname] = option
		if !slices.Contains(strings.Fields("leftarg rightarg function procedure commutator negator restrict join hashes merges"), option.Defname) {
			c.Warn(pgerr.SyntaxError, `operator attribute "%s" not recognized`, option.Defname)
		}
	}
	spec := &pg.ObjectWithArgs{Objname: nameOption(cmp.Or(options["function"], options["procedure"]))}
	for _, side := range []string{"leftarg", "rightarg"} {
		if t := options[side].GetArg(); t.GetTypeName() != nil {
			spec.Objargs = append(spec.Objargs, t)
		}
	}
	switch {
	case len(spec.Objname) == 0:
		return errFunction("operator function must be specified")
	case spec.Objargs == nil:
		return errFunction("operator argument types must be specified")
	case options["rightarg"].GetArg().GetTypeName() == nil:
		return pgerr.New(pgerr.InvalidFunctionDefinition, "operator right argument type must be specified").WithDetail("Postfix operators are not supported.")
	}
	f, err := findFunction(c, spec)
	if err != nil {
		return err
	}
	o.Function, o.Args, o.Result = f.StepFunction, f.args, f.result
	if err := readHints(o, options); err != nil {
		return err
	}
	free, err := c.ClaimOr(schema.OID, catalog.ClassOperator, catalog.NameOf(o).Name, false, pgerr.New(pgerr.DuplicateFunction, "operator %s already exists", name))
	if free {
		c.Put(o)
	}
	return err
}

// readHints reads the options that only PostgreSQL's planner acts on.
func readHints(o *catalog.Operator, options map[string]*pg.DefElem) error {
	for option, related := range map[string]*string{"commutator": &o.Commutator, "negator": &o.Negator} {
		if parts := syntax.Strings(nameOption(options[option])); len(parts) > 0 {
			*related = parts[len(parts)-1]
		}
	}
	for option, flag := range map[string]*bool{"hashes": &o.Hashes, "merges": &o.Merges} {
		if given := options[option]; given != nil {
			*flag, _ = types.ParseBool(cmp.Or(syntax.OptionText(given), "true"))
		}
	}
	switch {
	case o.Commutator != "" && len(o.Args) == 1:
		return errFunction("only binary operators can have commutators")
	case o.Negator != "" && !o.Result.Is(types.Bool):
		return errFunction("only boolean operators can have negators")
	}
	return nil
}

// Lock finds a user's operator.
func Lock(c *command.Command, spec *pg.ObjectWithArgs, mode txn.Mode) (catalog.Object, error) {
	name, err := syntax.DottedName(syntax.Strings(spec.Objname))
	if err != nil {
		return nil, err
	}
	wanted, words := &catalog.Operator{Header: catalog.Header{Name: name.Name}}, []string{}
	for _, node := range spec.Objargs {
		if node.GetTypeName() != nil { // or else it is NONE
			t, err := readType(c, node.GetTypeName())
			if err != nil {
				return nil, err
			}
			wanted.Args, words = append(wanted.Args, t), append(words, t.String())
		}
	}
	return c.LockFound(mode, func() (catalog.Object, error) {
		for _, o := range c.Names().Operators(name) {
			if catalog.NameOf(o).Name == catalog.NameOf(wanted).Name {
				return o, c.Names().CheckSchemaOf(name)
			}
		}
		spelled := slices.Insert(slices.Clone(words), max(len(words)-1, 0), name.String())
		return nil, pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", strings.Join(spelled, " "))
	})
}
