package leaf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/RaduBerinde/btreemap"
	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/batchrepr"

	"github.com/tributarydb/tributary/sql/threshold"
)

// Tree has the cached leaves of one index. They do not overlap, and may leave holes.
type Tree struct {
	cache *Cache
	db    *pebble.DB
	// All the index's entries start with lower, and are below upper.
	lower, upper []byte
	// used is set before the first load reads Pebble. Until then a write has nothing to do here.
	used atomic.Bool

	mu     sync.RWMutex
	leaves *btreemap.BTreeMap[bound, *leaf] // by their lower bounds
	loads  []*load
	closed bool
}

// bound is a key with its first bytes after the tree's prefix at hand, so that few comparisons follow its pointer.
type bound struct {
	high, low uint64
	key       []byte
}

func (t *Tree) bound(key []byte) bound {
	rest, within := bytes.CutPrefix(key, t.lower)
	if !within {
		return bound{math.MaxUint64, math.MaxUint64, key}
	}
	var head [16]byte
	copy(head[:], rest)
	return bound{binary.BigEndian.Uint64(head[:]), binary.BigEndian.Uint64(head[8:]), key}
}

func compareBounds(a, b bound) int {
	switch {
	case a.high != b.high:
		return cmp.Compare(a.high, b.high)
	case a.low != b.low:
		return cmp.Compare(a.low, b.low)
	}
	return bytes.Compare(a.key, b.key)
}

// load is a leaf that is being read from Pebble, and the writes since that began.
type load struct{ missed []write }

type write struct {
	entry   []byte
	present bool
}

// leafBytes is about how much a load reads. A leaf is split at twice that.
var leafBytes = threshold.Of(3<<10, 64)

// NewTree returns an empty one, for the keys that start with lower. upper is the first after those.
func (c *Cache) NewTree(db *pebble.DB, lower, upper []byte) *Tree {
	const degree = 16
	return &Tree{cache: c, db: db, lower: lower, upper: upper, leaves: btreemap.New[bound, *leaf](degree, compareBounds)}
}

// last returns the last leaf whose lower bound is within a limit, or nil.
func (t *Tree) last(limit btreemap.UpperBound[bound]) (found *leaf) {
	t.leaves.DescendFunc(limit, btreemap.Min[bound](), func(_ bound, l *leaf) bool { found = l; return false })
	return found
}

// find returns the leaf whose range has a key, or nil. With before, it is that of the keys just before it.
func (t *Tree) find(key []byte, before bool) *leaf {
	limit, most := btreemap.LE(t.bound(key)), -1
	if before {
		limit, most = btreemap.LT(t.bound(key)), 0
	}
	if l := t.last(limit); l != nil && bytes.Compare(key, l.upper) <= most {
		return l
	}
	return nil
}

// Apply follows the commit of a batch that only sets and deletes entries. The caller keeps others from writing those meanwhile.
func (t *Tree) Apply(batch batchrepr.Reader) {
	if !t.used.Load() {
		return
	}
	defer t.cache.trim()
	t.mu.Lock()
	defer t.mu.Unlock()
	for kind, entry, _, more, _ := batch.Next(); more; kind, entry, _, more, _ = batch.Next() {
		present := kind == pebble.InternalKeyKindSet
		for _, load := range t.loads {
			load.missed = append(load.missed, write{slices.Clone(entry), present})
		}
		t.apply(write{entry, present})
	}
}

func (t *Tree) apply(w write) {
	l := t.find(w.entry, false)
	if l == nil {
		return
	}
	size := l.size()
	switch l.set(w.entry, w.present); {
	case len(l.data) > 2*leafBytes && l.len() > 1:
		t.split(l)
	case l.len() == 0:
		t.mergeEmpty(l)
	case l.size() != size:
		t.cache.note(l)
	}
}

func (t *Tree) add(l *leaf) {
	l.tree = t
	t.leaves.ReplaceOrInsert(t.bound(l.lower), l)
	t.cache.note(l)
}

func (t *Tree) remove(l *leaf) {
	t.leaves.Delete(t.bound(l.lower))
	t.cache.forget(l)
}

func (t *Tree) split(l *leaf) {
	all, middle := l.entries, l.len()/2
	right := &leaf{lower: slices.Clone(all.at(middle)), upper: l.upper}
	l.entries, l.upper = entries{}, right.lower
	l.copyFrom(&all, 0, middle)
	right.copyFrom(&all, middle, all.len())
	t.cache.note(l)
	t.add(right)
}

// mergeEmpty gives a leaf's range to its neighbour, so that what a queue has left behind costs one step and not one for each leaf.
func (t *Tree) mergeEmpty(l *leaf) {
	if left := t.find(l.lower, true); left != nil {
		left.upper = l.upper
		t.remove(l)
	}
}

func (t *Tree) evict(l *leaf) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.find(l.lower, false) == l {
		t.remove(l)
	}
}

// Close drops the leaves for good.
func (t *Tree) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, l, found := t.leaves.Min(); found; _, l, found = t.leaves.Min() {
		t.remove(l)
	}
	t.closed = true
}

// hole returns the range around a key that no leaf covers. It is empty if find would find one.
func (t *Tree) hole(key []byte, before bool) (lower, upper []byte) {
	if t.closed || t.find(key, before) != nil {
		return nil, nil
	}
	lower, upper = t.lower, t.upper
	if l := t.last(btreemap.LT(t.bound(key))); l != nil {
		lower = l.upper
	}
	t.leaves.AscendFunc(btreemap.GE(t.bound(key)), btreemap.Max[bound](), func(next bound, _ *leaf) bool { upper = next.key; return false })
	return lower, upper
}

// load tries to cache the leaf that find looks for.
func (t *Tree) load(key []byte, before bool) {
	if pending, lower, upper := t.beginLoad(key, before); pending != nil {
		t.endLoad(pending, t.read(key, lower, upper))
		t.cache.trim()
	}
}

// beginLoad returns nil if there is no hole to fill.
func (t *Tree) beginLoad(key []byte, before bool) (pending *load, lower, upper []byte) {
	t.used.Store(true)
	t.mu.Lock()
	defer t.mu.Unlock()
	if lower, upper = t.hole(key, before); bytes.Compare(lower, upper) < 0 {
		pending = &load{}
		t.loads = append(t.loads, pending)
	}
	return pending, lower, upper
}

// endLoad caches a leaf, unless it is nil or another load has taken some of its range.
func (t *Tree) endLoad(pending *load, l *leaf) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.loads = slices.DeleteFunc(t.loads, func(other *load) bool { return other == pending })
	if l == nil || t.closed {
		return
	} else if other := t.last(btreemap.LT(t.bound(l.upper))); other != nil && bytes.Compare(other.upper, l.lower) > 0 {
		return
	}
	t.add(l)
	for _, w := range pending.missed {
		if bytes.Compare(l.lower, w.entry) <= 0 && bytes.Compare(w.entry, l.upper) < 0 {
			t.apply(w)
		}
	}
}

// read makes a leaf of the entries on both sides of a key, within a hole. It returns nil after an error,
// which may be about entries that the reader does not need: it meets any other when it goes to Pebble itself.
func (t *Tree) read(key, lower, upper []byte) *leaf {
	it, err := t.db.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return nil
	}
	l, size := &leaf{lower: lower, upper: upper}, 0
	for valid := it.SeekLT(key); valid; valid = it.Prev() {
		if size += len(it.Key()); size > leafBytes/2 {
			l.lower = slices.Clone(it.Key())
			break
		}
	}
	failed := it.Error() != nil
	found := entries{data: make([]byte, 0, leafBytes+leafBytes/8)}
	for valid := it.SeekGE(l.lower); valid; valid = it.Next() {
		if len(found.data) >= leafBytes && bytes.Compare(it.Key(), key) > 0 {
			l.upper = slices.Clone(it.Key())
			break
		}
		found.add(it.Key())
	}
	if it.Close() != nil || failed {
		return nil
	}
	if l.entries = found; len(found.data) < leafBytes/2 {
		l.data = slices.Clone(found.data)
	}
	return l
}
