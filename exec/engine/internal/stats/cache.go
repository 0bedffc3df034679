// Package stats tells the planner how large tables are, and how their values are distributed.
// Those of local tables live only in memory, and a plan can always do without them. Those of foreign tables are in the catalog.
package stats

import (
	"sync"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/types"
)

// Cache keeps samples in memory. A column is sampled when a plan first asks about it,
// and again once a fifth of its table has changed, so nothing need be stored or scheduled.
type Cache struct {
	mu     sync.Mutex
	tables map[types.OID]map[catalog.ColumnID]sampled
}

type sampled struct {
	*estimate.ColumnStatistics
	columnType    *types.Def
	rows, changes int64
}

func (c *Cache) get(table types.OID, column catalog.ColumnID) sampled {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tables[table][column]
}

func (c *Cache) put(table types.OID, column catalog.ColumnID, s sampled) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables == nil {
		c.tables = map[types.OID]map[catalog.ColumnID]sampled{}
	}
	if c.tables[table] == nil {
		c.tables[table] = map[catalog.ColumnID]sampled{}
	}
	c.tables[table][column] = s
}

// Forget drops all that is known of a table.
func (c *Cache) Forget(table types.OID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.tables, table)
}
