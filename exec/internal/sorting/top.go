package sorting

import (
	"context"
	"math"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/internal/ordering"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
)

// top is the part of a Sort that keeps only the rows that a Limit above can still read.
type top struct {
	bound     *eval.List
	keepsTies bool
	// wanted is how many rows may be read, apart from ties. Once there are so many, cutoff is the last of them.
	wanted int64
	cutoff ordering.Cutoff
	passes ordering.CutoffTest
	// kept is how many rows the last trim left, or else wanted.
	kept        int64
	batchSorter ordering.Sorter
}

func (t *top) compile(b operator.Builder, n *plan.Sort) {
	t.bound, t.keepsTies = b.Over(nil).CompileList(n.Bound), n.KeepsTies
	t.passes = ordering.CutoffTest{Cutoff: &t.cutoff, DropsTies: !n.KeepsTies}
}

// start computes the bound. The Limit has already refused negative numbers.
func (t *top) start() error {
	const all = math.MaxInt32
	terms, err := t.bound.Values(nil)
	if t.wanted = all; err == nil && len(terms) > 0 && !terms[0].Null {
		t.wanted = 0
		for _, term := range terms {
			t.wanted += min(term.Word, all)
		}
	}
	t.wanted = max(t.wanted, 1)
	t.kept = t.wanted
	return err
}

// first cuts a sorted list of rows after those that are wanted.
func (t *top) first(keys []ordering.Column, sorted []int32) []int32 {
	n := int(min(t.wanted, int64(len(sorted))))
	for t.keepsTies && n < len(sorted) && ordering.Tie(keys, sorted[n-1], sorted[n]) {
		n++
	}
	return sorted[:n]
}

// runLimit is how many rows of a sorted run may be wanted.
func (t *top) runLimit() int64 {
	if t.keepsTies {
		return math.MaxInt64
	}
	return t.wanted
}

// spareRows keeps a small bound from sorting again for each row that it admits.
var spareRows = threshold.Of[int64](32, 1)

// admit returns the rows of a batch that are worth storing, in any order that keeps that of ties.
func (t *top) admit(ctx context.Context, keys []ordering.Column, rows []int32) ([]int32, error) {
	if rows = t.passes.Narrow(keys, rows); int64(len(rows)) < 2*t.wanted+spareRows {
		return rows, nil
	}
	sorted, err := t.batchSorter.SortRows(ctx, keys, rows)
	if err != nil {
		return nil, err
	}
	t.cutoff.Set(keys, sorted[t.wanted-1])
	return t.first(keys, sorted), nil
}

// trim drops the stored rows that are not wanted, once they may be the greater part.
func (t *top) trim(ctx context.Context, rows *keyed.Sorter) error {
	if int64(rows.Rows) < 2*t.kept+spareRows {
		return nil
	}
	sorted, err := rows.Order(ctx)
	if err != nil {
		return err
	}
	t.cutoff.Set(rows.Keys, sorted[t.wanted-1])
	rows.Keep(t.first(rows.Keys, sorted))
	t.kept = int64(rows.Rows)
	return nil
}
