package routines

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// IsKind reports whether a statement's kind of object is a kind of routine.
func IsKind(kind pg.ObjectType) bool {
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
func findRoutine(c *command.Command, said pg.ObjectType, spec *pg.ObjectWithArgs) (*catalog.Routine, error) {
	name, err := syntax.DottedName(syntax.Strings(spec.Objname))
	if err != nil {
		return nil, err
	} else if name.Schema != "" && name.Schema != "pg_temp" && c.Names().Schema(name.Schema) == nil {
		return nil, command.ErrNoSchema(name.Schema)
	}
	var inputs []types.Type
	for _, node := range spec.Objargs {
		t, err := routineType(c, node.GetTypeName())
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
	switch member := c.MemberLike(name, inputs); {
	case len(found) == 0 && member != nil:
		return nil, c.ErrMember("function "+spelled, member.Extension)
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
		return nil, command.ErrWrongType("function %s is not an aggregate", spelled)
	case said != pg.ObjectType_OBJECT_ROUTINE && (said == pg.ObjectType_OBJECT_PROCEDURE) != (found[0].Kind == catalog.Procedure):
		return nil, command.ErrWrongType("%s is not a %s", spelled, word)
	}
	return found[0], nil
}

// Lock finds the routine that a statement names, and locks it.
func Lock(c *command.Command, said pg.ObjectType, spec *pg.ObjectWithArgs, mode txn.Mode) (catalog.Object, error) {
	return c.LockFound(mode, func() (catalog.Object, error) {
		r, err := findRoutine(c, said, spec)
		if err != nil {
			return nil, err
		}
		return r, nil
	})
}

// LockToDrop is Lock for DROP, which must call an aggregate an aggregate.
func LockToDrop(c *command.Command, said pg.ObjectType, spec *pg.ObjectWithArgs) (catalog.Object, error) {
	object, err := Lock(c, said, spec, txn.AccessExclusive)
	if err == nil && said == pg.ObjectType_OBJECT_FUNCTION && object.(*catalog.Routine).Kind == catalog.Aggregate {
		return nil, command.ErrWrongType(`"%s" is an aggregate function`, object.Head().Name).
			WithHint("Use DROP AGGREGATE to drop aggregate functions.")
	}
	return object, err
}

// Alter runs ALTER FUNCTION and its kin.
func Alter(c *command.Command, stmt *pg.AlterFunctionStmt) error {
	object, err := Lock(c, stmt.Objtype, stmt.Func, txn.Exclusive)
	if err != nil {
		return err
	}
	changed := *object.(*catalog.Routine)
	if changed.Kind == catalog.Aggregate {
		return command.ErrWrongType(`"%s" is an aggregate function`, changed.Name)
	}
	if err = ReadAttributes(c, &changed, stmt.Actions); err != nil {
		return err
	}
	c.Put(&changed)
	return nil
}

// Move gives a routine another schema or another name.
func Move(c *command.Command, said pg.ObjectType, node *pg.Node, schemaName, name string) error {
	object, err := Lock(c, said, node.GetObjectWithArgs(), txn.AccessExclusive)
	if err != nil {
		return err
	}
	moved := *object.(*catalog.Routine)
	moved.Name = cmp.Or(name, moved.Name)
	if schemaName != "" {
		schema, err := c.CreationSchema(&pg.RangeVar{Schemaname: schemaName, Relname: moved.Name, Location: -1})
		if err != nil || schema.OID == moved.Scope {
			return err
		} else if schema.Temporary || moved.Temporary {
			return command.ErrFeature("cannot move objects into or out of temporary schemas")
		}
		moved.Scope = schema.OID
	}
	free, err := c.ClaimOr(moved.Scope, catalog.ClassRoutine, catalog.NameOf(&moved).Name, false, pgerr.New(pgerr.DuplicateFunction,
		`function %s already exists in schema "%s"`, spellSignature(moved.Name, moved.Signature()), c.Catalog().SchemaName(&moved)))
	if free {
		c.Put(&moved)
	}
	return err
}
