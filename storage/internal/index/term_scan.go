package index

import (
	"context"

	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// TermScan reads the rows that a query finds, in the order of the heap. They may be more than match it. It serves one goroutine, and can be reused.
type TermScan struct {
	search
	columns  []row.Column
	snapshot *txn.Snapshot
	out      *vector.Batch
	// Certain lists the rows of the last batch that are known to match.
	Certain []int32
	// revised is nil if no row is to be certain.
	revised postings
	// kept are the first of the columns, which a certain row is read with.
	kept []row.Column
}

// NewTermScan returns a scan of an inverted index, whose batches hold the given columns, and then the row id.
// All but the first kept of them serve only to test a row, and are NULL in one that is certain.
func (ix *Index) NewTermScan(columns []row.Column, kept int) *TermScan {
	return &TermScan{search: search{index: ix}, columns: columns, kept: columns[:kept], out: vector.NewBatch(append(row.Kinds(columns), vector.Int))}
}

// Seek starts on a query. exact says that a row which has the terms that it asks for needs no other test.
func (s *TermScan) Seek(ctx context.Context, snapshot *txn.Snapshot, q term.Query, exact bool) (err error) {
	s.snapshot, s.revised = snapshot, nil
	s.index.heap.NoteRead(snapshot.Txn())
	if err = s.start(ctx, q); err == nil && exact && !s.partial {
		s.revised, err = s.openTerm(revisedKey) // last, so that it has the mark for each posting that the others have
	}
	return err
}

// Next is Scan.Next.
func (s *TermScan) Next(limit int) (*vector.Batch, error) {
	s.out.Reset(0)
	s.Certain = s.Certain[:0]
	for followed := 0; s.out.Len() < limit && followed < vector.MaxRows && s.out.Size() < row.PortionBytes; followed++ {
		id, err := s.nextRow()
		if id == row.None && (followed == 0 || err != nil) {
			return nil, err
		} else if id == row.None {
			break
		} else if err := s.fetch(id); err != nil {
			return nil, err
		}
	}
	return s.out, nil
}

func (s *TermScan) fetch(id row.ID) error {
	columns, certain := s.columns, false
	if s.revised != nil {
		page, set, err := s.revised.seek(id.Page())
		if err != nil {
			return err
		} else if certain = page != id.Page() || !set.has(id.Slot()); certain {
			columns = s.kept
		}
	}
	if found, err := s.index.heap.Fetch(s.out, columns, id, s.snapshot); !found || err != nil {
		return err
	}
	for _, unread := range s.out.Cols[len(columns):len(s.columns)] {
		unread.Append(vector.Null)
	}
	if s.out.Cols[len(s.columns)].Append(vector.IntValue(int64(id))); certain {
		s.Certain = append(s.Certain, int32(s.out.Len()-1))
	}
	return nil
}

// Close ends the scan.
func (s *TermScan) Close() { s.close() }
