package catalogs

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/deparse"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	for _, reg := range types.RegTypes() {
		if searchClasses[reg.OID] != 0 { // PostgreSQL has none for these
			continue
		}
		syscat.DefineFunction("to_"+reg.Name+"(text) "+reg.Name, func(c syscat.Call) (vector.Value, error) {
			v, err := reg.ParseText(c.Args[0].Bytes, c.Format())
			missing := []pgerr.Code{
				pgerr.UndefinedTable, pgerr.UndefinedObject, pgerr.UndefinedFunction,
				pgerr.AmbiguousFunction, pgerr.InvalidSchemaName, pgerr.InvalidName,
			}
			if err != nil && slices.Contains(missing, pgerr.From(err).Code) {
				return vector.Null, nil
			}
			return v, err
		})
	}
	syscat.DefineFunction("pg_table_is_visible(oid) bool", func(c syscat.Call) (vector.Value, error) {
		names := c.Names()
		if o := names.Object(c.OID(0)); IsRelation(o) {
			return vector.BoolValue(names.Lookup(catalog.Relations, catalog.QualifiedName{Name: o.Head().Name}) == o), nil
		}
		return vector.Null, nil
	})
	syscat.DefineFunction("pg_type_is_visible(oid) bool", func(c syscat.Call) (vector.Value, error) {
		style := syscat.StyleOf(c)
		if owner := style.Names.TypeOwner(c.OID(0)); owner != nil {
			return vector.BoolValue(style.TypeVisible(owner)), nil
		}
		t, found := types.ByOID(c.OID(0))
		return vector.Value{Word: vector.BoolWord(found && style.Qualifier(t.Extension) == ""), Null: !found}, nil
	})
	syscat.DefineFunction("pg_opclass_is_visible(oid) bool", isOperatorClass)
	syscat.DefineFunction("pg_opfamily_is_visible(oid) bool", isOperatorClass)
	// No OID is that of an object of these kinds.
	for _, kind := range []string{"conversion"} {
		syscat.DefineConstant(vector.Null, "pg_"+kind+"_is_visible(oid) bool")
	}
	syscat.DefineFunction("pg_operator_is_visible(oid) bool", func(c syscat.Call) (vector.Value, error) {
		if o := syscat.Object[*catalog.Operator](c); o != nil {
			return vector.BoolValue(c.Names().OperatorVisible(o)), nil
		}
		r, found := routineAt(c.OID(0))
		return vector.Value{Word: vector.BoolWord(found && c.Names().MemberSchema(r.Extension) == ""), Null: !found || !isOperator(r)}, nil
	})
}

func isOperatorClass(c syscat.Call) (vector.Value, error) {
	return trueOrNull(slices.ContainsFunc(operatorClasses(), func(class operatorClassRow) bool { return class.OID == c.OID(0) })), nil
}

func trueOrNull(found bool) vector.Value { return vector.Value{Word: 1, Null: !found} }

// ObjectName spells the object that a value of a reg type stands for.
func ObjectName(s syscat.Naming, reg types.Type, id types.OID) (string, bool) {
	names := s.Names()
	switch reg.OID {
	case types.Regclass.OID:
		return s.RelationName(id)
	case types.Regtype.OID:
		switch t, found := names.Type(id); {
		case found && t.Created():
			return syscat.StyleOf(s).Type(t.Plain()), true
		case found:
			return t.String(), true
		}
	case types.Regnamespace.OID:
		if schema := catalog.Get[*catalog.Schema](names.Catalog, id); schema != nil {
			return quote.QuoteIdent(schema.Name), true
		}
	case types.Regconfig.OID, types.Regdictionary.OID:
		if o := names.Object(id); o != nil && o.Class() == searchClasses[reg.OID] {
			return names.ShortName(o), true
		}
	case types.Regrole.OID:
		role, found := roleName(names.Catalog, id)
		return quote.QuoteIdent(role), found
	case types.Regcollation.OID:
		if c := names.Collation(id); c != nil {
			return names.CollationName(c), true
		}
	default:
		if r := catalog.Get[*catalog.Routine](names.Catalog, id); r != nil {
			return userRoutineName(syscat.StyleOf(s), reg, r), true
		}
		if o := catalog.Get[*catalog.Operator](names.Catalog, id); o != nil && hasArguments(reg) {
			return syscat.StyleOf(s).OperatorSignature(o), true
		} else if o != nil {
			return syscat.StyleOf(s).OperatorName(o), true
		}
		if r, found := routineAt(id); found {
			return routineName(syscat.StyleOf(s), reg, r)
		}
	}
	return "", false
}

func isOperatorReg(reg types.Type) bool { return reg.Is(types.Regoper) || reg.Is(types.Regoperator) }
func hasArguments(reg types.Type) bool {
	return reg.Is(types.Regprocedure) || reg.Is(types.Regoperator)
}

func routineName(style deparse.Style, reg types.Type, r routine) (string, bool) {
	called, spelled, args := r.Name, quote.QuoteIdent(r.Name), syscat.Convert(r.Args, types.Type.String)
	if isOperatorReg(reg) {
		called, spelled = r.Op, r.Op
		if len(args) == 1 {
			args = []string{"NONE", args[0]}
		}
	}
	switch spelled = style.Qualifier(r.Extension) + spelled; {
	case hasArguments(reg):
		spelled += "(" + strings.Join(args, ",") + ")"
	case r.Extension == "" && len(routinesReached(style.Names, called)) > 1:
		spelled = "pg_catalog." + spelled
	}
	return spelled, called != ""
}

var errNameSyntax = pgerr.New(pgerr.InvalidName, "invalid name syntax")

// ObjectOID is the reverse of ObjectName.
func ObjectOID(s syscat.Naming, reg types.Type, text string) (types.OID, error) {
	switch reg.OID {
	case types.Regclass.OID:
		return s.RelationOID(text)
	case types.Regtype.OID:
		t, err := readType(s, text)
		if err != nil {
			return 0, err
		}
		return t.ID(), nil
	case types.Regproc.OID, types.Regprocedure.OID, types.Regoper.OID, types.Regoperator.OID:
		return readRoutine(s, reg, text)
	case types.Regconfig.OID, types.Regdictionary.OID:
		o, err := s.Names().SearchObjectNamed(searchClasses[reg.OID], text)
		if err != nil {
			return 0, err
		}
		return o.Head().OID, nil
	}
	called, ok := bareName(text)
	switch {
	case !ok || called == "":
		return 0, errNameSyntax
	case reg.Is(types.Regrole):
		return roleNamed(s.Names().Catalog, called)
	case reg.Is(types.Regnamespace):
		if schema := s.Names().Schema(called); schema != nil {
			return schema.OID, nil
		}
		return 0, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, called)
	}
	return readCollation(s.Names(), text)
}

// bareName reads a name, without pg_catalog if that is before it.
func bareName(text string) (string, bool) {
	parts, ok := quote.SplitName(text)
	if len(parts) == 2 && parts[0] == "pg_catalog" {
		parts = parts[1:]
	}
	return strings.Join(parts, "."), ok
}

// readType has the parser read a type's name. The statement around it is never run.
func readType(s syscat.Naming, text string) (types.Type, error) {
	statements, err := parser.Parse("DROP TYPE " + text)
	if err == nil && (len(statements) != 1 || len(statements[0].Node.GetDropStmt().GetObjects()) != 1) {
		err = pgerr.New(pgerr.SyntaxError, `invalid type name "%s"`, text)
	}
	var t types.Type
	if err == nil {
		t, err = s.Binder().Type(statements[0].Node.GetDropStmt().Objects[0].GetTypeName())
	}
	if err != nil {
		unplaced := *pgerr.From(err)
		unplaced.Offset = 0
		return t, &unplaced
	}
	return t, nil
}

func readRoutine(s syscat.Naming, reg types.Type, text string) (types.OID, error) {
	head, list, bracketed := strings.Cut(text, "(")
	called, ok := bareName(head)
	if !ok {
		return 0, errNameSyntax
	}
	missing := pgerr.New(pgerr.UndefinedFunction, `function "%s" does not exist`, text)
	ambiguous := pgerr.New(pgerr.AmbiguousFunction, `more than one function named "%s"`, text)
	if isOperatorReg(reg) {
		missing = pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", text)
		ambiguous = pgerr.New(pgerr.AmbiguousFunction, "more than one operator named %s", text)
	}
	own := readUserRoutine(s, reg, text)
	switch found := routinesReached(s.Names(), called); {
	case len(own) > 1 && !bracketed:
		return 0, ambiguous
	case len(own) > 0:
		return own[0].OID, nil
	case hasArguments(reg) && !bracketed:
		return 0, pgerr.New(pgerr.InvalidTextRepresentation, "expected a left parenthesis")
	case len(found) == 0 || (found[0].Op != "" && strings.HasSuffix(called, found[0].Op)) != isOperatorReg(reg) || bracketed && !hasArguments(reg):
		return 0, missing
	case !bracketed && len(found) > 1:
		return 0, ambiguous
	case !bracketed:
		return found[0].id, nil
	}
	var args []types.Type
	for arg := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(list), ")"), ",") {
		if arg = strings.TrimSpace(arg); arg != "" && !strings.EqualFold(arg, "none") {
			t, err := readType(s, arg)
			if err != nil {
				return 0, err
			}
			args = append(args, t)
		}
	}
	for _, r := range routinesReached(s.Names(), called) {
		if slices.EqualFunc(r.Args, args, types.Type.Is) {
			return r.id, nil
		}
	}
	return 0, missing
}

// routinesReached lists the built-in routines, and those of extensions, that a result of bareName may mean.
func routinesReached(names catalog.Resolver, called string) []routine {
	dot := strings.LastIndexByte(called, '.')
	schema := called[:max(dot, 0)]
	return slices.DeleteFunc(slices.Clone(routinesCalled()[called[dot+1:]]), func(r routine) bool {
		return r.Extension == "" && schema != "" || r.Extension != "" && !names.Reaches(schema, r.Extension)
	})
}
