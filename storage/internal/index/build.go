package index

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

var errDuplicate = errors.New("a duplicate ends the scan")

// Build fills a new index. Whoever writes the heap meanwhile must add to the index too.
// If two rows have one unique key, it returns one of them. progress, if set, is told of each page and its rows.
func (h *Handle) Build(ctx context.Context, t *txn.Txn, progress func(pages, rows int)) (duplicate row.ID, err error) {
	snapshot := t.LatestSnapshot()
	defer snapshot.Release()
	duplicate, rows := row.None, 0
	var postings run
	var entries orderedRun
	// With every entry written first, a concurrent writer of the same key either finds this one, or is found.
	write := func(e Entries) error {
		h.order = vector.NotNull(h.order[:0], e.Rows, e.Keys.Vector)
		doubtful, err := h.add(ctx, t, e, true)
		for k := 0; k < len(doubtful) && err == nil; k++ {
			id := row.ID(e.IDs.Words[doubtful[k]])
			if err = h.checkUnique(ctx, t, e.Keys, doubtful[k], id); errors.Is(err, errDuplicate) {
				duplicate = id
			}
		}
		return err
	}
	err = h.heap.EachBatch(ctx, h.Keyer.Columns(), snapshot, func(b *vector.Batch, ids *vector.Vector) error {
		keys, err := h.Keyer.Keys(b)
		if err != nil {
			return err
		}
		rows += b.Len()
		h.order = vector.NotNull(h.order[:0], b.Rows, keys.Vector)
		if keys.Excluder != nil {
			return write(Entries{keys, ids, b.Rows, true})
		} else if h.Keyer.Inverted() {
			return h.gather(ctx, &postings, Entries{Keys: keys, IDs: ids})
		}
		if entries.add(keys, ids, h.order); entries.bytes() > h.set.runBytes {
			return entries.drain(ctx, write)
		}
		return nil
	}, func(changed []row.ID) error {
		if progress != nil {
			progress(1, rows)
		}
		rows = 0
		return h.addOtherStates(t, changed)
	})
	if err == nil {
		err = entries.drain(ctx, write)
	}
	if duplicate != row.None {
		return duplicate, nil
	} else if err == nil {
		err = h.writeRun(ctx, &postings)
	}
	return row.None, err
}

// checkUnique returns errDuplicate if a row has a key, and another has it too. Either may have lost it since the build's snapshot.
func (h *Handle) checkUnique(ctx context.Context, t *txn.Txn, keys Keys, i int32, id row.ID) error {
	for {
		if other, err := h.Holder(ctx, t, keys, i, id); other == row.None {
			return err
		}
		own, err := h.holds(id, keys.Bytes(i), t)
		if err != nil || !own.found {
			return err
		} else if !own.undecided {
			return errDuplicate
		} else if err := t.WaitFor(ctx, own.waitFor); err != nil {
			return err
		}
	}
}

// addOtherStates writes the entries that older snapshots need, and has them swept once those have ended.
func (h *Handle) addOtherStates(t *txn.Txn, changed []row.ID) error {
	if len(changed) == 0 {
		return nil
	}
	horizon := h.set.txns.Horizon()
	e := Entries{Keys: Keys{Vector: vector.New(vector.Bytes)}, IDs: vector.New(vector.Int)}
	for _, id := range changed {
		var stopped error
		err := h.heap.States(h.state, h.Keyer.Columns(), id, horizon[0], func(txn.Stamp) bool {
			if key := h.stateKey(); key != nil {
				e.Keys.Append(vector.BytesValue(key))
				e.IDs.Append(vector.IntValue(int64(id)))
			} else if isTransient(h.keyErr) {
				stopped = h.keyErr
			}
			return stopped == nil
		})
		if err = cmp.Or(err, stopped); err != nil {
			return err
		}
	}
	if e.Rows = vector.Sequence(nil, 0, int32(e.IDs.Len())); len(e.Rows) == 0 {
		return nil
	} else if h.Keyer.Inverted() {
		h.markRevised(e)
	} else {
		slices.SortFunc(e.Rows, func(a, b int32) int { return bytes.Compare(e.Keys.Bytes(a), e.Keys.Bytes(b)) })
	}
	_, _, err := h.addUntilClash(t, e, e.Rows, nil)
	b := h.set.db.NewBatch()
	sweep := h.store(b, appendList(nil, e, e.Rows))
	b.Write(pebble.NoSync)
	h.set.sweeper.postpone(sweep, horizon.Now())
	return err
}

// isTransient reports whether an error is of the classes for a lack of resources or an operator's intervention, and so says nothing of the row.
func isTransient(err error) bool {
	return err != nil && slices.Contains([]pgerr.Code{"53", "57"}, pgerr.From(err).Code[:2])
}
