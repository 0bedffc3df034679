package exec

import (
	"bytes"
	"cmp"
	"container/heap"
	"context"
	"errors"
	"io"

	"github.com/tributarydb/tributary/sql/vector"
)

// merger yields the rows of sorted runs in order. Each run's last column is its key. Earlier runs win ties.
type merger struct{ heads []*mergeHead }

type mergeHead struct {
	run    Operator
	number int
	batch  *vector.Batch
	rows   []int32
}

func (h *mergeHead) key() []byte { return h.batch.Cols[len(h.batch.Cols)-1].Bytes(h.rows[0]) }

// refill reports whether the run has a row at hand.
func (h *mergeHead) refill() (_ bool, err error) {
	if len(h.rows) > 0 {
		return true, nil
	}
	if h.batch, err = h.run.Next(); err == nil {
		h.rows = h.batch.Rows
	} else if errors.Is(err, io.EOF) {
		err = nil
	}
	return len(h.rows) > 0, err
}

func (m *merger) open(ctx context.Context, runs []*spillRun) error {
	m.heads = nil
	for number, run := range runs {
		head := &mergeHead{run: run, number: number}
		if err := run.Open(ctx); err != nil {
			return err
		}
		if more, err := head.refill(); err != nil {
			return err
		} else if more {
			m.heads = append(m.heads, head)
		}
	}
	heap.Init(m)
	return nil
}

// fill makes out hold up to limit more rows.
func (m *merger) fill(out *vector.Batch, limit int) error {
	for out.Reset(0); out.Len() < limit && len(m.heads) > 0; {
		first := m.heads[0]
		out.AppendRows(first.batch.Cols, first.rows[:1])
		first.rows = first.rows[1:]
		switch more, err := first.refill(); {
		case err != nil:
			return err
		case more:
			heap.Fix(m, 0)
		default:
			heap.Pop(m)
		}
	}
	if out.Len() == 0 {
		return io.EOF
	}
	return nil
}

// The methods of heap.Interface. Nothing is ever pushed.

func (m *merger) Len() int      { return len(m.heads) }
func (m *merger) Swap(i, j int) { m.heads[i], m.heads[j] = m.heads[j], m.heads[i] }
func (m *merger) Push(any)      {}

func (m *merger) Less(i, j int) bool {
	a, b := m.heads[i], m.heads[j]
	return cmp.Or(bytes.Compare(a.key(), b.key()), a.number-b.number) < 0
}

func (m *merger) Pop() any {
	m.heads = m.heads[:len(m.heads)-1]
	return nil
}
