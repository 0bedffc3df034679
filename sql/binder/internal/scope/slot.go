package scope

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
)

// Slot says how a place in a table's columns has changed since a view was defined.
type Slot uint8

// A column was kept, or has since been dropped or added.
const (
	KeptSlot Slot = iota
	DroppedSlot
	AddedSlot
)

// SlotsOf returns a table's columns as a view knows them, or as they are if visible is nil.
// Lists of aliases go by position, so there are placeholders for those that have since been dropped or added.
func SlotsOf(columns []Column, visible []catalog.ViewColumn) (slots []Column) {
	if visible == nil {
		return columns
	}
	for _, known := range visible {
		seen := Column{Slot: DroppedSlot}
		if i := slices.IndexFunc(columns, func(c Column) bool { return c.Column == known.ID }); i >= 0 {
			seen = columns[i]
		}
		seen.Name = known.Name
		slots = append(slots, seen)
	}
	for _, c := range columns {
		if !c.Hidden && !slices.ContainsFunc(visible, func(known catalog.ViewColumn) bool { return known.ID == c.Column }) {
			c.Slot = AddedSlot
			slots = append(slots, c)
		}
	}
	return slots
}

// IsPlaceholder reports whether a column only holds the place of one that was dropped or added.
func IsPlaceholder(c Column) bool { return c.Slot != KeptSlot }

// WithoutPlaceholders returns the columns that names can refer to.
func WithoutPlaceholders(slots []Column) []Column {
	if !slices.ContainsFunc(slots, IsPlaceholder) {
		return slots
	}
	return slices.DeleteFunc(slices.Clone(slots), IsPlaceholder)
}
