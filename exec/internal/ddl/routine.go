package ddl

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
	"github.com/tributarydb/tributary/txn"
)

func errFunction(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...)
}

func createRoutineTag(stmt *pg.CreateFunctionStmt) string {
	if stmt.IsProcedure {
		return "CREATE PROCEDURE"
	}
	return "CREATE FUNCTION"
}

// newRoutine starts a routine in the schema that its name says.
func (c *command) newRoutine(kind catalog.RoutineKind, nameParts, parameters []*pg.Node) (*catalog.Routine, error) {
	name, err := syntax.DottedName(syntax.Strings(nameParts))
	if err != nil {
		return nil, err
	}
	schema, err := c.creationSchema(&pg.RangeVar{Catalogname: name.Database, Schemaname: name.Schema, Relname: name.Name, Location: -1})
	if err != nil {
		return nil, err
	}
	r := &catalog.Routine{Header: c.newHeader(schema, name.Name), Kind: kind, Result: types.Void, Volatility: 'v', Parallel: 'u', Cost: 100}
	return r, each(parameters, func(node *pg.Node) error { return c.addParameter(r, node.GetFunctionParameter()) })
}

// routineType reads the type of a parameter or a result, which has no modifier.
func (c *command) routineType(name *pg.TypeName) (t types.Type, err error) {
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
	return t.Plain(), c.pinTypes(t)
}

var parameterModes = map[pg.FunctionParameterMode]catalog.Mode{
	pg.FunctionParameterMode_FUNC_PARAM_OUT: catalog.Out, pg.FunctionParameterMode_FUNC_PARAM_INOUT: catalog.InOut,
	pg.FunctionParameterMode_FUNC_PARAM_VARIADIC: catalog.Variadic, pg.FunctionParameterMode_FUNC_PARAM_TABLE: catalog.TableColumn,
}

func (c *command) addParameter(r *catalog.Routine, def *pg.FunctionParameter) (err error) {
	const maxParameters = 100
	p := catalog.Parameter{Name: def.Name, Mode: cmp.Or(parameterModes[def.Mode], catalog.In)}
	if p.Type, err = c.routineType(def.ArgType); pgerr.Is(err, pgerr.UndefinedObject) {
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
		p.Default, err = c.parameterDefault(def.Defexpr, p.Type)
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

func (c *command) parameterDefault(node *pg.Node, t types.Type) (*catalog.Expression, error) {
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
	return c.store(e)
}

func (c *command) createRoutine(statement parser.Statement) error {
	stmt, kind := statement.Node.GetCreateFunctionStmt(), catalog.Function
	if stmt.IsProcedure {
		kind = catalog.Procedure
	}
	r, err := c.newRoutine(kind, stmt.Funcname, stmt.Parameters)
	if err == nil {
		err = c.readResult(r, stmt.ReturnType)
	}
	if err == nil {
		err = c.readAttributes(r, stmt.Options)
	}
	if err != nil {
		return err
	}
	switch r.Standard = stmt.SqlBody != nil; {
	case r.Language == "" && !r.Standard:
		return errFunction("no language specified")
	case syntax.HasOption(stmt.Options, "as") && r.Standard:
		return errFunction("duplicate function body specified")
	case !syntax.HasOption(stmt.Options, "as") && !r.Standard:
		return errFunction("no function body specified")
	case r.Standard && r.Language == catalog.LanguagePLpgSQL:
		return errFunction("inline SQL function body only valid for language SQL")
	case r.Standard && r.Polymorphic():
		return errFunction("SQL function with unquoted function body cannot have polymorphic arguments")
	case r.Standard:
		r.Language = catalog.LanguageSQL
		err = c.readStandardBody(r, statement.Text)
	}
	if err := cmp.Or(err, checkPseudoTypes(r)); err != nil {
		return err
	}
	if err := c.putRoutine(r, stmt.Replace); err != nil {
		return err
	}
	return c.checkBody(r)
}

func (c *command) readResult(r *catalog.Routine, name *pg.TypeName) (err error) {
	implied, outputs := types.Record, r.Outputs()
	switch {
	case outputs == nil && name == nil && r.Kind == catalog.Function:
		return errFunction("function result type must be specified")
	case outputs == nil:
		implied = types.Void
	case !r.ReturnsOutputRow():
		implied = outputs[0].Type
	}
	if r.Result = implied; name == nil {
		return nil
	}
	if r.Result, err = c.routineType(name); err == nil && outputs != nil && r.Result.ID() != implied.ID() {
		err = errFunction("function result type must be %s because of OUT parameters", implied)
	}
	if r.ReturnsSet = name.Setof; r.ReturnsSet {
		r.Rows = 1000
	}
	return err
}

func checkPseudoTypes(r *catalog.Routine) error {

	for _, out := range append(r.Outputs(), types.Field{Type: r.Result}) {
		if out.Type.Polymorphic() && !typing.Deducible(out.Type, r.Signature()) {
			return errFunction("cannot determine result data type").WithDetail("A result of type %s requires at least one input of its family.", out.Type)
		}
	}
	inSQL := r.Language == catalog.LanguageSQL
	if inSQL && r.Result.Is(types.Trigger) {
		return errFunction("SQL functions cannot return type trigger")
	}
	for _, t := range r.Signature() {
		switch odd := t.Is(types.Any) || t.Is(types.Void) || t.Is(types.Trigger) || t.Is(types.Unknown); {
		case inSQL && (odd || t.Is(types.Record)):
			return errFunction("SQL functions cannot have arguments of type %s", t)
		case odd:
			return errFeature("PL/pgSQL functions cannot accept type %s", t)
		}
	}
	return nil
}

func readLanguage(name string) (string, error) {
	switch name {
	case catalog.LanguageSQL, catalog.LanguagePLpgSQL:
		return name, nil
	case "c", "internal":
		return "", pgerr.Unsupported(`language "%s"`, name)
	}
	return "", pgerr.New(pgerr.UndefinedObject, `language "%s" does not exist`, name)
}

func (c *command) readAttributes(r *catalog.Routine, options []*pg.Node) error {
	for i, node := range options {
		option := node.GetDefElem()
		switch name := option.Defname; {
		case name != "set" && syntax.HasOption(options[:i], name):
			return errSyntax("conflicting or redundant options").At(option.Location)
		case r.Kind == catalog.Procedure && !slices.Contains([]string{"as", "language", "security", "set"}, name):
			return errFunction("invalid attribute in procedure definition").At(option.Location)
		}
		if err := c.readAttribute(r, option); err != nil {
			return err
		}
	}
	return nil
}

func (c *command) readAttribute(r *catalog.Routine, option *pg.DefElem) (err error) {
	word, flag := option.Arg.GetString_().GetSval(), option.Arg.GetBoolean().GetBoolval()
	switch option.Defname {
	case "as":
		r.Body = option.Arg.GetList().Items[0].GetString_().Sval
	case "language":
		r.Language, err = readLanguage(word)
	case "volatility":
		r.Volatility = word[0]
	case "strict":
		r.Strict = flag
	case "security":
		r.SecurityDefiner = flag
	case "leakproof":
		if r.Leakproof = flag; flag && !c.Names().IsSuperuser() {
			return errDenied("only superuser can define a leakproof function")
		}
	case "parallel":
		if r.Parallel = word[0]; !slices.Contains([]string{"safe", "restricted", "unsafe"}, word) {
			return errSyntax(`parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`)
		}
	case "cost", "rows":
		n, _ := strconv.ParseFloat(cmp.Or(option.Arg.GetFloat().GetFval(), fmt.Sprint(option.Arg.GetInteger().GetIval())), 32)
		switch {
		case n <= 0 || math.IsInf(n, 0):
			return errParameter("%s must be positive", strings.ToUpper(option.Defname))
		case option.Defname == "cost":
			r.Cost = float32(n)
		case !r.ReturnsSet:
			return errParameter("ROWS is not applicable when function does not return a set")
		default:
			r.Rows = float32(n)
		}
	case "set":
		return c.readSetting(r, option.Arg.GetVariableSetStmt())
	default:
		return pgerr.Unsupported("%s in a routine's definition", strings.ToUpper(option.Defname))
	}
	return err
}

func (c *command) readSetting(r *catalog.Routine, stmt *pg.VariableSetStmt) error {
	kept := slices.DeleteFunc(slices.Clone(r.Settings), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return strings.EqualFold(name, stmt.Name) || stmt.Kind == pg.VariableSetKind_VAR_RESET_ALL
	})
	if stmt.Kind == pg.VariableSetKind_VAR_SET_VALUE || stmt.Kind == pg.VariableSetKind_VAR_SET_CURRENT {
		value, err := c.SettingValue(stmt)
		name := stmt.Name
		if definition, known := settings.Lookup(name); known {
			name = definition.Name
		}
		if kept = append(kept, name+"="+value); err != nil {
			return err
		}
	}
	r.Settings = append([]string(nil), kept...)
	return nil
}

// putRoutine adds a routine, or with replace has it take the place of the one with its signature.
func (c *command) putRoutine(r *catalog.Routine, replace bool) error {
	name := catalog.NameOf(r).Name
	free, err := c.claim(r.Scope, catalog.ClassRoutine, name)
	if err == nil && !free {
		taken := pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, r.Name)
		if !replace {
			return taken
		}
		old, err := lockNamed[*catalog.Routine](c, r.Scope, name, txn.Exclusive, errConcurrentChange)
		if err != nil {
			return err
		}
		if refusal := checkRedefinition(old, r); refusal != nil {
			return refusal.WithHint("Use DROP %s %s first.", strings.ToUpper(old.Kind.String()), c.Names().RoutineSignature(old))
		}
		r.Header = old.Header
	}
	if err != nil {
		return err
	}
	return c.redefine(r)
}

// redefine stores a routine. One that an index or a partition key computes must still be possible to inline.
func (c *command) redefine(r *catalog.Routine) error {
	c.Put(r)
	return each(catalog.Referrers[catalog.Object](c.catalog(), r.OID), func(user catalog.Object) error {
		oid := user.Head().OID
		if index, ok := user.(*catalog.Index); ok {
			oid = index.Table
		} else if user.Class() != catalog.ClassTable {
			return nil
		}
		table, err := c.Binder().Relations.Relation(oid)
		if err != nil {
			return err
		}
		keys := slices.Clone(table.KeyExprs)
		for _, index := range table.Indexes {
			keys = slices.Concat(keys, plan.KeyExprs(index.Keys), expr.Split(expr.And, index.Predicate))
		}
		if slices.ContainsFunc(keys, (*expr.Expr).CallsRoutine) {
			return pgerr.Unsupported("a function that is not one SQL expression, in a key of table %s,", table.Name)
		}
		return nil
	})
}

var errConcurrentChange = pgerr.New(pgerr.ObjectInUse, "routine was dropped concurrently")

func checkRedefinition(old, r *catalog.Routine) *pgerr.Error {
	switch sameField := func(a, b types.Field) bool { return a.Name == b.Name && a.Type.Same(b.Type) }; {
	case old.Kind != r.Kind:
		return errWrongType("cannot change routine kind")
	case r.Kind == catalog.Procedure && !old.Result.Same(r.Result):
		return errFunction("cannot change whether a procedure has output parameters")
	case !old.Result.Same(r.Result) || old.ReturnsSet != r.ReturnsSet || r.Result.Is(types.Record) && !slices.EqualFunc(old.Outputs(), r.Outputs(), sameField):
		return errFunction("cannot change return type of existing function")
	case countDefaults(r) < countDefaults(old):
		return errFunction("cannot remove parameter defaults from existing function")
	}
	arguments := r.Arguments()
	for i, p := range old.Arguments() {
		if p.Name != "" && (i >= len(arguments) || p.Name != arguments[i].Name) {
			return errFunction(`cannot change name of input parameter "%s"`, p.Name)
		}
	}
	return nil
}

// InlineBlock returns the code of a DO statement as a routine.
func InlineBlock(stmt *pg.DoStmt) (*catalog.Routine, error) {
	r := &catalog.Routine{Kind: catalog.Function, Language: catalog.LanguagePLpgSQL, Result: types.Void}
	for i, node := range stmt.Args {
		option := node.GetDefElem()
		if syntax.HasOption(stmt.Args[:i], option.Defname) {
			return nil, errSyntax("conflicting or redundant options")
		}
		if text := option.Arg.GetString_().Sval; option.Defname == "as" {
			r.Body = text
		} else if _, err := readLanguage(text); err != nil {
			return nil, err
		} else if text != r.Language {
			return nil, errFeature(`language "%s" does not support inline code execution`, text)
		}
	}
	if !syntax.HasOption(stmt.Args, "as") {
		return nil, errSyntax("no inline code specified")
	}
	return r, nil
}
