package shards

import (
	"bytes"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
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
func anyValues(c *command.Command, table *catalog.Table, values []*expr.Expr, test func(row []vector.Value) bool) (bool, error) {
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

// CheckNewColumn fails unless the shards among some tables hold, in a column that has been added to root, the value that local rows get.
func CheckNewColumn(c *command.Command, root *catalog.Table, tables []*catalog.Table, name string, value *expr.Expr) error {
	return command.Each(tables, func(table *catalog.Table) error {
		if table = c.Table(table.OID); !validate.IsShard(table) {
			return nil
		}
		return checkRemoteColumn(c, table, table.ColumnNamed(name), expressions.Map(root, table).Bound(value))
	})
}

func checkRemoteColumn(c *command.Command, table *catalog.Table, column *catalog.Column, value *expr.Expr) error {
	name, server := fdw.RemoteName(column), c.Server(table.Server).Name
	refusal := command.ErrWrongType(`cannot fill column "%s" of foreign table "%s" with its default`, column.Name, table.Name)
	if other := readerOfRemote(table, name, column.Name); other != nil {
		return refusal.WithDetail(`Column "%s" reads the column of that name on server "%s".`, other.Name, server).
			WithHint(`Rename it there, and drop the option %s of "%s".`, fdw.ColumnNameOption, other.Name)
	}
	abandoned := slices.Contains(table.AbandonedColumns, name)
	columns, err := remoteColumns(c, table)
	switch i := slices.IndexFunc(columns, func(remote fdw.Column) bool { return remote.Name == name }); {
	case validate.Unreadable(err) && !abandoned && value.Op == expr.Const && value.Value.Null: // no value was ever written there from here
		return nil
	case err != nil:
		return err
	case i < 0: // it is yet to be made, and until then reading it fails
		if column.Type.Domain != nil {
			validate.PutOff(c, table.OID)
		}
	case column.Generated && !columns[i].Computed:
		return refusal.WithDetail(`The column is not a generated one on server "%s".`, server).WithHint("Add it there as a generated column first.")
	default:
		differs, err := anyOtherValue(c, table, column, value, abandoned)
		if err != nil && !isDataError(err) {
			return err
		} else if err != nil || differs {
			return refusal.WithDetail(`Rows on server "%s" have other values in that column than local rows would get.`, server).
				WithHint("Give the column those values there first. Or add it on both sides without a default, and then fill it with UPDATE.")
		}
	}
	command.Edit(c, c.Table(table.OID), func(t *catalog.Table) {
		t.AbandonedColumns = slices.DeleteFunc(slices.Clone(t.AbandonedColumns), func(old string) bool { return old == name })
	})
	return nil
}

// anyOtherValue reports whether a row of a shard has something else in a column than value.
// A default such as now() gave the server values of its own. Any will do, unless they may be those of a column that was dropped here.
func anyOtherValue(c *command.Command, table *catalog.Table, column *catalog.Column, value *expr.Expr, abandoned bool) (bool, error) {
	if value.Has(func(e *expr.Expr) bool { return e.Op != expr.ViaText && e.OwnVolatility() != builtin.Immutable }) {
		return anyValues(c, table, []*expr.Expr{expressions.Reference(column)}, func(row []vector.Value) bool { return abandoned || row[0].Null })
	}
	var held, wanted []byte
	return anyValues(c, table, []*expr.Expr{expressions.Reference(column), value}, func(row []vector.Value) bool {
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

// Converted is what a column of a shard must hold once its type has changed.
type Converted struct {
	table  types.OID
	column string
	digest uint64
}

var digestSeed = maphash.MakeSeed()

// digestOf sums the hashes of an expression's values, so that the order of the rows does not matter.
func digestOf(c *command.Command, table *catalog.Table, value *expr.Expr) (sum uint64, err error) {
	var form []byte
	_, err = anyValues(c, table, []*expr.Expr{value}, func(row []vector.Value) bool {
		form = appendValue(form[:0], row[0], value.Type)
		sum += maphash.Bytes(digestSeed, form)
		return false
	})
	return sum, err
}

// ConvertValues converts the shards' values as local ones will be, before the types change, and so fails where those would.
// family starts with the table whose columns the conversions read.
func ConvertValues(c *command.Command, family []*catalog.Table, conversions []Conversion) (converted []Converted, err error) {
	for _, table := range family[1:] {
		for _, change := range conversions {
			if table = c.Table(table.OID); !validate.IsShard(table) || table.ColumnNamed(change.Column) == nil {
				continue
			}
			wanted := Converted{table: table.OID, column: change.Column}
			if isCastOf(change.Value, family[0].ColumnNamed(change.Column)) {
				wanted.digest, err = digestOf(c, table, expressions.Map(family[0], table).Bound(change.Value))
			} else if found, failure := anyValues(c, table, nil, func([]vector.Value) bool { return true }); found {
				return nil, errUnconverted(c, wanted)
			} else {
				err = failure
			}
			if validate.IsAbsent(err) {
				validate.PutOff(c, table.OID)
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

// CheckConverted fails unless the shards' columns, read as their new types, have the values that ConvertValues computed.
func CheckConverted(c *command.Command, converted []Converted) error {
	return command.Each(converted, func(wanted Converted) error { return checkColumn(c, wanted) })
}

func checkColumn(c *command.Command, wanted Converted) error {
	table := c.Table(wanted.table)
	digest, err := digestOf(c, table, expressions.Reference(table.ColumnNamed(wanted.column)))
	if isDataError(err) || err == nil && digest != wanted.digest {
		return errUnconverted(c, wanted)
	} else if validate.IsAbsent(err) {
		return nil
	}
	return err
}

func errUnconverted(c *command.Command, wanted Converted) error {
	table := c.Table(wanted.table)
	return command.ErrWrongType(`cannot convert column "%s" of foreign table "%s"`, wanted.column, table.Name).
		WithDetail(`Rows on server "%s" would have other values than local rows get.`, c.Server(table.Server).Name).
		WithHint("Detach it, change the type on both sides, and attach it again.")
}

// RefuseUnreadableValues fails if a shard holds a value that a type, which has just been changed, no longer takes. Such values
// travel as text, so a later change could give them another meaning than local ones have. change completes "cannot ...".
func RefuseUnreadableValues(c *command.Command, owner catalog.Object, change string) error {
	return command.Each(validate.StoredUses(c, owner), func(use validate.StoredUse) error {
		if !validate.IsShard(use.Table) {
			return nil
		} else if err := c.Lock(use.Table.OID, txn.Share); err != nil || !(depend.Target{OID: use.Table.OID, Column: use.Column.ID}).ExistsIn(c.Catalog()) {
			return err
		}
		table := c.Table(use.Table.OID)
		_, err := digestOf(c, table, expressions.Reference(table.ColumnOf(use.Column.ID)))
		if isDataError(err) {
			return command.ErrWrongType("cannot %s", change).
				WithDetail(`Column "%s" of foreign table "%s" has values that need it.`, use.Column.Name, table.Name).
				WithHint(`Make the same change on server "%s" first.`, c.Server(table.Server).Name)
		} else if validate.IsAbsent(err) {
			return nil
		}
		return err
	})
}

// Conversion is a change of a column's type. Its value reads the row as it was before the statement.
type Conversion struct {
	Column string
	To     types.Type
	Value  *expr.Expr
}
