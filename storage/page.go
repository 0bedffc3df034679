package storage

import (
	"container/list"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/image"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// page is what memory holds of a page. It stays while the page has anything that Pebble lacks, and otherwise while it is used.
type page struct {
	heap       *Heap
	number     uint64
	referenced atomic.Bool

	mu    sync.RWMutex // the latch
	image *image.Image // nil until it is read, and once it is evicted
	// born is the command that wrote the first image. Only a bulk write makes one that some snapshots do not see.
	born  txn.Stamp
	slots int32 // handed out so far
	// overlaid counts the versions that scans have read since the janitor's last visit. It needs no latch.
	overlaid atomic.Int64

	// A slot's recent versions and its locks are either in recent or in spilled.
	spilled *spilledVersions
	undo    *undo
	recent  version.Chains

	unread    bool // it has records of an earlier run that are not yet in recent
	unwritten bool // its chunks are not yet in Pebble
	folding   bool
	isTail    bool
	gone      bool // it has left memory, so whoever finds it must look it up again

	dirty  bool  // on the janitor's list
	writes int64 // lets the janitor tell when the page is idle

	// cached and budgeted are its places in the header cache and the version budget, and charged what it has taken of the latter.
	cached, budgeted *list.Element
	charged          int64
}

// read returns a page with its image, latched for reading, or nil if there is no such page.
func (h *Heap) read(number uint64) (*page, error) {
	for {
		p := h.page(number)
		if p == nil {
			return nil, nil
		}
		if !p.referenced.Load() { // a needless store would bounce the line between workers
			p.referenced.Store(true)
		}
		if p.mu.RLock(); p.image != nil {
			return p, nil
		}
		p.mu.RUnlock()
		p.mu.Lock()
		err := p.load()
		if p.mu.Unlock(); err != nil {
			return nil, err
		}
		_ = h.store.versions.makeRoom() // a full disk must not stop a reader
	}
}

// write is read, with the latch for writing.
func (h *Heap) write(number uint64) (*page, error) {
	for {
		p := h.page(number)
		if p == nil {
			return nil, nil
		}
		p.referenced.Store(true)
		p.mu.Lock()
		err := p.load()
		if err == nil && !p.gone {
			return p, nil
		}
		if p.mu.Unlock(); err != nil {
			return nil, err
		}
	}
}

// load reads the header, and any records, unless the page has its image or is gone.
func (p *page) load() (err error) {
	if p.image != nil || p.gone {
		return nil
	}
	h, im := p.heap, image.Empty
	var header []byte
	if p.born = p.born.Freeze(); p.born.Live() { // first, since a commit moves it from there
		header, err = h.store.db.Get(keys.Numbered(keys.Ahead, h.id, p.number))
	}
	if header == nil && err == nil {
		header, err = h.store.db.Get(keys.Numbered(keys.Header, h.id, p.number))
	}
	if len(header) > 0 {
		im, err = image.Decode(header)
	}
	if err == nil && p.unread {
		err = p.loadRecords()
	}
	if err != nil {
		return err
	}
	if p.slots = max(p.slots, im.Slots); im.Rows() == 0 && !p.dirty {
		p.touch() // to be removed
	}
	h.store.headers.set(p, im)
	return nil
}

func (p *page) loadRecords() error {
	h := p.heap
	lower, upper := keys.AppendRecord(nil, h.id, row.At(p.number, 0)), keys.AppendRecord(nil, h.id, row.At(p.number+1, 0))
	err := h.store.db.ScanRange(lower, upper, func(key, record []byte) error {
		_, number, ok := keys.Split(key)
		slot := RowID(number).Slot()
		if !ok || slot >= row.MaxSlots || !row.Valid(record) {
			return kv.ErrCorrupt("row record")
		} else if p.recent.Has(slot) || p.isSpilled(slot) { // an earlier attempt has read it
			return nil
		}
		p.slots = max(p.slots, slot+1)
		p.install(slot, version.Version{Stamp: txn.Recovered, Row: record, Mode: txn.ForNoKeyUpdate})
		if p.charged > max(h.store.versions.limit, int64(maxFoldBytes)) {
			return p.spill()
		}
		return nil
	})
	p.unread = err != nil
	return err
}

// install makes v the newest version of a slot, which must not be spilled.
func (p *page) install(slot int32, v version.Version) {
	if p.recent.NeedsPruning() {
		p.recent.Prune(p.heap.store.txns.Horizon(), nil)
	}
	p.recent.Add(slot, v)
	p.touch()
}

// touch follows a change, and tells the janitor that the page needs a visit.
func (p *page) touch() {
	p.heap.store.versions.charge(p)
	p.writes++
	if !p.dirty {
		p.dirty = true
		p.heap.store.janitor.queuePage(p)
	}
}

// holdsVersions reports whether the page has any versions or locks, anywhere.
func (p *page) holdsVersions() bool {
	return p.recent.Bytes() > 0 || p.spilled != nil || p.undo != nil || p.unread
}

// leaveIfIdle takes a page that has no image out of memory, unless there is more to it.
func (p *page) leaveIfIdle() {
	if p.image == nil && !p.dirty && !p.isTail {
		p.gone = true
		p.heap.resident.remove(p)
	}
}

// discard takes the page out of memory, with all that it holds.
func (p *page) discard() {
	if p.spilled != nil {
		p.spilled.Free()
	}
	p.dropUndo()
	p.recent, p.spilled, p.unread, p.gone = version.Chains{}, nil, false, true
	p.heap.store.versions.charge(p)
	p.heap.store.headers.set(p, nil)
	p.heap.resident.remove(p)
}

// chunk returns one column of an image of the page, which may be nil. No fold may replace that image meanwhile.
func (p *page) chunk(column *image.Column) (*chunk.Chunk, error) {
	if column == nil {
		return nil, nil
	} else if ch := column.Cached(); ch != nil {
		return ch, nil
	}
	store := p.heap.store
	data, err := store.db.Get(keys.ForChunk(p.heap.id, p.number, column.ID))
	if err != nil {
		return nil, err
	}
	ch, err := chunk.Load(data)
	if err != nil {
		return nil, err
	} else if ch.Kind != column.Kind || ch.Slots > p.image.Slots {
		return nil, kv.ErrCorrupt("page")
	}
	store.cache.Add(column, ch)
	return ch, nil
}
