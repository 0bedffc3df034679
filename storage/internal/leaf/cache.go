package leaf

import (
	"container/list"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/threshold"
)

// Cache bounds the leaves of all trees, evicting by the clock rule.
type Cache struct {
	budget int64
	// charge is told of the memory that is taken and given back.
	charge func(bytes int64)
	bytes  atomic.Int64

	mu     sync.Mutex
	leaves list.List // of *leaf, the oldest first
}

// NewCache returns one of the given size.
func NewCache(budget int64, charge func(bytes int64)) *Cache {
	return &Cache{budget: budget, charge: charge}
}

// missesPerLoad keeps reads that are spread over more than the cache from paying for leaves that will not be used again.
var missesPerLoad = threshold.Of(32, 2)

// admits reports whether a miss is to load a leaf.
func (c *Cache) admits() bool {
	const nearlyFull = 0.95
	return float64(c.bytes.Load()) < nearlyFull*float64(c.budget) || rand.IntN(missesPerLoad) == 0
}

// note follows the making of a leaf, or a change to it.
func (c *Cache) note(l *leaf) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l.place == nil {
		l.place = c.leaves.PushBack(l)
	}
	c.account(l, l.size())
}

func (c *Cache) forget(l *leaf) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.leaves.Remove(l.place)
	c.account(l, 0)
}

func (c *Cache) account(l *leaf, size int64) {
	c.bytes.Add(size - l.charged)
	c.charge(size - l.charged)
	l.charged = size
}

// trim evicts until the leaves fit. The caller holds no tree's mutex.
func (c *Cache) trim() {
	for c.bytes.Load() > c.budget {
		if l := c.victim(); l != nil {
			l.tree.evict(l)
		}
	}
}

// victim takes one step of the clock.
func (c *Cache) victim() *leaf {
	c.mu.Lock()
	defer c.mu.Unlock()
	oldest := c.leaves.Front()
	if oldest == nil {
		return nil
	}
	c.leaves.MoveToBack(oldest)
	if l := oldest.Value.(*leaf); !l.referenced.Swap(false) {
		return l
	}
	return nil
}
