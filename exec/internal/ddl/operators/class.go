package operators

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// The parser's kinds of item in a class.
const operatorItem, functionItem = 1, 2

// CreateClass runs CREATE OPERATOR CLASS.
func CreateClass(c *command.Command, stmt *pg.CreateOpClassStmt) error {
	schema, name, err := c.SchemaFor(stmt.Opclassname)
	if err != nil {
		return err
	}
	t, err := readType(c, stmt.Datatype)
	switch {
	case err != nil:
		return err
	case !c.Names().IsSuperuser():
		return command.ErrDenied("must be superuser to create an operator class")
	case stmt.Amname != "hash":
		return pgerr.Unsupported(`CREATE OPERATOR CLASS for access method "%s"`, stmt.Amname)
	case stmt.IsDefault || len(stmt.Opfamilyname) > 0 || t.Created():
		return pgerr.Unsupported("an operator class that is a default, is in a family, or is for a type that is not built in")
	}
	class := &catalog.OperatorClass{Header: c.NewHeader(schema, name), Type: t.OID}
	if err := command.Each(stmt.Items, func(node *pg.Node) error { return readClassItem(c, class, t, node.GetCreateOpClassItem()) }); err != nil {
		return err
	} else if class.Hash == 0 {
		return pgerr.Unsupported("a hash operator class without support function 2")
	}
	free, err := c.ClaimOr(schema.OID, catalog.ClassOperatorClass, name, false,
		pgerr.New(pgerr.DuplicateObject, `operator class "%s" for access method "hash" already exists`, name))
	if free {
		c.Put(class)
	}
	return err
}

func readClassItem(c *command.Command, class *catalog.OperatorClass, t types.Type, item *pg.CreateOpClassItem) error {
	switch {
	case item.Itemtype == operatorItem && item.Number == 1:
		if name := syntax.Strings(item.Name.Objname); name[len(name)-1] == "=" && (len(name) == 1 || name[0] == "pg_catalog") {
			return nil
		}
		operand := &pg.Node{Node: &pg.Node_TypeName{TypeName: &pg.TypeName{Names: []*pg.Node{pg.MakeStrNode(t.Name)}, Typemod: types.NoMod}}}
		o, err := Lock(c, &pg.ObjectWithArgs{Objname: item.Name.Objname, Objargs: []*pg.Node{operand, operand}}, txn.AccessShare)
		if err == nil {
			class.Equality = o.Head().OID
		}
		return err
	case item.Itemtype == functionItem && item.Number == 2:
		f, err := findFunction(c, item.Name)
		if err != nil {
			return err
		} else if !f.result.Is(types.Int8) || !slices.EqualFunc(f.args, []types.Type{t, types.Int8}, types.Type.Is) {
			return command.ErrDefinition("hash function 2 must take %s and bigint, and return bigint", t)
		} else if f.OID == 0 {
			return pgerr.Unsupported("a built-in function in an operator class")
		}
		class.Hash = f.OID
		return nil
	}
	return pgerr.Unsupported("an item of a hash operator class other than operator 1 and function 2")
}

// LockClass finds a user's operator class by its method and then its name.
func LockClass(c *command.Command, path []*pg.Node, mode txn.Mode) (catalog.Object, error) {
	words := syntax.Strings(path)
	name, err := syntax.DottedName(words[1:])
	if err != nil {
		return nil, err
	}
	return c.LockFound(mode, func() (catalog.Object, error) {
		if class := c.Names().Lookup(catalog.ClassOperatorClass.Namespace(), name); class != nil && words[0] == "hash" {
			return class, c.Names().CheckSchemaOf(name)
		}
		return nil, pgerr.New(pgerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name, words[0])
	})
}
