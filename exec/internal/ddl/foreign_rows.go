package ddl

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// A foreign table that is a partition or a child holds rows of its parent, and queries skip it on the word of its
// bound and its constraints. So its rows are checked as local ones are. Those of any other foreign table are not, as in PostgreSQL.

func isShard(table *catalog.Table) bool {
	return table.Kind == catalog.Foreign && (table.Parent != 0 || len(table.Inherits) > 0)
}

// restoring reports whether the session restores a dump, which pg_dump announces by this setting.
// Its commands must succeed without the shards, so checks that cannot be made now are put off.
func (c *command) restoring() bool {
	checks, _ := c.Setting("check_function_bodies")
	return checks == "off"
}

// hasRowsToCheck reports whether a new constraint must be tried on a table's own rows. One that is being created is checked last.
func (c *command) hasRowsToCheck(table *catalog.Table) bool {
	return table.OID != c.fresh && (table.Kind == catalog.Heap || isShard(table))
}

// isAbsent reports whether an error says that a remote table, or one of its columns, does not exist.
func isAbsent(err error) bool {
	return pgerr.Is(err, pgerr.UndefinedTable) || pgerr.Is(err, pgerr.InvalidSchemaName) || pgerr.Is(err, pgerr.UndefinedColumn)
}

// searchRows runs a search for rows that break a constraint. If a shard's table or column does not exist yet,
// or a restore cannot read it, nothing is found for now, and the table is marked Unchecked.
func (c *command) searchRows(table *catalog.Table, search func() (bool, error)) (bool, error) {
	found, err := search()
	if table.Kind == catalog.Foreign && !c.verifying && (isAbsent(err) || Unreadable(err) && c.restoring()) {
		c.setUnchecked(table.OID, c.newStorage())
		return false, nil
	}
	return found, err
}

func (c *command) setUnchecked(oid types.OID, mark uint64) {
	if table := c.table(oid); table.Unchecked != mark {
		edit(c, table, func(t *catalog.Table) { t.Unchecked = mark })
	}
}

// Unreadable reports whether an error says that a foreign table cannot be read for now, and nothing of its rows.
func Unreadable(err error) bool {
	return err != nil && !pgerr.Is(err, pgerr.WrongObjectType) && slices.Contains([]pgerr.Code{"08", "2F", "3F", "42", "53", "HV"}, pgerr.From(err).Code[:2])
}

// admitShard checks the rows of a table that has joined a parent, if it is foreign. Clusters are
// often declared before they are up, so if the rows cannot be read, that is left to the parent's first query.
func (c *command) admitShard(oid types.OID) error {
	if !isShard(c.table(oid)) {
		return nil
	}
	err := (&command{Session: c.Session, verifying: true}).checkShardRows(c.table(oid))
	if Unreadable(err) {
		c.setUnchecked(oid, c.newStorage())
		return nil
	}
	c.setUnchecked(oid, 0)
	return err
}

// CheckShard makes the checks that were put off for a table that is marked Unchecked.
func CheckShard(s Session, oid types.OID) error {
	c := &command{Session: s, verifying: true}
	table := c.table(oid)
	if err := c.checkShardRows(table); err != nil {
		return err
	}
	return each(c.catalog().Indexes(table.Parent), func(index *catalog.Index) error {
		if !index.Unique {
			return nil
		}
		return c.requireRemoteIndex(index, table, errWrongType(`foreign table "%s" does not enforce unique index "%s"`, table.Name, index.Name))
	})
}

// checkShardRows fails if a row of a foreign table breaks its bound, or a constraint of the table or of a column's domain.
func (c *command) checkShardRows(table *catalog.Table) error {
	err := c.checkBounds(table)
	for _, column := range table.Columns {
		if err == nil && column.NotNull {
			err = c.refuseNulls(table, column.Name)
		}
		for t := column.Type; err == nil && t.Domain != nil; t = t.Domain.Base {
			err = c.checkDomainValues(table, &column, catalog.Get[*catalog.Type](c.catalog(), t.ID()))
		}
	}
	for _, k := range c.catalog().Constraints(table.OID) {
		if err == nil && k.Kind == catalog.Check && !k.NotValid {
			err = c.checkRows(k)
		}
	}
	return err
}

func (c *command) checkDomainValues(table *catalog.Table, column *catalog.Column, domain *catalog.Type) (err error) {
	if domain != nil && domain.NotNull {
		err = c.checkDomainColumn(table, column, domain, nil)
	}
	for i := 0; domain != nil && i < len(domain.Checks) && err == nil; i++ {
		if !domain.Checks[i].NotValid {
			err = c.checkDomainColumn(table, column, domain, domain.Checks[i].Check)
		}
	}
	return err
}

// noteUnbuilt says that a foreign partition gets no part of an index.
func (c *command) noteUnbuilt(index *catalog.Index, table *catalog.Table) {
	if !index.Unique {
		c.Notice(pgerr.Notice(`index "%s" is not built for foreign table "%s"`, index.Name, table.Name).
			WithHint(`Create it on server "%s".`, c.server(table.Server).Name))
	}
}
