package stored

import (
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// LookUp returns the distribution column of the row that has some values of a global key, or NULL if a snapshot sees none.
func LookUp(store *storage.Store, indexing operator.Indexing, lookup *plan.KeyLookup, values []vector.Value, snapshot *txn.Snapshot) (vector.Value, error) {
	span, keys := storage.Span{Exact: true}, lookup.Table.GlobalKeys
	for i, key := range lookup.Index.Keys {
		if values[i].Null {
			return vector.Null, nil
		}
		span.Lower = key.AppendKey(span.Lower, key.Expr.Type.Order(), values[i])
	}
	index := OpenIndex(store, indexing, keys, lookup.Index)
	index.NoteRead(snapshot.Txn(), span)
	keyer := newIndexKeyer(indexing.KeySession(lookup.Index, nil), keys, lookup.Index)
	scan := index.NewScan(keyer, []storage.Column{Column(keys, keys.PositionOf(lookup.Table.Distribution.Column))})
	defer scan.Close()
	err := scan.Seek(snapshot, []storage.Span{span}, false)
	for err == nil {
		var b *vector.Batch
		if b, err = scan.Next(1); b == nil {
			break
		} else if b.Len() > 0 {
			return b.Cols[0].Value(b.Rows[0]).Clone(), nil
		}
	}
	return vector.Null, NameInError(err, keys)
}
