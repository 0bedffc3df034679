package stored

import (
	"context"
	"fmt"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// CheckTable reads all of a table, and compares each index with it. It returns an error for each that is damaged.
func CheckTable(ctx context.Context, store *storage.Store, indexing operator.Indexing, table *plan.Relation, snapshot *txn.Snapshot) (damage []error) {
	columns := []storage.Column{Version}
	for position := range table.Columns {
		columns = append(columns, Column(table, position))
	}
	if err := store.Heap(storage.ID(table.Storage)).Check(ctx, columns, snapshot); err != nil {
		// Its indexes cannot be judged without it.
		return []error{fmt.Errorf(`table "%s.%s" is damaged: %w`, table.SchemaName, table.Name, err)}
	}
	for _, index := range table.Indexes {
		if err := OpenIndex(store, indexing, table, index).Check(ctx, snapshot); err != nil {
			damage = append(damage, fmt.Errorf(`index "%s" of table "%s.%s" is damaged: %w`, index.Name, table.SchemaName, table.Name, err))
		}
	}
	return damage
}
