package storage

import (
	"encoding/binary"
	"errors"
	"log/slog"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/txn"
)

// loadPages reads every page's header, and every record as a version.
func (s *Store) loadPages() error {
	err := s.scan([]byte{prefixHeader}, func(key, value []byte) error {
		heap, number, err := splitObjectKey(key)
		if err != nil {
			return err
		}
		p := s.Heap(heap).recoverPage(number)
		if len(value) == 0 {
			p.unpublished = true
			return nil
		}
		return p.recoverImage(value, txn.Recovered)
	})
	if err != nil {
		return err
	}
	return s.scan([]byte{prefixRecord}, func(key, value []byte) error {
		_, err := s.recoverRecord(key, value, txn.Recovered)
		return err
	})
}

// recoverPage finds or adds the page with a given number.
func (h *Heap) recoverPage(number uint64) *page {
	pages := h.pageList()
	i, found := slices.BinarySearchFunc(pages, number, comparePageNumber)
	if !found {
		pages = slices.Insert(pages, i, newPage(h, number))
		h.pages.Store(&pages)
		h.nextPage = max(h.nextPage, number+1)
	}
	return pages[i]
}

func (p *page) recoverImage(header []byte, born txn.Stamp) (err error) {
	if p.image, err = decodeHeader(header); err != nil {
		return err
	}
	p.born, p.unpublished, p.slots = born, false, max(p.slots, p.image.slots)
	p.heap.rows.Add(int64(len(p.image.present())))
	return nil
}

func (s *Store) recoverRecord(key, row []byte, stamp txn.Stamp) (*page, error) {
	heap, number, err := splitObjectKey(key)
	id := RowID(number)
	if err != nil || id.Slot() >= maxSlots || !validRow(row) {
		return nil, errCorrupt("row record")
	}
	p := s.Heap(heap).recoverPage(id.Page())
	p.slots = max(p.slots, id.Slot()+1)
	existed := p.newestVersion(id.Slot()) == none && p.image.has(id.Slot())
	if exists := len(row) > 0; exists && !existed {
		p.heap.rows.Add(1)
	} else if existed && !exists {
		p.heap.rows.Add(-1)
	}
	p.install(id.Slot(), version{stamp: stamp, mode: txn.ForNoKeyUpdate}, row)
	return p, nil
}

// Start deletes what crashes have left behind, and begins background work.
// live reports whether the catalog, or a prepared transaction, refers to an ID.
func (s *Store) Start(live func(ID) bool) error {
	unused := ID(s.nextID)
	s.exciser.deadAtStart = func(id ID) bool { return id < unused && !live(id) }
	for _, prefix := range objectPrefixes {
		ids, err := s.idsUnder(prefix)
		if err != nil { // damage to one object must not keep the others from being read
			slog.Error("storage: could not look for data that a crash has left behind", "error", err)
		}
		for _, id := range ids {
			if !live(id) {
				s.drop(id)
			}
		}
	}
	for _, heap := range s.heaps {
		for _, p := range heap.pageList() {
			if p.unpublished {
				b := s.newBatch()
				b.remove(headerKey(heap.id, p.number))
				s.removePrefix(b, pageChunksKey(heap.id, p.number))
				s.removePrefix(b, pageLongKey(heap.id, p.number))
				b.write(pebble.NoSync)
			}
		}
		heap.unlink(func(p *page) bool { return p.unpublished })
	}
	s.janitor.start()
	return nil
}

// idsUnder lists the IDs that have keys under a prefix, with one seek for each.
func (s *Store) idsUnder(prefix byte) (ids []ID, err error) {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: []byte{prefix}, UpperBound: []byte{prefix + 1}})
	if err != nil {
		return nil, errRead(err)
	}
	for valid := it.First(); valid; valid = it.SeekGE(objectKey(prefix, ids[len(ids)-1]+1)) {
		if len(it.Key()) < objectKeyLen {
			return nil, errors.Join(errCorrupt("key"), it.Close())
		}
		ids = append(ids, ID(binary.BigEndian.Uint64(it.Key()[1:])))
	}
	return ids, errRead(it.Close())
}
