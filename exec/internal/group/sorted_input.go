package group

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/internal/sorting"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/vector"
)

// sortedInput holds back the rows of one aggregate function, to give them in order once all have come.
// A row is the arguments and then the group.
type sortedInput struct {
	// order encodes ORDER BY, and is nil without one.
	order *keyed.Encoder
	// identity encodes the whole row, and is nil without DISTINCT. It ends the key, so equal rows become neighbours.
	identity *keyed.Encoder
	joined   vector.Vector
	rows     *keyed.Sorter
	runs     sorting.Runs
	// memory is apart from the groups', which stay when these rows spill, and so must not be given room to grow with them.
	memory operator.Holding
}

// add takes the input's columns, and the row made of them.
func (s *sortedInput) add(cols, row []*vector.Vector, rows []int32) (err error) {
	var keys, identity *vector.Vector
	if s.order != nil {
		keys, err = s.order.Encode(cols, rows)
	}
	if s.identity != nil && err == nil {
		s.identity.Values = row
		identity, err = s.identity.EncodeValues(rows)
	}
	switch {
	case err != nil:
		return err
	case keys == nil:
		keys = identity
	case identity != nil:
		s.joined.Reset(vector.Extent(rows))
		for _, i := range rows {
			s.joined.SetTail(i, append(append(s.joined.Heap, keys.Bytes(i)...), identity.Bytes(i)...))
		}
		keys = &s.joined
	}
	s.rows.AddKeyed(row, keys, rows)
	return s.memory.Set(s.rows.Footprint())
}

func (s *sortedInput) spill(ctx context.Context) error {
	defer s.memory.Release()
	defer s.rows.Clear()
	return s.runs.Write(ctx, s.rows, math.MaxInt64)
}

// drain passes on the rows in order, with their keys as one more column.
func (s *sortedInput) drain(ctx context.Context, consume func(*vector.Batch) error) error {
	if s.identity != nil {
		consume = withoutRepeats(consume)
	}
	if !s.runs.Empty() {
		if err := s.spill(ctx); err != nil {
			return err
		}
		merged, err := s.runs.Merge(ctx, len(s.rows.Cols), vector.MaxRows)
		if err != nil {
			return err
		}
		return operator.RunAll(ctx, merged, consume)
	} else if s.rows.Rows == 0 {
		return nil
	}
	order, err := s.rows.Order(ctx)
	b := vector.NewBatch(s.rows.Kinds())
	for rows := range slices.Chunk(order, vector.MaxRows) {
		s.rows.Gather(b.Cols, rows)
		b.Rows = vector.All(len(rows))
		if err := consume(b); err != nil {
			return err
		}
	}
	return err
}

// withoutRepeats drops each row whose key is that of the row before.
func withoutRepeats(consume func(*vector.Batch) error) func(*vector.Batch) error {
	var last []byte
	var kept vector.Batch
	return func(b *vector.Batch) error {
		keys, previous := b.Cols[len(b.Cols)-1], last
		kept.Cols, kept.Rows = b.Cols, kept.Rows[:0]
		for _, i := range b.Rows {
			if key := keys.Bytes(i); !bytes.Equal(key, previous) {
				kept.Rows, previous = append(kept.Rows, i), key
			}
		}
		if kept.Len() == 0 {
			return nil
		}
		last = append(last[:0], previous...)
		return consume(&kept)
	}
}

func (s *sortedInput) clear() {
	s.rows.Clear()
	s.memory.Release()
	s.runs.Close()
	s.joined = vector.Vector{Kind: vector.Bytes}
}
