package catalog

import (
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

// A child has all its parents' columns and inheritable checks, under the same names. It may have more.
// Partitions are not children in this sense, and no table is both.

// Children lists the tables that inherit directly from a table, oldest first.
func (c *Catalog) Children(table types.OID) []*Table {
	return slices.DeleteFunc(Referrers[*Table](c, table), func(t *Table) bool { return !slices.Contains(t.Inherits, table) })
}

// Below lists a table's partitions, or its children.
func (c *Catalog) Below(table types.OID) []*Table {
	return slices.DeleteFunc(Referrers[*Table](c, table), func(t *Table) bool {
		return t.Parent != table && !slices.Contains(t.Inherits, table)
	})
}

// Descendants lists a table and then, level by level and once each, the partitions or the children below it.
func (c *Catalog) Descendants(table *Table) []*Table {
	all := []*Table{table}
	for i := 0; i < len(all); i++ {
		for _, t := range c.Below(all[i].OID) {
			if len(t.Inherits) < 2 || !slices.Contains(all, t) {
				all = append(all, t)
			}
		}
	}
	return all
}

// Parents lists the tables that a table is a partition or a child of, in order.
func (c *Catalog) Parents(table *Table) (parents []*Table) {
	for _, oid := range append([]types.OID{table.Parent}, table.Inherits...) {
		if parent := Get[*Table](c, oid); parent != nil {
			parents = append(parents, parent)
		}
	}
	return parents
}

// ColumnSources lists the parents that give a table the column with a name. Position finds it in each.
func (c *Catalog) ColumnSources(table *Table, name string) []*Table {
	return slices.DeleteFunc(c.Parents(table), func(parent *Table) bool { return parent.Position(name) < 0 })
}

// CheckSources lists the parents' checks that a check is the copy of.
func (c *Catalog) CheckSources(check *Constraint) (sources []*Constraint) {
	for _, parent := range c.Parents(Get[*Table](c, check.Scope)) {
		if k := Find[*Constraint](c, parent.OID, check.Name); k != nil && k.Kind == Check && check.Kind == Check && !k.NoInherit {
			sources = append(sources, k)
		}
	}
	return sources
}

// OwnRows spells a table for a statement that is to reach its partitions, and not its children, as a foreign key does.
func (c *Catalog) OwnRows(table *Table) string {
	if table.Kind == Partitioned {
		return c.SQLName(table)
	}
	return "ONLY " + c.SQLName(table)
}
