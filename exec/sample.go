package exec

import (
	"math/rand/v2"
	"slices"

	"github.com/tributarydb/tributary/sql/optimizer"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// A sample takes a few rows from each of many pages, since neighbours are alike.
const (
	samplePages = 512
	sampleRows  = 8192
	quantiles   = 32
)

// Sample estimates the statistics of a column over some local tables that all have it. It returns nil if they are empty.
func Sample(store *storage.Store, snapshot *txn.Snapshot, tables []*plan.Relation, name string) (*optimizer.ColumnStatistics, error) {
	var totalPages int
	var totalRows float64
	for _, t := range tables {
		heap := store.Heap(storage.ID(t.Storage))
		totalPages, totalRows = totalPages+heap.Pages().Len(), totalRows+float64(heap.Rows())
	}
	if totalRows == 0 {
		return nil, nil
	}
	columnType := tables[0].Columns[tables[0].Position(name)].Type
	sample, page := vector.New(columnType.Kind), vector.New(columnType.Kind)
	stride, random := totalPages/samplePages+1, rand.New(rand.NewPCG(1, 1)) // seeded, so that plans repeat
	chance := sampleRows * float64(stride) / totalRows
	for _, t := range tables {
		pages := store.Heap(storage.ID(t.Storage)).Pages()
		reader := storage.NewPageReader([]storage.Column{storageColumn(t, t.Position(name))})
		for i := 0; i < pages.Len(); i += stride {
			rows, err := reader.Read(pages, i, snapshot, nil)
			if err != nil {
				return nil, err
			}
			rows = slices.DeleteFunc(slices.Clone(rows), func(int32) bool { return random.Float64() >= chance })
			reader.Decode(page, 0, rows)
			sample.AppendRows(page, rows)
		}
	}
	return describe(sample, columnType.Order(), totalRows), nil
}

func describe(sample *vector.Vector, order types.Ordered, totalRows float64) *optimizer.ColumnStatistics {
	var values []vector.Value
	for i := range int32(sample.Len()) {
		if !sample.IsNull(i) {
			values = append(values, sample.Value(i))
		}
	}
	if sample.Len() == 0 || order == nil {
		return nil
	}
	stats := &optimizer.ColumnStatistics{NullShare: 1 - float64(len(values))/float64(sample.Len())}
	if len(values) == 0 {
		return stats
	}
	slices.SortFunc(values, order.Compare)
	var distinct, once float64
	for start, end := 0, 0; start < len(values); start = end {
		for end < len(values) && order.Compare(values[start], values[end]) == 0 {
			end++
		}
		distinct, once = distinct+1, once+float64(vector.BoolWord(end == start+1))
	}
	// The estimator of Haas and Stokes: values seen only once stand for those not seen at all.
	n := float64(len(values))
	stats.Distinct = n * distinct / (n - once + once*n/max(n, totalRows*(1-stats.NullShare)))
	for q := range quantiles + 1 {
		stats.Quantiles = append(stats.Quantiles, values[q*(len(values)-1)/quantiles].Clone())
	}
	return stats
}
