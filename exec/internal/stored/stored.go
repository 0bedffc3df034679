package stored

import (
	"fmt"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Version is the hidden column that holds a row's xmin. No column of a table has its ID.
var Version = storage.Column{ID: 0, Kind: vector.Int, Missing: vector.IntValue(int64(txn.FrozenID))}

// Column is a table's column as storage knows it.
func Column(table *plan.Relation, position int) storage.Column {
	if position == plan.VersionPosition {
		return Version
	}
	c := &table.Columns[position]
	column := storage.Column{ID: storage.ColumnID(c.ID), Kind: c.Type.Kind, Missing: vector.Null}
	if c.Missing != nil {
		column.Missing = *c.Missing
	}
	return column
}

// NameInError names the table in an error of storage, which knows only numbers. Any other error, or nil, passes through.
func NameInError(err error, table *plan.Relation) error {
	if err == nil || !storage.IsReadFailure(err) {
		return err
	}
	named := *pgerr.From(err)
	if named.Table != "" { // a function that this table's expression called was reading another
		return err
	}
	named.Message = fmt.Sprintf(`could not read table "%s": %s`, table.Name, named.Message)
	return named.WithObject(table.SchemaName, table.Name, "", "")
}
