package stored

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
)

// IndexKeyer implements storage.Keyer. Its keys depend on nothing of the connection that asks for them.
type IndexKeyer struct {
	table   *plan.Relation
	index   *plan.Index
	session builtin.Session
	// Positions are those in the table of the columns that it reads.
	Positions []int
	columns   []storage.Column
	// One of encoder and terms is set.
	encoder *keyed.Encoder
	terms   *termEncoder
	covers  eval.Predicate
	unique  []bool
	none    vector.Vector
}

// NewIndexKeyer returns one for a statement, whose end stops the functions that it calls.
func NewIndexKeyer(run *operator.Run, table *plan.Relation, index *plan.Index) *IndexKeyer {
	return newIndexKeyer(run.Indexing.KeySession(index, run.Host), table, index)
}

func newIndexKeyer(session builtin.Session, table *plan.Relation, index *plan.Index) *IndexKeyer {
	k := &IndexKeyer{table: table, index: index, session: session, none: vector.Vector{Kind: vector.Bytes}}
	layout := expr.Columns(append(plan.KeyExprs(index.Keys), index.Predicate)...).Filter(table.Vars)
	for _, v := range layout {
		position := expr.Position(table.Vars, v.ID)
		k.Positions, k.columns = append(k.Positions, position), append(k.columns, Column(table, position))
	}
	compiler := eval.Env{Session: session}.Over(layout)
	if k.covers = compiler.Predicate(index.Predicate); index.Inverted() {
		k.terms = newTermEncoder(compiler, index)
	} else {
		k.encoder = keyed.NewEncoder(compiler, index.Keys)
	}
	return k
}

// OpenIndex also tells storage how to compute the keys in the background.
func OpenIndex(store *storage.Store, indexing operator.Indexing, table *plan.Relation, index *plan.Index) *storage.Index {
	// Storage keeps this for good, and must not keep a version of the table's parent with it.
	columns := &plan.Relation{Table: table.Table, Vars: table.Vars}
	newKeyer := func() storage.Keyer {
		table, index := asCommitted(indexing.Committed(), columns, index)
		return newIndexKeyer(indexing.KeySession(index, nil), table, index)
	}
	return store.Heap(storage.ID(table.Storage)).Index(storage.ID(index.Storage), uint32(index.OID), newKeyer)
}

// asCommitted returns the latest definition of an index, whose functions may have been replaced, or the given one if none is committed.
func asCommitted(committed plan.Relations, table *plan.Relation, index *plan.Index) (*plan.Relation, *plan.Index) {
	if latest, err := committed.Relation(table.OID); err == nil {
		if i := slices.IndexFunc(latest.Maintained, func(ix *plan.Index) bool { return ix.Storage == index.Storage }); i >= 0 {
			return latest, latest.Maintained[i]
		}
	}
	return table, index
}

func (k *IndexKeyer) Clone() storage.Keyer { return newIndexKeyer(k.session, k.table, k.index) }

func (k *IndexKeyer) Columns() []storage.Column { return k.columns }

func (k *IndexKeyer) Inverted() bool { return k.terms != nil }

// Values are those of the index's expressions, for the rows of the last Keys.
func (k *IndexKeyer) Values() []*vector.Vector {
	if k.terms != nil {
		return k.terms.values
	}
	return k.encoder.Values
}

func (k *IndexKeyer) encode(cols []*vector.Vector, rows []int32) (*vector.Vector, error) {
	if k.terms != nil {
		return k.terms.encode(cols, rows)
	}
	return k.encoder.Encode(cols, rows)
}

func (k *IndexKeyer) Keys(b *vector.Batch) (keys storage.Keys, err error) {
	rows, err := k.covers(b.Cols, b.Rows)
	if err != nil {
		return keys, err
	}
	if keys.Vector = &k.none; !k.index.Stores() {
		rows = nil
	} else if k.index.Excludes != nil {
		keys.Excluder = k.terms
	}
	if len(rows) > 0 {
		if keys.Vector, err = k.encode(b.Cols, rows); err != nil {
			return keys, err
		}
	}
	if len(rows) < b.Len() {
		keys.Extend(max(0, vector.Extent(b.Rows)-keys.Len()))
		for _, i := range vector.Without(nil, b.Rows, rows) {
			keys.SetNull(i)
		}
	}
	if k.index.Unique {
		k.unique = slices.Grow(k.unique[:0], keys.Len())[:keys.Len()]
		for _, i := range rows {
			k.unique[i] = k.index.NullsNotDistinct ||
				!slices.ContainsFunc(k.Values(), func(v *vector.Vector) bool { return v.IsNull(i) })
		}
		keys.Unique = k.unique
	}
	return keys, nil
}
