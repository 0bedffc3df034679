package stored

import (
	"context"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/storage"
)

// Vacuum folds a table's pages and sweeps its indexes now, rather than in the background.
// If full, it also gives back the disk of dropped columns and of every deleted row.
func Vacuum(ctx context.Context, store *storage.Store, indexing operator.Indexing, table *plan.Relation, full bool) error {
	var keep []storage.ColumnID
	if full {
		keep = []storage.ColumnID{Version.ID}
		for position := range table.Columns {
			keep = append(keep, Column(table, position).ID)
		}
	}
	err := store.Heap(storage.ID(table.Storage)).Vacuum(ctx, keep)
	for i := 0; i < len(table.Indexes) && err == nil; i++ {
		err = storage.VacuumIndex(ctx, OpenIndex(store, indexing, table, table.Indexes[i]), full)
	}
	return NameInError(err, table)
}
