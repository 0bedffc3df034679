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

func (c *command) truncateTables(stmt *pg.TruncateStmt) error {
	var tables []*catalog.Table
	included := map[types.OID]bool{}
	include := func(members []*catalog.Table) {
		for _, table := range members {
			if !included[table.OID] {
				tables, included[table.OID] = append(tables, table), true
			}
		}
	}
	for _, node := range stmt.Relations {
		name := node.GetRangeVar()
		table, err := c.needing(catalog.Truncate).lockTable(name, txn.AccessExclusive, `"%s" is not a table`, catalog.Heap, catalog.Partitioned, catalog.Foreign)
		if err != nil {
			return err
		}
		if table.Kind == catalog.Partitioned && !name.Inh {
			return errWrongType("cannot truncate only a partitioned table").
				WithHint("Do not specify the ONLY keyword, or use TRUNCATE ONLY on the partitions directly.")
		}
		if include(c.family(table.OID)); name.Inh {
			include(c.descendants(table.OID))
		}
	}
	for i := 0; i < len(tables); i++ {
		for _, key := range c.catalog().ForeignKeysReaching(tables[i].OID) {
			if included[key.Scope] {
				continue
			}
			if err := c.lockFamily(key.Scope, txn.AccessExclusive); err != nil {
				return err
			}
			switch referrer := c.table(key.Scope); {
			case c.catalog().Object(key.OID) == nil:
			case stmt.Behavior != pg.DropBehavior_DROP_CASCADE:
				return errFeature("cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, referrer.Name, tables[i].Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, referrer.Name)
			default:
				if err := c.Names().Check(referrer, catalog.Truncate); err != nil {
					return err
				}
				known := len(tables)
				include(c.family(referrer.OID))
				for _, table := range tables[known:] {
					c.Notice(pgerr.Notice(`truncate cascades to table "%s"`, table.Name))
				}
			}
		}
	}
	fire := func(timing catalog.Firing) error {
		return each(tables, func(table *catalog.Table) error { return c.FireTruncate(table.OID, timing) })
	}
	if err := fire(catalog.Before); err != nil {
		return err
	}
	if err := each(tables, func(table *catalog.Table) error { return c.truncate(table, stmt.RestartSeqs) }); err != nil {
		return err
	}
	if err := c.truncateForeign(tables, stmt); err != nil {
		return err
	}
	return fire(catalog.After)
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
	if Truncate(c.Session, table); !restart {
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
