// Package validate checks the rows that a table already has against a new constraint or bound. The caller has locked the table.
//
// A foreign table that is a partition or a child, a shard, holds rows of its parent, and queries skip it on the word of its
// bound and its constraints. So its rows are checked as local ones are. Those of any other foreign table are not, as in PostgreSQL.
package validate

import (
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// anyRow reports whether a table itself has a row that meets a condition.
func anyRow(c *command.Command, table *catalog.Table, condition string) (bool, error) {
	return searchRows(c, table, func() (bool, error) {
		row, err := c.FirstRow(fmt.Sprintf("SELECT 1 FROM ONLY %s WHERE %s LIMIT 1", c.Catalog().SQLName(table), condition))
		return row != nil, err
	})
}

// IsShard reports whether a table is foreign, and a partition or a child.
func IsShard(table *catalog.Table) bool {
	return table.Kind == catalog.Foreign && (table.Parent != 0 || len(table.Inherits) > 0)
}

// Restoring reports whether the session restores a dump, which pg_dump announces by this setting.
// Its commands must succeed without the shards, so checks that cannot be made now are put off.
func Restoring(c *command.Command) bool {
	checks, _ := c.Setting("check_function_bodies")
	return checks == "off"
}

// hasRowsToCheck reports whether a new constraint must be tried on a table's own rows. One that is being created is checked last.
func hasRowsToCheck(c *command.Command, table *catalog.Table) bool {
	return table.OID != c.Fresh && (table.Kind == catalog.Heap || IsShard(table))
}

// IsAbsent reports whether an error says that a remote table, or one of its columns, does not exist.
func IsAbsent(err error) bool {
	return pgerr.Is(err, pgerr.UndefinedTable) || pgerr.Is(err, pgerr.InvalidSchemaName) || pgerr.Is(err, pgerr.UndefinedColumn)
}

// searchRows runs a search for rows that break a constraint. If a shard's table or column does not exist yet,
// or a restore cannot read it, nothing is found for now, and the table is marked Unchecked.
func searchRows(c *command.Command, table *catalog.Table, search func() (bool, error)) (bool, error) {
	found, err := search()
	if table.Kind == catalog.Foreign && !c.Verifying && (IsAbsent(err) || Unreadable(err) && Restoring(c)) {
		PutOff(c, table.OID)
		return false, nil
	}
	return found, err
}

// PutOff marks a shard Unchecked, which leaves its checks to the queries of its parent. Each mark is a new number.
func PutOff(c *command.Command, oid types.OID) {
	command.Edit(c, c.Table(oid), func(t *catalog.Table) { t.Unchecked = c.NewStorage() })
}

// Unreadable reports whether an error says that a foreign table cannot be read for now, and nothing of its rows.
func Unreadable(err error) bool {
	// The classes are those of connections, passwords, schemas, names and privileges, resources, and wrappers.
	classes := []pgerr.Code{"08", "2F", "3F", "42", "53", "HV"}
	return err != nil && !pgerr.Is(err, pgerr.WrongObjectType) && slices.Contains(classes, pgerr.From(err).Code[:2])
}
