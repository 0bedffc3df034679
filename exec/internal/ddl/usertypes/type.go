// Package usertypes defines enums, domains and composite types. The fields of the last are changed by package altertable.
package usertypes

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

func rangeVarOf(path []*pg.Node) (*pg.RangeVar, error) {
	name, err := syntax.DottedName(syntax.Strings(path))
	return &pg.RangeVar{Catalogname: name.Database, Schemaname: name.Schema, Relname: name.Name, Location: -1}, err
}

func newType(c *command.Command, path []*pg.Node, kind catalog.TypeKind) (*catalog.Type, error) {
	name, err := rangeVarOf(path)
	if err != nil {
		return nil, err
	}
	schema, err := c.CreationSchema(name)
	if err != nil {
		return nil, err
	}
	return &catalog.Type{Header: c.NewHeader(schema, name.Relname), Kind: kind, ArrayOID: c.NewOID()}, c.ClaimType(schema.OID, name.Relname)
}

// lockSaidType finds the type that a statement about a TYPE or a DOMAIN names. A table's row type is not its to change.
func lockSaidType(c *command.Command, said pg.ObjectType, name *pg.TypeName) (catalog.Object, error) {
	if said == pg.ObjectType_OBJECT_DOMAIN {
		return c.LockTypeOfKind(name.Names, catalog.Domain, txn.AccessExclusive)
	}
	return c.LockType(name, txn.AccessExclusive)
}

// IsKind reports whether a statement's kind of object is TYPE or DOMAIN.
func IsKind(kind pg.ObjectType) bool {
	return kind == pg.ObjectType_OBJECT_TYPE || kind == pg.ObjectType_OBJECT_DOMAIN
}

// LockToDrop finds and locks the type that DROP names.
func LockToDrop(c *command.Command, said pg.ObjectType, name *pg.TypeName) (catalog.Object, error) {
	object, err := lockSaidType(c, said, name)
	if err == nil && command.KindOf(object) != command.KindType {
		owner := c.Describe(depend.Whole(object))
		return nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop type %s because %s requires it", object.Head().Name, owner).
			WithHint("You can drop %s instead.", owner)
	}
	return object, err
}

// Move gives a type another name, or another schema. What is empty stays.
func Move(c *command.Command, said pg.ObjectType, path *pg.Node, schemaName, name string) error {
	object, err := lockSaidType(c, said, &pg.TypeName{Names: path.GetList().Items, Location: -1})
	if err != nil {
		return err
	}
	head := object.Head()
	if command.KindOf(object) != command.KindType {
		return command.ErrWrongType("%s is a table's row type", head.Name).WithHint("Use ALTER TABLE instead.")
	}
	scope := head.Scope
	name = cmp.Or(name, head.Name)
	if schemaName != "" {
		schema, err := c.CreationSchema(&pg.RangeVar{Schemaname: schemaName, Relname: name, Location: -1})
		if err != nil || schema.OID == scope {
			return err
		}
		scope = schema.OID
		if schema.Temporary || head.Temporary {
			return command.ErrFeature("cannot move objects into or out of temporary schemas")
		}
	}
	if object.Class() == catalog.ClassTable {
		_, err = c.ClaimRelation(scope, name, false)
	}
	if err := cmp.Or(err, c.ClaimType(scope, name)); err != nil {
		return err
	}
	return tables.Move(c, object, scope, name)
}
