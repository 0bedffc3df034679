package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
)

// statisticsCache keeps samples in memory. A column is sampled when a plan first asks about it,
// and again once a fifth of its table has changed, so nothing need be stored or scheduled.
type statisticsCache struct {
	mu     sync.Mutex
	tables map[types.OID]map[catalog.ColumnID]sampled
	// foreign has what ANALYZE last read from other servers.
	foreign map[types.OID]*fdw.Statistics
}

func (c *statisticsCache) getForeign(table types.OID) *fdw.Statistics {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.foreign[table]
}

func (c *statisticsCache) putForeign(table types.OID, known *fdw.Statistics) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.foreign == nil {
		c.foreign = map[types.OID]*fdw.Statistics{}
	}
	c.foreign[table] = known
}

type sampled struct {
	*estimate.ColumnStatistics
	columnType    *types.Def
	rows, changes int64
}

func (c *statisticsCache) get(table types.OID, column catalog.ColumnID) sampled {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tables[table][column]
}

func (c *statisticsCache) put(table types.OID, column catalog.ColumnID, s sampled) {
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

func (c *statisticsCache) forget(table types.OID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.tables, table)
	delete(c.foreign, table)
}

// tableSize is a size that a plan relied on.
type tableSize struct {
	heap *storage.Heap
	rows int64
}

func (t tableSize) outdated() bool {
	const slack = 200
	now := t.heap.Rows()
	return now > 2*t.rows+slack || t.rows > 2*now+slack
}

// statistics implements estimate.Statistics for one statement.
type statistics struct {
	session   *Session
	relations *binder.Relations
	rows      map[types.OID]float64
	columns   map[columnKey]*estimate.ColumnStatistics
	sizes     []tableSize
}

type columnKey struct {
	table    types.OID
	position int
}

// foreignRows is the guess for a table on another server, until it is analyzed.
const foreignRows = 10000

func (st *statistics) Rows(table *plan.Relation) (rows float64) {
	if rows, ok := st.rows[table.OID]; ok {
		return rows
	}
	for _, member := range st.relations.Catalog.Family(table.Table) {
		switch member.Kind {
		case catalog.System:
			rows += float64(st.session.engine.systemRows.Estimate(st.session, st.relations.Catalog, member.OID))
		case catalog.Foreign:
			rows += cmp.Or(st.session.engine.statistics.getForeign(member.OID), &fdw.Statistics{Rows: foreignRows}).Rows
		case catalog.Heap:
			heap := st.session.engine.store.Heap(storage.ID(member.Storage))
			st.sizes = append(st.sizes, tableSize{heap, heap.Rows()})
			rows += float64(heap.Rows())
		}
	}
	if st.rows == nil {
		st.rows = map[types.OID]float64{}
	}
	st.rows[table.OID] = rows
	return rows
}

func (st *statistics) Column(table *plan.Relation, position int) *estimate.ColumnStatistics {
	key := columnKey{table.OID, position}
	if _, ok := st.columns[key]; !ok {
		if st.columns == nil {
			st.columns = map[columnKey]*estimate.ColumnStatistics{}
		}
		if st.columns[key] = st.foreignColumn(table, &table.Columns[position]); st.columns[key] == nil {
			// A plan does without. If the statement reads what could not be sampled, it reports the failure.
			st.columns[key], _ = st.sample(table, &table.Columns[position])
		}
	}
	return st.columns[key]
}

func (st *statistics) sample(table *plan.Relation, column *catalog.Column) (*estimate.ColumnStatistics, error) {
	e := st.session.engine
	tables, err := leaves(st.relations, table.OID)
	// The table that ALTER TABLE copies from is not the one in the catalog.
	if err != nil || slices.ContainsFunc(tables, func(t *plan.Relation) bool { return t.OID == table.OID && t.Storage != table.Storage }) {
		return nil, err
	}
	now := sampled{columnType: column.Type.Def}
	for _, t := range tables {
		heap := e.store.Heap(storage.ID(t.Storage))
		now.rows, now.changes = now.rows+heap.Rows(), now.changes+heap.Changes()
	}
	known := e.statistics.get(table.OID, column.ID)
	const slack = 50
	changed := now.changes - known.changes
	if known.columnType == now.columnType && changed >= 0 && changed <= known.rows/5+slack && known.rows > 0 {
		return known.ColumnStatistics, nil
	}
	snapshot := st.session.tx.LatestSnapshot()
	defer snapshot.Release()
	if now.ColumnStatistics, err = stored.Sample(e.store, snapshot, tables, column.Name); err == nil {
		e.statistics.put(table.OID, column.ID, now)
	}
	return now.ColumnStatistics, err
}

// leaves returns the local tables that hold a table's rows.
func leaves(relations *binder.Relations, table types.OID) (found []*plan.Relation, err error) {
	root := catalog.Get[*catalog.Table](relations.Catalog, table)
	if root == nil {
		return nil, nil
	}
	for _, member := range relations.Catalog.Family(root) {
		if member.Kind == catalog.Heap {
			leaf, err := relations.Relation(member.OID)
			if err != nil {
				return nil, err
			}
			found = append(found, leaf)
		}
	}
	return found, nil
}
