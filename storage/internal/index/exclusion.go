package index

import (
	"cmp"
	"context"

	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// Excluder knows which rows an exclusion constraint keeps apart from those of a batch.
type Excluder interface {
	// Constrains reports whether any row can conflict with row i.
	Constrains(i int32) bool
	// Candidates finds at least those that do.
	Candidates(i int32) (term.Query, error)
	// Conflicts tests the one row of a batch of the keyer's columns.
	Conflicts(i int32, other *vector.Batch) (bool, error)
}

// findConflict is probe for an exclusion constraint.
func (h *Handle) findConflict(t *txn.Txn, x Excluder, i int32, except row.ID) (clash, error) {
	if !x.Constrains(i) {
		return clash{}, nil
	}
	query, err := x.Candidates(i)
	if err != nil {
		return clash{}, err
	}
	s := search{index: h.Index}
	defer s.close()
	for err = s.start(context.Background(), query); err == nil; {
		var id row.ID
		if id, err = s.nextRow(); id == row.None {
			break
		} else if id == except {
			continue
		}
		var failure error
		c, err := h.meets(id, t, func() (conflicts bool) {
			if h.state.Len() > 0 && failure == nil {
				conflicts, failure = x.Conflicts(i, h.state)
			}
			return conflicts
		})
		if err = cmp.Or(err, failure); c.found || err != nil {
			return c, err
		}
	}
	return clash{}, err
}

// awaitConflict is Holder for an exclusion constraint.
func (h *Handle) awaitConflict(ctx context.Context, t *txn.Txn, x Excluder, i int32, except row.ID) (row.ID, error) {
	for {
		c, err := h.findConflict(t, x, i, except)
		if err != nil || !c.found {
			return row.None, err
		} else if !c.undecided {
			return c.row, nil
		} else if err := t.WaitFor(ctx, c.waitFor); err != nil {
			return row.None, err
		}
	}
}
