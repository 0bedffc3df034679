package sorting

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/vector"
)

// merger yields the rows of sorted inputs in order. Each input has one more column, its key. Earlier inputs win ties.
// A batch ends where an input's does, so no row is held back while a server is waited for.
type merger struct {
	ctx       context.Context
	all       []*mergeHead
	heap      []*mergeHead
	started   bool
	batchSize int
	out       *vector.Batch
}

type mergeHead struct {
	input  operator.Operator
	number int
	batch  *vector.Batch
	// next is the index in the batch's rows of the one that key belongs to.
	next   int
	key    []byte
	prefix uint64
	// places has where in the output each of the rows just before next goes.
	places []int32
}

func NewMerger(inputs []operator.Operator, kinds []vector.Kind, batchSize int) *merger {
	m := &merger{batchSize: batchSize, out: vector.NewBatch(kinds)}
	for number, input := range inputs {
		m.all = append(m.all, &mergeHead{input: input, number: number})
	}
	return m
}

func (m *merger) Open(ctx context.Context) error {
	m.ctx, m.heap, m.started = ctx, m.heap[:0], false
	for _, head := range m.all {
		if err := head.input.Open(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (h *mergeHead) loadKey() {
	var prefix [8]byte
	h.key = h.batch.Cols[len(h.batch.Cols)-1].Bytes(h.batch.Rows[h.next])
	copy(prefix[:], h.key)
	h.prefix = binary.BigEndian.Uint64(prefix[:])
}

// refill reports whether the input had another batch.
func (h *mergeHead) refill() (_ bool, err error) {
	if h.batch, err = h.input.Next(); errors.Is(err, io.EOF) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	h.next = 0
	h.loadKey()
	return true, nil
}

func (h *mergeHead) before(other *mergeHead) bool {
	if h.prefix != other.prefix {
		return h.prefix < other.prefix
	}
	order := bytes.Compare(h.key, other.key)
	return order < 0 || order == 0 && h.number < other.number
}

// sink restores the heap below a head that may have become too late for its place.
func (m *merger) sink(at int) {
	for heap := m.heap; 2*at+1 < len(heap); {
		child := 2*at + 1
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[at]) {
			return
		}
		heap[at], heap[child], at = heap[child], heap[at], child
	}
}

// replenish gives every input in the heap a row at hand.
func (m *merger) replenish() error {
	for i := 0; i < len(m.all) && !m.started; i++ {
		if more, err := m.all[i].refill(); err != nil {
			return err
		} else if more {
			m.heap = append(m.heap, m.all[i])
		}
	}
	if m.started && len(m.heap) > 0 && m.heap[0].next == m.heap[0].batch.Len() {
		if more, err := m.heap[0].refill(); err != nil {
			return err
		} else if !more {
			m.heap = slices.Delete(m.heap, 0, 1)
		}
	}
	m.started = true
	for at := len(m.heap)/2 - 1; at >= 0; at-- {
		m.sink(at)
	}
	return operator.Stopped(m.ctx)
}

func (m *merger) Next() (*vector.Batch, error) {
	if err := m.replenish(); err != nil {
		return nil, err
	} else if len(m.heap) == 0 {
		return nil, io.EOF
	}
	n := 0
	for ; n < m.batchSize && m.heap[0].next < m.heap[0].batch.Len(); n++ {
		first := m.heap[0]
		first.places = append(first.places, int32(n))
		if first.next++; first.next < first.batch.Len() {
			first.loadKey()
			m.sink(0)
		}
	}
	m.out.Reset(n)
	for _, head := range m.heap {
		for c := 0; c < len(m.out.Cols) && len(head.places) > 0; c++ {
			m.out.Cols[c].Scatter(head.places, head.batch.Cols[c], head.batch.Rows[head.next-len(head.places):head.next])
		}
		head.places = head.places[:0]
	}
	return m.out, nil
}

func (m *merger) Close() {
	for _, head := range m.all {
		head.input.Close()
		head.batch, head.key = nil, nil
	}
}
