package subscription

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/subscription/publisher"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// target is a table here, with its columns in the order of the stream.
type target struct {
	session Session
	// catalog is the version that it was made from. table is nil if the changes are for no table here.
	catalog *catalog.Catalog
	table   *catalog.Table
	owner   types.OID
	// name is for INSERT and COPY. only also keeps to the table's own rows.
	name, only string
	columns    []column
	// key has the columns that name a row. Without any it is found by all its values.
	key []int
	// triggered is set if a trigger will see its changes, which must then be made one by one and in order.
	triggered bool
	pending   []fdw.Event
	// renamed is set in place of table if the publisher has since given its table the name of this one, or if this one has the rows of another.
	renamed *catalog.Table
}

type column struct {
	// cast is a type that holds any of its values without changing them. exact is its own.
	name, cast, exact string
	// fixed is set if no update may assign to it, and comparable if its type is known to have equality.
	fixed, comparable bool
}

func (w *worker) refreshCommand() string {
	return "ALTER SUBSCRIPTION " + quote.QuoteIdent(w.Name) + " REFRESH PUBLICATION"
}

func checkColumn(c *catalog.Catalog, table *catalog.Table, name string) error {
	if column := table.ColumnNamed(name); column == nil {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `table "%s" lacks column "%s", which the publisher has`, table.Name, name).
			WithHint("Run ALTER TABLE %s ADD COLUMN %s here, with its type and default there. The subscription then goes on.", c.SQLName(table), quote.QuoteIdent(name))
	} else if column.Generated {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `column "%s" of table "%s" is generated, but the publisher sends its values`, name, table.Name).
			WithHint("Make it a plain column here. The subscription then goes on.")
	}
	return nil
}

func (w *worker) checkDurable(c *catalog.Catalog, table *catalog.Table) error {
	if !w.host.HasHome {
		return nil
	}
	return publisher.CheckDurable(c, table)
}

// subscribed returns the subscription's table with a name, or nil.
func (w *worker) subscribed(c *catalog.Catalog, schema, name string) *catalog.Table {
	table := publisher.Local(c, w.Scope, schema, name)
	if table == nil || !slices.ContainsFunc(w.Tables, func(t catalog.SubscribedTable) bool { return t.Table == table.OID }) {
		return nil
	}
	return table
}

func (w *worker) newTarget(c *catalog.Catalog, published *fdw.PublishedTable) (*target, error) {
	table := w.subscribed(c, published.Schema, published.Name)
	if table == nil {
		renamed, err := w.traceUnknown(c, published)
		return &target{catalog: c, renamed: renamed}, err
	} else if slices.ContainsFunc(w.Tables, func(t catalog.SubscribedTable) bool {
		return t.Table == table.OID && t.Source != 0 && t.Source != published.OID
	}) {
		return &target{catalog: c, renamed: table}, nil
	} else if err := w.checkDurable(c, table); err != nil {
		return nil, err
	}
	t := &target{session: w.session, catalog: c, table: table, owner: c.OwnerOf(table), name: c.SQLName(table), triggered: isTriggered(c, table)}
	if t.only = t.name; table.Kind != catalog.Partitioned {
		t.only = "ONLY " + t.name
	}
	if !published.Full {
		t.key = published.Identifying
	}
	return t, nil
}

// describe comes before a target's first change. One that was copied later than that change need not fit it.
func (t *target) describe(published *fdw.PublishedTable) error {
	var columns []column
	var primary []catalog.ColumnID
	for _, constraint := range t.catalog.Constraints(t.table.OID) {
		if constraint.Kind == catalog.PrimaryKey && !constraint.Deferrable {
			primary = constraint.Columns
		}
	}
	var key []int
	for i, name := range published.Columns {
		if err := checkColumn(t.catalog, t.table, name); err != nil {
			return err
		}
		local := t.table.ColumnNamed(name)
		columns = append(columns, column{
			name: quote.QuoteIdent(name), cast: typeName(t.catalog, local.Type.Base().Plain()), exact: typeName(t.catalog, local.Type.Base()),
			fixed: local.Identity == catalog.IdentityAlways, comparable: partition.CanHash(local.Type),
		})
		if slices.Contains(primary, local.ID) {
			key = append(key, i)
		}
	}
	if t.columns = columns; published.Full && len(key) == len(primary) {
		t.key = key
	}
	return nil
}

func typeName(c *catalog.Catalog, t types.Type) string {
	switch {
	case t.Elem != nil && !t.IsVector():
		return typeName(c, t.Element()) + "[]"
	case t.UserDefined():
		return c.SQLName(c.TypeOwner(t.ID()))
	}
	return expr.TypeName(t)
}

// traceUnknown is for a name that the subscription does not have. Its changes are void only if their table is no longer published, under any name.
// If the subscription has the name that the table has now, it returns that table.
func (w *worker) traceUnknown(c *catalog.Catalog, table *fdw.PublishedTable) (*catalog.Table, error) {
	link, err := w.dial()
	if err != nil {
		return nil, err
	}
	defer link.Close()
	published, err := publisher.Tables(w.ctx, link, w.Publications)
	i := slices.IndexFunc(published, func(t *publisher.Table) bool { return t.OID == table.OID })
	if err != nil || i < 0 {
		return nil, err
	} else if local := w.subscribed(c, published[i].Schema, published[i].Name); local != nil {
		return local, nil
	}
	return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `table %s is published, but is not part of the subscription`, published[i].SQLName()).
		WithHint("Run %s, and add WITH (create_tables) if the table is not here.", w.refreshCommand())
}

// errRenamed is for a change that cannot be placed: its table may be the one here, or may have replaced that.
func (w *worker) errRenamed(published *fdw.PublishedTable, local *catalog.Table) error {
	if published.Name == local.Name && published.Schema == w.host.Catalog().SchemaName(local) {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `the publisher has replaced table "%s" by another of that name`, local.Name).
			WithHint("Drop it here, and have it copied anew with %s WITH (create_tables). To keep its rows, refresh WITH (copy_data = false).", w.refreshCommand())
	}
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `the publisher changed table "%s" while it was named "%s.%s"`, local.Name, published.Schema, published.Name).
		WithHint("If you have renamed it here too, give it the old name until the subscription is past this. "+
			"Otherwise drop it here, and have it copied anew with %s WITH (create_tables).", w.refreshCommand())
}

func isTriggered(c *catalog.Catalog, table *catalog.Table) bool {
	return slices.ContainsFunc(c.Descendants(table), func(t *catalog.Table) bool {
		return slices.ContainsFunc(c.Triggers(t.OID), func(trigger *catalog.Trigger) bool { return trigger.Fires(true) })
	})
}

// fireAtOnce keeps a table's triggers from being left for the commit, where they would not run as its owner.
func (w *worker) fireAtOnce(c *catalog.Catalog, table *catalog.Table) (err error) {
	if isTriggered(c, table) {
		_, err = w.session.Exec(c.OwnerOf(table), "SET CONSTRAINTS ALL IMMEDIATE")
	}
	return err
}
