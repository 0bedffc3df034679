package sorting

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// sorting orders its input. Below a limit it keeps only the rows that can still be among the first.
// Past work_mem it writes sorted runs to a file, and merges them.
type sorting struct {
	operator.Unary
	ctx       context.Context
	keys      *keyed.Encoder
	bound     *eval.List
	batchSize int
	workMem   int64
	held      operator.Holding

	rows         *keyed.Sorter
	cutoff       []byte // if set, no row with this key or a later one is wanted
	near, passed []int32
	sorted       bool
	order        []int32
	out          *vector.Batch

	runs   Runs
	merger operator.Operator
}

// New returns the operator of a Sort.
func New(b operator.Builder, n *plan.Sort) operator.Operator {
	layout := n.Input.Columns()
	return &sorting{
		Unary: b.Eager().Input(n, n.Input), keys: keyed.NewEncoder(b.Over(layout), n.Keys), bound: b.Over(nil).CompileList(n.Bound),
		runs: Runs{File: b.SpillFile(n)}, batchSize: b.Run.Settings.BatchSize, workMem: b.Run.WorkMem(), held: b.Holding(),
		rows: keyed.NewSorter(expr.Kinds(layout)), out: vector.NewBatch(expr.Kinds(layout)),
	}
}

func (s *sorting) Open(ctx context.Context) error {
	s.ctx, s.sorted, s.cutoff = ctx, false, nil
	return s.Input.Open(ctx)
}

// wanted is how many rows may be read. The Limit above has already refused negative numbers.
func (s *sorting) wanted() (int64, error) {
	const all = math.MaxInt32
	terms, err := s.bound.Values(nil)
	if err != nil || len(terms) == 0 || terms[0].Null {
		return all, err
	}
	var sum int64
	for _, term := range terms {
		sum += min(term.Word, all)
	}
	return sum, nil
}

func (s *sorting) load() error {
	wanted, err := s.wanted()
	if err != nil {
		return err
	}
	err = operator.Drain(s.Input, func(b *vector.Batch) error {
		var err error
		if s.keys.Values, err = s.keys.Exprs.Eval(b.Cols, b.Rows); err != nil {
			return err
		}
		rows := s.nearCutoff(b.Rows)
		keys, err := s.keys.EncodeValues(rows)
		if err != nil {
			return err
		}
		rows = s.beforeCutoff(keys, rows)
		// The memory of the last run is kept for the next.
		size := s.rows.Footprint() + vector.SharedSizeOf(b.Cols, rows) + int64(len(keys.Heap))
		if err := s.held.Set(max(size, s.held.Size)); err != nil {
			return err
		}
		s.rows.AddKeyed(b.Cols, keys, rows)
		if s.held.Outgrows(s.rows.Footprint(), s.workMem) {
			return s.writeRun(wanted)
		}
		if int64(s.rows.Rows) < 2*wanted+vector.MaxRows || wanted == 0 {
			return nil
		}
		order, err := s.rows.Order(s.ctx)
		if err == nil {
			s.rows.Keep(order[:wanted])
			s.cutoff = bytes.Clone(s.rows.Keys().Bytes(int32(wanted - 1)))
		}
		return err
	})
	if err != nil {
		return err
	}
	if s.runs.Empty() {
		s.order, err = s.rows.Order(s.ctx)
		s.order = s.order[:min(wanted, int64(len(s.order)))]
		return err
	}
	if err := s.writeRun(wanted); err != nil {
		return err
	}
	s.rows.Clear()
	s.held.Release()
	if s.merger, err = s.runs.Merge(s.ctx, len(s.out.Cols), s.batchSize); err != nil {
		return err
	}
	return s.merger.Open(s.ctx)
}

func (s *sorting) writeRun(wanted int64) error {
	if err := s.runs.Write(s.ctx, s.rows, wanted); err != nil {
		return err
	}
	if s.rows.Footprint() > s.workMem {
		s.rows.Empty()
	} else { // the last run, or one that makes way for other holders
		s.rows.Clear()
		s.held.Release()
	}
	return nil
}

// nearCutoff drops the rows that a first key of kind Int puts past the cutoff, before they are encoded.
func (s *sorting) nearCutoff(rows []int32) []int32 {
	if len(s.cutoff) == 0 || s.cutoff[0] != types.KeyValue || s.keys.Values[0].Kind != vector.Int || s.keys.Values[0].HasNulls() {
		return rows
	}
	flip := -vector.BoolWord(s.keys.Directions[0].Descending)
	last := int64(binary.BigEndian.Uint64(s.cutoff[1:]) ^ 1<<63)
	words, n := s.keys.Values[0].Words, 0
	s.near = slices.Grow(s.near[:0], len(rows))[:len(rows)]
	for _, i := range rows {
		s.near[n] = i
		n += int(vector.BoolWord(words[i]^flip <= last))
	}
	return s.near[:n]
}

func (s *sorting) beforeCutoff(keys *vector.Vector, rows []int32) []int32 {
	if s.cutoff == nil {
		return rows
	}
	s.passed = s.passed[:0]
	for _, i := range rows {
		if bytes.Compare(keys.Bytes(i), s.cutoff) < 0 {
			s.passed = append(s.passed, i)
		}
	}
	return s.passed
}

func (s *sorting) Next() (*vector.Batch, error) {
	if !s.sorted {
		if err := s.load(); err != nil {
			return nil, err
		}
		s.sorted = true
	}
	if s.merger != nil {
		return s.merger.Next()
	}
	n := min(len(s.order), s.batchSize)
	if n == 0 {
		return nil, io.EOF
	}
	for c, col := range s.out.Cols {
		col.Gather(s.rows.Cols[c], s.order[:n])
	}
	s.out.Rows, s.order = vector.All(n), s.order[n:]
	return s.out, operator.Stopped(s.ctx)
}

func (s *sorting) Close() {
	s.Input.Close()
	s.rows.Clear()
	s.held.Release()
	operator.LetGo(s.out)
	s.runs.Close()
	s.order, s.merger = nil, nil
}
