// Package objects runs the commands that name an object of any kind: DROP, RENAME, SET SCHEMA and COMMENT.
package objects

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/collations"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/eventtriggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/extensions"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/exec/internal/ddl/operators"
	"github.com/tributarydb/tributary/exec/internal/ddl/policies"
	"github.com/tributarydb/tributary/exec/internal/ddl/publications"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/exec/internal/ddl/search"
	"github.com/tributarydb/tributary/exec/internal/ddl/statistics"
	"github.com/tributarydb/tributary/exec/internal/ddl/triggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/usertypes"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

// Drop runs DROP.
func Drop(c *command.Command, stmt *pg.DropStmt) error {
	if stmt.Concurrent {
		switch err := c.RefuseInBlock("DROP INDEX CONCURRENTLY"); {
		case err != nil:
			return err
		case len(stmt.Objects) > 1:
			return command.ErrFeature("DROP INDEX CONCURRENTLY does not support dropping multiple objects")
		case stmt.Behavior == pg.DropBehavior_DROP_CASCADE:
			return command.ErrFeature("DROP INDEX CONCURRENTLY does not support CASCADE")
		}
	}
	var objects []catalog.Object
	var targets []depend.Target
	for _, node := range stmt.Objects {
		object, err := findToDrop(c.Dropping().Permitting(func(object catalog.Object) error { return mayDrop(c, object) }), stmt, node)
		if err == nil {
			objects, targets = append(objects, object), append(targets, depend.Whole(object))
		} else if err := c.SkipIf(stmt.MissingOk && command.IsMissing(err), pgerr.From(err)); err != nil {
			return err
		}
	}
	for _, object := range objects {
		if whole, ok := wholeOf(c, object); ok && !slices.Contains(targets, whole) {
			return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", c.Describe(depend.Whole(object)), c.Describe(whole)).
				WithHint("You can drop %s instead.", c.Describe(whole))
		}
	}
	if stmt.Concurrent && len(objects) > 0 && !objects[0].Head().Temporary {
		return indexes.DropConcurrently(c, objects[0].(*catalog.Index))
	}
	return drop.Targets(c, stmt.Behavior, targets...)
}

// wholeOf returns what an object is an inseparable part of, if anything.
func wholeOf(c *command.Command, object catalog.Object) (depend.Target, bool) {
	switch o := object.(type) {
	case *catalog.Index:
		if key := c.KeyOf(o.OID); key != nil && o.Parent == 0 {
			return depend.Target{OID: key.OID}, true
		}
		return depend.Target{OID: o.Parent}, o.Parent != 0
	case *catalog.Routine:
		return depend.Target{OID: o.Extension}, o.Extension != 0
	case *catalog.SearchDictionary:
		return depend.Target{OID: o.Extension}, o.Extension != 0
	case *catalog.Table:
		return depend.Target{OID: o.Extension}, o.Extension != 0
	case *catalog.Trigger:
		return depend.Target{OID: o.Parent}, o.Parent != 0
	case *catalog.Sequence:
		return depend.Target{OID: o.OwnerTable, Column: o.OwnerColumn}, c.IdentityColumnOf(o) != nil
	}
	return depend.Target{}, false
}

func findToDrop(c *command.Command, stmt *pg.DropStmt, node *pg.Node) (catalog.Object, error) {
	kind := stmt.RemoveType
	switch name := node.GetString_().GetSval(); {
	case command.RelationKinds[kind] != "":
		return findRelationToDrop(c, command.RelationKinds[kind], syntax.Strings(node.GetList().Items), stmt.Concurrent)
	case routines.IsKind(kind):
		return routines.LockToDrop(c, kind, node.GetObjectWithArgs())
	case kind == pg.ObjectType_OBJECT_TRIGGER:
		return triggers.Lock(c, node, txn.AccessExclusive)
	case kind == pg.ObjectType_OBJECT_POLICY:
		return policies.Lock(c, node, txn.AccessExclusive)
	case search.IsKind(kind):
		return search.Lock(c, kind, node.GetList().Items, txn.AccessExclusive)
	case kind == pg.ObjectType_OBJECT_STATISTIC_EXT:
		return statistics.Lock(c, node.GetList().Items, txn.AccessExclusive)
	case kind == pg.ObjectType_OBJECT_OPERATOR:
		return operators.Lock(c, node.GetObjectWithArgs(), txn.AccessExclusive)
	case kind == pg.ObjectType_OBJECT_OPCLASS:
		return operators.LockClass(c, node.GetList().Items, txn.AccessExclusive)
	case kind == pg.ObjectType_OBJECT_CAST:
		return operators.LockCast(c, node, txn.AccessExclusive)
	case usertypes.IsKind(kind):
		return usertypes.LockToDrop(c, kind, node.GetTypeName())
	case kind == pg.ObjectType_OBJECT_FOREIGN_SERVER:
		return foreign.LockServer(c, name, txn.AccessExclusive)
	case kind == pg.ObjectType_OBJECT_EVENT_TRIGGER:
		return eventtriggers.Lock(c, name, txn.AccessExclusive)
	case kind == pg.ObjectType_OBJECT_PUBLICATION:
		return publications.Lock(c, name, txn.AccessExclusive)
	case kind == pg.ObjectType_OBJECT_COLLATION:
		return collations.Lock(c, node, txn.AccessExclusive)
	case kind == pg.ObjectType_OBJECT_EXTENSION:
		return extensions.Lock(c, name, txn.AccessExclusive)
	case kind != pg.ObjectType_OBJECT_SCHEMA:
		return nil, pgerr.Unsupported("DROP %s", syntax.Keyword(kind))
	case name == "pg_catalog":
		return nil, pgerr.New(pgerr.DependentObjectsStillExist,
			"cannot drop schema pg_catalog because it is required by the database system")
	case strings.HasPrefix(name, "pg_temp_"):
		return nil, pgerr.Unsupported("dropping a temporary schema")
	default:
		return command.LockNamed[*catalog.Schema](c, c.Names().Database, name, txn.AccessExclusive, command.ErrNoSchema(name))
	}
}

func findRelationToDrop(c *command.Command, kind string, path []string, concurrently bool) (catalog.Object, error) {
	name, err := syntax.DottedName(path)
	if err != nil {
		return nil, err
	}
	mode := txn.AccessExclusive
	if concurrently {
		mode = txn.ShareUpdateExclusive
	}
	return c.LockFound(mode, func() (catalog.Object, error) {
		switch object, err := c.FindRelation(name); {
		case pgerr.Is(err, pgerr.UndefinedTable) && kind == command.KindIndex, pgerr.Is(err, pgerr.UndefinedTable) && kind == command.KindForeign:
			return nil, pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, kind, name.Name)
		case pgerr.Is(err, pgerr.UndefinedTable):
			return nil, pgerr.New(pgerr.UndefinedTable, `%s "%s" does not exist`, kind, name.Name)
		case err != nil:
			return nil, err
		case object.Head().BuiltIn():
			return nil, command.ErrSystemCatalog(name.Name)
		case command.KindOf(object) != kind:
			return nil, command.ErrWrongType(`"%s" is not %s`, name.Name, command.WithArticle(kind)).
				WithHint("Use DROP %s to remove %s.", strings.ToUpper(command.KindOf(object)), command.WithArticle(command.KindOf(object)))
		case mayDrop(c, object) != nil:
			return nil, mayDrop(c, object)
		case concurrently:
			return object, c.Lock(object.(*catalog.Index).Table, mode)
		default:
			return object, drop.Lock(c, depend.Whole(object))
		}
	})
}

// mayDrop lets the owner of a schema drop what is in it, too.
func mayDrop(c *command.Command, object catalog.Object) error {
	if schema := catalog.Get[*catalog.Schema](c.Catalog(), object.Head().Scope); schema != nil && c.Names().Owns(schema) {
		return nil
	}
	return c.MayLock(object, txn.AccessExclusive)
}
