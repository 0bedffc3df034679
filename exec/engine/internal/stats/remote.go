package stats

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// WithRemote returns a copy of a foreign table, or of a distributed one, that keeps what has been told of each of its parts.
func WithRemote(table *catalog.Table, parts []*fdw.Statistics) *catalog.Table {
	table = table.Clone()
	if table.Analyzed = nil; slices.Contains(parts, nil) {
		return table
	}
	table.Analyzed = &catalog.RemoteStatistics{Columns: map[catalog.ColumnID]catalog.RemoteColumnStatistics{}}
	for _, part := range parts {
		table.Analyzed.Rows += finite(part.Rows)
	}
	for _, column := range table.Columns {
		all := union{disjoint: table.IsDistributed() && table.Distribution.Column == column.ID}
		for _, part := range parts {
			if c, sampled := part.Columns[column.Name]; sampled {
				all.add(finite(part.Rows), catalog.RemoteColumnStatistics{Distinct: finite(c.Distinct), NullFraction: finite(c.NullFraction), Quantiles: c.Quantiles})
			}
		}
		if c := all.result(column.Type); c != nil {
			table.Analyzed.Columns[column.ID] = catalog.RemoteColumnStatistics{
				Type: column.Type.ID(), Distinct: c.Distinct, NullFraction: c.NullFraction, Quantiles: c.Quantiles,
			}
		}
	}
	return table
}

// Summary returns what is known of a local table in the form that the catalog keeps, or nil if it is empty.
func (src *Source) Summary(table *plan.Relation) *catalog.RemoteStatistics {
	summary := &catalog.RemoteStatistics{Rows: src.Rows(table), Columns: map[catalog.ColumnID]catalog.RemoteColumnStatistics{}}
	if summary.Rows == 0 {
		return nil
	}
	for position, column := range table.Columns {
		if c := src.Column(table, position); c != nil {
			kept := catalog.RemoteColumnStatistics{Type: column.Type.ID(), Distinct: finite(c.Distinct), NullFraction: finite(c.NullFraction)}
			if column.Type.Kind == vector.Int { // others may be large
				kept.Quantiles = c.Quantiles
			}
			summary.Columns[column.ID] = kept
		}
	}
	return summary
}

// union combines what is known of a column in several tables.
type union struct {
	// disjoint is set if no value is in two of them.
	disjoint bool
	rows     float64
	all      estimate.ColumnStatistics
}

func (u *union) add(rows float64, part catalog.RemoteColumnStatistics) {
	if rows == 0 {
		return
	}
	// Values that seldom repeat within a table are taken not to recur in others.
	if u.disjoint || part.Distinct > rows/10 {
		u.all.Distinct += part.Distinct
	}
	u.all.Distinct = max(u.all.Distinct, part.Distinct)
	u.all.NullFraction = (u.all.NullFraction*u.rows + part.NullFraction*rows) / (u.rows + rows)
	u.all.Quantiles = append(u.all.Quantiles, part.Quantiles...)
	u.rows += rows
}

// result returns nil if nothing is known.
func (u *union) result(t types.Type) *estimate.ColumnStatistics {
	if u.rows == 0 {
		return nil
	}
	if order, ok := t.Codec.(types.Ordered); ok {
		slices.SortFunc(u.all.Quantiles, order.Compare)
	}
	const most = 101 // as many as one server keeps
	if all := u.all.Quantiles; len(all) > most {
		u.all.Quantiles = make([]vector.Value, most)
		for i := range most {
			u.all.Quantiles[i] = all[i*(len(all)-1)/(most-1)]
		}
	}
	return &u.all
}

// foreignColumn combines what is known of a column in the remote tables of a family, or returns nil.
func (src *Source) foreignColumn(table *plan.Relation, column *catalog.Column) *estimate.ColumnStatistics {
	var all union
	for _, member := range src.relations.Catalog.Family(table.Table) {
		if known := member.Analyzed; known != nil {
			if part, sampled := known.Columns[member.ColumnNamed(column.Name).ID]; sampled && part.Type == column.Type.ID() {
				all.add(known.Rows, part)
			}
		}
	}
	return all.result(column.Type)
}

// finite replaces the numbers that the catalog cannot store.
func finite(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}
