package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// command is one statement being run. It changes the catalog step by step: if it fails, the
// transaction's rollback undoes the steps so far. It never changes the parse tree.
type command struct {
	Session
	// fresh is the table that this command created, whose rows need no checking as it has none.
	fresh types.OID
	// only says that the statement has ONLY, and that its table has partitions or children which are to be left alone.
	only bool
	// verifying is set while it only reads a shard's rows, and may not change the catalog.
	verifying bool
	// permit, if set, decides who may lock an object, in place of the rule in mayLock.
	permit func(catalog.Object) error
}

// Handles reports whether Execute runs statements of this kind.
func Handles(node *pg.Node) bool {
	_, run := new(command).dispatch(parser.Statement{Node: node})
	return run != nil
}

// Execute runs a statement that Handles accepts, and returns its command tag.
func Execute(s Session, statement parser.Statement) (tag string, err error) {
	tag, run := (&command{Session: s}).dispatch(statement)
	if run == nil {
		return "", pgerr.Unsupported("%s", syntax.Describe(statement.Node))
	}
	if role := s.Names().Role; role != catalog.FirstRole { // what it comes to own must not outlive it
		if err := (&command{Session: s}).pinRole(role); err != nil {
			return "", err
		}
	}
	return tag, run()
}

// Tag returns the command tag of a statement that Handles accepts.
func Tag(node *pg.Node) string {
	tag, _ := new(command).dispatch(parser.Statement{Node: node})
	return tag
}

func (c *command) catalog() *catalog.Catalog { return c.Names().Catalog }

func (c *command) table(oid types.OID) *catalog.Table {
	return catalog.Get[*catalog.Table](c.catalog(), oid)
}

// family lists a table, as it is now, and the partitions below it.
func (c *command) family(oid types.OID) []*catalog.Table { return c.catalog().Family(c.table(oid)) }

// descendants lists a table, as it is now, and the partitions or the children below it.
func (c *command) descendants(oid types.OID) []*catalog.Table {
	return c.catalog().Descendants(c.table(oid))
}

// reach lists the tables that an action applies to, if it is one that may leave those below alone.
func (c *command) reach(oid types.OID) []*catalog.Table {
	if c.only {
		return []*catalog.Table{c.table(oid)}
	}
	return c.descendants(oid)
}

// heaps lists the members of a table's family that may have local rows.
func (c *command) heaps(oid types.OID) []*catalog.Table {
	return slices.DeleteFunc(c.family(oid), func(t *catalog.Table) bool { return t.Kind != catalog.Heap || t.OID == c.fresh })
}

func (c *command) newStorage() uint64 { return uint64(c.Store().NewID()) }

func (c *command) newOID() types.OID { return types.OID(c.Store().NewID()) }

// newHeader starts an object within scope, which may be nil.
func (c *command) newHeader(scope catalog.Object, name string) catalog.Header {
	h := catalog.Header{OID: c.newOID(), Name: name, Owner: c.Names().Role}
	if scope != nil {
		h.Scope, h.Temporary = scope.Head().OID, scope.Head().Temporary
	}
	return h
}

// edit replaces an object with a changed copy, which it returns. The copy shares the original's slices.
func edit[T any, P interface {
	*T
	catalog.Object
}](c *command, object P, change func(P)) P {
	changed := *object
	change(&changed)
	c.Put(P(&changed))
	return &changed
}

// editColumn changes a column that a table is known to have.
func (c *command) editColumn(oid types.OID, name string, change func(*catalog.Column)) {
	table := c.table(oid).Clone()
	change(&table.Columns[table.Position(name)])
	c.Put(table)
}

// each calls f on the items until it fails.
func each[T any](items []T, f func(T) error) error {
	for _, item := range items {
		if err := f(item); err != nil {
			return err
		}
	}
	return nil
}

// first returns the first item that matches, or the zero value.
func first[T any](items []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return found
}
