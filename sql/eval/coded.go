package eval

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// byEntry makes a condition on one string column test each entry of the column's dictionary, if it has one, instead of each row.
func (c Compiler) byEntry(e *expr.Expr, holds Predicate) Predicate {
	position := -1
	// A user's function must not be shown the entries of rows that a condition before it has hidden.
	if e.Effects().Has(expr.Volatile|expr.CallsRoutine) || e.Has(func(n *expr.Expr) bool {
		if n.Op != expr.Column {
			return n.Op == expr.Subject || n.Op == expr.Subquery
		}
		before := position
		position = expr.Position(c.Layout, n.ID)
		return n.Type.Kind != vector.Bytes || before >= 0 && before != position
	}) || position < 0 {
		return holds
	}
	var entries vector.Vector
	var replaced []*vector.Vector
	var kept []int32
	return func(cols []*vector.Vector, rows []int32) ([]int32, error) {
		column := cols[position]
		if !column.Coded() || len(rows) < 2*len(column.Entries) {
			return holds(cols, rows)
		}
		entries.Kind, entries.Words, entries.Heap = vector.Bytes, column.Entries, column.Heap
		replaced = append(replaced[:0], cols...)
		replaced[position] = &entries
		passed, err := holds(replaced, vector.All(len(column.Entries)))
		if err != nil { // perhaps from an entry that none of these rows has
			return holds(cols, rows)
		} else if len(passed) == 0 {
			return nil, nil
		}
		var passes [256]uint8
		for _, entry := range passed {
			passes[entry] = 1
		}
		kept = slices.Grow(kept[:0], len(rows))
		return selectCodes(kept[:len(rows)], column.Codes, rows, &passes), nil
	}
}

func selectCodes(dst []int32, codes []uint8, rows []int32, passes *[256]uint8) []int32 {
	n := 0
	for _, i := range rows {
		dst[n] = i
		n += int(passes[codes[i]])
	}
	return dst[:n]
}
