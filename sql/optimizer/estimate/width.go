package estimate

import (
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// Width is about how many words a node's rows take.
func Width(node plan.Node) (words float64) {
	const perString = 3
	for _, v := range node.Columns() {
		if words++; v.Type.Kind == vector.Bytes {
			words += perString - 1
		}
	}
	return words
}

// cachedRows is about how many rows of a hash table stay in the processor's cache.
var cachedRows = threshold.Of[float64](50_000, 4)

// BuildCost is that of making a hash table of some rows, in rows of a sequential scan. Their width tells once they outgrow the cache.
func BuildCost(rows, width float64) float64 {
	const perRow = 10
	return perRow*rows + width*max(0, rows-cachedRows)
}
