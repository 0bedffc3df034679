package sorting

import (
	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/internal/ordering"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// buffer holds the rows of a Sort: the input's columns, and then each key whose normal form is not one of those.
type buffer struct {
	*keyed.Sorter
	// positions and normalTypes describe the column of each key.
	positions   []int
	normalTypes []types.Type
	directions  []types.Direction
	joined      []*vector.Vector
}

func newBuffer(layout []expr.Var, keys []plan.SortKey) *buffer {
	b, kinds := &buffer{}, expr.Kinds(layout)
	for _, key := range keys {
		position, t := -1, key.Expr.Type
		if e := key.Expr.Bare(); e.Op == expr.Column && ordering.IsNormal(t) {
			position = expr.Position(layout, e.ID)
		}
		if position < 0 {
			position, kinds = len(kinds), append(kinds, t.Kind)
		}
		b.positions, b.normalTypes = append(b.positions, position), append(b.normalTypes, ordering.NormalType(t))
		b.directions = append(b.directions, key.Direction)
	}
	b.Sorter = keyed.NewColumnSorter(kinds, b.positions, b.directions)
	return b
}

// join returns the columns to add for some input and its keys.
func (b *buffer) join(cols []*vector.Vector, keys []ordering.Column) []*vector.Vector {
	b.joined = append(b.joined[:0], cols...)
	for k, position := range b.positions {
		if position >= len(cols) {
			b.joined = append(b.joined, keys[k].Values)
		}
	}
	return b.joined
}

// withKeys gives rows that were in the buffer the encoded key that a merge needs.
func (b *buffer) withKeys(session builtin.Session, rows operator.Operator) operator.Operator {
	encoder := keyed.NewValueEncoder(session, b.normalTypes)
	encoder.Directions, encoder.Values = b.directions, make([]*vector.Vector, len(b.positions))
	return WithKeys(rows, func(cols []*vector.Vector, rows []int32) (*vector.Vector, error) {
		for k, position := range b.positions {
			encoder.Values[k] = cols[position]
		}
		return encoder.EncodeValues(rows)
	})
}
