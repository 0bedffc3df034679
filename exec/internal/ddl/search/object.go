// Package search defines text search configurations and dictionaries.
package search

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

const (
	configurationKind = pg.ObjectType_OBJECT_TSCONFIGURATION
	dictionaryKind    = pg.ObjectType_OBJECT_TSDICTIONARY
)

var classes = map[pg.ObjectType]catalog.Class{configurationKind: catalog.ClassSearchConfiguration, dictionaryKind: catalog.ClassSearchDictionary}

// IsKind reports whether a statement is about one of them.
func IsKind(kind pg.ObjectType) bool { return classes[kind] != 0 }

// Lock finds one and locks it.
func Lock(c *command.Command, kind pg.ObjectType, path []*pg.Node, mode txn.Mode) (catalog.Object, error) {
	name, err := syntax.DottedName(syntax.Strings(path))
	if err != nil {
		return nil, err
	}
	return c.LockFound(mode, func() (catalog.Object, error) { return c.Names().SearchObject(classes[kind], name) })
}

// Create runs CREATE TEXT SEARCH CONFIGURATION and DICTIONARY.
func Create(c *command.Command, stmt *pg.DefineStmt) error {
	name, err := syntax.DottedName(syntax.Strings(stmt.Defnames))
	if err != nil {
		return err
	}
	schema, err := claim(c, classes[stmt.Kind], name, pgerr.UniqueViolation)
	if err != nil {
		return err
	} else if stmt.Kind == dictionaryKind {
		return createDictionary(c, c.NewHeader(schema, name.Name), stmt.Definition)
	}
	return createConfiguration(c, c.NewHeader(schema, name.Name), stmt.Definition)
}

// claim takes a name, and returns its schema. taken is the code with which PostgreSQL says that it is in use.
func claim(c *command.Command, class catalog.Class, name catalog.QualifiedName, taken pgerr.Code) (*catalog.Schema, error) {
	schema, err := c.CreationSchema(&pg.RangeVar{Catalogname: name.Database, Schemaname: name.Schema, Relname: name.Name, Location: -1})
	if err != nil {
		return nil, err
	} else if schema.Temporary {
		return nil, pgerr.Unsupported("a temporary %s", catalog.SearchWords[class])
	}
	_, err = c.ClaimOr(schema.OID, class, name.Name, false,
		pgerr.New(taken, `%s "%s" already exists in schema "%s"`, catalog.SearchWords[class], name.Name, schema.Name))
	return schema, err
}

// Move gives one another schema or another name.
func Move(c *command.Command, kind pg.ObjectType, path *pg.Node, schemaName, name string) error {
	object, err := Lock(c, kind, path.GetList().Items, txn.AccessExclusive)
	if err != nil || schemaName == c.Catalog().SchemaName(object) {
		return err
	}
	moved := catalog.Copy(object)
	head := moved.Head()
	head.Name = cmp.Or(name, head.Name)
	schema, err := claim(c, object.Class(), catalog.QualifiedName{Schema: cmp.Or(schemaName, c.Catalog().SchemaName(object)), Name: head.Name}, pgerr.DuplicateObject)
	if err != nil {
		return err
	}
	head.Scope = schema.OID
	c.Put(moved)
	return nil
}

// reindex follows a change to what an object makes of text. The indexes that name it would otherwise no longer match their tables.
func reindex(c *command.Command, object catalog.Object) error {
	return command.Each(catalog.Referrers[catalog.Object](c.Catalog(), object.Head().OID), func(user catalog.Object) error {
		switch user := user.(type) {
		case *catalog.SearchConfiguration:
			return reindex(c, user)
		case *catalog.Index:
			return indexes.Refresh(c, user)
		}
		return nil
	})
}

// valueOf returns an option's value as the parts of a name.
func valueOf(option *pg.DefElem) ([]*pg.Node, error) {
	if option.Arg == nil {
		return nil, command.ErrSyntax("%s requires a parameter", option.Defname)
	} else if name := option.Arg.GetTypeName(); name != nil {
		return name.Names, nil
	}
	return []*pg.Node{pg.MakeStrNode(syntax.OptionText(option))}, nil
}
