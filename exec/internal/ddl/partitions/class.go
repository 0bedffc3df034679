package partitions

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// usersClass returns the operator class that a part of a key names, if it is a user's.
func usersClass(c *command.Command, strategy partition.Strategy, element *pg.PartitionElem) *catalog.OperatorClass {
	if strategy != partition.Hash || len(element.Opclass) == 0 {
		return nil
	}
	name, _ := syntax.DottedName(syntax.Strings(element.Opclass)) // the search among the built-in ones reports a bad name
	class, _ := c.Names().Lookup(catalog.ClassOperatorClass.Namespace(), name).(*catalog.OperatorClass)
	return class
}

// classHash binds the call of a class's function on a part of a key.
func classHash(c *command.Command, table *catalog.Table, class *catalog.OperatorClass, part *expr.Expr) (hash catalog.ClassHash, err error) {
	if t, _ := types.ByOID(class.Type); !part.Type.Is(t) && (part.Type.Category != types.CategoryString || !typing.Castable(part.Type, t, builtin.Implicit)) {
		return hash, pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, class.Name, part.Type.Plain())
	} else if err := c.Pin(class.OID); err != nil {
		return hash, err
	}
	value, err := expressions.Spell(c, binder.Store(part), table)
	if err != nil {
		return hash, err
	}
	function := c.Catalog().SQLName(c.Catalog().Object(class.Hash))
	parsed, err := parser.Parse(fmt.Sprintf("SELECT CASE WHEN (%[1]s) IS NOT NULL THEN %[2]s(%[1]s, %[3]d) END", value, function, partition.HashSeed))
	if err != nil {
		return hash, err
	}
	call := parsed[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Val
	e, err := expressions.KeyPart(c, table, "", call, "partition key expressions", "partition key expression")
	if err != nil {
		return hash, err
	}
	return catalog.ClassHash{Class: class.OID, Value: *binder.Store(e)}, nil
}
