package expressions

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
)

// Mapping carries what is said of one table's columns over to those of the same names in another.
type Mapping struct{ from, to *catalog.Table }

// Map returns the mapping between two tables.
func Map(from, to *catalog.Table) Mapping { return Mapping{from, to} }

func (m Mapping) column(id catalog.ColumnID) *catalog.Column {
	return m.to.ColumnNamed(m.from.ColumnOf(id).Name)
}

// Columns maps a list of columns.
func (m Mapping) Columns(ids []catalog.ColumnID) (mapped []catalog.ColumnID) {
	for _, id := range ids {
		mapped = append(mapped, m.column(id).ID)
	}
	return mapped
}

// Bound maps a bound expression.
func (m Mapping) Bound(e *expr.Expr) *expr.Expr {
	return e.Replace(func(n *expr.Expr) *expr.Expr {
		if n.Op != expr.Column {
			return nil
		}
		return Reference(m.column(catalog.ColumnID(n.ID)))
	})
}

// Stored maps a stored expression, which may be nil.
func (m Mapping) Stored(stored *catalog.Expression) (*catalog.Expression, error) {
	if stored == nil || slices.Equal(stored.Columns, m.Columns(stored.Columns)) {
		return stored, nil
	}
	e, err := binder.Load(stored, m.from)
	if err != nil {
		return nil, err
	}
	return binder.Store(m.Bound(e)), nil
}
