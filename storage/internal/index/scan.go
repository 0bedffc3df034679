package index

import (
	"bytes"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/row"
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

// Scan reads rows in the order of an index. It serves one goroutine, and can be reused.
type Scan struct {
	index   *Index
	keyer   Keyer
	columns []row.Column // the caller's, then the keyer's

	snapshot     *txn.Snapshot
	cursor       cursor
	valid        bool
	single       bool
	found        bool // by a shortcut, and waiting in out
	lower, upper []byte
	window       window
	searcher     *Handle // for gaps

	fetched  *vector.Batch
	keyInput vector.Batch
	claimed  vector.Vector // the key that each fetched row's entry has
	out      vector.Batch
}

// window is the part of a span that a scan has yet to judge for gaps, and what it has met there so far.
type window struct {
	lower, upper []byte
	waste, found int
}

// NewScan returns a scan whose batches hold the given columns, and then the row id.
func (ix *Index) NewScan(keyer Keyer, columns []row.Column) *Scan {
	s := &Scan{index: ix, cursor: cursor{index: ix}, keyer: keyer, claimed: vector.Vector{Kind: vector.Bytes}}
	s.columns = slices.Concat(columns, s.keyer.Columns())
	s.fetched = vector.NewBatch(row.Kinds(s.columns))
	s.keyInput.Cols = s.fetched.Cols[len(columns):]
	s.out.Cols = append(slices.Clone(s.fetched.Cols[:len(columns)]), vector.New(vector.Int))
	return s
}

// Seek starts on a span. Until Close, every Seek must have the same snapshot.
func (s *Scan) Seek(snapshot *txn.Snapshot, span Span, reverse bool) (err error) {
	ix := s.index
	s.snapshot = snapshot
	s.single = span.Single
	s.valid = false
	if s.found, err = s.takeShortcut(span); s.found || err != nil {
		return err
	}
	if s.cursor.it == nil {
		if err := s.cursor.open(snapshot.Timestamp()); err != nil {
			return err
		}
	}
	lower, upper := s.lower, s.upper
	if span.Exact {
		s.valid = s.cursor.seekKey(span.Lower)
		lower, upper = s.cursor.start, s.cursor.end
	} else {
		lower, upper = ix.appendKey(lower[:0], span.Lower), ix.appendKey(upper[:0], span.Upper)
		if span.Upper == nil {
			upper = keys.AppendObject(upper[:0], keys.Index, ix.id+1)
		}
		s.lower, s.upper, s.valid = lower, upper, s.cursor.seek(lower, upper, reverse)
	}
	s.window = window{lower: append(s.window.lower[:0], lower...), upper: append(s.window.upper[:0], upper...)}
	if s.valid {
		return nil
	}
	return s.skipWaste(0)
}

// skipWaste has later reads skip the dead entries that the scan has lately passed, if they were many beside the rows found.
func (s *Scan) skipWaste(found int) error {
	c, w := &s.cursor, &s.window
	w.waste, w.found = w.waste+c.takeWaste(), w.found+found
	if err := c.err(); err != nil {
		return err
	}
	search := s.index.gaps.worthSearching(w.waste, w.found)
	if search {
		lower, upper := w.lower, w.upper
		if s.valid && c.reverse {
			lower = c.entry()
		} else if s.valid {
			upper = c.entry()
		}
		if s.searcher == nil {
			s.searcher = s.index.Handle(s.keyer.Clone())
		}
		if err := s.searcher.findGaps(lower, upper); err != nil {
			return err
		}
	}
	if !s.valid || !search && w.waste+w.found < vector.MaxRows {
		return nil
	} else if w.waste, w.found = 0, 0; c.reverse {
		w.upper = append(append(w.upper[:0], c.entry()...), 0)
	} else {
		w.lower = append(w.lower[:0], c.entry()...)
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

func (s *Scan) takeShortcut(span Span) (bool, error) {
	if !span.Single {
		return false, nil
	}
	id := s.index.shortcut(span.Lower)
	if id == row.None {
		return false, nil
	}
	s.begin()
	if err := s.fetch(span.Lower, id); err != nil {
		return false, err
	}
	err := s.verify()
	return s.out.Len() > 0, err
}

func (s *Scan) ids() *vector.Vector { return s.out.Cols[len(s.out.Cols)-1] }

func (s *Scan) begin() {
	s.fetched.Reset(0)
	s.claimed.Reset(0)
	s.ids().Reset(0)
}

func (s *Scan) fetch(key []byte, id row.ID) error {
	found, err := s.index.heap.Fetch(s.fetched, s.columns, id, s.snapshot)
	if found {
		s.claimed.Append(vector.BytesValue(key))
		s.ids().Append(vector.IntValue(int64(id)))
	}
	return err
}

// verify selects the fetched rows that have the keys that led to them.
func (s *Scan) verify() error {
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

// Next returns up to limit rows, or fewer if they are large or many entries are dead: maybe none, and nil at the end of the span.
// The batch is valid until the next call.
func (s *Scan) Next(limit int) (*vector.Batch, error) {
	switch {
	case s.found:
		s.found = false
		return &s.out, nil
	case !s.valid:
		return nil, nil
	}
	followed := 0
	for s.begin(); s.valid && s.fetched.Len() < limit && followed < vector.MaxRows && s.fetched.Size() < row.PortionBytes; s.valid = s.cursor.next() {
		if err := s.fetch(splitEntry(s.cursor.entry())); err != nil {
			return nil, err
		}
		followed++
	}
	if err := s.verify(); err != nil {
		return nil, err
	}
	if s.single && s.out.Len() > 0 {
		i := s.out.Rows[0]
		s.index.noteShortcut(s.claimed.Bytes(i), row.ID(s.ids().Words[i]))
	}
	s.cursor.dead += followed - s.out.Len()
	return &s.out, s.skipWaste(s.out.Len())
}

// Close ends the scan.
func (s *Scan) Close() {
	s.cursor.close()
	s.valid = false
}
