package sequences

import (
	"cmp"
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// CheckIdentityType refuses a type that an identity column cannot have.
func CheckIdentityType(t types.Type) error {
	if _, _, ok := integerRange(t); !ok {
		return command.ErrParameter("identity column type must be smallint, integer, or bigint")
	}
	return nil
}

// LinkDetail says, for an error, which table owns a sequence.
func LinkDetail(c *command.Command, s *catalog.Sequence) string {
	return fmt.Sprintf(`Sequence "%s" is linked to table "%s".`, s.Name, c.Table(s.OwnerTable).Name)
}

// AddForColumn makes the sequence of a serial or an identity column.
func AddForColumn(c *command.Command, oid types.OID, column string, nodes []*pg.Node, identity catalog.Identity) error {
	t := c.Table(oid).ColumnNamed(column).Type
	options, err := syntax.OptionsByName(nodes)
	if err := cmp.Or(err, CheckIdentityType(t)); err != nil {
		return err
	}
	if option := cmp.Or(options["as"], options["owned_by"]); option != nil {
		return command.ErrSyntax("conflicting or redundant options").At(option.Location)
	}
	var name catalog.QualifiedName
	if option := options["sequence_name"]; option != nil {
		if name, err = syntax.DottedName(syntax.Strings(option.Arg.GetList().Items)); err != nil {
			return err
		}
		if name.Schema != "" && name.Schema != c.Catalog().SchemaName(c.Table(oid)) {
			return pgerr.Unsupported("an identity sequence outside its table's schema")
		}
	}
	sequence := &catalog.Sequence{}
	if err := Options(options).configure(sequence, t); err != nil {
		return err
	}
	return AddOwned(c, oid, column, sequence, name.Name, identity)
}

// AddOwned stores a configured sequence as a column's own and as its default. An empty name is chosen.
func AddOwned(c *command.Command, oid types.OID, column string, s *catalog.Sequence, name string, identity catalog.Identity) (err error) {
	table := c.Table(oid)
	if name == "" {
		name, err = c.ChooseRelationName(table, []string{column}, "seq")
	} else {
		_, err = c.ClaimRelation(table.Scope, name, false)
	}
	if err != nil {
		return err
	}
	s.Header, s.Storage = c.NewHeader(c.Catalog().Object(table.Scope), name), c.NewStorage()
	s.Owner, s.Unlogged = table.Owner, table.Unlogged
	s.OwnerTable, s.OwnerColumn = oid, table.ColumnNamed(column).ID
	c.Put(s)
	next, err := binder.Call("nextval", expr.NewConst(vector.IntValue(int64(s.OID)), types.Regclass))
	if err == nil {
		c.EditColumn(oid, column, func(column *catalog.Column) { column.Default, column.Identity = binder.Store(next), identity })
	}
	return err
}

// OfIdentity returns the sequence of an identity column.
func OfIdentity(c *command.Command, column *catalog.Column) *catalog.Sequence {
	return catalog.Get[*catalog.Sequence](c.Catalog(), column.Default.Objects[0])
}

// LockOwned locks and lists the sequences that belong to a table's columns.
func LockOwned(c *command.Command, table types.OID, mode txn.Mode) ([]*catalog.Sequence, error) {
	owned := func() []*catalog.Sequence { return catalog.Referrers[*catalog.Sequence](c.Catalog(), table) }
	err := command.Each(owned(), func(s *catalog.Sequence) error { return c.Lock(s.OID, mode) })
	return owned(), err
}
