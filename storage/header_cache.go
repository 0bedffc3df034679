package storage

import (
	"container/list"
	"slices"
	"sync"

	"github.com/tributarydb/tributary/storage/internal/image"
)

// headerCache bounds the pages whose images are in memory, evicting by the clock rule. Their memory counts as the cache's.
type headerCache struct {
	store *Store
	mu    sync.Mutex
	pages list.List // of *page, the oldest first
	bytes int64
}

const (
	// headerShare is the share of the cache that headers may take.
	headerShare = 4
	// pageBytes is about what a page takes beyond its image's columns.
	pageBytes = 400
	// maxPassedOver bounds the search for a page that is neither latched nor pinned.
	maxPassedOver = 64
)

// set gives a page another image, or nil. The caller holds its latch.
func (c *headerCache) set(p *page, im *image.Image) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.bytes
	c.replace(p, im)
	for passed := 0; c.bytes > c.store.options.CacheBytes/headerShare && passed < min(c.pages.Len(), maxPassedOver); {
		oldest := c.pages.Front()
		c.pages.MoveToBack(oldest)
		if p := oldest.Value.(*page); !p.referenced.Swap(false) && !c.evict(p) {
			passed++
		}
	}
	c.store.cache.Charge(c.bytes - before)
}

func (c *headerCache) evict(p *page) bool {
	if !p.mu.TryLock() {
		return false
	}
	defer p.mu.Unlock()
	if p.unwritten || p.folding {
		return false
	}
	c.replace(p, nil)
	p.leaveIfIdle()
	return true
}

func (c *headerCache) replace(p *page, im *image.Image) {
	if old := p.image; old != nil {
		c.bytes -= pageBytes + old.Bytes()
		c.pages.Remove(p.cached)
		gone := old.Columns
		if im != nil {
			gone = slices.DeleteFunc(slices.Clone(gone), func(column *image.Column) bool { return im.Column(column.ID) == column })
		}
		c.store.cache.Forget(gone...)
	}
	if p.image, p.cached = im, nil; im != nil {
		c.bytes += pageBytes + im.Bytes()
		p.cached = c.pages.PushBack(p)
	}
}
