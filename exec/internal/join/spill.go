package join

import (
	"errors"
	"io"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/vector"
)

// joinSpill holds both inputs of a join whose right input outgrew its memory, dealt into pairs of runs by key.
// Every worker deals its left rows, and then joins the pairs that it can claim.
type joinSpill struct {
	file  operator.SpillFile
	right *operator.SpillParts
	left  operator.Shuffle
}

// overflow moves the rows that the table holds to a new joinSpill.
func (t *joinTable) overflow() error {
	s := &joinSpill{file: t.file, left: operator.Shuffle{File: t.file, Depth: t.depth, Over: make(chan struct{})}}
	kinds := expr.Kinds(t.node.Right.Columns())
	s.right = operator.NewSpillParts(&s.file, kinds, t.depth)
	t.spill = s
	for _, f := range t.node.Filters {
		t.index.Filters[f.Key].StartHashed(int(min(t.workMem/4, 1<<30))) // a sixteenth of the memory, at most
	}
	held, rows := vector.NewBatch(kinds), []int32(nil)
	for from := int32(0); from < t.rows.Rows; from += vector.MaxRows {
		rows = vector.Sequence(rows, from, min(from+vector.MaxRows, t.rows.Rows))
		t.rows.Gather(held.Cols, rows)
		held.Rows = vector.All(len(rows))
		if err := t.spillRight(held); err != nil {
			return err
		}
	}
	t.clear()
	t.computed.Clear()
	return nil
}

// spillRight also notes the keys in the filters, which keep most left rows from being spilled in their turn.
func (t *joinTable) spillRight(b *vector.Batch) error {
	keys, err := t.keys.Eval(b.Cols, b.Rows)
	if err != nil {
		return err
	}
	for _, f := range t.node.Filters {
		t.index.Filters[f.Key].Add(keys[f.Key].Words, b.Rows)
	}
	return t.spill.right.Add(t.dealer, keys, b.Cols, b.Rows)
}

// nextSpilled yields this worker's share of a join that has spilled.
func (j *hashJoin) nextSpilled() (*vector.Batch, error) {
	t := j.table
	if j.dealing {
		j.dealing = false
		if err := t.spill.left.Deal(j.Input, expr.Kinds(t.node.Left.Columns()), 0, j.probe.General, j.keys); err != nil {
			return nil, err
		}
	}
	for {
		if j.spilled != nil {
			b, err := j.spilled.Next()
			if !errors.Is(err, io.EOF) {
				return b, err
			}
			j.spilled.Close()
		}
		part, left, err := t.spill.left.Claim(j.ctx)
		j.spilled = nil
		if err == nil {
			j.spilled = j.joinRuns(left, t.spill.right.Runs[part], t.depth+1)
			err = j.spilled.Open(j.ctx)
		}
		if err != nil {
			return nil, err
		}
	}
}
