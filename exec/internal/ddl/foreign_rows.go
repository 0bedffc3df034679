package ddl

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// A foreign table that is a partition or a child holds rows of its parent, and queries skip it on the word of its
// bound and its constraints. So its rows are checked as local ones are. Those of any other foreign table are not, as in PostgreSQL.

func isShard(table *catalog.Table) bool {
	return table.Kind == catalog.Foreign && (table.Parent != 0 || len(table.Inherits) > 0)
}

// restoring reports whether the session restores a dump, which pg_dump announces by this setting.
// What a dump says of shards held when it was made, and they need not be there now.
func (c *command) restoring() bool {
	checks, _ := c.Setting("check_function_bodies")
	return checks == "off"
}

// hasRowsToCheck reports whether a new constraint must be tried on a table's own rows. One that is being created is checked last.
func (c *command) hasRowsToCheck(table *catalog.Table) bool {
	return table.OID != c.fresh && (table.Kind == catalog.Heap || isShard(table) && (c.verifying || !c.restoring()))
}

// orNoRows takes the outcome of a search of a table. A remote table that does not exist yet has no rows.
// If it only lacks a column, its rows are checked once it has that.
func (c *command) orNoRows(table *catalog.Table, found bool, err error) (bool, error) {
	switch {
	case table.Kind != catalog.Foreign:
	case pgerr.Is(err, pgerr.UndefinedTable) || pgerr.Is(err, pgerr.InvalidSchemaName):
		return false, nil
	case pgerr.Is(err, pgerr.UndefinedColumn) && !c.verifying:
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
	return err != nil && slices.Contains([]pgerr.Code{"08", "2F", "42", "53", "HV"}, pgerr.From(err).Code[:2])
}

// admitShard checks the rows of a table that has joined a parent, if it is foreign. Clusters are
// often declared before they are up, so if the rows cannot be read, that is left to the parent's first query.
func (c *command) admitShard(oid types.OID) error {
	if !isShard(c.table(oid)) || c.restoring() {
		return nil
	}
	err := CheckShard(c.Session, oid)
	if Unreadable(err) {
		c.setUnchecked(oid, c.newStorage())
		return nil
	}
	c.setUnchecked(oid, 0)
	return err
}

// CheckShard fails if a row of a foreign table breaks its bound, or any of its constraints.
func CheckShard(s Session, oid types.OID) error {
	c := &command{Session: s, verifying: true}
	table := c.table(oid)
	err := c.checkBounds(table)
	for _, column := range table.Columns {
		if err == nil && column.NotNull {
			err = c.refuseNulls(table, column.Name)
		}
	}
	for _, k := range c.catalog().Constraints(oid) {
		if err == nil && k.Kind == catalog.Check && !k.NotValid {
			err = c.checkRows(k)
		}
	}
	return err
}

// refuseUnreached fails if a shard has a row, meeting a condition, that the statement would have had to rewrite.
func (c *command) refuseUnreached(table *catalog.Table, condition string, refusal *pgerr.Error) error {
	if table.Kind != catalog.Foreign || !c.hasRowsToCheck(table) {
		return nil
	}
	if found, err := c.anyRow(table, condition); err != nil || !found {
		return err
	}
	return refusal.WithDetail(`Rows on server "%s" would stay as they are.`, c.server(table.Server).Name)
}

// refuseUnconverted fails if a change of type would leave a shard's rows with other values than local ones get.
func (a *alteration) refuseUnconverted(table *catalog.Table) error {
	zone, _ := a.Setting("TimeZone")
	return each(a.conversions, func(c conversion) error {
		if table.OID == a.oid || sameThroughText(c.value, a.before[0].ColumnNamed(c.column), zone == "UTC") {
			return nil
		}
		return a.refuseUnreached(table, "true", errWrongType(`cannot convert column "%s" of foreign table "%s"`, c.column, table.Name).
			WithHint("Detach it, change the type on both sides, and attach it again."))
	})
}

// sameThroughText reports whether a value is a column under casts whose result, if any, is also that of reading its text form in UTC.
// That is how a remote column of another type is read.
func sameThroughText(value *expr.Expr, column *catalog.Column, inUTC bool) bool {
	switch value.Op {
	case expr.Column:
		return value.ID == expr.ColumnID(column.ID)
	case expr.Call: // a cast of its own to a string, as from boolean or char, is not the text form
		if value.Func.Cast == builtin.NotACast || value.Type.Category == types.CategoryString && value.Func.Impl != nil {
			return false
		}
	case expr.Relabel, expr.ViaText, expr.Fit, expr.Constrain, expr.MapArray:
	default:
		return false
	}
	return (inUTC || value.OwnVolatility() == builtin.Immutable || !value.Args[0].Type.Is(types.Timestamptz) && !value.Type.Is(types.Timestamptz)) &&
		sameThroughText(value.Args[0], column, inUTC)
}

// noteUnbuilt says that a foreign partition gets no part of an index.
func (c *command) noteUnbuilt(index *catalog.Index, table *catalog.Table) {
	if !index.Unique {
		c.Notice(pgerr.Notice(`index "%s" is not built for foreign table "%s"`, index.Name, table.Name).
			WithHint(`Create it on server "%s".`, c.server(table.Server).Name))
	}
}
