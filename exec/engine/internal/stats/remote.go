package stats

import (
	"math"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
)

// WithRemote returns a copy of a foreign table that keeps what its server has told of it.
func WithRemote(table *catalog.Table, told *fdw.Statistics) *catalog.Table {
	table = table.Clone()
	if table.Analyzed = nil; told == nil {
		return table
	}
	table.Analyzed = &catalog.RemoteStatistics{Rows: finite(told.Rows), Columns: map[catalog.ColumnID]catalog.RemoteColumnStatistics{}}
	for _, column := range table.Columns {
		if c, sampled := told.Columns[column.Name]; sampled {
			table.Analyzed.Columns[column.ID] = catalog.RemoteColumnStatistics{
				Type: c.Type.ID(), Distinct: finite(c.Distinct), NullFraction: finite(c.NullFraction), Quantiles: c.Quantiles,
			}
		}
	}
	return table
}

// finite replaces the numbers that the catalog cannot store.
func finite(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}
