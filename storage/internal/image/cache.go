package image

import (
	"sync"

	"github.com/tributarydb/tributary/storage/internal/chunk"
)

// Cache bounds the chunks in memory, evicting by the clock rule. A hit takes no lock.
// An evicted chunk stays valid for whoever still holds it.
type Cache struct {
	mu     sync.Mutex
	ring   Column // next is the oldest
	bytes  int64
	budget int64
}

// chunkOverhead is what a cached chunk takes beyond its data.
const chunkOverhead = 144

// NewCache returns one of the given size.
func NewCache(budget int64) *Cache {
	c := &Cache{budget: budget}
	c.ring.prev, c.ring.next = &c.ring, &c.ring
	return c
}

// Size is the memory that it holds, with what has been charged to it.
func (c *Cache) Size() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}

// Cached returns the column's chunk, or nil if it is not in memory.
func (column *Column) Cached() *chunk.Chunk {
	if ch := column.cached.Load(); ch != nil {
		if !column.referenced.Load() { // a needless store would bounce the line between workers
			column.referenced.Store(true)
		}
		return ch
	}
	if held := column.Held.Load(); held != nil {
		return held.Chunk
	}
	return nil
}

func (c *Cache) link(column *Column) {
	column.prev, column.next = c.ring.prev, &c.ring
	column.prev.next, c.ring.prev = column, column
}

func (c *Cache) unlink(column *Column) {
	column.prev.next, column.next.prev = column.next, column.prev
	column.prev, column.next = nil, nil
}

// Add caches a column's chunk.
func (c *Cache) Add(column *Column, ch *chunk.Chunk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if column.cached.CompareAndSwap(nil, ch) {
		c.link(column)
		c.grow(int64(ch.Size + chunkOverhead))
	}
}

// Charge takes memory from the cache for something else, or gives it back.
func (c *Cache) Charge(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.grow(bytes)
}

func (c *Cache) grow(bytes int64) {
	for c.bytes += bytes; c.bytes > c.budget && c.ring.next != &c.ring; {
		if oldest := c.ring.next; oldest.referenced.Swap(false) {
			c.unlink(oldest)
			c.link(oldest)
		} else {
			c.evict(oldest)
		}
	}
}

func (c *Cache) evict(column *Column) {
	if ch := column.cached.Swap(nil); ch != nil {
		c.unlink(column)
		c.bytes -= int64(ch.Size + chunkOverhead)
	}
}

// Forget drops the chunks of columns that are no longer part of any image.
func (c *Cache) Forget(columns ...*Column) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, column := range columns {
		c.evict(column)
	}
}
