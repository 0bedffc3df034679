package stored

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// samplePages and sampleRows bound a sample.
var samplePages = threshold.Of(512, 2)

// A sample takes a few rows from each of many pages, since neighbours are alike.
const (
	sampleRows = 8192
	quantiles  = 32
	// wholePages are read in full, to see how much a page repeats itself.
	wholePages = 3
	keptRows   = 1024
)

// Sample estimates the statistics of a column over some local tables that all have it. It returns nil if they are empty.
func Sample(store *storage.Store, snapshot *txn.Snapshot, tables []*plan.Relation, name string) (*estimate.ColumnStatistics, error) {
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
	var sizes []int // of each page's share of the sample
	var within repeats
	var seen, long float64 // rows
	for _, t := range tables {
		pages := store.Heap(storage.ID(t.Storage)).Pages()
		reader := storage.NewPageReader([]storage.Column{Column(t, t.Position(name))})
		for i := 0; i < pages.Len(); i += stride {
			rows, err := reader.Read(pages, i, snapshot, nil)
			if err != nil {
				return nil, NameInError(err, t)
			}
			all := len(rows)
			rows = slices.DeleteFunc(slices.Clone(rows), reader.Long)
			seen, long = seen+float64(all), long+float64(all-len(rows))
			if len(sizes) < wholePages && columnType.Order() != nil {
				if err := reader.Decode(page, 0, rows); err != nil {
					return nil, NameInError(err, t)
				}
				within.count(valuesOf(page, rows), columnType.Order())
			}
			rows = slices.DeleteFunc(rows, func(int32) bool { return random.Float64() >= chance })
			if err := reader.Decode(page, 0, rows); err != nil {
				return nil, NameInError(err, t)
			}
			sample.AppendRows(page, rows)
			sizes = append(sizes, len(rows))
		}
	}
	// As in PostgreSQL, long values are not read, and are taken to be distinct.
	longShare := long / max(seen, 1)
	stats := describe(sample, sizes, within, columnType.Order(), totalRows*(1-longShare))
	if stats != nil && long > 0 {
		stats.NullFraction = stats.NullFraction * (1 - longShare)
		stats.Distinct = stats.Distinct + totalRows*longShare
		stats.Sample = nil
	}
	return stats, nil
}

// valuesOf lists those of some rows that are not NULL.
func valuesOf(v *vector.Vector, rows []int32) (values []vector.Value) {
	for _, i := range rows {
		if !v.IsNull(i) {
			values = append(values, v.Value(i))
		}
	}
	return values
}

func distinctOf(values []vector.Value, order types.Ordered) []vector.Value {
	slices.SortFunc(values, order.Compare)
	return slices.CompactFunc(values, func(a, b vector.Value) bool { return order.Compare(a, b) == 0 })
}

// repeats counts the values of some pages, and how many are distinct within their page.
type repeats struct{ values, distinct float64 }

func (r *repeats) count(values []vector.Value, order types.Ordered) {
	r.values += float64(len(values))
	r.distinct += float64(len(distinctOf(values, order)))
}

func describe(sample *vector.Vector, sizes []int, within repeats, order types.Ordered, totalRows float64) *estimate.ColumnStatistics {
	if sample.Len() == 0 || order == nil {
		return nil
	}
	all := vector.Sequence(nil, 0, int32(sample.Len()))
	values := valuesOf(sample, all)
	stats := &estimate.ColumnStatistics{NullFraction: 1 - float64(len(values))/float64(len(all))}
	if len(values) == 0 {
		return stats
	}
	// A value counts once for each page, or one that is kept together would seem to be common.
	var sightings []vector.Value
	rest := all
	for _, size := range sizes {
		sightings = append(sightings, distinctOf(valuesOf(sample, rest[:size]), order)...)
		rest = rest[size:]
	}
	stats.RowsPerValue = max(1, within.values) / max(1, within.distinct)
	stats.Distinct = estimateDistinct(sightings, order, totalRows*(1-stats.NullFraction)/stats.RowsPerValue)
	slices.SortFunc(values, order.Compare)
	for q := range quantiles + 1 {
		stats.Quantiles = append(stats.Quantiles, values[q*(len(values)-1)/quantiles].Clone())
	}
	const maxBytesPerRow = 128
	if stride := len(all)/keptRows + 1; sample.Size() <= maxBytesPerRow*len(all) {
		stats.Sample = vector.New(sample.Kind)
		stats.Sample.AppendRows(sample, slices.DeleteFunc(all, func(i int32) bool { return int(i)%stride != 0 }))
	}
	return stats
}

// estimateDistinct is the estimator of Haas and Stokes: values seen only once stand for those not seen at all.
// It falls far short where a few values are common and very many are rare, as with the words of a language or the pages of a site.
// Chao's lower bound then exceeds it, and Heaps' law, by which the count grows as a power of the rows, bounds the count from above.
func estimateDistinct(values []vector.Value, order types.Ordered, population float64) float64 {
	slices.SortFunc(values, order.Compare)
	var distinct, once, twice float64
	for start, end := 0, 0; start < len(values); start = end {
		for end < len(values) && order.Compare(values[start], values[end]) == 0 {
			end++
		}
		distinct++
		once, twice = once+float64(vector.BoolWord(end == start+1)), twice+float64(vector.BoolWord(end == start+2))
	}
	n := float64(len(values))
	sampled := n / max(n, population)
	even := n * distinct / (n - once + once*sampled)
	chao := distinct + once*once/(2*(twice+1)+once*sampled/max(1-sampled, 1e-9))
	if chao < 1.5*even {
		return even
	}
	return math.Sqrt(chao * distinct * math.Pow(sampled, -once/distinct))
}
