package storage

import (
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/txn"
)

// maxFoldBytes bounds the rows that one fold takes. The others wait for the next.
var maxFoldBytes = threshold.Of(16<<20, 256)

// fold is the making of one page's next image. The work is done without the latch, which is safe
// because folds run one at a time and nothing else replaces an image.
type fold struct {
	page   *page
	old    *image
	chunks []*chunk // of old.columns
	// rows lists the slots whose newest version every snapshot sees, in order, and stamps those versions'.
	rows   []patch
	stamps []txn.Stamp
	more   bool // some were left for the next fold

	next    *image
	changed []*encodedChunk
	// obsolete lists the keys of the long values that the rows replace.
	obsolete [][]byte
}

// beginFold prunes the page, and returns what there is to fold, or nil.
func (p *page) beginFold(horizon txn.Horizon) (*fold, error) {
	p.mu.Lock()
	p.pruneLocks()
	p.prune(horizon, nil)
	p.mu.Unlock()

	p.mu.RLock()
	defer p.mu.RUnlock()
	if !horizon.Settled(p.born) || !slices.ContainsFunc(p.versions, func(v version) bool { return horizon.Settled(v.stamp) }) {
		return nil, nil
	}
	f := &fold{page: p, old: p.image}
	for _, column := range f.old.columns {
		ch, err := p.chunk(column.id)
		if err != nil {
			return nil, err
		}
		f.chunks = append(f.chunks, ch)
	}
	bytes := 0
	for slot := range int32(len(p.newest)) {
		at := p.newestVersion(slot)
		if at == none || !horizon.Settled(p.versions[at].stamp) {
			continue
		}
		if f.more = bytes >= maxFoldBytes; f.more {
			break
		}
		row := p.row(&p.versions[at])
		f.rows = append(f.rows, patch{slot, row})
		f.stamps = append(f.stamps, p.versions[at].stamp)
		bytes = bytes + len(row)
	}
	if len(f.rows) == 0 {
		return nil, nil
	}
	return f, nil
}

// apply writes the next image. A slot that was written meanwhile keeps its versions and its
// record, because a commit under way may already have replaced that record.
func (f *fold) apply(horizon txn.Horizon) {
	p, store := f.page, f.page.heap.store
	b := store.newBatch()
	b.set(headerKey(p.heap.id, p.number), f.next.header())
	for _, key := range f.obsolete {
		b.remove(key)
	}
	for _, encoded := range f.changed {
		for _, entry := range p.appendEntries(nil, encoded) {
			b.set(entry.key, entry.value)
		}
	}
	for _, column := range f.old.columns {
		if f.next.column(column.id) == nil {
			b.remove(chunkKey(p.heap.id, p.number, column.id))
		}
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	folded := make([]bool, p.slots)
	var key []byte
	for i, r := range f.rows {
		if at := p.newestVersion(r.slot); p.versions[at].stamp == f.stamps[i] {
			folded[r.slot] = true
			key = appendRecordKey(key[:0], p.heap.id, rowID(p.number, r.slot))
			b.remove(key)
		}
	}
	b.write(pebble.NoSync)
	for _, column := range f.old.columns {
		if f.next.column(column.id) != column {
			store.cache.forget(column)
		}
	}
	for _, encoded := range f.changed {
		store.cache.add(encoded.column, encoded.chunk)
	}
	p.image, p.born = f.next, txn.Recovered
	p.prune(horizon, func(slot int32) bool { return folded[slot] })
}

// removeIfEmpty deletes a page that has no row for anyone and can get no more.
func (p *page) removeIfEmpty() bool {
	h := p.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p == h.tail || len(p.versions) > 0 || !p.born.Aborted() && len(p.image.present()) > 0 {
		return false
	}
	b := h.store.newBatch()
	b.remove(headerKey(h.id, p.number))
	for _, column := range p.image.columns {
		b.remove(chunkKey(h.id, p.number, column.id))
	}
	if p.born.Aborted() { // otherwise folds have deleted them, with their rows
		h.store.removePrefix(b, pageLongKey(h.id, p.number))
	}
	b.write(pebble.NoSync)
	p.clear()
	return true
}
