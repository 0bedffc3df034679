package index

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/txn"
)

// gaps remembers ranges of an index where every entry is dead, so that readers seek past them.
// Without it, the head of a queue, or a key that is deleted and inserted over and over, would cost
// a step for each entry that it has had, until Pebble happens to compact them.
//
// A gap is found under the index's whole latch, and a writer cuts its entry out of any gap under its own latch.
// Gaps live only in memory, and any may be forgotten.
type gaps struct {
	count atomic.Int32
	mu    sync.RWMutex
	list  []*gap // in order, and apart. Each is immutable
	// patience is how many more wasteful reads to ignore, after a search that found no gap.
	patience atomic.Int32
}

// gap is the entries from lower up to upper.
type gap struct {
	lower, upper []byte
	// since is the oldest snapshot that needs none of them.
	since txn.Timestamp
	// cuts counts the writes that have narrowed it since it was found. The last set lower, or else upper.
	cuts     int
	cutLower bool
}

var (
	maxGaps = threshold.Of(4096, 8)
	// Past maxCuts, a run of writes makes one hole and no longer leaves a sliver between each two.
	maxCuts = threshold.Of(64, 2)
)

// after returns the place of the first gap that ends after an entry.
func (g *gaps) after(entry []byte) int {
	return sort.Search(len(g.list), func(i int) bool { return bytes.Compare(g.list[i].upper, entry) > 0 })
}

// first narrows a range to its first stretch that a reader must look at. That may be empty.
func (g *gaps) first(lower, upper []byte, ts txn.Timestamp) (from, to []byte) {
	if g.count.Load() == 0 {
		return lower, upper
	}
	g.mu.RLock()
	defer g.mu.RUnlock()
	for i := g.after(lower); i < len(g.list) && bytes.Compare(g.list[i].lower, upper) < 0; i++ {
		if next := g.list[i]; next.since <= ts && bytes.Compare(next.lower, lower) > 0 {
			return lower, next.lower
		} else if next.since <= ts {
			lower = next.upper
		}
	}
	return lower, upper
}

// last is first from the other end.
func (g *gaps) last(lower, upper []byte, ts txn.Timestamp) (from, to []byte) {
	if g.count.Load() == 0 {
		return lower, upper
	}
	g.mu.RLock()
	defer g.mu.RUnlock()
	for i := min(g.after(upper), len(g.list)-1); i >= 0 && bytes.Compare(g.list[i].upper, lower) > 0; i-- {
		switch next := g.list[i]; {
		case next.since > ts || bytes.Compare(next.lower, upper) >= 0:
		case bytes.Compare(next.upper, upper) < 0:
			return next.upper, upper
		default:
			upper = next.lower
		}
	}
	return lower, upper
}

// successor returns the least string that is greater than an entry.
func successor(entry []byte) []byte { return append(slices.Clip(entry), 0) }

// cut takes an entry that is being written out of any gap.
func (g *gaps) cut(entry []byte) {
	if g.count.Load() == 0 {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	i := g.after(entry)
	if i == len(g.list) || bytes.Compare(g.list[i].lower, entry) > 0 {
		return
	}
	old := g.list[i]
	left := &gap{old.lower, slices.Clone(entry), old.since, old.cuts + 1, false}
	right := &gap{successor(entry), old.upper, old.since, old.cuts + 1, true}
	pieces := slices.DeleteFunc([]*gap{left, right}, func(piece *gap) bool {
		return bytes.Compare(piece.lower, piece.upper) >= 0 || old.cuts >= maxCuts && piece.cutLower != old.cutLower
	})
	g.replace(i, i+1, pieces)
}

func (g *gaps) replace(from, to int, pieces []*gap) {
	g.list = slices.Replace(g.list, from, to, pieces...)
	for len(g.list) > maxGaps {
		i := rand.IntN(len(g.list))
		g.list = slices.Delete(g.list, i, i+1)
	}
	g.count.Store(int32(len(g.list)))
}

// add records a range that no snapshot from now on needs. Its parts that older snapshots could skip stay so.
func (g *gaps) add(lower, upper []byte, horizon txn.Horizon) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var pieces []*gap
	extend := func(piece gap) {
		if n := len(pieces) - 1; n >= 0 && !horizon.Separates(pieces[n].since, piece.since) {
			pieces[n].upper, pieces[n].since = piece.upper, max(pieces[n].since, piece.since)
		} else {
			pieces = append(pieces, &piece)
		}
	}
	from := sort.Search(len(g.list), func(i int) bool { return bytes.Compare(g.list[i].upper, lower) >= 0 })
	to := from
	for ; to < len(g.list) && bytes.Compare(g.list[to].lower, upper) <= 0; to++ {
		known := g.list[to]
		if bytes.Compare(lower, known.lower) < 0 {
			extend(gap{lower: lower, upper: known.lower, since: horizon.Now()})
		}
		extend(gap{lower: known.lower, upper: known.upper, since: known.since})
		lower = known.upper
	}
	if bytes.Compare(lower, upper) < 0 {
		extend(gap{lower: lower, upper: upper, since: horizon.Now()})
	}
	g.replace(from, to, pieces)
}

// minWaste is the fewest wasted steps that make a reader look for gaps. A gap must spare half as many.
var minWaste = threshold.Of(16, 2)

// worthSearching reports whether a read has wasted enough, beside the rows that it found.
func (g *gaps) worthSearching(waste, found int) bool {
	if waste < minWaste+found/2 {
		return false
	}
	return g.patience.Load() <= 0 || g.patience.Add(-1) <= 0
}

// findGaps records the gaps in a range. The caller holds no latch.
func (h *Handle) findGaps(lower, upper []byte) error {
	lower, upper = slices.Clone(lower), slices.Clone(upper)
	h.whole.Lock()
	defer h.whole.Unlock()
	horizon, c, found := h.set.txns.Horizon(), &h.cursor, false
	if err := c.open(txn.Latest); err != nil {
		return err
	}
	defer c.close()
	for valid := c.seek(lower, upper, false); c.err() == nil; valid = c.next() {
		end, needed := upper, !valid
		if valid {
			key, id := splitEntry(c.entry())
			err := h.eachState(id, key, horizon.Now(), func(_ txn.Stamp, hasKey bool) bool { needed = hasKey; return !needed })
			if end = c.entry(); err != nil {
				return err
			}
		}
		if !needed {
			c.dead++
			continue
		}
		if c.takeWaste() >= minWaste/2 {
			h.gaps.add(lower, slices.Clone(end), horizon)
			found = true
		}
		if lower = successor(end); !valid {
			break
		}
	}
	if !found { // the waste was of rows that are yet to commit, or that only this reader cannot see
		h.gaps.patience.Store(int32(minWaste))
	}
	return c.err()
}
