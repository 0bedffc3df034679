package storage

import (
	"context"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/pageset"
)

// drop is an object that is to be deleted, or with ranges some of its keys.
type drop struct {
	id     ID
	ranges []pebble.KeyRange
}

// deadObjects knows which IDs are gone for good, for cutting them out of damaged files. Only the goroutine of drops uses it.
type deadObjects struct {
	atStart func(ID) bool
	// dropped lists only those of many keys.
	dropped map[ID]bool
}

func (d *deadObjects) has(id ID) bool { return d.dropped[id] || d.atStart != nil && d.atStart(id) }

// Drop deletes a heap, an index or a sequence that no transaction can reach any more.
func (s *Store) Drop(id ID) { s.janitor.queueDrop(drop{id: id}) }

// Retain puts off the Drop of some objects, for those who still read them, until release is called.
func (s *Store) Retain(ids []ID) (release func()) {
	j := &s.janitor
	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	j.retained = append(j.retained, ids...)
	return func() {
		j.queueMu.Lock()
		defer j.queueMu.Unlock()
		j.retained = slices.DeleteFunc(j.retained, func(id ID) bool { return slices.Contains(ids, id) })
	}
}

func (j *janitor) queueDrop(d drop) {
	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	j.drops = append(j.drops, d)
}

func (j *janitor) dropRound(context.Context) {
	j.queueMu.Lock()
	isRetained := func(d drop) bool { return slices.Contains(j.retained, d.id) }
	drops := slices.DeleteFunc(slices.Clone(j.drops), isRetained)
	j.drops = slices.DeleteFunc(j.drops, func(d drop) bool { return !isRetained(d) })
	j.queueMu.Unlock()
	for _, d := range drops {
		if d.ranges == nil {
			j.store.drop(d.id)
		} else {
			j.store.db.Clear(d.ranges...)
		}
	}
	j.store.db.ExciseDamage(j.dead.has)
}

// drop does the work of Drop.
func (s *Store) drop(id ID) {
	if key := keys.Object(keys.Sequence, id); s.HasHome() {
		if state, _ := s.db.Get(key); state != nil { // one that is missed now is found by the next start
			s.putShared(key, nil, pebble.NoSync)
		}
	}
	if dead := &s.janitor.dead; s.Empty(id) {
		if dead.dropped == nil {
			dead.dropped = map[ID]bool{}
		}
		dead.dropped[id] = true
	}
}

// Empty deletes all that a heap or an index holds, at once. No one may be using it. It reports whether that was many keys.
func (s *Store) Empty(id ID) (many bool) {
	s.mu.Lock()
	heap := s.heaps[id]
	delete(s.heaps, id)
	delete(s.sequences, id)
	s.mu.Unlock()
	s.indexes.Forget(id)
	if heap != nil {
		heap.forget()
	}
	var ranges []pebble.KeyRange
	for _, prefix := range keys.OfObjects {
		ranges = append(ranges, kv.Prefixed(keys.Object(prefix, id)))
	}
	return s.db.Clear(ranges...)
}

// forget takes the heap out of memory. Nothing writes its keys afterwards.
func (h *Heap) forget() {
	h.store.janitor.workMu.Lock()
	defer h.store.janitor.workMu.Unlock()
	h.mu.Lock()
	h.dropped, h.pages, h.loads = true, pageset.Set{}, nil
	h.mu.Unlock()
	for _, p := range h.resident.all() {
		p.mu.Lock()
		p.discard()
		p.mu.Unlock()
	}
}

// keyRange covers some pages under a prefix.
func (h *Heap) keyRange(prefix byte, run pageset.Run) pebble.KeyRange {
	return pebble.KeyRange{Start: keys.Numbered(prefix, h.id, run.First), End: keys.Numbered(prefix, h.id, run.End)}
}

// discardPages deletes pages that were written in bulk, and never published.
func (h *Heap) discardPages(pages pageset.Set) {
	if pages.Len() == 0 {
		return
	}
	h.unlink(pages)
	d := drop{id: h.id}
	// Their headers go last, since those are how a start finds what is left.
	for _, prefix := range []byte{keys.Long, keys.Chunk, keys.Ahead} {
		for run := range pages.Runs() {
			d.ranges = append(d.ranges, h.keyRange(prefix, run))
		}
	}
	for i := range pages.Len() {
		if p := h.resident.get(pages.At(i)); p != nil {
			p.mu.Lock()
			p.discard()
			p.mu.Unlock()
		}
	}
	h.store.janitor.queueDrop(d)
}
