package exec

import (
	"context"
	"sync"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// joinSpill holds both inputs of a join whose right input outgrew work_mem, dealt into pairs of runs by key.
// Every worker adds its left rows. The last to finish joins the pairs, one after another.
type joinSpill struct {
	mu          sync.Mutex
	file        spillFile
	left, right *spillParts
}

func (s *joinSpill) add(side *spillParts, probe *keyProbe, keys *eval.List, b *vector.Batch) error {
	values, err := keys.Eval(b.Cols, b.Rows)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return side.add(probe, values, b.Cols, b.Rows)
}

// overflow moves the rows that the table holds to a new joinSpill.
func (t *joinTable) overflow() error {
	s, kinds := &joinSpill{file: t.file}, expr.Kinds(t.node.Right.Columns())
	s.left, s.right = newSpillParts(&s.file, expr.Kinds(t.node.Left.Columns()), t.depth), newSpillParts(&s.file, kinds, t.depth)
	held, rows := vector.NewBatch(kinds), []int32(nil)
	for from := int32(0); from < t.rows.rows; from += vector.MaxRows {
		rows = sequence(rows, from, min(from+vector.MaxRows, t.rows.rows))
		t.rows.gather(held.Cols, rows)
		held.Rows = vector.All(len(rows))
		if err := s.add(s.right, t.dealer, t.keys, held); err != nil {
			s.file.close()
			return err
		}
	}
	t.release()
	t.spill = s
	return nil
}

// spillLeft deals the left input, and returns the operator that yields this worker's share of the join.
func (j *hashJoin) spillLeft(ctx context.Context) (Operator, error) {
	t, pairs := j.table, &appender{}
	err := Drain(j.input, func(b *vector.Batch) error { return t.spill.add(t.spill.left, j.probe.general, j.keys, b) })
	if err != nil {
		return nil, err
	}
	if t.leave() {
		for i := range spillFanOut {
			pairs.inputs = append(pairs.inputs, j.joinRuns(t.spill.left.runs[i], t.spill.right.runs[i], t.depth+1))
		}
	}
	return pairs, pairs.Open(ctx)
}
