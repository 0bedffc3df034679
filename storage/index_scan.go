package storage

import (
	"bytes"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// Span is a run of an index's keys.
type Span struct {
	// Lower is inclusive, and Upper exclusive or nil. Either may be part of a key.
	Lower, Upper []byte
	// Exact says that Lower is a whole key, and the only one wanted.
	Exact bool
	// Single says further that the snapshot sees at most one row with that key.
	Single bool
}

// IndexScan reads rows in the order of an index. It serves one goroutine, and can be reused.
type IndexScan struct {
	index   *Index
	keyer   Keyer
	columns []Column // the caller's, then the keyer's

	snapshot     *txn.Snapshot
	it           *pebble.Iterator
	valid        bool
	reverse      bool
	single       bool
	found        bool // by a shortcut, and waiting in out
	lower, upper []byte

	fetched  *vector.Batch
	keyInput vector.Batch
	claimed  vector.Vector // the key that each fetched row's entry has
	out      vector.Batch
}

// NewScan returns a scan whose batches hold the given columns, and then the row id.
func (ix *Index) NewScan(columns []Column) *IndexScan {
	s := &IndexScan{index: ix, keyer: ix.newKeyer(), claimed: vector.Vector{Kind: vector.Bytes}}
	s.columns = slices.Concat(columns, s.keyer.Columns())
	s.fetched = vector.NewBatch(Kinds(s.columns))
	s.keyInput.Cols = s.fetched.Cols[len(columns):]
	s.out.Cols = append(slices.Clone(s.fetched.Cols[:len(columns)]), vector.New(vector.Int))
	return s
}

// Seek starts on a span. Until Close, every Seek must have the same snapshot.
func (s *IndexScan) Seek(snapshot *txn.Snapshot, span Span, reverse bool) (err error) {
	ix := s.index
	s.snapshot = snapshot
	s.reverse = reverse && !span.Exact
	s.single = span.Single
	s.valid = false
	if s.found, err = s.takeShortcut(span); s.found || err != nil {
		return err
	}
	if s.it == nil {
		if s.it, err = ix.newIterator(nil, nil); err != nil {
			return err
		}
	}
	if span.Exact {
		s.lower = ix.appendEntry(s.lower[:0], span.Lower, 0)
		s.valid = ix.heap.store.seekKey(s.it, s.lower)
		return nil
	}
	s.lower = append(appendObjectKey(s.lower[:0], prefixIndex, ix.id), span.Lower...)
	if span.Upper == nil {
		s.upper = appendObjectKey(s.upper[:0], prefixIndex, ix.id+1)
	} else {
		s.upper = append(appendObjectKey(s.upper[:0], prefixIndex, ix.id), span.Upper...)
	}
	if s.valid = bytes.Compare(s.lower, s.upper) < 0; s.valid {
		s.it.SetBounds(s.lower, s.upper)
		if reverse {
			s.valid = s.it.Last()
		} else {
			s.valid = s.it.First()
		}
	}
	return nil
}

// NoteRead tells a serializable transaction what reading the span depends on.
func (ix *Index) NoteRead(t *txn.Txn, span Span) {
	if t.Isolation != txn.Serializable {
		return
	}
	if span.Exact {
		t.NoteRead(ix.item(span.Lower))
	} else {
		ix.heap.NoteRead(t)
	}
}

// NoteRead tells a serializable transaction that it depends on the whole heap.
func (h *Heap) NoteRead(t *txn.Txn) { t.NoteRead(txn.Item{Object: uint64(h.id)}) }

func (s *IndexScan) takeShortcut(span Span) (bool, error) {
	if !span.Single {
		return false, nil
	}
	id := s.index.shortcut(span.Lower)
	if id == NoRow {
		return false, nil
	}
	s.begin()
	if err := s.fetch(span.Lower, id); err != nil {
		return false, err
	}
	err := s.verify()
	return s.out.Len() > 0, err
}

func (s *IndexScan) ids() *vector.Vector { return s.out.Cols[len(s.out.Cols)-1] }

func (s *IndexScan) begin() {
	s.fetched.Reset(0)
	s.claimed.Reset(0)
	s.ids().Reset(0)
}

func (s *IndexScan) fetch(key []byte, id RowID) error {
	found, err := s.index.heap.Fetch(s.fetched, s.columns, id, s.snapshot)
	if found {
		s.claimed.Append(vector.BytesValue(key))
		s.ids().Append(vector.IntValue(int64(id)))
	}
	return err
}

// verify selects the fetched rows that have the keys that led to them.
func (s *IndexScan) verify() error {
	s.out.Rows = s.out.Rows[:0]
	s.keyInput.Rows = s.fetched.Rows
	if s.keyInput.Len() == 0 {
		return nil
	}
	keys, err := s.keyer.Keys(&s.keyInput)
	if err != nil {
		return err
	}
	for _, i := range s.keyInput.Rows {
		if !keys.IsNull(i) && bytes.Equal(keys.Bytes(i), s.claimed.Bytes(i)) {
			s.out.Rows = append(s.out.Rows, i)
		}
	}
	return nil
}

// Next follows up to limit entries, or fewer if the rows are large, and returns their rows: maybe none, and nil at the end of the span.
// The batch is valid until the next call.
func (s *IndexScan) Next(limit int) (*vector.Batch, error) {
	switch {
	case s.found:
		s.found = false
		return &s.out, nil
	case s.it == nil:
		return nil, nil
	case !s.valid:
		return nil, errRead(s.it.Error())
	}
	for s.begin(); s.valid && limit > 0 && s.fetched.Size() < portionBytes; limit-- {
		if err := s.fetch(splitEntry(s.it.Key())); err != nil {
			return nil, err
		}
		if s.reverse {
			s.valid = s.it.Prev()
		} else {
			s.valid = s.it.Next()
		}
	}
	err := s.verify()
	if s.single && s.out.Len() > 0 {
		row := s.out.Rows[0]
		s.index.noteShortcut(s.claimed.Bytes(row), RowID(s.ids().Words[row]))
	}
	return &s.out, err
}

// Close ends the scan.
func (s *IndexScan) Close() {
	if s.it != nil {
		_ = s.it.Close() // it only repeats the error that Next has returned
		s.it, s.valid = nil, false
	}
}
