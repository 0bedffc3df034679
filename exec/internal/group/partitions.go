package group

import (
	"context"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// partitions is what the workers of a parallel aggregate share: a grouping for each part of the keys' hashes.
// A worker divides each batch, and adds to one partition at a time under its lock, so no row is copied and no group is made twice.
// The rows of a partition that is full go to the shuffle instead. Whoever claims that part goes on with its grouping.
// So do narrow rows, while the shuffle has room, once the partitions together outgrow the processor's cache:
// to copy such a row and group it with the rest of its part costs less than the cache misses of grouping it at once.
//
// With no keys, each DISTINCT call divides the rows by its own arguments, and each partition yields a partial result.
type partitions struct {
	operator.Shuffle
	parts [operator.SpillFanOut]partition
	// room is the memory of each, while they are shared.
	room int64
}

type partition struct {
	mu sync.Mutex
	*grouping
	rows int64
	// closed says that it takes no more rows until it is claimed, and cold that it had better not.
	closed, cold atomic.Bool
}

var (
	// coldBytes is the size of a partition's hash tables from which it may be cold.
	coldBytes = threshold.Of[int64](128<<10, 64)
	// narrowBytes is the size of the widest row that is worth copying.
	narrowBytes = threshold.Of[int64](48, 16)
)

// review follows the adding of some rows.
func (p *partition) review(rows int, room int64) {
	// A row that starts a group misses the cache only once.
	if p.rows += int64(rows); 4*int64(p.keys.Rows) < 3*p.rows && p.searched() > coldBytes {
		p.cold.Store(true)
	}
	if p.outgrows(room) {
		p.closed.Store(true)
	}
}

// partSet has a bit for each of some partitions.
type partSet uint

func newPartitions(b operator.Builder, n *plan.Aggregate) *partitions {
	s := &partitions{Shuffle: operator.Shuffle{File: b.SpillFile(n)}, room: b.Run.HashMem() / operator.SpillFanOut * int64(b.Team.Size)}
	for p := range s.parts {
		s.parts[p].grouping = newGrouping(b, n)
		s.parts[p].holdOnePart()
	}
	return s
}

func (s *partitions) Prepare(ctx context.Context) error {
	for p := range s.parts {
		s.parts[p].start()
		s.parts[p].rows = 0
		s.parts[p].closed.Store(false)
		s.parts[p].cold.Store(false)
	}
	return s.Shuffle.Prepare(ctx)
}

func (s *partitions) Release() {
	for p := range s.parts {
		s.parts[p].clear()
	}
	s.Shuffle.Release()
}

// visit calls do under the lock of each of some partitions. It waits for one only when all that are left are taken.
func (s *partitions) visit(left partSet, do func(p int, part *partition) error) error {
	locked := func(p int) error {
		defer s.parts[p].mu.Unlock()
		left &^= 1 << p
		return do(p, &s.parts[p])
	}
	for left != 0 {
		before := left
		for p := range s.parts {
			if left&(1<<p) != 0 && s.parts[p].mu.TryLock() {
				if err := locked(p); err != nil {
					return err
				}
			}
		}
		if p := bits.TrailingZeros(uint(left)); left == before {
			s.parts[p].mu.Lock()
			if err := locked(p); err != nil {
				return err
			}
		}
	}
	return nil
}

func nonEmpty(rows *operator.RowsByPart) (parts partSet) {
	for p := range rows {
		if len(rows[p]) > 0 {
			parts |= 1 << p
		}
	}
	return parts
}

// shareByKeys adds a batch to the partitions of its groups.
func (a *aggregate) shareByKeys(b *vector.Batch, shuffle *operator.SpillParts) error {
	keys, err := a.computeKeys(b)
	if err != nil {
		return err
	}
	hashes := a.probe.Hash(keys, b.Rows)
	a.byPart.Split(hashes, b.Rows, 0)
	rows, err := a.deferRows(b, hashes, shuffle)
	if err != nil || len(rows) == 0 {
		return err
	}
	for _, in := range a.arguments {
		if err := in.compute(b.Cols, rows); err != nil {
			return err
		}
		if in.byPart = &a.byPart; len(in.rows) < len(rows) {
			in.byPart = &in.own
			in.own.Split(hashes, in.rows, 0)
		}
	}
	return a.shared.visit(nonEmpty(&a.byPart), func(p int, part *partition) error {
		a.probe.AddHashed(part.table, a.byPart[p])
		part.extend(keys, a.probe.Added)
		err := a.addPart(b, p, a.probe.IDs)
		part.review(len(a.byPart[p]), a.shared.room)
		return err
	})
}

// deferRows moves the rows of closed and cold partitions from byPart to the shuffle, and returns the others.
func (a *aggregate) deferRows(b *vector.Batch, hashes []uint64, shuffle *operator.SpillParts) ([]int32, error) {
	deferred, cheap := false, !a.probe.Repeats() && shuffle.HasRoom() && vector.SizeOf(b.Cols, b.Rows) <= narrowBytes*int64(b.Len())
	for p, rows := range &a.byPart {
		if part := &a.shared.parts[p]; part.closed.Load() || cheap && part.cold.Load() {
			if err := shuffle.Runs[p].Add(b.Cols, rows); err != nil {
				return nil, err
			}
			a.byPart[p], deferred = rows[:0], true
		}
	}
	if !deferred {
		return b.Rows, nil
	} else if nonEmpty(&a.byPart) == 0 {
		return nil, nil
	}
	a.known = slices.DeleteFunc(append(a.known[:0], b.Rows...), func(i int32) bool { return len(a.byPart[operator.PartOf(hashes[i], 0)]) == 0 })
	return a.known, nil
}

// shareByArguments adds a batch to the partitions of an aggregate that has no keys.
func (a *aggregate) shareByArguments(b *vector.Batch, _ *operator.SpillParts) error {
	var parts partSet
	for _, in := range a.arguments {
		if err := in.compute(b.Cols, b.Rows); err != nil {
			return err
		}
		in.byPart, in.hashed = &in.own, in.probe != nil
		if in.hashed && len(in.rows) > 0 {
			in.own.Split(in.probe.Hash(in.values, in.rows), in.rows, 0)
		} else { // any partition will do
			in.own.Clear()
			own := &in.own[a.worker%len(in.own)]
			*own = append(*own, in.rows...)
		}
		parts |= nonEmpty(in.byPart)
	}
	return a.shared.visit(parts, func(p int, part *partition) error {
		if err := a.addPart(b, p, nil); err != nil {
			return err
		}
		part.full = part.full || part.outgrows(a.shared.room)
		return part.makeRoom(a.ctx, a.shared.room)
	})
}

// addPart gives the calls of a partition its rows of a batch.
func (a *aggregate) addPart(b *vector.Batch, p int, groups []int32) error {
	part := a.shared.parts[p].grouping
	for i, in := range a.arguments {
		if err := part.calls[i].add(b.Cols, in, in.byPart[p], groups); err != nil {
			return err
		}
	}
	return part.account()
}
