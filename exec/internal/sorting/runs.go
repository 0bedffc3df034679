package sorting

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// Runs is the disk's half of an external sort: sorted lists of rows.
type Runs struct {
	File operator.SpillFile
	// WithKeys adds the encoded key to the rows of a run. If it is nil, that is their last column already.
	WithKeys func(run operator.Operator) operator.Operator
	kinds    []vector.Kind
	runs     []operator.Operator
}

// Empty reports whether none has been written.
func (r *Runs) Empty() bool { return r.runs == nil }

// Write sorts some rows, and makes a run of the first of them, up to a limit.
func (r *Runs) Write(ctx context.Context, rows *keyed.Sorter, limit int64) error {
	order, err := rows.Order(ctx)
	if err != nil {
		return err
	}
	r.kinds = rows.Kinds()
	run := r.File.NewRun(r.kinds)
	sorted := vector.NewBatch(r.kinds).Cols
	for some := range slices.Chunk(order[:min(limit, int64(len(order)))], vector.MaxRows) {
		rows.Gather(sorted, some)
		if err := cmp.Or(run.Add(sorted, vector.All(len(some))), operator.Stopped(ctx)); err != nil {
			return err
		}
	}
	r.runs = append(r.runs, run)
	return run.Finish()
}

// maxMerged is the most runs that one pass merges.
var maxMerged = threshold.Of(64, 2)

// Merge returns an operator, not yet open, that yields the first columns of all the rows in order.
func (r *Runs) Merge(ctx context.Context, columns, batchSize int) (operator.Operator, error) {
	// A merge holds a block of each run, so very many take several passes.
	for len(r.runs) > maxMerged {
		var longer []operator.Operator
		for runs := range slices.Chunk(r.runs, maxMerged) {
			run := r.File.NewRun(r.kinds)
			err := operator.RunAll(ctx, r.merger(runs, r.kinds, batchSize), func(b *vector.Batch) error { return run.Add(b.Cols, b.Rows) })
			longer, err = append(longer, run), cmp.Or(err, run.Finish())
			if err != nil {
				return nil, err
			}
		}
		r.runs = longer
	}
	return r.merger(r.runs, r.kinds[:columns], batchSize), nil
}

func (r *Runs) merger(runs []operator.Operator, kinds []vector.Kind, batchSize int) operator.Operator {
	for i := 0; i < len(runs) && r.WithKeys != nil; i++ {
		runs[i] = r.WithKeys(runs[i])
	}
	return NewMerger(runs, kinds, batchSize)
}

// Close deletes them.
func (r *Runs) Close() {
	r.File.Close()
	r.runs = nil
}
