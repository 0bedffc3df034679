package join

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// mergeJoin joins two inputs that ascend by their keys. It holds one block of right rows at a time:
// a batch, and whatever follows with the same last key. So its memory is bounded by the most frequent key.
type mergeJoin struct {
	matcher
	leftSide, rightSide sortedSide
	block               chains
	blockKeys           vector.Vector
	// at is the first row of the block that is not before the left row in hand.
	at      int32
	portion vector.Batch
	found   []int32
}

// sortedSide reads an input a few rows at a time, with their encoded keys.
type sortedSide struct {
	input   operator.Operator
	encoder *keyed.Encoder
	cols    []*vector.Vector
	keys    *vector.Vector
	rows    []int32 // not yet taken
	ended   bool
}

// fill leaves no rows only at the end of the input.
func (s *sortedSide) fill() error {
	if len(s.rows) > 0 || s.ended {
		return nil
	}
	b, err := s.input.Next()
	if s.ended = errors.Is(err, io.EOF); s.ended {
		return nil
	} else if err != nil {
		return err
	}
	s.cols, s.rows = b.Cols, b.Rows
	s.keys, err = s.encoder.Encode(b.Cols, b.Rows)
	return err
}

// takeThrough takes the rows at hand whose key is not after last, or all if that is nil.
func (s *sortedSide) takeThrough(last []byte) (taken []int32) {
	n := 0
	for n < len(s.rows) && (last == nil || bytes.Compare(s.keys.Bytes(s.rows[n]), last) <= 0) {
		n++
	}
	taken, s.rows = s.rows[:n], s.rows[n:]
	return taken
}

func newMergeJoin(b operator.Builder, n *plan.Join) operator.Operator {
	j := &mergeJoin{
		leftSide:  sortedSide{input: b.Build(n.Left), encoder: keyed.NewEncoder(b.Over(n.Left.Columns()), plan.Ascending(n.LeftKeys))},
		rightSide: sortedSide{input: b.Build(n.Right), encoder: keyed.NewEncoder(b.Over(n.Right.Columns()), plan.Ascending(n.RightKeys))},
		block:     newChains(b, n), blockKeys: vector.Vector{Kind: vector.Bytes},
	}
	j.matcher = newMatcher(b, n, &j.block)
	return j
}

func (j *mergeJoin) Open(ctx context.Context) error {
	j.ctx, j.in, j.rest = ctx, nil, keyed.Absent
	for _, side := range []*sortedSide{&j.leftSide, &j.rightSide} {
		side.rows, side.ended = nil, false
		if err := side.input.Open(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (j *mergeJoin) Next() (out *vector.Batch, err error) {
	for out == nil && err == nil {
		switch err = operator.Stopped(j.ctx); {
		case err != nil:
		case j.in != nil:
			out, err = j.step()
		case j.rest != keyed.Absent:
			if out, err = j.rightOver(); errors.Is(err, io.EOF) {
				j.rest, err = keyed.Absent, nil
				j.block.clear()
			}
		default:
			err = j.advance()
		}
	}
	return out, err
}

// lastKey is that of the block, or nil if it is empty.
func (j *mergeJoin) lastKey() []byte {
	if j.block.rows.Rows == 0 {
		return nil
	}
	return j.blockKeys.Bytes(j.block.rows.Rows - 1)
}

// advance takes the left rows that the block settles. If there are none, it retires the block.
func (j *mergeJoin) advance() error {
	left := &j.leftSide
	if err := left.fill(); err != nil {
		return err
	} else if left.ended && !j.block.tracks {
		return io.EOF
	}
	if j.block.rows.Rows == 0 {
		if err := j.loadBlock(); err != nil {
			return err
		} else if j.block.rows.Rows == 0 && (left.ended || !j.kind.KeepsUnmatchedLeft()) {
			return io.EOF
		}
	}
	switch rows := left.takeThrough(j.lastKey()); {
	case len(rows) > 0:
		j.findChains(rows)
	case j.block.tracks:
		j.rest = 0
	default:
		j.block.clear()
	}
	return nil
}

func (j *mergeJoin) loadBlock() error {
	right := &j.rightSide
	for j.blockKeys.Reset(0); len(right.rows) == 0 || j.block.rows.Rows == 0; {
		if err := right.fill(); err != nil {
			return err
		} else if right.ended {
			break
		}
		rows := right.takeThrough(j.lastKey())
		if err := j.block.held.Set(j.block.rows.Size() + vector.SharedSizeOf(right.cols, rows) + int64(j.blockKeys.Size())); err != nil {
			return err
		}
		j.block.rows.Add(right.cols, rows)
		j.blockKeys.AppendRows(right.keys, rows)
	}
	j.at, j.block.Next, j.block.Unique = 0, slices.Repeat([]int32{keyed.Absent}, int(j.block.rows.Rows)), true
	for row := int32(1); row < j.block.rows.Rows; row++ {
		if bytes.Equal(j.blockKeys.Bytes(row-1), j.blockKeys.Bytes(row)) {
			j.block.Next[row-1], j.block.Unique = row, false
		}
	}
	j.block.resetMatches()
	return nil
}

func (j *mergeJoin) findChains(rows []int32) {
	left := &j.leftSide
	j.portion, j.found = vector.Batch{Cols: left.cols, Rows: rows}, j.found[:0]
	j.begin(&j.portion)
	for k := 0; k < len(rows) && j.block.rows.Rows > 0; k++ {
		i := rows[k]
		for bytes.Compare(j.blockKeys.Bytes(j.at), left.keys.Bytes(i)) < 0 {
			j.at++
		}
		if bytes.Equal(j.blockKeys.Bytes(j.at), left.keys.Bytes(i)) &&
			!slices.ContainsFunc(left.encoder.Values, func(v *vector.Vector) bool { return v.IsNull(i) }) {
			j.found, j.heads[i] = append(j.found, i), j.at
		}
	}
	j.pending = j.found
}

func (j *mergeJoin) Close() {
	j.leftSide.input.Close()
	j.rightSide.input.Close()
	j.block.clear()
	j.letGo()
}
