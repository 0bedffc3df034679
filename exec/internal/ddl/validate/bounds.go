package validate

import (
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
)

// Bounds fails if a row in or below a partition is outside its bound, or an ancestor's.
func Bounds(c *command.Command, table *catalog.Table) error {
	if table.Parent == 0 {
		return nil
	}
	return searchBound(c, table.OID, table, false, `partition constraint of relation "%s" is violated by some row`)
}

// DefaultPartition fails if a row in or below a default partition belongs in a new sibling.
func DefaultPartition(c *command.Command, fallback, sibling *catalog.Table) error {
	return searchBound(c, fallback.OID, sibling, true, `updated partition constraint for default partition "%s" would be violated by some row`)
}

// searchBound fails if a row in or below a table is inside, or else outside, the bound of a partition.
func searchBound(c *command.Command, oid types.OID, bounded *catalog.Table, inside bool, message string) error {
	return command.Each(c.Family(oid), func(leaf *catalog.Table) error {
		if !hasRowsToCheck(c, leaf) || !leaf.IsRemote() && c.Store().Heap(storage.ID(leaf.Storage)).Pages().Len() == 0 {
			return nil
		}
		found, err := searchRows(c, leaf, func() (bool, error) { return c.AnyRowByBound(leaf.OID, bounded.OID, inside) })
		if err != nil || !found {
			return err
		}
		return pgerr.New(pgerr.CheckViolation, message, leaf.Name).WithObject(c.Catalog().SchemaName(leaf), leaf.Name, "", "")
	})
}
