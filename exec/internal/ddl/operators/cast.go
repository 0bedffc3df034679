package operators

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

var castContexts = map[pg.CoercionContext]byte{
	pg.CoercionContext_COERCION_IMPLICIT: 'i', pg.CoercionContext_COERCION_ASSIGNMENT: 'a', pg.CoercionContext_COERCION_EXPLICIT: 'e',
}

func errCast(message string) error { return pgerr.New(pgerr.InvalidObjectDefinition, "%s", message) }

// castTypes reads the two types of a cast, which is for the owner of either to change.
func castTypes(c *command.Command, from, to *pg.TypeName) (source, target types.Type, err error) {
	if source, err = readType(c, from); err == nil {
		target, err = readType(c, to)
	}
	owns := func(t types.Type) bool {
		owner := c.Catalog().TypeOwner(t.ID())
		return c.Names().IsSuperuser() || owner != nil && c.Names().Owns(owner)
	}
	if err == nil && !owns(source) && !owns(target) {
		err = command.ErrDenied("must be owner of type %s or type %s", source, target)
	}
	return source, target, err
}

// CreateCast runs CREATE CAST.
func CreateCast(c *command.Command, stmt *pg.CreateCastStmt) error {
	source, target, err := castTypes(c, stmt.Sourcetype, stmt.Targettype)
	switch {
	case err != nil:
		return err
	case source.Category == types.CategoryPseudo:
		return command.ErrWrongType("source data type %s is a pseudo-type", source)
	case target.Category == types.CategoryPseudo:
		return command.ErrWrongType("target data type %s is a pseudo-type", target)
	case source.ID() == target.ID():
		return errCast("source data type and target data type are the same")
	case stmt.Func == nil && !stmt.Inout:
		return pgerr.Unsupported("a cast WITHOUT FUNCTION")
	case source.Domain != nil:
		c.Warn(pgerr.WrongObjectType, "cast will be ignored because the source data type is a domain")
	case target.Domain != nil:
		c.Warn(pgerr.WrongObjectType, "cast will be ignored because the target data type is a domain")
	}
	cast := &catalog.Cast{Header: c.NewHeader(c.Database(), catalog.CastName(source, target)), Source: source, Target: target, Context: castContexts[stmt.Context]}
	if stmt.Func != nil {
		if cast.Function, err = castFunction(c, stmt.Func, cast); err != nil {
			return err
		}
	}
	taken := pgerr.New(pgerr.DuplicateObject, "cast from type %s to type %s already exists", source, target)
	if source.Domain == nil && target.Domain == nil && builtin.FindCast(source, target) != nil {
		return taken
	}
	temporary := []types.OID{cast.Function.OID}
	for _, t := range []types.Type{source, target} {
		if owner := c.Catalog().TypeOwner(t.ID()); owner != nil {
			temporary = append(temporary, owner.Head().OID)
		}
	}
	cast.Temporary = c.AnyTemporary(temporary)
	free, err := c.ClaimOr(cast.Scope, catalog.ClassCast, cast.Name, false, taken)
	if free {
		c.Put(cast)
	}
	return err
}

func castFunction(c *command.Command, spec *pg.ObjectWithArgs, cast *catalog.Cast) (catalog.StepFunction, error) {
	f, err := findFunction(c, spec)
	alike := func(from, to types.Type) bool {
		known := builtin.FindCast(from, to)
		return from.Is(to) || known != nil && known.Impl == nil && known.Cast == builtin.Implicit || to.Polymorphic()
	}
	switch {
	case err != nil:
	case len(f.args) < 1 || len(f.args) > 3:
		err = errCast("cast function must take one to three arguments")
	case !alike(cast.Source, f.args[0]):
		err = errCast("argument of cast function must match or be binary-coercible from source data type")
	case len(f.args) > 1 && !f.args[1].Is(types.Int4):
		err = errCast("second argument of cast function must be type integer")
	case len(f.args) > 2 && !f.args[2].Is(types.Bool):
		err = errCast("third argument of cast function must be type boolean")
	case !alike(f.result, cast.Target):
		err = errCast("return data type of cast function must match or be binary-coercible to target data type")
	case f.OID == 0 && len(f.args) > 1:
		err = pgerr.Unsupported("a cast by a built-in function of several arguments")
	}
	return f.StepFunction, err
}

// LockCast finds a user's cast, given a list of its two types.
func LockCast(c *command.Command, node *pg.Node, mode txn.Mode) (catalog.Object, error) {
	names := node.GetList().Items
	source, target, err := castTypes(c, names[0].GetTypeName(), names[1].GetTypeName())
	if err != nil {
		return nil, err
	}
	return command.LockNamed[*catalog.Cast](c.Permitting(command.Anyone), c.Names().Database, catalog.CastName(source, target), mode,
		pgerr.New(pgerr.UndefinedObject, "cast from type %s to type %s does not exist", source, target))
}
