package builtin

import (
	"slices"
	"unsafe"
)

// GroupCells is embedded by accumulators that keep a cell for each group. The zero cell is an empty group.
type GroupCells[C any] struct {
	Cells []C
	Extra int // bytes held outside the cells
}

// Grow implements Accumulator.
func (g *GroupCells[C]) Grow(n int) {
	if have := len(g.Cells); n > have {
		if n > cap(g.Cells) {
			g.Cells = slices.Grow(g.Cells, max(n-have, have))
		}
		g.Cells = g.Cells[:n]
	}
}

// Size implements Accumulator.
func (g *GroupCells[C]) Size() int {
	var cell C
	return cap(g.Cells)*int(unsafe.Sizeof(cell)) + g.Extra
}

// At returns the cell of row i.
func (g *GroupCells[C]) At(groups []int32, i int32) *C { return &g.Cells[GroupOf(groups, i)] }

// GroupOf returns the group of row i, from the groups that Add and Merge are given.
func GroupOf(groups []int32, i int32) int32 {
	if groups == nil {
		return 0
	}
	return groups[i]
}
