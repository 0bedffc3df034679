package write

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/stored"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// maxKeyBytes bounds an index key, far above what PostgreSQL allows.
const maxKeyBytes = 1 << 20

// tableIndex keeps one index in step with its table.
type tableIndex struct {
	*plan.Index
	table  *table
	handle *storage.IndexHandle
	// An update needs the keys of the old and the new rows at once.
	before, after *stored.IndexKeyer
	input         vector.Batch
}

func newTableIndex(t *table, index *plan.Index) *tableIndex {
	newKeyer := func() *stored.IndexKeyer { return stored.NewIndexKeyer(t.run.Run, t.Relation, index) }
	return &tableIndex{
		Index: index, table: t, handle: stored.OpenIndex(t.run.Store, t.run.Indexing, t.Relation, index).Handle(newKeyer()),
		before: newKeyer(), after: newKeyer(),
	}
}

// keys computes the keys of some rows of the table.
func (ix *tableIndex) keys(keyer *stored.IndexKeyer, cols []*vector.Vector, rows []int32) (storage.Keys, error) {
	ix.input.Cols, ix.input.Rows = ix.input.Cols[:0], rows
	for _, position := range keyer.Positions {
		ix.input.Cols = append(ix.input.Cols, cols[position])
	}
	keys, err := keyer.Keys(&ix.input)
	for k := 0; err == nil && !ix.Inverted() && len(keys.Heap) > maxKeyBytes && k < len(rows); k++ {
		if size := len(keys.Value(rows[k]).Bytes); size > maxKeyBytes {
			err = pgerr.New(pgerr.ProgramLimitExceeded, `index row size %d exceeds maximum %d for index "%s"`, size, maxKeyBytes, ix.Name)
		}
	}
	return keys, err
}

// add writes the entries of rows that are in the heap. Their keys are the last that ix.after computed.
func (ix *tableIndex) add(e storage.Entries, stamp txn.Stamp) error {
	t := ix.table
	duplicates, err := ix.handle.Add(t.ctx, t.writer().IndexLog(), e, ix.Deferrable())
	for _, i := range duplicates {
		if !ix.Deferrable() {
			// A serializable transaction that saw the key free is told to retry, since run alone it would not get here.
			return cmp.Or[error](t.txn().CheckSerializable(), ix.errViolation(e.Keys, i, storage.RowID(e.IDs.Words[i])))
		}
		t.run.queue(Event{
			kind:       checkUnique,
			Constraint: ix.Constraint,
			Table:      t.Relation,
			index:      ix.Index,
			row:        storage.RowID(e.IDs.Words[i]),
			stamp:      stamp,
		})
	}
	return stored.NameInError(err, t.Relation)
}

// holder finds a row, other than except, that conflicts with row i of some keys.
func (ix *tableIndex) holder(ctx context.Context, keys storage.Keys, i int32, except storage.RowID) (storage.RowID, error) {
	id, err := ix.handle.Holder(ctx, ix.table.txn(), keys, i, except)
	return id, stored.NameInError(err, ix.table.Relation)
}

// spellKey shows the key that a keyer last computed for a row.
func (ix *tableIndex) spellKey(keyer *stored.IndexKeyer, row int32) string {
	keys := plan.KeyExprs(ix.Keys)
	return "(" + spellKeys(ix.table.Relation, keys) + ")=(" + ix.table.spell(expr.Types(keys), keyer.Values(), row) + ")"
}

// errViolation is the error for a row, with the given id, that conflicts with another. Its keys are the last that ix.after computed.
func (ix *tableIndex) errViolation(keys storage.Keys, row int32, id storage.RowID) error {
	if ix.Excludes == nil {
		return ix.errDuplicate(row)
	}
	t := ix.table
	other, err := ix.holder(t.ctx, keys, row, id)
	if err != nil {
		return err
	}
	now := t.txn().LatestSnapshot()
	defer now.Release()
	own, theirs := ix.spellKey(ix.after, row), "(…)" // it may just have gone
	if cols, _ := t.fetch(other, now); cols != nil {
		if _, err := ix.keys(ix.before, cols, vector.All(1)); err == nil {
			theirs = ix.spellKey(ix.before, 0)
		}
	}
	if !t.checksKeys {
		return pgerr.New(pgerr.ExclusionViolation, `could not create exclusion constraint "%s"`, ix.Name).
			WithDetail("Key %s conflicts with key %s.", own, theirs).WithObject(t.SchemaName, t.Name, "", ix.Name)
	}
	return pgerr.New(pgerr.ExclusionViolation, `conflicting key value violates exclusion constraint "%s"`, ix.Name).
		WithDetail("Key %s conflicts with existing key %s.", own, theirs).WithObject(t.SchemaName, t.Name, "", ix.Name)
}

func (ix *tableIndex) errDuplicate(row int32) *pgerr.Error {
	if !ix.table.checksKeys {
		return pgerr.New(pgerr.UniqueViolation, `could not create unique index "%s"`, ix.Name).
			WithDetail("Key %s is duplicated.", ix.spellKey(ix.after, row)).WithObject(ix.table.SchemaName, ix.table.Name, "", ix.Name)
	}
	return pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, ix.Name).
		WithDetail("Key %s already exists.", ix.spellKey(ix.after, row)).WithObject(ix.table.SchemaName, ix.table.Name, "", ix.Name)
}

// standalone opens a table outside any plan.
func standalone(ctx context.Context, run *Writes, relation *plan.Relation) (*table, error) {
	ts := builder{Builder: operator.Builder{Run: run.Run, Env: eval.Env{Session: run.Host}}, writes: run}.tables(relation)
	ts.ctx = ctx
	return ts.open(relation.OID)
}

// indexed returns the table whose indexes are stored here: t, or its global keys.
func (t *table) indexed() *table {
	if t.sharding != nil && t.sharding.keys != nil {
		return t.sharding.keys.table
	}
	return t
}

func (t *table) index(oid types.OID) *tableIndex {
	for _, ix := range t.indexes {
		if ix.OID == oid && !ix.Twin {
			return ix
		}
	}
	return nil
}

// BuildIndex fills a new index of a table. progress is told of the pages and rows that it has read since the last call.
func BuildIndex(ctx context.Context, run *Writes, relation *plan.Relation, index *catalog.Index, progress func(pages, rows int)) error {
	t, err := standalone(ctx, run, relation)
	if err != nil {
		return err
	}
	t = t.indexed()
	ix := t.indexes[slices.IndexFunc(t.indexes, func(ix *tableIndex) bool { return ix.Storage == index.Storage })]
	duplicate, err := ix.handle.Build(ctx, t.txn(), progress)
	if err != nil || duplicate == storage.NoRow {
		return stored.NameInError(err, relation)
	}
	now := t.txn().LatestSnapshot()
	defer now.Release()
	cols, err := t.fetch(duplicate, now)
	if cols == nil && err == nil { // a writer has just deleted it
		return pgerr.New(pgerr.UniqueViolation, `could not create unique index "%s"`, ix.Name).WithDetail("Duplicate keys exist.")
	}
	var keys storage.Keys
	if err == nil {
		keys, err = ix.keys(ix.after, cols, vector.All(1))
	}
	if err != nil {
		return err
	}
	t.checksKeys = false
	return ix.errViolation(keys, 0, duplicate)
}
