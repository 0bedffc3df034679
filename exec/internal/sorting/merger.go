package sorting

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sort"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/threshold"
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
	next int
	keys *vector.Vector
	key  []byte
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

func (h *mergeHead) loadKey() { h.key = h.keys.Bytes(h.batch.Rows[h.next]) }

// refill reports whether the input had another batch.
func (h *mergeHead) refill() (_ bool, err error) {
	if h.batch, err = h.input.Next(); errors.Is(err, io.EOF) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	h.next, h.keys = 0, h.batch.Cols[len(h.batch.Cols)-1]
	h.loadKey()
	return true, nil
}

func (h *mergeHead) before(other *mergeHead) bool { return h.keyBefore(h.key, other) }

// keyBefore reports whether one of its keys comes before the next row of another input.
func (h *mergeHead) keyBefore(key []byte, other *mergeHead) bool {
	// Most keys differ early, and a call would cost more than finding where.
	const inlineBytes = 24
	for at := 0; at+8 <= min(len(key), len(other.key), inlineBytes); at += 8 {
		if a, b := binary.BigEndian.Uint64(key[at:]), binary.BigEndian.Uint64(other.key[at:]); a != b {
			return a < b
		}
	}
	order := bytes.Compare(key, other.key)
	return order < 0 || order == 0 && h.number < other.number
}

// longStreak is how many rows in a row one input gives before the end of its turn is searched for.
var longStreak = threshold.Of(8, 2)

// turn returns how many of the first input's rows at hand, up to a limit, come before those of all others.
func (m *merger) turn(limit int) int {
	first, rivals := m.heap[0], m.heap[1:min(3, len(m.heap))]
	rows := first.batch.Rows[first.next:]
	return sort.Search(min(limit, len(rows)), func(i int) bool {
		return slices.ContainsFunc(rivals, func(rival *mergeHead) bool { return !first.keyBefore(first.keys.Bytes(rows[i]), rival) })
	})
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
	n, streak, last := 0, 0, m.heap[0]
	for first := last; n < m.batchSize && first.next < first.batch.Len(); first, last = m.heap[0], first {
		count := 1
		if streak = (streak + 1) * int(vector.BoolWord(first == last)); streak >= longStreak {
			count = m.turn(m.batchSize - n)
		}
		for end := n + count; n < end; n++ {
			first.places = append(first.places, int32(n))
		}
		if first.next += count; first.next < first.batch.Len() {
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
		head.batch, head.keys, head.key = nil, nil, nil
	}
}

// keyAppender adds a last column to its input's: each row's encoded sort key.
type keyAppender struct {
	operator.Unary
	encode func(cols []*vector.Vector, rows []int32) (*vector.Vector, error)
	out    vector.Batch
}

// WithKeys makes an operator fit to be an input of a merger.
func WithKeys(input operator.Operator, encode func(cols []*vector.Vector, rows []int32) (*vector.Vector, error)) operator.Operator {
	return &keyAppender{Unary: operator.Unary{Input: input}, encode: encode}
}

func (k *keyAppender) Next() (*vector.Batch, error) {
	b, err := k.Input.Next()
	if err != nil {
		return nil, err
	}
	keys, err := k.encode(b.Cols, b.Rows)
	k.out.Cols = append(append(k.out.Cols[:0], b.Cols...), keys)
	k.out.Rows = b.Rows
	return &k.out, err
}
