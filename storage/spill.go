package storage

import (
	"container/list"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/spill"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// versionBudget bounds the memory in all pages' recent versions and locks. Whoever finds it exceeded spills the pages that have waited longest.
type versionBudget struct {
	limit int64
	bytes atomic.Int64

	mu    sync.Mutex
	pages list.List // of *page
}

// charge brings what a page has taken up to date. The caller holds its latch.
func (b *versionBudget) charge(p *page) {
	bytes := p.recent.Bytes()
	if bytes == p.charged {
		return
	}
	b.bytes.Add(bytes - p.charged)
	if p.charged = bytes; (bytes > 0) == (p.budgeted != nil) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if bytes > 0 {
		p.budgeted = b.pages.PushBack(p)
	} else {
		b.pages.Remove(p.budgeted)
		p.budgeted = nil
	}
}

// makeRoom spills, if need be. The caller holds no page's latch.
func (b *versionBudget) makeRoom() (err error) {
	var folding *page // folds run one at a time
	for b.bytes.Load() > b.limit && err == nil {
		p := b.next()
		if p == nil || p == folding {
			break
		}
		p.mu.Lock()
		if !p.folding {
			err = p.spill()
		} else {
			folding = p
		}
		p.mu.Unlock()
	}
	return err
}

// next sends the page that has waited longest to the back, and returns it.
func (b *versionBudget) next() *page {
	b.mu.Lock()
	defer b.mu.Unlock()
	oldest := b.pages.Front()
	if oldest == nil {
		return nil
	}
	b.pages.MoveToBack(oldest)
	return oldest.Value.(*page)
}

// spilledVersions has the recent versions and the locks of some of a page's slots.
// A reader decodes them where they are. A writer first takes the slot back into memory.
type spilledVersions struct {
	*spill.Area
	codec version.Codec
	// ended is how many of its transactions had ended when the janitor last took all that it could, or -1 if there is more.
	ended int
}

func (p *page) isSpilled(slot int32) bool { return p.spilled != nil && p.spilled.Has(slot) }

// spill moves all the recent versions and locks out of memory.
func (p *page) spill() error {
	if p.charged == 0 {
		return nil
	}
	store := p.heap.store
	defer store.versions.charge(p)
	if p.recent.Prune(store.txns.Horizon(), nil); p.spilled == nil {
		area, err := store.spill.NewArea()
		if err != nil {
			return err
		}
		p.spilled = &spilledVersions{Area: area}
	}
	defer p.dropSpilledIfEmpty()
	var data []byte
	var written []int32
	out := p.spilled.NewWriter()
	for _, slot := range p.recent.Slots() {
		if data = p.spilled.codec.Append(data[:0], &p.recent, slot); len(data) > 0 {
			out.Put(slot, data)
			written = append(written, slot)
		}
		if v, found := p.recent.Newest(slot); found && !v.Stamp.Live() {
			p.spilled.ended = -1
		}
	}
	if err := out.Close(); err != nil {
		return err
	}
	for _, slot := range written {
		p.spilled.Mark(slot, true)
	}
	p.recent = version.Chains{}
	return nil
}

func (p *page) dropSpilledIfEmpty() {
	if p.spilled != nil && p.spilled.Len() == 0 {
		p.spilled.Free()
		p.spilled = nil
	}
}

// unspill takes a slot back into memory.
func (p *page) unspill(slot int32) error {
	if !p.isSpilled(slot) {
		return nil
	}
	data, err := p.spilled.Read(slot, nil)
	if err == nil {
		p.restore(slot, data)
		p.dropSpilledIfEmpty()
		p.heap.store.versions.charge(p)
	}
	return err
}

func (p *page) restore(slot int32, data []byte) {
	p.spilled.codec.Restore(&p.recent, slot, data)
	p.spilled.Mark(slot, false)
}

// hasFoldable reports whether transactions have ended whose versions or locks are spilled.
func (s *spilledVersions) hasFoldable() bool { return s != nil && s.ended != s.codec.Ended() }

// unspillFoldable takes back the slots that no running transaction holds, up to the size of one fold. It reports whether there are more.
func (p *page) unspillFoldable(upTo txn.Timestamp) (more bool, err error) {
	s := p.spilled
	if !s.hasFoldable() {
		return false, nil
	}
	var cursor spill.Cursor
	defer p.dropSpilledIfEmpty()
	defer cursor.Close()
	s.ended = s.codec.Ended()
	for slot, bytes := int32(0), 0; slot < p.slots; slot++ {
		if !s.Has(slot) {
			continue
		}
		data, err := s.Read(slot, &cursor)
		if err != nil || bytes >= maxFoldBytes {
			s.ended = -1
			return true, err
		}
		var newest txn.Stamp
		if s.codec.Walk(data, func(v version.Version) bool { newest = v.Stamp; return false }) {
			if s.codec.Locks(data) != nil {
				continue
			}
		} else if !newest.CommittedBy(upTo) {
			if !newest.Live() {
				s.ended = -1
			}
			continue
		}
		p.restore(slot, data)
		bytes += len(data)
	}
	if s.ended > maxEndedTxns && s.Len() > 0 {
		return false, p.respill()
	}
	return false, nil
}

// maxEndedTxns bounds the transactions that a page's spilled versions keep in memory after they have ended.
var maxEndedTxns = threshold.Of(16, 1)

// respill encodes the spilled slots anew, which lets go of the transactions that have ended.
func (p *page) respill() error {
	area, err := p.heap.store.spill.NewArea()
	if err != nil {
		return err
	}
	old, fresh, out := p.spilled, &spilledVersions{Area: area, ended: -1}, area.NewWriter()
	for slot := int32(0); slot < p.slots && err == nil; slot++ {
		if !old.Has(slot) {
			continue
		}
		var data []byte
		var one version.Chains
		data, err = old.Read(slot, nil)
		old.codec.Restore(&one, 0, data)
		if data = fresh.codec.Append(nil, &one, 0); len(data) > 0 {
			out.Put(slot, data)
			fresh.Mark(slot, true)
		}
	}
	if err := errors.Join(err, out.Close()); err != nil {
		fresh.Free()
		return err
	}
	old.Free()
	p.spilled = fresh
	return nil
}
