package tables

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/exec/internal/ddl/sequences"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Empty empties one table that the caller has to itself, without regard to partitions or foreign keys.
func Empty(s command.Session, table *catalog.Table) {
	if table.Kind == catalog.Heap {
		RenewStorage(command.New(s), table.OID)
	}
}

// RenewStorage points a table and its indexes at new, empty storage.
func RenewStorage(c *command.Command, oid types.OID) {
	table := c.Table(oid).Clone()
	table.Storage = c.NewStorage()
	for i := range table.Columns {
		table.Columns[i].Missing = nil
	}
	c.Put(table)
	for _, index := range c.Catalog().Indexes(oid) {
		indexes.Renew(c, index)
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

// Truncate runs TRUNCATE.
func Truncate(c *command.Command, stmt *pg.TruncateStmt) error {
	t := &truncation{included: map[types.OID]bool{}}
	if err := command.Each(stmt.Relations, func(node *pg.Node) error { return truncateNamed(c, t, node.GetRangeVar()) }); err != nil {
		return err
	}
	for i := 0; i < len(t.tables); i++ { // the list grows
		if err := truncateReferrers(c, t, t.tables[i], stmt.Behavior); err != nil {
			return err
		}
	}
	fire := func(timing catalog.Firing) error {
		return command.Each(t.tables, func(table *catalog.Table) error { return c.FireTruncate(table.OID, timing) })
	}
	if err := fire(catalog.Before); err != nil {
		return err
	}
	if err := command.Each(t.tables, func(table *catalog.Table) error { return truncate(c, table, stmt.RestartSeqs) }); err != nil {
		return err
	}
	if err := truncateForeign(c, t.tables, stmt); err != nil {
		return err
	}
	return fire(catalog.After)
}

// truncateNamed includes a table that the statement names, and those below it.
func truncateNamed(c *command.Command, t *truncation, name *pg.RangeVar) error {
	table, err := c.Needing(catalog.Truncate).
		LockTable(name, txn.AccessExclusive, `"%s" is not a table`, catalog.Heap, catalog.Partitioned, catalog.Foreign)
	if err != nil {
		return err
	}
	if table.Kind == catalog.Partitioned && !name.Inh {
		return command.ErrWrongType("cannot truncate only a partitioned table").
			WithHint("Do not specify the ONLY keyword, or use TRUNCATE ONLY on the partitions directly.")
	}
	reached := []*catalog.Table{table}
	if name.Inh {
		reached = c.Descendants(table.OID)
	}
	left := map[types.OID]bool{} // the partitions that are being detached, and those below them
	t.include(slices.DeleteFunc(reached, func(member *catalog.Table) bool {
		left[member.OID] = member.OID != table.OID && (member.Detaching || left[member.Parent])
		return left[member.OID]
	}))
	return nil
}

// truncateReferrers includes the tables with a foreign key to a table, if CASCADE allows it.
func truncateReferrers(c *command.Command, t *truncation, table *catalog.Table, behavior pg.DropBehavior) error {
	for _, key := range c.Catalog().ForeignKeysReaching(table.OID) {
		if t.included[key.Scope] {
			continue
		}
		if err := c.LockFamily(key.Scope, txn.AccessExclusive); err != nil {
			return err
		}
		if c.Catalog().Object(key.OID) == nil { // dropped during the wait
			continue
		}
		referrer := c.Table(key.Scope)
		if behavior != pg.DropBehavior_DROP_CASCADE {
			return command.ErrFeature("cannot truncate a table referenced in a foreign key constraint").
				WithDetail(`Table "%s" references "%s".`, referrer.Name, table.Name).
				WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, referrer.Name)
		}
		if err := c.Names().Check(referrer, catalog.Truncate); err != nil {
			return err
		}
		for _, added := range t.include(c.Family(referrer.OID)) {
			c.Notice(pgerr.Notice(`truncate cascades to table "%s"`, added.Name))
		}
	}
	return nil
}

// truncateForeign empties the foreign tables among some, with one command for each server.
func truncateForeign(c *command.Command, tables []*catalog.Table, stmt *pg.TruncateStmt) error {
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
	return command.Each(slices.Sorted(maps.Keys(byServer)), func(server types.OID) error {
		cascade := stmt.Behavior == pg.DropBehavior_DROP_CASCADE
		return c.Wrapper(c.Server(server).Wrapper).Truncate(c.Context(), c.Remote(), byServer[server], stmt.RestartSeqs, cascade)
	})
}

func truncate(c *command.Command, table *catalog.Table, restart bool) error {
	if err := c.RefuseIfInUse(table, "TRUNCATE"); err != nil {
		return err
	}
	Empty(c.Session, table)
	if !restart {
		return nil
	}
	sequences, err := sequences.LockOwned(c, table.OID, txn.AccessExclusive)
	if err != nil {
		return err
	}
	for _, sequence := range sequences {
		if err := c.Names().CheckOwner(sequence); err != nil {
			return err
		}
		command.Edit(c, sequence, func(s *catalog.Sequence) { s.Storage, s.First, s.FirstCalled = c.NewStorage(), s.Start, false })
	}
	return nil
}
