package ddl

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// commentLock keeps out every other change to the object, and no query.
const commentLock = txn.ShareUpdateExclusive

func (c *command) comment(stmt *pg.CommentStmt) error {
	object, part, err := c.lockCommented(stmt.Objtype, stmt.Object)
	if err != nil {
		return err
	}
	if object.Head().BuiltIn() {
		return errSystemCatalog(object.Head().Name)
	}
	c.setComment(object, part, stmt.Comment)
	return nil
}

// setComment removes the comment if text is empty.
func (c *command) setComment(object catalog.Object, part types.OID, text string) {
	comments := map[types.OID]string{}
	maps.Copy(comments, object.Head().Comments)
	comments[part] = text
	if text == "" {
		delete(comments, part)
	}
	changed := catalog.Copy(object)
	changed.Head().Comments = comments
	c.Put(changed)
}

// lockCommented finds what COMMENT ON names: an object, and the key of the comment among its own.
func (c *command) lockCommented(kind pg.ObjectType, name *pg.Node) (object catalog.Object, part types.OID, err error) {
	word, parts := name.GetString_().GetSval(), name.GetList().GetItems()
	switch kind {
	case pg.ObjectType_OBJECT_DATABASE:
		object, err = lockNamed[*catalog.Database](c, 0, word, commentLock, errNoDatabase(word))
	case pg.ObjectType_OBJECT_ROLE:
		object, err = c.lockRole(namedRole(word), commentLock, c.mayManage("comment on"))
	case pg.ObjectType_OBJECT_SCHEMA:
		object, err = c.lockSchema(word, commentLock)
	case pg.ObjectType_OBJECT_FOREIGN_SERVER:
		object, err = c.lockServer(word, commentLock)
	case pg.ObjectType_OBJECT_EXTENSION:
		object, err = lockNamed[*catalog.Extension](c, c.Names().Database, word,
			commentLock, pgerr.New(pgerr.UndefinedObject, `extension "%s" does not exist`, word))
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		object, err = c.lockCommentedType(name.GetTypeName(), kind == pg.ObjectType_OBJECT_DOMAIN)
	case pg.ObjectType_OBJECT_FUNCTION, pg.ObjectType_OBJECT_PROCEDURE, pg.ObjectType_OBJECT_ROUTINE, pg.ObjectType_OBJECT_AGGREGATE:
		object, err = c.lockRoutine(kind, name.GetObjectWithArgs(), commentLock)
	case pg.ObjectType_OBJECT_TRIGGER:
		object, err = c.lockTrigger(name, commentLock)
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return c.lockDomainCheck(parts[0].GetTypeName(), parts[1].GetString_().GetSval())
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_TABCONSTRAINT:
		return c.lockTablePart(syntax.Strings(parts), kind == pg.ObjectType_OBJECT_COLUMN)
	default:
		if relationKinds[kind] == "" {
			return nil, 0, pgerr.Unsupported("COMMENT ON %s", syntax.Keyword(kind))
		}
		if object, err = c.lockDotted(syntax.Strings(parts)); err == nil && kindOf(object) != relationKinds[kind] {
			err = errWrongType(`"%s" is not %s`, object.Head().Name, withArticle(relationKinds[kind]))
		}
	}
	return object, 0, err
}

func (c *command) lockDotted(parts []string) (catalog.Object, error) {
	name, err := syntax.DottedName(parts)
	if err != nil {
		return nil, err
	}
	return c.lockToChange(name, commentLock)
}

// lockTablePart finds a column or a constraint, whose name follows its table's.
func (c *command) lockTablePart(parts []string, isColumn bool) (catalog.Object, types.OID, error) {
	last := len(parts) - 1
	if last == 0 {
		return nil, 0, errSyntax("column name must be qualified")
	}
	object, err := c.lockDotted(parts[:last])
	table, ok := object.(*catalog.Table)
	switch {
	case err != nil:
		return nil, 0, err
	case !ok:
		return nil, 0, errNotFor(object, `cannot set comment on relation "%s"`, object.Head().Name)
	case !isColumn:
		object, err = lockNamed[*catalog.Constraint](c, table.OID, parts[last], commentLock,
			pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, parts[last], table.Name))
		return object, 0, err
	case table.ColumnNamed(parts[last]) == nil:
		return nil, 0, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, parts[last], table.Name)
	}
	return table, types.OID(table.ColumnNamed(parts[last]).ID), nil
}

func (c *command) lockCommentedType(name *pg.TypeName, wantsDomain bool) (catalog.Object, error) {
	return c.lockFound(commentLock, func() (catalog.Object, error) {
		t, err := c.Binder().Type(name)
		if err != nil {
			return nil, err
		}
		owner := c.catalog().TypeOwner(t.ID())
		table, _ := owner.(*catalog.Table)
		switch {
		case wantsDomain && t.Domain == nil:
			return nil, errWrongType(`"%s" is not a domain`, t.Name)
		case owner == nil || catalog.TypeOIDs(owner)[0] != t.ID() || table != nil && table.Kind != catalog.Composite:
			return nil, pgerr.Unsupported("a comment on a built-in type, an array type or a table's row type")
		}
		return owner, nil
	})
}

func (c *command) lockDomainCheck(domain *pg.TypeName, name string) (catalog.Object, types.OID, error) {
	object, err := c.lockCommentedType(domain, true)
	if err != nil {
		return nil, 0, err
	}
	checks := object.(*catalog.Type).Checks
	if i := slices.IndexFunc(checks, func(check catalog.DomainCheck) bool { return check.Name == name }); i >= 0 {
		return object, checks[i].OID, nil
	}
	return nil, 0, pgerr.New(pgerr.UndefinedObject, `constraint "%s" for domain %s does not exist`, name, object.Head().Name)
}
