package storage

import (
	"slices"
	"sync"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/txn"
)

// page is an image and the versions that override it.
type page struct {
	heap   *Heap
	number uint64

	mu    sync.RWMutex // the latch
	image *image
	// born is the command that wrote the image. Only a bulk write makes one that some snapshots do not see.
	born  txn.Stamp
	slots int32 // handed out so far

	// Each slot has a chain of versions, newest first. The rows are in data, which is only
	// appended to or replaced, so a reader may keep them after it lets go of the latch.
	newest   []int32
	versions []version
	data     []byte
	pruneAt  int
	locks    map[int32][]rowLock

	dirty       bool  // on the janitor's list
	writes      int64 // lets the janitor tell when the page is idle
	unpublished bool  // found at start-up, written ahead of a commit that never came
}

// version is a row as one command left it.
type version struct {
	stamp      txn.Stamp
	start, end int // in data; empty if the row was deleted
	older      int32
	mode       txn.Mode // the row lock that the write implies
	moved      bool     // deleted by moving to another partition
}

const none int32 = -1

const versionBytes = 32

// pruneStep is the fewest versions that a page gains between two prunings.
var pruneStep = threshold.Of(64, 2)

func newPage(h *Heap, number uint64) *page {
	return &page{heap: h, number: number, image: emptyImage, born: txn.Recovered}
}

func (v *version) deleted() bool { return v.start == v.end }

func (p *page) row(v *version) []byte { return p.data[v.start:v.end:v.end] }

func (p *page) versionMemory() int64 { return int64(len(p.data) + versionBytes*len(p.versions)) }

func (p *page) head(slot int32) int32 {
	if int(slot) >= len(p.newest) {
		return none
	}
	return p.newest[slot]
}

// skipAborted returns the first version of a chain that was not rolled back.
func (p *page) skipAborted(at int32) int32 {
	for at != none && p.versions[at].stamp.Aborted() {
		at = p.versions[at].older
	}
	return at
}

func (p *page) newestVersion(slot int32) int32 { return p.skipAborted(p.head(slot)) }

// visible returns the row that a snapshot sees in a slot: a version's, or else whether the image's.
func (p *page) visible(slot int32, snapshot *txn.Snapshot) (row []byte, inImage bool) {
	for at := p.head(slot); at != none; at = p.versions[at].older {
		if v := &p.versions[at]; snapshot.Sees(v.stamp) {
			return p.row(v), false
		}
	}
	return nil, p.image.has(slot) && snapshot.Sees(p.born)
}

// install makes v, with the given row, the newest version of a slot.
func (p *page) install(slot int32, v version, row []byte) {
	if len(p.versions) >= p.pruneAt && len(p.versions) > 0 {
		p.prune(p.heap.store.txns.Horizon(), nil)
	}
	if int(slot) >= len(p.newest) {
		p.newest = slices.Grow(p.newest, int(p.slots)-len(p.newest))
		for len(p.newest) < int(p.slots) {
			p.newest = append(p.newest, none)
		}
	}
	v.start, v.end, v.older = len(p.data), len(p.data)+len(row), p.newest[slot]
	p.newest[slot] = int32(len(p.versions))
	p.versions = append(p.versions, v)
	p.data = append(p.data, row...)
	p.heap.store.janitor.versionBytes.Add(int64(len(row) + versionBytes))
	p.touch()
}

// touch tells the janitor that the page needs a visit.
func (p *page) touch() {
	p.writes++
	if !p.dirty {
		p.dirty = true
		p.heap.store.janitor.queuePage(p)
	}
}

// prune drops the versions that no snapshot can see, and all those of the slots that are folded.
func (p *page) prune(horizon txn.Horizon, folded func(slot int32) bool) {
	before := p.versionMemory()
	var versions []version
	size := 0
	for slot := range int32(len(p.newest)) {
		at := p.newestVersion(slot)
		p.newest[slot] = none
		if at == none || folded != nil && folded(slot) {
			continue
		}
		newer := none // the last version kept
		for ; at != none; at = p.skipAborted(p.versions[at].older) {
			v := p.versions[at]
			if newer != none && horizon.Hidden(v.stamp, versions[newer].stamp) {
				// An older snapshot must still learn that the key changed on the way.
				versions[newer].mode = max(versions[newer].mode, v.mode)
				continue
			}
			v.older = none
			if newer == none {
				p.newest[slot] = int32(len(versions))
			} else {
				versions[newer].older = int32(len(versions))
			}
			newer = int32(len(versions))
			versions, size = append(versions, v), size+v.end-v.start
		}
	}
	p.versions, p.pruneAt = versions, 2*len(versions)+pruneStep
	if size <= len(p.data)/2 { // no sooner, or a page of large rows would be copied by each of its folds
		p.compact(size)
	}
	if len(versions) == 0 {
		p.newest = nil
	}
	p.heap.store.janitor.versionBytes.Add(p.versionMemory() - before)
}

// compact copies the versions' rows, which have the given size, and leaves the others' behind.
func (p *page) compact(size int) {
	data := make([]byte, 0, size)
	for i := range p.versions {
		v, start := &p.versions[i], len(data)
		data = append(data, p.row(v)...)
		v.start, v.end = start, len(data)
	}
	p.data = data
}

// clear empties the page in memory.
func (p *page) clear() {
	for _, column := range p.image.columns {
		p.heap.store.cache.forget(column)
	}
	p.heap.store.janitor.versionBytes.Add(-p.versionMemory())
	p.image, p.newest, p.versions, p.data, p.locks = emptyImage, nil, nil, nil, nil
}
