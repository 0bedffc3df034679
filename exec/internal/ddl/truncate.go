package ddl

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Truncate empties one table that the caller has to itself, without regard to partitions or foreign keys.
func Truncate(s Session, table *catalog.Table) {
	if table.Kind == catalog.Heap {
		(&command{Session: s}).renewStorage(table.OID)
	}
}

// renewStorage points a table and its indexes at new, empty storage.
func (c *command) renewStorage(oid types.OID) {
	table := c.table(oid).Clone()
	table.Storage = c.newStorage()
	for i := range table.Columns {
		table.Columns[i].Missing = nil
	}
	c.Put(table)
	for _, index := range c.catalog().Indexes(oid) {
		edit(c, index, func(index *catalog.Index) { index.Storage = c.newStorage() })
	}
}

// truncation is the tables that a TRUNCATE empties, each once and in the order met. All are locked.
type truncation struct {
	tables   []*catalog.Table
	included map[types.OID]bool
}

// include adds tables, and returns those that are new.
func (t *truncation) include(tables []*catalog.Table) []*catalog.Table {
	known := len(t.tables)
	for _, table := range tables {
		if !t.included[table.OID] {
			t.included[table.OID] = true
			t.tables = append(t.tables, table)
		}
	}
	return t.tables[known:]
}

func (c *command) truncateTables(stmt *pg.TruncateStmt) error {
	t := &truncation{included: map[types.OID]bool{}}
	if err := each(stmt.Relations, func(node *pg.Node) error { return c.truncateNamed(t, node.GetRangeVar()) }); err != nil {
		return err
	}
	for i := 0; i < len(t.tables); i++ { // the list grows
		if err := c.truncateReferrers(t, t.tables[i], stmt.Behavior); err != nil {
			return err
		}
	}
	fire := func(timing catalog.Firing) error {
		return each(t.tables, func(table *catalog.Table) error { return c.FireTruncate(table.OID, timing) })
	}
	if err := fire(catalog.Before); err != nil {
		return err
	}
	if err := each(t.tables, func(table *catalog.Table) error { return c.truncate(table, stmt.RestartSeqs) }); err != nil {
		return err
	}
	if err := c.truncateForeign(t.tables, stmt); err != nil {
		return err
	}
	return fire(catalog.After)
}

// truncateNamed includes a table that the statement names, and those below it.
func (c *command) truncateNamed(t *truncation, name *pg.RangeVar) error {
	table, err := c.needing(catalog.Truncate).
		lockTable(name, txn.AccessExclusive, `"%s" is not a table`, catalog.Heap, catalog.Partitioned, catalog.Foreign)
	if err != nil {
		return err
	}
	if table.Kind == catalog.Partitioned && !name.Inh {
		return errWrongType("cannot truncate only a partitioned table").
			WithHint("Do not specify the ONLY keyword, or use TRUNCATE ONLY on the partitions directly.")
	}
	t.include(c.family(table.OID))
	if name.Inh {
		t.include(c.descendants(table.OID))
	}
	return nil
}

// truncateReferrers includes the tables with a foreign key to a table, if CASCADE allows it.
func (c *command) truncateReferrers(t *truncation, table *catalog.Table, behavior pg.DropBehavior) error {
	for _, key := range c.catalog().ForeignKeysReaching(table.OID) {
		if t.included[key.Scope] {
			continue
		}
		if err := c.lockFamily(key.Scope, txn.AccessExclusive); err != nil {
			return err
		}
		if c.catalog().Object(key.OID) == nil { // dropped during the wait
			continue
		}
		referrer := c.table(key.Scope)
		if behavior != pg.DropBehavior_DROP_CASCADE {
			return errFeature("cannot truncate a table referenced in a foreign key constraint").
				WithDetail(`Table "%s" references "%s".`, referrer.Name, table.Name).
				WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, referrer.Name)
		}
		if err := c.Names().Check(referrer, catalog.Truncate); err != nil {
			return err
		}
		for _, added := range t.include(c.family(referrer.OID)) {
			c.Notice(pgerr.Notice(`truncate cascades to table "%s"`, added.Name))
		}
	}
	return nil
}

// truncateForeign empties the foreign tables among some, with one command for each server.
func (c *command) truncateForeign(tables []*catalog.Table, stmt *pg.TruncateStmt) error {
	byServer := map[types.OID][]*plan.Relation{}
	for _, table := range tables {
		if table.Kind == catalog.Foreign {
			relation, err := c.Binder().Relations.Relation(table.OID)
			if err != nil {
				return err
			}
			byServer[table.Server] = append(byServer[table.Server], relation)
		}
	}
	return each(slices.Sorted(maps.Keys(byServer)), func(server types.OID) error {
		cascade := stmt.Behavior == pg.DropBehavior_DROP_CASCADE
		return c.Wrapper(c.server(server).Wrapper).Truncate(c.Context(), c.Remote(), byServer[server], stmt.RestartSeqs, cascade)
	})
}

func (c *command) truncate(table *catalog.Table, restart bool) error {
	if err := c.RefuseIfInUse(table, "TRUNCATE"); err != nil {
		return err
	}
	Truncate(c.Session, table)
	if !restart {
		return nil
	}
	sequences, err := c.lockOwnedSequences(table.OID, txn.AccessExclusive)
	if err != nil {
		return err
	}
	for _, sequence := range sequences {
		if err := c.Names().CheckOwner(sequence); err != nil {
			return err
		}
		edit(c, sequence, func(s *catalog.Sequence) { s.Storage, s.First, s.FirstCalled = c.newStorage(), s.Start, false })
	}
	return nil
}
