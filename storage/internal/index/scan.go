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
// It first gathers the entries for a batch, so that the heap can fetch their rows together.
type Scan struct {
	index   *Index
	keyer   Keyer
	columns []row.Column // the caller's, then any others of the keyer's

	snapshot *txn.Snapshot
	spans    []Span // yet to be started
	reverse  bool
	single   bool
	found    bool // by a shortcut, and waiting in out

	cursor       cursor
	valid        bool // the cursor is at an entry that has yet to be gathered
	lower, upper []byte
	window       window
	searcher     *Handle // for gaps

	// The entries that have been gathered have these keys and ids. Those from ofWindow on are of the window's span.
	claimed         vector.Vector
	ids             []row.ID
	ofWindow, tried int

	fetched *vector.Batch
	// places has that of each fetched row's entry, counted from the first that was tried for the batch.
	places   []int32
	keyInput vector.Batch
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
	s.columns = slices.Clone(columns)
	var ofKeys []int
	for _, column := range keyer.Columns() {
		i := slices.IndexFunc(s.columns, func(c row.Column) bool { return c.ID == column.ID })
		if i < 0 {
			i, s.columns = len(s.columns), append(s.columns, column)
		}
		ofKeys = append(ofKeys, i)
	}
	s.fetched = vector.NewBatch(row.Kinds(s.columns))
	for _, i := range ofKeys {
		s.keyInput.Cols = append(s.keyInput.Cols, s.fetched.Cols[i])
	}
	s.out.Cols = append(slices.Clone(s.fetched.Cols[:len(columns)]), vector.New(vector.Int))
	return s
}

// Seek starts on some spans, which must stay as they are while it reads them in turn. Until Close, every Seek must have the same snapshot.
func (s *Scan) Seek(snapshot *txn.Snapshot, spans []Span, reverse bool) (err error) {
	s.snapshot, s.spans, s.reverse, s.valid, s.found = snapshot, spans, reverse, false, false
	if s.single = len(spans) == 1 && spans[0].Single; s.single {
		if s.found, err = s.takeShortcut(spans[0].Lower); s.found || err != nil {
			s.spans = nil
			return err
		}
	}
	if s.forget(); !s.cursor.isOpen() {
		s.cursor.openCached(snapshot.Timestamp())
	}
	return nil
}

// startSpan moves the cursor to the next span.
func (s *Scan) startSpan() {
	ix, span := s.index, &s.spans[0]
	s.spans, s.ofWindow = s.spans[1:], len(s.ids)
	lower, upper := s.lower, s.upper
	if span.Exact {
		s.valid = s.cursor.seekKey(span.Lower)
		lower, upper = s.cursor.start, s.cursor.end
	} else {
		lower, upper = ix.appendKey(lower[:0], span.Lower), ix.appendKey(upper[:0], span.Upper)
		if span.Upper == nil {
			upper = keys.AppendObject(upper[:0], keys.Index, ix.id+1)
		}
		s.lower, s.upper, s.valid = lower, upper, s.cursor.seek(lower, upper, s.reverse)
	}
	s.window = window{lower: append(s.window.lower[:0], lower...), upper: append(s.window.upper[:0], upper...)}
}

// skipWaste has later reads skip the dead entries that the scan has lately passed, if they were many beside the rows found.
func (s *Scan) skipWaste() error {
	c, w := &s.cursor, &s.window
	w.waste += c.takeWaste()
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

func (s *Scan) takeShortcut(key []byte) (bool, error) {
	id := s.index.shortcut(key)
	if id == row.None {
		return false, nil
	}
	s.forget()
	s.note(key, id)
	_, err := s.fetch()
	return s.out.Len() > 0, err
}

func (s *Scan) forget() {
	s.claimed.Reset(0)
	s.ids, s.ofWindow, s.tried = s.ids[:0], 0, 0
}

func (s *Scan) note(key []byte, id row.ID) {
	s.claimed.SetBytes(s.claimed.Extend(1), key)
	s.ids = append(s.ids, id)
}

// gather takes up to limit entries. It goes on to the next span only from one that was too short to hold a gap.
func (s *Scan) gather(limit int) error {
	c, w := &s.cursor, &s.window
	for s.forget(); len(s.ids) < limit && len(s.claimed.Heap) < row.PortionBytes; {
		if s.valid {
			s.note(splitEntry(c.entry()))
			s.valid = c.next()
		} else if len(s.spans) > 0 {
			s.startSpan()
		} else {
			break
		}
		if !s.valid {
			if w.waste += c.takeWaste(); c.err() != nil || w.waste+len(s.ids)-s.ofWindow >= minWaste {
				break
			}
		}
	}
	return c.err()
}

// fetch makes out hold the next of the gathered rows that have the keys which led to them. It counts those of the window's span.
func (s *Scan) fetch() (inWindow int, err error) {
	first, ids := s.tried, s.out.Cols[len(s.out.Cols)-1]
	s.fetched.Reset(0)
	s.out.Rows = s.out.Rows[:0]
	tried, places, err := s.index.heap.FetchRows(s.fetched, s.columns, s.ids[first:], s.snapshot, s.places[:0])
	if s.tried, s.places = first+tried, places; len(places) == 0 || err != nil {
		return 0, err
	}
	s.keyInput.Rows = s.fetched.Rows
	keys, err := s.keyer.Keys(&s.keyInput)
	if err != nil {
		return 0, err
	}
	ids.Reset(len(places))
	for _, i := range s.fetched.Rows {
		at := first + int(places[i])
		if ids.Words[i] = int64(s.ids[at]); !keys.IsNull(i) && bytes.Equal(keys.Bytes(i), s.claimed.Bytes(int32(at))) {
			s.out.Rows = append(s.out.Rows, i)
			inWindow += int(vector.BoolWord(at >= s.ofWindow))
		}
	}
	return inWindow, nil
}

// Next returns up to limit rows, or fewer if they are large or entries are dead: maybe none, and nil at the end of the spans.
// The batch is valid until the next call.
func (s *Scan) Next(limit int) (*vector.Batch, error) {
	switch {
	case s.found:
		s.found = false
		return &s.out, nil
	case s.tried < len(s.ids):
	case !s.valid && len(s.spans) == 0:
		return nil, nil
	default:
		if err := s.gather(limit); err != nil {
			return nil, err
		}
		s.window.waste += len(s.ids) - s.ofWindow
	}
	found, err := s.fetch()
	if err != nil {
		return nil, err
	}
	if s.single && s.out.Len() > 0 {
		at := s.out.Rows[0]
		s.index.noteShortcut(s.claimed.Bytes(0), row.ID(s.out.Cols[len(s.out.Cols)-1].Words[at]))
	}
	if s.window.waste, s.window.found = s.window.waste-found, s.window.found+found; s.tried < len(s.ids) {
		return &s.out, nil
	}
	return &s.out, s.skipWaste()
}

// Close ends the scan.
func (s *Scan) Close() {
	s.cursor.close()
	s.valid, s.spans = false, nil
	s.forget()
}
