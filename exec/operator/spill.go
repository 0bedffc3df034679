package operator

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"sync"
	"unsafe"

	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// SpillFile holds the batches that an operator has no memory for. It has no name, so nothing is left of it after a crash.
type SpillFile struct {
	file *os.File
	size int64
	// room is how many bytes of blocks may stay in memory.
	room int64
	held Holding
	// run and node are told of its size.
	run  *Run
	node plan.Node
}

var spillBuffers = sync.Pool{New: func() any { return new([]byte) }}

// spillRun is a list of rows in a spillFile. It is written once, and then read as an Operator.
type spillRun struct {
	Leaf
	file   *SpillFile
	blocks []spillBlock
	rows   *vector.Batch // not yet written, or last read
	next   int
}

type spillBlock struct {
	offset, size int64
	rows         int
	kept         *vector.Batch // if it was never written
}

// spillBlockBytes is small, since a merge holds a block of every run.
var spillBlockBytes = threshold.Of(32<<10, 64)

// SpillFile returns an empty file for a node.
func (b Builder) SpillFile(node plan.Node) SpillFile { return SpillFile{run: b.Run, node: node} }

// grow accounts for more bytes, or refuses them.
func (f *SpillFile) grow(bytes int64) error {
	f.size += bytes
	f.run.Counters.Add(counters.TempBytes, bytes)
	f.run.Measures.Update(f.node, func(a *explain.Actual) { a.SpilledBytes += bytes })
	if limit := f.run.Settings.TempFileLimit; f.run.usage.spilled.Add(bytes) > limit && limit >= 0 {
		return pgerr.New(pgerr.ConfigurationLimitExceeded, "temporary file size exceeds temp_file_limit (%dkB)", limit>>10)
	}
	return nil
}

// Close deletes the file. It may be written again.
func (f *SpillFile) Close() {
	f.held.Release()
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted any more
		f.run.usage.spilled.Add(-f.size)
	}
	*f = SpillFile{run: f.run, node: f.node}
}

// NewRun starts a list of rows in the file.
func (f *SpillFile) NewRun(kinds []vector.Kind) *spillRun {
	return &spillRun{file: f, rows: vector.NewBatch(kinds)}
}

func bytesOf[T int64 | bool](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(one))
}

func (r *spillRun) Add(cols []*vector.Vector, rows []int32) error {
	for len(rows) > 0 {
		// It goes by the size of the rows so far, to end the block near its size.
		fits := (spillBlockBytes - r.rows.Size()) * r.rows.Len() / (r.rows.Size() + 1)
		n := min(len(rows), fits+1, 4*r.rows.Len()+4, vector.MaxRows-r.rows.Len())
		if err := r.file.run.Host.Reserve(vector.SizeOf(cols, rows[:n])); err != nil {
			return err
		}
		r.rows.AppendRows(cols, rows[:n])
		if rows = rows[n:]; r.rows.Len() == vector.MaxRows || r.rows.Size() >= spillBlockBytes {
			if err := r.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *spillRun) flush() error {
	f := r.file
	if r.rows.Len() == 0 {
		return nil
	}
	if size := int64(r.rows.Size()); f.room > 0 && !f.held.Outgrows(f.held.Size+size, f.room) {
		r.blocks = append(r.blocks, spillBlock{kept: r.rows})
		r.rows = r.rows.Fresh()
		return f.held.Add(size)
	}
	block, err := f.write(r.rows)
	r.blocks = append(r.blocks, block)
	r.rows.Reset(0)
	if block.size >= int64(vector.Large) {
		r.rows = vector.NewBatch(r.rows.Kinds())
	}
	return err
}

// write stores each column of a dense batch as the lengths of its nulls and its heap, and then its words, nulls and heap.
func (f *SpillFile) write(b *vector.Batch) (block spillBlock, err error) {
	if f.file == nil {
		if f.file, err = os.CreateTemp("", "tributary-spill-"); err == nil {
			f.run.Counters.Add(counters.TempFiles, 1)
			err = os.Remove(f.file.Name())
		}
		if err != nil {
			return block, pgerr.TempFile(err)
		}
	}
	buffer, err := f.buffer(int64(b.Size() + 2*binary.MaxVarintLen64*len(b.Cols)))
	if err != nil {
		return block, err
	}
	defer recycleSpillBuffer(buffer)
	data := (*buffer)[:0]
	for _, col := range b.Cols {
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(len(col.Nulls))), uint64(len(col.Heap)))
		data = append(append(append(data, bytesOf(col.Words)...), bytesOf(col.Nulls)...), col.Heap...)
	}
	if _, err := f.file.WriteAt(data, f.size); err != nil {
		return block, pgerr.TempFile(err)
	}
	block = spillBlock{offset: f.size, size: int64(len(data)), rows: b.Len()}
	return block, f.grow(block.size)
}

func (f *SpillFile) read(block spillBlock, into *vector.Batch) error {
	buffer, err := f.buffer(block.size)
	if err != nil {
		return err
	}
	defer recycleSpillBuffer(buffer)
	data := *buffer
	if _, err := f.file.ReadAt(data, block.offset); err != nil {
		return pgerr.TempFile(err)
	}
	into.Reset(block.rows)
	for _, col := range into.Cols {
		nulls, n := binary.Uvarint(data)
		heap, m := binary.Uvarint(data[n:])
		data = data[n+m:]
		data = data[copy(bytesOf(col.Words), data):]
		if nulls > 0 {
			data = data[copy(bytesOf(col.Nullable()), data):]
		}
		if cap(*buffer) >= vector.Large {
			col.Borrow(data[:heap])
		} else {
			col.Heap = append(col.Heap, data[:heap]...)
		}
		data = data[heap:]
	}
	return nil
}

func (f *SpillFile) buffer(size int64) (*[]byte, error) {
	if err := f.run.Host.Reserve(size); err != nil {
		return nil, err
	}
	buffer := spillBuffers.Get().(*[]byte)
	*buffer = slices.Grow((*buffer)[:0], int(size))[:size]
	return buffer, nil
}

// recycleSpillBuffer leaves a large one to the batch that borrows it, and then to the collector.
func recycleSpillBuffer(buffer *[]byte) {
	if cap(*buffer) < vector.Large {
		spillBuffers.Put(buffer)
	}
}

func (r *spillRun) Open(ctx context.Context) error {
	r.Ctx = ctx
	return r.Finish()
}

// Finish ends the writing. The run then takes no memory until it is read.
func (r *spillRun) Finish() error {
	err := r.flush()
	r.rows = r.rows.Fresh()
	return err
}

func (r *spillRun) Next() (*vector.Batch, error) {
	if err := Stopped(r.Ctx); err != nil {
		return nil, err
	} else if r.next == len(r.blocks) {
		return nil, io.EOF
	}
	block, f := r.blocks[r.next], r.file
	r.blocks[r.next].kept = nil
	r.next++
	if block.kept != nil {
		return block.kept, nil
	}
	return r.rows, f.read(block, r.rows)
}

// Close lets go of the last block.
func (r *spillRun) Close() { r.rows = nil }

// SpillParts deals rows into runs by the hash of their keys, so that equal keys meet in a run that is a fraction of the size.
type SpillParts struct {
	Runs [SpillFanOut]*spillRun
	// depth counts how often the rows have been dealt before, and so picks other bits of the hash.
	depth int
	rows  RowsByPart
}

const (
	spillFanOutBits = keyed.PartBits
	SpillFanOut     = 1 << spillFanOutBits
	// MaxSpillDepth ends the dealing of rows that all have one key.
	MaxSpillDepth = 4
)

// NewSpillParts returns empty runs, for rows that have been dealt depth times before.
func NewSpillParts(file *SpillFile, kinds []vector.Kind, depth int) *SpillParts {
	parts := &SpillParts{depth: depth}
	for i := range parts.Runs {
		parts.Runs[i] = file.NewRun(kinds)
	}
	return parts
}

// Finish ends the writing, after which each run may be read by a different goroutine.
func (s *SpillParts) Finish() (err error) {
	for _, run := range s.Runs {
		err = cmp.Or(err, run.Finish())
	}
	return err
}

// HasRoom reports whether many more rows could be added and still stay in memory.
func (s *SpillParts) HasRoom() bool {
	f := s.Runs[0].file
	return !f.held.Outgrows(2*f.held.Size, f.room)
}

// Add deals some rows by their keys.
func (s *SpillParts) Add(probe *keyed.Probe, keys, cols []*vector.Vector, rows []int32) error {
	s.rows.Split(probe.Hash(keys, rows), rows, s.depth)
	for part, run := range s.Runs {
		if err := run.Add(cols, s.rows[part]); err != nil {
			return err
		}
	}
	return nil
}

// RowsByPart divides the rows of a batch as SpillParts does.
type RowsByPart [SpillFanOut][]int32

// Split takes rows that have been dealt depth times before.
func (r *RowsByPart) Split(hashes []uint64, rows []int32, depth int) {
	r.Clear()
	for _, i := range rows {
		part := PartOf(hashes[i], depth)
		r[part] = append(r[part], i)
	}
}

// Clear leaves every part empty.
func (r *RowsByPart) Clear() {
	for part := range r {
		r[part] = r[part][:0]
	}
}

// PartOf is the part of a row that has been dealt depth times before.
func PartOf(hash uint64, depth int) uint64 {
	return hash >> (spillFanOutBits * depth & 63) % SpillFanOut
}
