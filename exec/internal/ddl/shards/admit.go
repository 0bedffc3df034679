// Package shards keeps foreign partitions and children in step with their parent's local rows when its definition changes.
// No command writes to a shard: a change that would leave its rows different is refused.
package shards

import (
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Admit checks the rows of a table that has joined a parent, if it is foreign. Clusters are
// often declared before they are up, so if the rows cannot be read, that is left to the parent's first query.
func Admit(c *command.Command, oid types.OID) error {
	if !validate.IsShard(c.Table(oid)) {
		return nil
	}
	err := checkRows(&command.Command{Session: c.Session, Verifying: true}, c.Table(oid))
	if validate.Unreadable(err) {
		validate.PutOff(c, oid)
		return nil
	}
	if table := c.Table(oid); table.Unchecked != 0 {
		command.Edit(c, table, func(t *catalog.Table) { t.Unchecked = 0 })
	}
	return err
}

// Check makes the checks that were put off for a table that is marked Unchecked.
func Check(s command.Session, oid types.OID) error {
	c := &command.Command{Session: s, Verifying: true}
	table := c.Table(oid)
	if err := checkRows(c, table); err != nil {
		return err
	}
	return command.Each(c.Catalog().Indexes(table.Parent), func(index *catalog.Index) error {
		if !index.Unique {
			return nil
		}
		return RequireIndex(c, index, table, command.ErrWrongType(`foreign table "%s" does not enforce unique index "%s"`, table.Name, index.Name))
	})
}

// Check fails if a row of a foreign table breaks its bound, or a constraint of the table or of a column's domain.
func checkRows(c *command.Command, table *catalog.Table) error {
	err := validate.Bounds(c, table)
	for _, column := range table.Columns {
		if err == nil && column.NotNull {
			err = validate.NotNull(c, table, column.Name)
		}
		for t := column.Type; err == nil && t.Domain != nil; t = t.Domain.Base {
			err = validate.DomainColumn(c, table, &column, catalog.Get[*catalog.Type](c.Catalog(), t.ID()))
		}
	}
	for _, k := range c.Catalog().Constraints(table.OID) {
		if err == nil && k.Kind == catalog.Check && !k.NotValid {
			err = validate.Check(c, k)
		}
	}
	return err
}
