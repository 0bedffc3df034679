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
}

// NewTermScan returns a scan of an inverted index, whose batches hold the given columns, and then the row id.
func (ix *Index) NewTermScan(columns []row.Column) *TermScan {
	return &TermScan{search: search{index: ix}, columns: columns, out: vector.NewBatch(append(row.Kinds(columns), vector.Int))}
}

// Seek starts on a query.
func (s *TermScan) Seek(ctx context.Context, snapshot *txn.Snapshot, q term.Query) error {
	s.snapshot = snapshot
	s.index.heap.NoteRead(snapshot.Txn())
	return s.start(ctx, q)
}

// Next is Scan.Next.
func (s *TermScan) Next(limit int) (*vector.Batch, error) {
	s.out.Reset(0)
	for followed := 0; s.out.Len() < limit && followed < vector.MaxRows && s.out.Size() < row.PortionBytes; followed++ {
		id, err := s.nextRow()
		if id == row.None && (followed == 0 || err != nil) {
			return nil, err
		} else if id == row.None {
			break
		}
		if found, err := s.index.heap.Fetch(s.out, s.columns, id, s.snapshot); err != nil {
			return nil, err
		} else if found {
			s.out.Cols[len(s.columns)].Append(vector.IntValue(int64(id)))
		}
	}
	return s.out, nil
}

// Close ends the scan.
func (s *TermScan) Close() { s.close() }
