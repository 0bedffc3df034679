package ddl

import (
	"bytes"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// Commands never write to a shard. So one that gives local rows new values is refused, unless the shards' rows already read as those values.

// errFound ends a scan.
var errFound = errors.New("found a row")

// anyValues reports whether a row's values of some expressions, computed here, meet a test.
func (c *command) anyValues(table *catalog.Table, values []*expr.Expr, test func(row []vector.Value) bool) (bool, error) {
	row := make([]vector.Value, len(values))
	err := c.ScanRows(table, values, func(b *vector.Batch) error {
		for _, i := range b.Rows {
			for k, col := range b.Cols {
				row[k] = col.Value(i)
			}
			if test(row) {
				return errFound
			}
		}
		return nil
	})
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

// isDataError reports whether an error is about a value, as when it is not one of its type.
func isDataError(err error) bool { return err != nil && pgerr.From(err).Code[:2] == "22" }

// checkNewShardColumn fails unless the shards among some tables hold, in a column that has been added to root, the value that local rows get.
func (c *command) checkNewShardColumn(root *catalog.Table, tables []*catalog.Table, name string, value *expr.Expr) error {
	return each(tables, func(table *catalog.Table) error {
		if table = c.table(table.OID); !isShard(table) {
			return nil
		}
		return c.checkRemoteColumn(table, table.ColumnNamed(name), mapping{root, table}.bound(value))
	})
}

func (c *command) checkRemoteColumn(table *catalog.Table, column *catalog.Column, value *expr.Expr) error {
	name, server := fdw.RemoteName(column), c.server(table.Server).Name
	refusal := errWrongType(`cannot fill column "%s" of foreign table "%s" with its default`, column.Name, table.Name)
	if other := readerOfRemote(table, name, column.Name); other != nil {
		return refusal.WithDetail(`Column "%s" reads the column of that name on server "%s".`, other.Name, server).
			WithHint(`Rename it there, and drop the option %s of "%s".`, fdw.ColumnNameOption, other.Name)
	}
	abandoned := slices.Contains(table.AbandonedColumns, name)
	columns, err := c.remoteColumns(table)
	switch i := slices.IndexFunc(columns, func(remote fdw.Column) bool { return remote.Name == name }); {
	case Unreadable(err) && !abandoned && value.Op == expr.Const && value.Value.Null: // no value was ever written there from here
		return nil
	case err != nil:
		return err
	case i < 0: // it is yet to be made, and until then reading it fails
		if column.Type.Domain != nil {
			c.setUnchecked(table.OID, c.newStorage())
		}
	case column.Generated && !columns[i].Computed:
		return refusal.WithDetail(`The column is not a generated one on server "%s".`, server).WithHint("Add it there as a generated column first.")
	default:
		differs, err := c.anyOtherValue(table, column, value, abandoned)
		if err != nil && !isDataError(err) {
			return err
		} else if err != nil || differs {
			return refusal.WithDetail(`Rows on server "%s" have other values in that column than local rows would get.`, server).
				WithHint("Give the column those values there first. Or add it on both sides without a default, and then fill it with UPDATE.")
		}
	}
	edit(c, c.table(table.OID), func(t *catalog.Table) {
		t.AbandonedColumns = slices.DeleteFunc(slices.Clone(t.AbandonedColumns), func(old string) bool { return old == name })
	})
	return nil
}

// anyOtherValue reports whether a row of a shard has something else in a column than value.
// A default such as now() gave the server values of its own. Any will do, unless they may be those of a column that was dropped here.
func (c *command) anyOtherValue(table *catalog.Table, column *catalog.Column, value *expr.Expr, abandoned bool) (bool, error) {
	if value.Has(func(e *expr.Expr) bool { return e.Op != expr.ViaText && e.OwnVolatility() != builtin.Immutable }) {
		return c.anyValues(table, []*expr.Expr{reference(column)}, func(row []vector.Value) bool { return abandoned || row[0].Null })
	}
	var held, wanted []byte
	return c.anyValues(table, []*expr.Expr{reference(column), value}, func(row []vector.Value) bool {
		held, wanted = appendValue(held[:0], row[0], column.Type), appendValue(wanted[:0], row[1], column.Type)
		return !bytes.Equal(held, wanted)
	})
}

// appendValue appends a form of a value that only an identical one has. Not every type has an equality, and 1.0 equals 1.00.
func appendValue(dst []byte, v vector.Value, t types.Type) []byte {
	if v.Null {
		return dst
	}
	return t.AppendBinary(append(dst, 1), v)
}

// shardConversion is what a column of a shard must hold once its type has changed.
type shardConversion struct {
	table  types.OID
	column string
	digest uint64
}

var digestSeed = maphash.MakeSeed()

// digestOf sums the hashes of an expression's values, so that the order of the rows does not matter.
func (c *command) digestOf(table *catalog.Table, value *expr.Expr) (sum uint64, err error) {
	var form []byte
	_, err = c.anyValues(table, []*expr.Expr{value}, func(row []vector.Value) bool {
		form = appendValue(form[:0], row[0], value.Type)
		sum += maphash.Bytes(digestSeed, form)
		return false
	})
	return sum, err
}

// convertShardValues converts the shards' values as local ones will be, before the types change, and so fails where those would.
// family starts with the table whose columns the conversions read.
func (c *command) convertShardValues(family []*catalog.Table, conversions []conversion) (converted []shardConversion, err error) {
	for _, table := range family[1:] {
		for _, change := range conversions {
			if table = c.table(table.OID); !isShard(table) || table.ColumnNamed(change.column) == nil {
				continue
			}
			wanted := shardConversion{table: table.OID, column: change.column}
			if isCastOf(change.value, family[0].ColumnNamed(change.column)) {
				wanted.digest, err = c.digestOf(table, mapping{family[0], table}.bound(change.value))
			} else if found, failure := c.anyValues(table, nil, func([]vector.Value) bool { return true }); found {
				return nil, c.errUnconverted(wanted)
			} else {
				err = failure
			}
			if isAbsent(err) {
				c.setUnchecked(table.OID, c.newStorage())
			} else if err != nil {
				return nil, err
			} else {
				converted = append(converted, wanted)
			}
		}
	}
	return converted, nil
}

// isCastOf reports whether a value is a column under casts, which reading the remote column as another type may imitate.
func isCastOf(value *expr.Expr, column *catalog.Column) bool {
	switch value.Op {
	case expr.Column:
		return value.ID == expr.ColumnID(column.ID)
	case expr.Call:
		return value.Func.Cast != builtin.NotACast && isCastOf(value.Args[0], column)
	case expr.Relabel, expr.ViaText, expr.Fit, expr.Constrain, expr.MapArray:
		return isCastOf(value.Args[0], column)
	}
	return false
}

// checkConverted fails unless a shard's column, read as its new type, has the values that converting it gave.
func (c *command) checkConverted(wanted shardConversion) error {
	table := c.table(wanted.table)
	digest, err := c.digestOf(table, reference(table.ColumnNamed(wanted.column)))
	if isDataError(err) || err == nil && digest != wanted.digest {
		return c.errUnconverted(wanted)
	} else if isAbsent(err) {
		return nil
	}
	return err
}

func (c *command) errUnconverted(wanted shardConversion) error {
	table := c.table(wanted.table)
	return errWrongType(`cannot convert column "%s" of foreign table "%s"`, wanted.column, table.Name).
		WithDetail(`Rows on server "%s" would have other values than local rows get.`, c.server(table.Server).Name).
		WithHint("Detach it, change the type on both sides, and attach it again.")
}

// refuseUnreadableValues fails if a shard holds a value that a type, which has just been changed, no longer takes. Such values
// travel as text, so a later change could give them another meaning than local ones have. change completes "cannot ...".
func (c *command) refuseUnreadableValues(owner catalog.Object, change string) error {
	return each(c.storedUses(owner), func(use storedUse) error {
		if !isShard(use.table) {
			return nil
		} else if err := c.lock(use.table.OID, txn.Share); err != nil || !(depend.Target{OID: use.table.OID, Column: use.column.ID}).ExistsIn(c.catalog()) {
			return err
		}
		table := c.table(use.table.OID)
		_, err := c.digestOf(table, reference(table.ColumnOf(use.column.ID)))
		if isDataError(err) {
			return errWrongType("cannot %s", change).
				WithDetail(`Column "%s" of foreign table "%s" has values that need it.`, use.column.Name, table.Name).
				WithHint(`Make the same change on server "%s" first.`, c.server(table.Server).Name)
		} else if isAbsent(err) {
			return nil
		}
		return err
	})
}
