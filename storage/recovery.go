package storage

import (
	"cmp"
	"context"
	"encoding/binary"
	"log/slog"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/pageset"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// recover reads what a start needs. That grows with the tables, and with the work that the last run left undone, but not with the data.
func (s *Store) recover() error {
	value, err := s.db.Get(idKey)
	if s.nextID = firstID; err != nil {
		return err
	} else if len(value) == 8 {
		s.nextID = binary.BigEndian.Uint64(value)
	} else if value != nil {
		return kv.ErrCorrupt("counter")
	}
	s.reserved = s.nextID
	if err := s.resumeTransactionIDs(); err != nil {
		return err
	}
	summarized, err := s.db.Get(summarizedKey)
	if err != nil {
		return err
	} else if summarized == nil {
		return s.summarize()
	}
	if err := s.indexes.Recover(); err != nil { // damage there only leaves dead entries for VACUUM
		slog.Error("storage: could not read the index entries that were to be swept", "error", err)
	}
	err = s.db.Scan([]byte{keys.Summary}, func(key, summary []byte) error {
		if len(key) != keys.ObjectLen {
			return kv.ErrCorrupt("key")
		}
		return s.Heap(keys.ObjectOf(key)).restore(summary)
	})
	if err != nil {
		return err
	}
	return cmp.Or(s.findUnpublished(), s.findRecords())
}

// findUnpublished takes the pages that were written ahead of a commit out of their heaps. A prepared transaction puts its own back.
func (s *Store) findUnpublished() error {
	err := s.db.Scan([]byte{keys.Ahead}, func(key, _ []byte) error {
		id, number, ok := keys.Split(key)
		if !ok {
			return kv.ErrCorrupt("key")
		}
		s.noteUnpublished(s.Heap(id), number)
		return nil
	})
	for h, pages := range s.unpublished {
		h.unlink(pages)
	}
	return err
}

func (s *Store) noteUnpublished(h *Heap, number uint64) {
	s.unpublished[h] = s.unpublished[h].With(pageset.Run{First: number, End: number + 1})
	h.nextPage = max(h.nextPage, number+1) // a large load is durable sooner than the summary is
	h.reserved = max(h.reserved, h.nextPage)
}

// findRecords notes the pages that have records, which are read when a page is first used or folded.
func (s *Store) findRecords() error {
	return s.db.Skim(keys.Record, func(key []byte) ([]byte, error) {
		id, rowID, ok := keys.Split(key)
		if !ok {
			return nil, kv.ErrCorrupt("key")
		}
		number := RowID(rowID).Page()
		s.Heap(id).adoptRecords(number)
		return keys.AppendRecord(nil, id, row.At(number+1, 0)), nil
	})
}

func (h *Heap) adoptRecords(number uint64) {
	h.adopt(number)
	p := h.page(number)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unread = true
	p.touch()
}

// Start deletes what crashes have left behind, and begins background work.
// live reports whether the catalog, or a prepared transaction, refers to an ID.
func (s *Store) Start(live func(ID) bool) error {
	unused, parts := ID(s.nextID), s.parts
	s.janitor.dead.atStart = func(id ID) bool { return id < unused && !live(id) && !parts[id] }
	dead := map[ID]bool{}
	for _, prefix := range keys.OfObjects {
		err := s.db.Skim(prefix, func(key []byte) ([]byte, error) {
			if len(key) < keys.ObjectLen {
				return nil, kv.ErrCorrupt("key")
			}
			id := keys.ObjectOf(key)
			if !live(id) && !parts[id] {
				dead[id] = true
			}
			return keys.Object(prefix, id+1), nil
		})
		if err != nil { // damage to one object must not keep the others from being read
			slog.Error("storage: could not look for data that a crash has left behind", "error", err)
		}
	}
	for id := range dead {
		s.drop(id)
	}
	for h, pages := range s.unpublished {
		h.discardPages(pages.Without(h.Pages().set))
	}
	s.unpublished = nil
	s.janitor.dropRound(context.Background())
	s.janitor.start()
	return nil
}

// UnsweptIndexes lists those whose clean-up an earlier run has left. It goes on once they are opened.
func (s *Store) UnsweptIndexes() []ID { return s.indexes.Unswept() }
