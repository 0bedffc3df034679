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
	// ahead has the rows that have been prefetched and not yet fetched, which are in group.
	ahead []row.ID
	group [PrefetchRows]row.ID
}

// NewTermScan returns a scan of an inverted index, whose batches hold the given columns, and then the row id.
// All but the first kept of them serve only to test a row, and are NULL in one that is certain.
func (ix *Index) NewTermScan(columns []row.Column, kept int) *TermScan {
	return &TermScan{search: search{index: ix}, columns: columns, kept: columns[:kept], out: vector.NewBatch(append(row.Kinds(columns), vector.Int))}
}

// Seek starts on a query. exact says that a row which has the terms that it asks for needs no other test.
func (s *TermScan) Seek(ctx context.Context, snapshot *txn.Snapshot, q term.Query, exact bool) (err error) {
	s.snapshot, s.revised, s.ahead = snapshot, nil, nil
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
		if err := s.readAhead(limit - s.out.Len()); err != nil || len(s.ahead) == 0 && followed == 0 {
			return nil, err
		} else if len(s.ahead) == 0 {
			break
		} else if err := s.fetch(s.ahead[0]); err != nil {
			return nil, err
		}
		s.ahead = s.ahead[1:]
	}
	return s.out, nil
}

// readAhead finds the next rows, once the last have been fetched. It finds none at the end.
func (s *TermScan) readAhead(wanted int) error {
	if len(s.ahead) > 0 {
		return nil
	}
	for s.ahead = s.group[:0]; len(s.ahead) < min(wanted, len(s.group)); {
		id, err := s.nextRow()
		if err != nil {
			return err
		} else if id == row.None {
			break
		}
		s.ahead = append(s.ahead, id)
	}
	columns := s.columns
	if s.revised != nil {
		columns = s.kept
	}
	if n := len(s.ahead); n > 1 && s.ahead[n-1].Page()-s.ahead[0].Page() >= uint64(n/4) { // neighbours share their pointers
		s.index.heap.Prefetch(s.ahead, columns)
	}
	return nil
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
