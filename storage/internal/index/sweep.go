package index

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/txn"
)

// sweep is a stored list of entries that may be dead. An empty one stands for the whole index.
type sweep struct {
	index   *Index
	number  uint64
	bytes   int
	entries []byte // nil if they have to be read
	// after is the commit that it waits for snapshots to see, and round the first in which it may run.
	after txn.Timestamp
	round int
}

func (s *sweep) key() []byte { return keys.Numbered(keys.Sweep, s.index.id, s.number) }

// sweeper queues the sweeps of a store.
type sweeper struct {
	mu    sync.Mutex
	round int
	// fresh are yet to be tried. postponed have the entries that were then still needed, in the order of their timestamps.
	fresh, postponed []sweep
	// recovered are of an earlier run, and wait for their index to be opened.
	recovered map[keys.ID][]sweep
}

var (
	// sweepStep is how many entries are swept under one hold of the latch.
	sweepStep = threshold.Of(256, 3)
	// postponedRounds is the least wait before another try.
	postponedRounds = threshold.Of(10, 1)
)

func (q *sweeper) queue(sweeps []sweep, after txn.Timestamp) {
	if len(sweeps) == 0 {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, s := range sweeps {
		s.after = after
		q.fresh = append(q.fresh, s)
	}
}

func (q *sweeper) postpone(s sweep, after txn.Timestamp) {
	q.mu.Lock()
	defer q.mu.Unlock()
	s.entries, s.after, s.round = nil, after, q.round+postponedRounds
	q.postponed = append(q.postponed, s)
}

func (q *sweeper) adopt(ix *Index) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, s := range q.recovered[ix.id] {
		s.index = ix
		q.fresh = append(q.fresh, s)
	}
	delete(q.recovered, ix.id)
}

// Recover finds the sweeps that an earlier run has left. It comes before any index is opened.
func (s *Set) Recover() error {
	s.sweeper.recovered = map[keys.ID][]sweep{}
	return s.db.Scan([]byte{keys.Sweep}, func(key, value []byte) error {
		id, number, ok := keys.Split(key)
		if !ok {
			return kv.ErrCorrupt("key")
		}
		s.lists.Store(max(s.lists.Load(), number))
		s.sweeper.recovered[id] = append(s.sweeper.recovered[id], sweep{number: number, bytes: len(value)})
		return nil
	})
}

// Unswept lists the indexes whose sweeps wait for them to be opened.
func (s *Set) Unswept() []keys.ID {
	s.sweeper.mu.Lock()
	defer s.sweeper.mu.Unlock()
	return slices.Collect(maps.Keys(s.sweeper.recovered))
}

// roundBytes bounds the lists that one round takes of one index, so that a large delete does not hold up the other indexes.
var roundBytes = threshold.Of(4<<20, 1<<10)

// takeDue returns the fresh sweeps of the commits up to a timestamp, and the postponed ones that every snapshot has passed.
func (q *sweeper) takeDue(upTo, settled txn.Timestamp) map[*Index][]sweep {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.round++
	for len(q.postponed) > 0 && q.postponed[0].after <= settled && q.postponed[0].round <= q.round {
		q.fresh, q.postponed = append(q.fresh, q.postponed[0]), q.postponed[1:]
	}
	due, taken := map[*Index][]sweep{}, map[*Index]int{}
	var waiting []sweep
	for _, s := range q.fresh {
		if s.after > upTo || taken[s.index] >= roundBytes {
			waiting = append(waiting, s)
		} else {
			due[s.index], taken[s.index] = append(due[s.index], s), taken[s.index]+s.bytes
		}
	}
	q.fresh = waiting
	return due
}

// Sweep is one round of background work, for the commits up to a timestamp.
func (s *Set) Sweep(ctx context.Context, upTo txn.Timestamp) {
	for ix, sweeps := range s.sweeper.takeDue(upTo, s.txns.Horizon()[0]) {
		// The lists of a sweep that fails stay stored, for the next start.
		err := pgerr.Contain(func() error { return ix.Handle(ix.newKeyer()).runSweeps(ctx, sweeps) })
		if err != nil && ctx.Err() == nil {
			slog.Error("storage: could not sweep an index", "index", ix.id, "error", err)
		}
	}
}

var errDropped = errors.New("the index has been dropped")

func (h *Handle) runSweeps(ctx context.Context, sweeps []sweep) (err error) {
	var entries [][]byte
	whole := false
	for _, s := range sweeps {
		list := s.entries
		if whole = whole || s.bytes == 0; list == nil && s.bytes > 0 {
			list, err = h.set.db.Get(s.key())
		}
		if err == nil {
			entries, err = splitList(entries, list)
		}
		if err != nil {
			return err
		}
	}
	if whole {
		err = h.sweepAll(ctx)
	} else {
		order := bytes.Compare
		if h.Keyer.Inverted() {
			order = byRow
		}
		slices.SortFunc(entries, order)
		err = h.removeDead(ctx, slices.CompactFunc(entries, bytes.Equal))
	}
	if err != nil && !errors.Is(err, errDropped) {
		return err
	}
	b := h.set.db.NewBatch()
	for _, s := range sweeps {
		kv.MustWrite(b.SingleDelete(s.key(), nil)) // it is written once, and this leaves no tombstone
		h.Footprint.Freed(s.bytes)
	}
	b.Write(pebble.NoSync)
	return nil
}

// SweepAll removes every entry that no snapshot needs.
func (ix *Index) SweepAll(ctx context.Context) error { return ix.Handle(ix.newKeyer()).sweepAll(ctx) }

var errEnough = errors.New("enough entries have been read")

// sweepAll reads a part at a time, so that no iterator keeps old files for long.
func (h *Handle) sweepAll(ctx context.Context) error {
	if h.Keyer.Inverted() {
		return h.mergePostings(ctx)
	}
	for lower, upper := h.appendKey(nil, nil), keys.Object(keys.Index, h.id+1); ; {
		var entries [][]byte
		size := 0
		err := h.set.db.ScanRange(lower, upper, func(entry, _ []byte) error {
			if size += len(entry); size > maxListBytes && len(entries) > 0 {
				lower = slices.Clone(entry)
				return errEnough
			}
			entries = append(entries, slices.Clone(entry[keys.ObjectLen:]))
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			return err
		} else if failure := h.removeDead(ctx, entries); failure != nil || err == nil {
			return failure
		}
	}
}

// removeDead deletes those of the entries that no snapshot needs, and postpones those that may not be needed for long.
func (h *Handle) removeDead(ctx context.Context, entries [][]byte) (err error) {
	var left []byte
	for step := range slices.Chunk(entries, sweepStep) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if left, err = h.removeDeadNow(step, left); err != nil {
			return err
		}
	}
	h.whole.RLock()
	defer h.whole.RUnlock()
	if len(left) > 0 && !h.dropped {
		b := h.set.db.NewBatch()
		s := h.store(b, left)
		b.Write(pebble.NoSync)
		h.set.sweeper.postpone(s, h.set.txns.Horizon().Now())
	}
	return nil
}

func (h *Handle) removeDeadNow(entries [][]byte, left []byte) ([]byte, error) {
	h.whole.Lock()
	defer h.whole.Unlock()
	if h.dropped {
		return nil, errDropped
	}
	horizon, b := h.set.txns.Horizon(), h.set.db.NewBatch()
	defer func() {
		h.Footprint.Freed(b.Len())
		h.write(b)
	}()
	if h.Keyer.Inverted() {
		return h.removeDeadTerms(b, entries, horizon, left)
	}
	for _, entry := range entries {
		h.entry = h.appendKey(h.entry[:0], entry)
		switch needed, lasting, err := h.isNeeded(h.entry, horizon); {
		case err != nil:
			return nil, err
		case !needed:
			b.Remove(h.entry)
		case !lasting:
			left = appendListed(left, entry)
		}
	}
	return left, nil
}

// appendListed is the reverse of splitList.
func appendListed(list, entry []byte) []byte {
	return append(binary.AppendUvarint(list, uint64(len(entry)-keys.RowIDLen)), entry...)
}

// isNeeded reports whether any snapshot can see an entry's row with its key, and whether that is the row's newest state, and committed.
func (h *Handle) isNeeded(entry []byte, horizon txn.Horizon) (needed, lasting bool, err error) {
	key, id := splitEntry(entry)
	var newer txn.Stamp
	first := true
	err = h.eachState(id, key, horizon[0], func(stamp txn.Stamp, hasKey bool) bool {
		needed = hasKey && (first || !horizon.Hidden(stamp, newer))
		lasting = first && stamp.Timestamp() != 0
		first, newer = false, stamp
		return !needed
	})
	return needed, lasting, err
}
