package operator

import (
	"sort"

	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
)

// TupleStore keeps copies of batches, to be read any number of times in any order. Past work_mem they go to a file.
type TupleStore struct {
	file   SpillFile
	blocks []spillBlock
	// Starts has the number of each block's first row.
	Starts []int64
	rows   int64
	kinds  []vector.Kind
	held   Holding
	// spare is a small batch from before the last Clear. Many rounds of a recursion need no other.
	spare *vector.Batch
}

// NewTupleStore returns an empty one that belongs to no run.
func NewTupleStore(host Host, values *settings.Values) *TupleStore {
	return &TupleStore{file: SpillFile{run: looseRun(host, values)}, held: host.Memory().Holding()}
}

// looseRun stands in for a run, for a file that outlasts statements.
func looseRun(host Host, values *settings.Values) *Run {
	return &Run{Host: host, Settings: values, usage: &usage{}}
}

// Rows counts those that it has.
func (s *TupleStore) Rows() int64 { return s.rows }

// Full reports whether further rows will go to the file.
func (s *TupleStore) Full() bool { return s.held.Outgrows(s.held.Size, s.file.run.WorkMem()) }

// Add appends a batch.
func (s *TupleStore) Add(b *vector.Batch) (err error) {
	const blockBytes = 48
	size, block := CopySize(b), spillBlock{}
	if !s.Full() {
		if err := s.held.Add(size); err != nil {
			return err
		}
		block.kept, s.spare = s.spare, nil
		if block.kept == nil {
			block.kept = vector.NewBatch(b.Kinds())
		}
		block.kept.AppendShared(b.Cols, b.Rows)
	} else {
		if err := s.held.Account.Reserve(size); err != nil {
			return err
		}
		if block, err = s.file.write(b.Clone()); err != nil {
			return err
		}
		s.kinds = b.Kinds()
	}
	s.blocks, s.Starts, s.rows = append(s.blocks, block), append(s.Starts, s.rows), s.rows+int64(b.Len())
	return s.held.Add(blockBytes)
}

// CopySize is the memory that a clone takes.
func CopySize(b *vector.Batch) int64 {
	const vectorBytes = 176
	return vector.SharedSizeOf(b.Cols, b.Rows) + vectorBytes*int64(len(b.Cols)+1)
}

// Clear drops the rows, and the file.
func (s *TupleStore) Clear() {
	if len(s.blocks) > 0 && s.held.charged == 0 && s.blocks[0].kept != nil {
		s.spare = s.blocks[0].kept
		s.spare.Reset(0)
	}
	s.file.Close()
	s.held.Release()
	clear(s.blocks)
	s.blocks, s.Starts, s.rows = s.blocks[:0], s.Starts[:0], 0
}

// TupleReader reads one TupleStore until that is cleared. Its zero value is ready.
type TupleReader struct {
	// decoded has the rows of the numbered block. An offset would not tell apart blocks of no columns, which take no bytes.
	decoded *vector.Batch
	block   int
	view    vector.Batch
}

// From returns the rows from a given one, counting from 0, to the end of its batch. They are valid until the next call.
func (r *TupleReader) From(s *TupleStore, row int64) (*vector.Batch, error) {
	i := sort.Search(len(s.Starts), func(i int) bool { return s.Starts[i] > row }) - 1
	b := s.blocks[i].kept
	if b == nil {
		if r.decoded == nil {
			r.decoded, r.block = vector.NewBatch(s.kinds), -1
		}
		b = r.decoded
		if r.block != i {
			if err := s.file.read(s.blocks[i], b); err != nil {
				return nil, err
			}
			r.block = i
		}
	}
	r.view = vector.Batch{Cols: b.Cols, Rows: b.Rows[row-s.Starts[i]:]}
	return &r.view, nil
}
