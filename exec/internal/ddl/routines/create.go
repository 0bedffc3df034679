// Package routines defines functions, procedures and aggregates.
package routines

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// PostgreSQL's estimates for a routine that declares none.
const (
	defaultCost = 100
	defaultRows = 1000
)

func errFunction(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...)
}

// CreateTag is the command tag of CREATE FUNCTION or CREATE PROCEDURE.
func CreateTag(stmt *pg.CreateFunctionStmt) string {
	if stmt.IsProcedure {
		return "CREATE PROCEDURE"
	}
	return "CREATE FUNCTION"
}

// New starts a routine in the schema that its name says.
func New(c *command.Command, kind catalog.RoutineKind, nameParts, parameters []*pg.Node) (*catalog.Routine, error) {
	name, err := syntax.DottedName(syntax.Strings(nameParts))
	if err != nil {
		return nil, err
	}
	schema, err := c.CreationSchema(&pg.RangeVar{Catalogname: name.Database, Schemaname: name.Schema, Relname: name.Name, Location: -1})
	if err != nil {
		return nil, err
	}
	r := &catalog.Routine{
		Header:     c.NewHeader(schema, name.Name),
		Kind:       kind,
		Result:     types.Void,
		Volatility: 'v',
		Parallel:   'u',
		Cost:       defaultCost,
	}
	return r, command.Each(parameters, func(node *pg.Node) error { return addParameter(c, r, node.GetFunctionParameter()) })
}

// Create runs CREATE FUNCTION and CREATE PROCEDURE.
func Create(c *command.Command, statement parser.Statement) error {
	stmt, kind := statement.Node.GetCreateFunctionStmt(), catalog.Function
	if stmt.IsProcedure {
		kind = catalog.Procedure
	}
	r, err := New(c, kind, stmt.Funcname, stmt.Parameters)
	if err == nil {
		err = ReadResult(c, r, stmt.ReturnType)
	}
	if err == nil {
		err = ReadAttributes(c, r, stmt.Options)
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
		err = readStandardBody(r, statement.Text)
	}
	if err := cmp.Or(err, checkPseudoTypes(r)); err != nil {
		return err
	}
	if err := Put(c, r, stmt.Replace); err != nil {
		return err
	}
	return checkBody(c, r)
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

// ReadAttributes applies options such as LANGUAGE and STRICT to a routine that is not in the catalog in this form yet.
func ReadAttributes(c *command.Command, r *catalog.Routine, options []*pg.Node) error {
	for i, node := range options {
		option := node.GetDefElem()
		switch name := option.Defname; {
		case name != "set" && syntax.HasOption(options[:i], name):
			return command.ErrSyntax("conflicting or redundant options").At(option.Location)
		case r.Kind == catalog.Procedure && !slices.Contains([]string{"as", "language", "security", "set"}, name):
			return errFunction("invalid attribute in procedure definition").At(option.Location)
		}
		if err := readAttribute(c, r, option); err != nil {
			return err
		}
	}
	return nil
}

func readAttribute(c *command.Command, r *catalog.Routine, option *pg.DefElem) (err error) {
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
		r.Leakproof = flag
		if flag && !c.Names().IsSuperuser() {
			return command.ErrDenied("only superuser can define a leakproof function")
		}
	case "parallel":
		r.Parallel = word[0]
		if !slices.Contains([]string{"safe", "restricted", "unsafe"}, word) {
			return command.ErrSyntax(`parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`)
		}
	case "cost", "rows":
		n, _ := strconv.ParseFloat(cmp.Or(option.Arg.GetFloat().GetFval(), fmt.Sprint(option.Arg.GetInteger().GetIval())), 32)
		switch {
		case n <= 0 || math.IsInf(n, 0):
			return command.ErrParameter("%s must be positive", strings.ToUpper(option.Defname))
		case option.Defname == "cost":
			r.Cost = float32(n)
		case !r.ReturnsSet:
			return command.ErrParameter("ROWS is not applicable when function does not return a set")
		default:
			r.Rows = float32(n)
		}
	case "set":
		return readSetting(c, r, option.Arg.GetVariableSetStmt())
	default:
		return pgerr.Unsupported("%s in a routine's definition", strings.ToUpper(option.Defname))
	}
	return err
}

func readSetting(c *command.Command, r *catalog.Routine, stmt *pg.VariableSetStmt) error {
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
		kept = append(kept, name+"="+value)
		if err != nil {
			return err
		}
	}
	r.Settings = append([]string(nil), kept...)
	return nil
}

// Put adds a routine, or with replace has it take the place of the one with its signature.
func Put(c *command.Command, r *catalog.Routine, replace bool) error {
	if f := c.MemberLike(catalog.QualifiedName{Schema: c.Catalog().SchemaName(r), Name: r.Name}, r.Signature()); f != nil && replace {
		return pgerr.Unsupported("replacing a function of extension %s", f.Extension)
	} else if f != nil {
		return pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, r.Name)
	}
	name := catalog.NameOf(r).Name
	free, err := c.Claim(r.Scope, catalog.ClassRoutine, name)
	if err == nil && !free {
		taken := pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, r.Name)
		if !replace {
			return taken
		}
		old, err := command.LockNamed[*catalog.Routine](c, r.Scope, name, txn.Exclusive, errConcurrentChange)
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
	c.Put(r)
	return nil
}

var errConcurrentChange = pgerr.New(pgerr.ObjectInUse, "routine was dropped concurrently")

func checkRedefinition(old, r *catalog.Routine) *pgerr.Error {
	switch sameField := func(a, b types.Field) bool { return a.Name == b.Name && a.Type.Same(b.Type) }; {
	case old.Kind != r.Kind:
		return command.ErrWrongType("cannot change routine kind")
	case r.Kind == catalog.Procedure && !old.Result.Same(r.Result):
		return errFunction("cannot change whether a procedure has output parameters")
	case !old.Result.Same(r.Result) || old.ReturnsSet != r.ReturnsSet ||
		r.Result.Is(types.Record) && !slices.EqualFunc(old.Outputs(), r.Outputs(), sameField):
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
			return nil, command.ErrSyntax("conflicting or redundant options")
		}
		if text := option.Arg.GetString_().Sval; option.Defname == "as" {
			r.Body = text
		} else if _, err := readLanguage(text); err != nil {
			return nil, err
		} else if text != r.Language {
			return nil, command.ErrFeature(`language "%s" does not support inline code execution`, text)
		}
	}
	if !syntax.HasOption(stmt.Args, "as") {
		return nil, command.ErrSyntax("no inline code specified")
	}
	return r, nil
}
