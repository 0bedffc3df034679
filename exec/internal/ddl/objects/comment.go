package objects

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/collations"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/eventtriggers"
	"github.com/tributarydb/tributary/exec/internal/ddl/extensions"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/exec/internal/ddl/operators"
	"github.com/tributarydb/tributary/exec/internal/ddl/policies"
	"github.com/tributarydb/tributary/exec/internal/ddl/publications"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/exec/internal/ddl/search"
	"github.com/tributarydb/tributary/exec/internal/ddl/statistics"
	"github.com/tributarydb/tributary/exec/internal/ddl/triggers"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// commentLock keeps out every other change to the object, and no query.
const commentLock = txn.ShareUpdateExclusive

// Comment runs COMMENT ON.
func Comment(c *command.Command, stmt *pg.CommentStmt) error {
	object, part, err := lockCommented(c, stmt.Objtype, stmt.Object)
	if err != nil {
		return err
	}
	if object.Head().BuiltIn() {
		return command.ErrSystemCatalog(object.Head().Name)
	}
	c.SetComment(object, part, stmt.Comment)
	return nil
}

// lockCommented finds what COMMENT ON names: an object, and the key of the comment among its own.
func lockCommented(c *command.Command, kind pg.ObjectType, name *pg.Node) (object catalog.Object, part types.OID, err error) {
	word, parts := name.GetString_().GetSval(), name.GetList().GetItems()
	switch kind {
	case pg.ObjectType_OBJECT_DATABASE:
		object, err = command.LockNamed[*catalog.Database](c, 0, word, commentLock, command.ErrNoDatabase(word))
	case pg.ObjectType_OBJECT_ROLE:
		object, err = roles.Lock(c, roles.Named(word), commentLock, roles.MayManage(c, "comment on"))
	case pg.ObjectType_OBJECT_SCHEMA:
		object, err = c.LockSchema(word, commentLock)
	case pg.ObjectType_OBJECT_FOREIGN_SERVER:
		object, err = foreign.LockServer(c, word, commentLock)
	case pg.ObjectType_OBJECT_EVENT_TRIGGER:
		object, err = eventtriggers.Lock(c, word, commentLock)
	case pg.ObjectType_OBJECT_PUBLICATION:
		object, err = publications.Lock(c, word, commentLock)
	case pg.ObjectType_OBJECT_COLLATION:
		object, err = collations.Lock(c, name, commentLock)
	case pg.ObjectType_OBJECT_EXTENSION:
		if word == catalog.LanguagePLpgSQL {
			object, err = command.LockNamed[*catalog.Database](c, 0, c.Database().Head().Name, commentLock, command.ErrNoDatabase(word))
			return object, catalog.PLpgSQLExtension, err
		}
		object, err = extensions.Lock(c, word, commentLock)
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		object, err = lockCommentedType(c, name.GetTypeName(), kind == pg.ObjectType_OBJECT_DOMAIN)
	case pg.ObjectType_OBJECT_FUNCTION, pg.ObjectType_OBJECT_PROCEDURE, pg.ObjectType_OBJECT_ROUTINE, pg.ObjectType_OBJECT_AGGREGATE:
		object, err = routines.Lock(c, kind, name.GetObjectWithArgs(), commentLock)
	case pg.ObjectType_OBJECT_TSCONFIGURATION, pg.ObjectType_OBJECT_TSDICTIONARY:
		object, err = search.Lock(c, kind, parts, commentLock)
	case pg.ObjectType_OBJECT_TRIGGER:
		object, err = triggers.Lock(c, name, commentLock)
	case pg.ObjectType_OBJECT_POLICY:
		object, err = policies.Lock(c, name, commentLock)
	case pg.ObjectType_OBJECT_STATISTIC_EXT:
		object, err = statistics.Lock(c, name.GetList().Items, commentLock)
	case pg.ObjectType_OBJECT_OPERATOR:
		object, err = operators.Lock(c, name.GetObjectWithArgs(), commentLock)
	case pg.ObjectType_OBJECT_CAST:
		object, err = operators.LockCast(c, name, commentLock)
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return lockDomainCheck(c, parts[0].GetTypeName(), parts[1].GetString_().GetSval())
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_TABCONSTRAINT:
		return lockTablePart(c, syntax.Strings(parts), kind == pg.ObjectType_OBJECT_COLUMN)
	default:
		if command.RelationKinds[kind] == "" {
			return nil, 0, pgerr.Unsupported("COMMENT ON %s", syntax.Keyword(kind))
		}
		if object, err = lockDotted(c, syntax.Strings(parts)); err == nil && command.KindOf(object) != command.RelationKinds[kind] {
			err = command.ErrWrongType(`"%s" is not %s`, object.Head().Name, command.WithArticle(command.RelationKinds[kind]))
		}
	}
	return object, 0, err
}

func lockDotted(c *command.Command, parts []string) (catalog.Object, error) {
	name, err := syntax.DottedName(parts)
	if err != nil {
		return nil, err
	}
	return c.LockToChange(name, commentLock)
}

// lockTablePart finds a column or a constraint, whose name follows its table's.
func lockTablePart(c *command.Command, parts []string, isColumn bool) (catalog.Object, types.OID, error) {
	last := len(parts) - 1
	if last == 0 {
		return nil, 0, command.ErrSyntax("column name must be qualified")
	}
	object, err := lockDotted(c, parts[:last])
	table, ok := object.(*catalog.Table)
	switch {
	case err != nil:
		return nil, 0, err
	case !ok:
		return nil, 0, command.ErrNotFor(object, `cannot set comment on relation "%s"`, object.Head().Name)
	case !isColumn:
		object, err = command.LockNamed[*catalog.Constraint](c, table.OID, parts[last], commentLock,
			pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, parts[last], table.Name))
		return object, 0, err
	case table.ColumnNamed(parts[last]) == nil:
		return nil, 0, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, parts[last], table.Name)
	}
	return table, types.OID(table.ColumnNamed(parts[last]).ID), nil
}

func lockCommentedType(c *command.Command, name *pg.TypeName, wantsDomain bool) (catalog.Object, error) {
	return c.LockFound(commentLock, func() (catalog.Object, error) {
		t, err := c.Binder().Type(name)
		if err != nil {
			return nil, err
		}
		owner := c.Catalog().TypeOwner(t.ID())
		table, _ := owner.(*catalog.Table)
		switch {
		case wantsDomain && t.Domain == nil:
			return nil, command.ErrWrongType(`"%s" is not a domain`, t.Name)
		case owner == nil || catalog.TypeOIDs(owner)[0] != t.ID() || table != nil && table.Kind != catalog.Composite:
			return nil, pgerr.Unsupported("a comment on a built-in type, an array type or a table's row type")
		}
		return owner, nil
	})
}

func lockDomainCheck(c *command.Command, domain *pg.TypeName, name string) (catalog.Object, types.OID, error) {
	object, err := lockCommentedType(c, domain, true)
	if err != nil {
		return nil, 0, err
	}
	checks := object.(*catalog.Type).Checks
	if i := slices.IndexFunc(checks, func(check catalog.DomainCheck) bool { return check.Name == name }); i >= 0 {
		return object, checks[i].OID, nil
	}
	return nil, 0, pgerr.New(pgerr.UndefinedObject, `constraint "%s" for domain %s does not exist`, name, object.Head().Name)
}
