package storage

import "sync"

// cache bounds the chunks in memory, evicting by the clock rule. A hit takes no lock.
// An evicted chunk stays valid for whoever still holds it.
type cache struct {
	mu            sync.Mutex
	ring          columnImage // next is the oldest
	bytes, budget int64
}

// chunkOverhead is what a cached chunk takes beyond its data.
const chunkOverhead = 144

func (c *cache) init(budget int64) {
	c.budget, c.ring.prev, c.ring.next = budget, &c.ring, &c.ring
}

func (c *cache) size() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}

func (c *cache) link(column *columnImage) {
	column.prev, column.next = c.ring.prev, &c.ring
	column.prev.next, c.ring.prev = column, column
}

func (c *cache) unlink(column *columnImage) {
	column.prev.next, column.next.prev = column.next, column.prev
	column.prev, column.next = nil, nil
}

func (c *cache) add(column *columnImage, ch *chunk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !column.chunk.CompareAndSwap(nil, ch) {
		return
	}
	c.link(column)
	c.bytes += int64(ch.size + chunkOverhead)
	for c.bytes > c.budget {
		if oldest := c.ring.next; oldest.referenced.Swap(false) {
			c.unlink(oldest)
			c.link(oldest)
		} else {
			c.evict(oldest)
		}
	}
}

func (c *cache) evict(column *columnImage) {
	if ch := column.chunk.Swap(nil); ch != nil {
		c.unlink(column)
		c.bytes -= int64(ch.size + chunkOverhead)
	}
}

// forget drops the chunk of a column that is no longer part of any image.
func (c *cache) forget(column *columnImage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.evict(column)
}

// chunk returns one column of the page's image, or nil if it has none. The caller holds the latch.
func (p *page) chunk(id ColumnID) (*chunk, error) {
	column := p.image.column(id)
	if column == nil {
		return nil, nil
	}
	if ch := column.chunk.Load(); ch != nil {
		if !column.referenced.Load() { // a needless store would bounce the line between workers
			column.referenced.Store(true)
		}
		return ch, nil
	}
	if held := column.held.Load(); held != nil {
		return held.chunk, nil
	}
	store := p.heap.store
	data, err := store.get(chunkKey(p.heap.id, p.number, id))
	if err != nil {
		return nil, err
	}
	ch, err := loadChunk(data)
	if err != nil {
		return nil, err
	} else if ch.kind != column.kind || ch.slots > p.image.slots {
		return nil, errCorrupt("page")
	}
	store.cache.add(column, ch)
	return ch, nil
}
