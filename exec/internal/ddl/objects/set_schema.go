package objects

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/collations"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/extensions"
	"github.com/tributarydb/tributary/exec/internal/ddl/operators"
	"github.com/tributarydb/tributary/exec/internal/ddl/routines"
	"github.com/tributarydb/tributary/exec/internal/ddl/search"
	"github.com/tributarydb/tributary/exec/internal/ddl/sequences"
	"github.com/tributarydb/tributary/exec/internal/ddl/statistics"
	"github.com/tributarydb/tributary/exec/internal/ddl/tables"
	"github.com/tributarydb/tributary/exec/internal/ddl/usertypes"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

// SetSchema runs ALTER ... SET SCHEMA.
func SetSchema(c *command.Command, stmt *pg.AlterObjectSchemaStmt) error {
	if routines.IsKind(stmt.ObjectType) {
		return routines.Move(c, stmt.ObjectType, stmt.Object, stmt.Newschema, "")
	}
	if search.IsKind(stmt.ObjectType) {
		return search.Move(c, stmt.ObjectType, stmt.Object, stmt.Newschema, "")
	}
	if usertypes.IsKind(stmt.ObjectType) {
		return usertypes.Move(c, stmt.ObjectType, stmt.Object, stmt.Newschema, "")
	}
	if stmt.ObjectType == pg.ObjectType_OBJECT_COLLATION {
		return collations.Move(c, stmt.Object, stmt.Newschema, "")
	}
	if stmt.ObjectType == pg.ObjectType_OBJECT_EXTENSION {
		return extensions.Move(c, stmt.Object.GetString_().GetSval(), stmt.Newschema)
	}
	if stmt.ObjectType == pg.ObjectType_OBJECT_STATISTIC_EXT || stmt.ObjectType == pg.ObjectType_OBJECT_OPERATOR {
		return moveAlone(c, stmt.ObjectType, stmt.Object, stmt.Newschema, "")
	}
	if command.RelationKinds[stmt.ObjectType] == "" {
		return pgerr.Unsupported("ALTER %s", syntax.Keyword(stmt.ObjectType))
	}
	object, err := c.LockToAlter(stmt.Relation, stmt.ObjectType, txn.AccessExclusive)
	if err != nil {
		return c.SkipMissing(stmt.MissingOk, stmt.Relation, err)
	}
	head := object.Head()
	if sequence, ok := object.(*catalog.Sequence); ok && sequence.OwnerTable != 0 {
		return command.ErrFeature("cannot move an owned sequence into another schema").WithDetail("%s", sequences.LinkDetail(c, sequence))
	}
	if command.KindOf(object) == command.KindIndex {
		return command.ErrWrongType(`cannot change schema of index "%s"`, head.Name).WithHint("Change the schema of the table instead.")
	}
	schema, err := c.CreationSchema(&pg.RangeVar{Schemaname: stmt.Newschema, Relname: head.Name, Location: -1})
	switch {
	case err != nil:
		return err
	case schema.Temporary || head.Temporary:
		return command.ErrFeature("cannot move objects into or out of temporary schemas")
	case schema.OID == head.Scope:
		return nil
	}
	sequences, err := sequences.LockOwned(c, head.OID, txn.AccessExclusive)
	if err != nil {
		return err
	}
	moved := []catalog.Object{object}
	for _, index := range c.Catalog().Indexes(head.OID) {
		moved = append(moved, index)
	}
	for _, sequence := range sequences {
		moved = append(moved, sequence)
	}
	return command.Each(moved, func(o catalog.Object) error {
		name := o.Head().Name
		free, err := c.ClaimOr(schema.OID, o.Class(), name, false,
			pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists in schema "%s"`, name, schema.Name))
		if free && o.Class() == catalog.ClassTable {
			err = c.ClaimType(schema.OID, name)
		}
		if free && err == nil {
			err = tables.Move(c, o, schema.OID, name)
		}
		return err
	})
}

// moveAlone gives statistics or an operator another schema or another name.
func moveAlone(c *command.Command, kind pg.ObjectType, node *pg.Node, schema, name string) (err error) {
	var object catalog.Object
	if kind == pg.ObjectType_OBJECT_OPERATOR {
		object, err = operators.Lock(c, node.GetObjectWithArgs(), txn.AccessExclusive)
	} else {
		object, err = statistics.Lock(c, node.GetList().Items, txn.AccessExclusive)
	}
	if err != nil {
		return err
	}
	return c.Move(object, schema, name)
}
