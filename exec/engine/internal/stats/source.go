package stats

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// TableSize is a size that a plan relied on.
type TableSize struct {
	heap *storage.Heap
	rows int64
}

// Outdated reports whether the table has since doubled or halved, so that another plan may be better.
func (t TableSize) Outdated() bool {
	const slack = 200
	now := t.heap.Rows()
	return now > 2*t.rows+slack || t.rows > 2*now+slack
}

// Session is the connection whose statement is being planned.
type Session interface {
	syscat.Session
	Txn() *txn.Txn
	Store() *storage.Store
}

// Source implements estimate.Statistics for one statement. It gives the same answer each time that it is asked.
type Source struct {
	cache     *Cache
	system    *syscat.Cache
	session   Session
	relations *binder.Relations
	rows      map[types.OID]float64
	columns   map[columnKey]*estimate.ColumnStatistics
	sizes     []TableSize
}

// NewSource returns the statistics of the tables in one version of the catalog.
func NewSource(cache *Cache, system *syscat.Cache, session Session, relations *binder.Relations) *Source {
	return &Source{cache: cache, system: system, session: session, relations: relations}
}

// Sizes lists those that the planner has asked for.
func (src *Source) Sizes() []TableSize { return src.sizes }

// Analyze samples every column of a local table anew.
func (src *Source) Analyze(table *plan.Relation) error {
	src.cache.Forget(table.OID)
	for i := range table.Columns {
		if _, err := src.sample(table, &table.Columns[i]); err != nil {
			return err
		}
	}
	return nil
}

type columnKey struct {
	table    types.OID
	position int
}

// foreignRows is the guess for a table on another server, until it is analyzed.
const foreignRows = 10000

// Rows implements estimate.Statistics.
func (src *Source) Rows(table *plan.Relation) (rows float64) {
	if owner := table.Owner; owner != nil && owner.IsDistributed() {
		return src.Rows(owner) * float64(len(table.Members())) / float64(len(owner.Shards))
	} else if owner != nil {
		return src.Rows(owner)
	} else if rows, ok := src.rows[table.OID]; ok {
		return rows
	}
	for _, member := range src.relations.Catalog.Family(table.Table) {
		switch {
		case member.Kind == catalog.System:
			rows += float64(src.system.Estimate(src.session, src.relations.Catalog, member.OID))
		case member.IsRemote() && member.Kind != catalog.Partitioned:
			rows += cmp.Or(member.Analyzed, &catalog.RemoteStatistics{Rows: foreignRows}).Rows
		case member.Kind == catalog.Heap:
			heap := src.session.Store().Heap(storage.ID(member.Storage))
			src.sizes = append(src.sizes, TableSize{heap, heap.Rows()})
			rows += float64(heap.Rows())
		}
	}
	if src.rows == nil {
		src.rows = map[types.OID]float64{}
	}
	src.rows[table.OID] = rows
	return rows
}

// Column implements estimate.Statistics.
func (src *Source) Column(table *plan.Relation, position int) *estimate.ColumnStatistics {
	table = table.Logical()
	key := columnKey{table.OID, position}
	if _, ok := src.columns[key]; !ok {
		if src.columns == nil {
			src.columns = map[columnKey]*estimate.ColumnStatistics{}
		}
		if src.columns[key] = src.foreignColumn(table, &table.Columns[position]); src.columns[key] == nil {
			// A plan does without. If the statement reads what could not be sampled, it reports the failure.
			src.columns[key], _ = src.sample(table, &table.Columns[position])
		}
	}
	return src.columns[key]
}

func (src *Source) sample(table *plan.Relation, column *catalog.Column) (*estimate.ColumnStatistics, error) {
	tables, err := leaves(src.relations, table.OID)
	// The table that ALTER TABLE copies from is not the one in the catalog.
	if err != nil || slices.ContainsFunc(tables, func(t *plan.Relation) bool { return t.OID == table.OID && t.Storage != table.Storage }) {
		return nil, err
	}
	now := sampled{columnType: column.Type.Def}
	for _, t := range tables {
		heap := src.session.Store().Heap(storage.ID(t.Storage))
		now.rows, now.changes = now.rows+heap.Rows(), now.changes+heap.Changes()
	}
	known := src.cache.get(table.OID, column.ID)
	const slack = 50
	changed := now.changes - known.changes
	if known.columnType == now.columnType && changed >= 0 && changed <= known.rows/5+slack && known.rows > 0 {
		return known.ColumnStatistics, nil
	}
	snapshot := src.session.Txn().LatestSnapshot()
	defer snapshot.Release()
	if now.ColumnStatistics, err = stored.Sample(src.session.Store(), snapshot, tables, column.Name); err == nil {
		src.cache.put(table.OID, column.ID, now)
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
		if member.Kind == catalog.Heap && !member.IsDistributed() {
			leaf, err := relations.Relation(member.OID)
			if err != nil {
				return nil, err
			}
			found = append(found, leaf)
		}
	}
	return found, nil
}
