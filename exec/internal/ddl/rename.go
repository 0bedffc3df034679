package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// renameTag is the command tag of a RENAME, which names the kind of relation if the object is a part of one.
func renameTag(stmt *pg.RenameStmt) string {
	switch stmt.RenameType {
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return "ALTER DOMAIN"
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_ATTRIBUTE:
		return "ALTER " + syntax.Keyword(stmt.RelationType)
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		return "ALTER TABLE"
	}
	return "ALTER " + syntax.Keyword(stmt.RenameType)
}

func (c *command) rename(stmt *pg.RenameStmt) error {
	if namesRoutine(stmt.RenameType) {
		return c.moveRoutine(stmt.RenameType, stmt.Object, "", stmt.Newname)
	}
	switch stmt.RenameType {
	case pg.ObjectType_OBJECT_TRIGGER:
		return c.renameTrigger(stmt)
	case pg.ObjectType_OBJECT_DATABASE:
		return c.renameDatabase(stmt.Subname, stmt.Newname)
	case pg.ObjectType_OBJECT_ROLE:
		return c.renameRole(stmt.Subname, stmt.Newname)
	case pg.ObjectType_OBJECT_SCHEMA:
		return c.renameSchema(stmt.Subname, stmt.Newname)
	case pg.ObjectType_OBJECT_FOREIGN_SERVER:
		return c.renameServer(stmt.Object.GetString_().Sval, stmt.Newname)
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		return c.moveType(stmt.RenameType, stmt.Object, "", stmt.Newname)
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return c.renameDomainCheck(stmt)
	}
	said := stmt.RenameType
	switch {
	case said == pg.ObjectType_OBJECT_COLUMN, said == pg.ObjectType_OBJECT_TABCONSTRAINT, said == pg.ObjectType_OBJECT_INDEX:
		said = pg.ObjectType_OBJECT_TABLE // these take any relation
	case said == pg.ObjectType_OBJECT_ATTRIBUTE:
		said = pg.ObjectType_OBJECT_TYPE
	case relationKinds[said] == "":
		return pgerr.Unsupported("%s", renameTag(stmt))
	}
	object, err := c.lockToAlter(stmt.Relation, said, txn.AccessExclusive)
	if err != nil {
		return c.skipMissing(stmt.MissingOk, stmt.Relation, err)
	}
	if relationKinds[stmt.RenameType] != "" {
		return c.renameRelation(object, stmt.Newname)
	}
	table, ok := object.(*catalog.Table)
	if !ok {
		return errNotFor(object, `cannot rename columns of relation "%s"`, stmt.Relation.Relname)
	}
	only := !stmt.Relation.Inh && len(c.catalog().Below(table.OID)) > 0
	if stmt.RenameType != pg.ObjectType_OBJECT_TABCONSTRAINT {
		typed, err := c.typedTables(table, stmt.Behavior)
		if err != nil {
			return err
		}
		return each(append(typed, table), func(t *catalog.Table) error { return c.renameColumn(t, stmt.Subname, stmt.Newname, only) })
	}
	return c.renameConstraint(table, stmt.Subname, stmt.Newname, only)
}

func (c *command) renameDatabase(from, to string) error {
	database, err := lockNamed[*catalog.Database](c, 0, from, txn.AccessExclusive, errNoDatabase(from))
	if err := cmp.Or(err, c.mayMakeDatabase("rename"), c.claimDatabase(to)); err != nil {
		return err
	}
	if database.OID == c.Names().Database {
		return errFeature("current database cannot be renamed")
	}
	edit(c, database, func(d *catalog.Database) { d.Name = to })
	return c.CloseDatabase(database, false)
}

func (c *command) renameSchema(from, to string) error {
	if strings.HasPrefix(from, "pg_") && c.Names().Schema(from) != nil {
		return pgerr.Unsupported("renaming a system schema")
	}
	schema, err := c.lockSchema(from, txn.AccessExclusive)
	if err != nil {
		return err
	}
	free, err := c.claimSchema(to, false)
	if !free {
		return err
	}
	return c.keepRemoteTables(catalog.Referrers[*catalog.Table](c.catalog(), schema.OID), func() {
		edit(c, schema, func(s *catalog.Schema) { s.Name = to })
	})
}

func (c *command) renameServer(from, to string) error {
	server, err := c.lockServer(from, txn.Exclusive)
	if err != nil {
		return err
	}
	free, err := c.claimServer(to, false)
	if free {
		c.forget(edit(c, server, func(s *catalog.Server) { s.Name = to }))
	}
	return err
}

// moveRelation gives a relation or a type another schema or name, which has been claimed.
func (c *command) moveRelation(object catalog.Object, schema types.OID, name string) error {
	switch o := object.(type) {
	case *catalog.Table:
		return c.keepRemoteTables([]*catalog.Table{o}, func() {
			edit(c, o, func(t *catalog.Table) { t.Scope, t.Name = schema, name })
		})
	case *catalog.Type:
		edit(c, o, func(t *catalog.Type) { t.Scope, t.Name = schema, name })
	case *catalog.Index:
		edit(c, o, func(index *catalog.Index) { index.Scope, index.Name = schema, name })
	case *catalog.Sequence:
		edit(c, o, func(s *catalog.Sequence) { s.Scope, s.Name = schema, name })
	}
	return nil
}

// renameRelation also renames the key that an index enforces.
func (c *command) renameRelation(object catalog.Object, name string) error {
	head := object.Head()
	if err := c.Names().Check(c.catalog().Object(head.Scope), catalog.Create); err != nil {
		return err
	}
	if _, err := c.claimRelation(head.Scope, name, false); err != nil {
		return err
	}
	if object.Class() == catalog.ClassTable {
		if err := c.claimType(head.Scope, name); err != nil {
			return err
		}
	}
	if key := c.keyOf(head.OID); key != nil {
		if err := c.checkConstraintName(c.table(key.Scope), name); err != nil {
			return err
		}
		edit(c, key, func(k *catalog.Constraint) { k.Name = name })
	}
	return c.moveRelation(object, head.Scope, name)
}

func (c *command) renameColumn(table *catalog.Table, from, to string, only bool) error {
	switch _, err := columnToAlter(table, from, "rename"); {
	case only:
		return errDefinition(`inherited column "%s" must be renamed in child tables too`, from)
	case pgerr.Is(err, pgerr.UndefinedColumn):
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, from)
	case err != nil:
		return err
	case c.inheritsFromOutside(table, from):
		return errDefinition(`cannot rename inherited column "%s"`, from)
	}
	for _, member := range c.descendants(table.OID) {
		if member.Position(to) >= 0 {
			return errColumnExists(member, to)
		}
		options, err := c.optionsAfterRename(member, from, to)
		if err != nil {
			return err
		}
		c.editColumn(member.OID, from, func(column *catalog.Column) { column.Name, column.Options = to, options })
	}
	return checkColumnName(table, to)
}

func (c *command) renameConstraint(table *catalog.Table, from, to string, only bool) error {
	k := c.constraint(table.OID, from)
	switch {
	case k == nil:
		return pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, from, table.Name)
	case k.Kind == catalog.PrimaryKey || k.Kind == catalog.Unique:
		return c.renameRelation(c.catalog().Object(k.Index), to)
	case k.Parent != 0, slices.ContainsFunc(c.withCopies(k), func(copied *catalog.Constraint) bool {
		return slices.ContainsFunc(c.catalog().CheckSources(copied), func(source *catalog.Constraint) bool {
			return !slices.Contains(c.withCopies(k), source)
		})
	}):
		return errDefinition(`cannot rename inherited constraint "%s"`, from)
	case only && k.Kind == catalog.Check && !k.NoInherit:
		return errDefinition(`inherited constraint "%s" must be renamed in child tables too`, from)
	}
	return each(c.withCopies(k), func(k *catalog.Constraint) error {
		err := c.checkConstraintName(c.table(k.Scope), to)
		if err == nil {
			edit(c, k, func(k *catalog.Constraint) { k.Name = to })
		}
		return err
	})
}

func (c *command) setSchema(stmt *pg.AlterObjectSchemaStmt) error {
	if namesRoutine(stmt.ObjectType) {
		return c.moveRoutine(stmt.ObjectType, stmt.Object, stmt.Newschema, "")
	}
	if namesType(stmt.ObjectType) {
		return c.moveType(stmt.ObjectType, stmt.Object, stmt.Newschema, "")
	}
	if relationKinds[stmt.ObjectType] == "" {
		return pgerr.Unsupported("ALTER %s", syntax.Keyword(stmt.ObjectType))
	}
	object, err := c.lockToAlter(stmt.Relation, stmt.ObjectType, txn.AccessExclusive)
	if err != nil {
		return c.skipMissing(stmt.MissingOk, stmt.Relation, err)
	}
	head := object.Head()
	if sequence, ok := object.(*catalog.Sequence); ok && sequence.OwnerTable != 0 {
		return errFeature("cannot move an owned sequence into another schema").WithDetail("%s", c.linkDetail(sequence))
	}
	if kindOf(object) == kindIndex {
		return errWrongType(`cannot change schema of index "%s"`, head.Name).WithHint("Change the schema of the table instead.")
	}
	schema, err := c.creationSchema(&pg.RangeVar{Schemaname: stmt.Newschema, Relname: head.Name, Location: -1})
	switch {
	case err != nil:
		return err
	case schema.Temporary || head.Temporary:
		return errFeature("cannot move objects into or out of temporary schemas")
	case schema.OID == head.Scope:
		return nil
	}
	sequences, err := c.lockOwnedSequences(head.OID, txn.AccessExclusive)
	if err != nil {
		return err
	}
	moved := []catalog.Object{object}
	for _, index := range c.catalog().Indexes(head.OID) {
		moved = append(moved, index)
	}
	for _, sequence := range sequences {
		moved = append(moved, sequence)
	}
	return each(moved, func(o catalog.Object) error {
		name := o.Head().Name
		free, err := c.claimOr(schema.OID, o.Class(), name, false,
			pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists in schema "%s"`, name, schema.Name))
		if free && o.Class() == catalog.ClassTable {
			err = c.claimType(schema.OID, name)
		}
		if free && err == nil {
			err = c.moveRelation(o, schema.OID, name)
		}
		return err
	})
}
