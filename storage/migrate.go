package storage

import (
	"cmp"
	"context"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
)

// summarizedKey marks a store whose heaps have summaries. One of format 1 has none.
var summarizedKey = []byte{keys.Meta, 'n'}

// summarize reads every page's header, once, to give each heap its summary. Until the mark is written, a crash makes it start again.
// In format 1 a page that was written ahead of its commit has an empty header. That moves to where it now belongs.
func (s *Store) summarize() error {
	b := s.db.NewBatch()
	defer b.Discard()
	err := s.db.Scan([]byte{keys.Header}, func(key, header []byte) error {
		id, number, ok := keys.Split(key)
		if !ok {
			return kv.ErrCorrupt("key")
		} else if len(header) > 0 {
			s.Heap(id).adopt(number)
			return nil
		}
		s.noteUnpublished(s.Heap(id), number)
		b.Remove(key)
		b.Put(keys.Numbered(keys.Ahead, id, number), nil)
		return nil
	})
	if err := cmp.Or(err, s.findRecords()); err != nil || s.options.ReadOnly {
		return err
	}
	for _, h := range s.heaps {
		if err := h.recount(context.Background()); err != nil {
			return err
		}
		h.outdated = true
		h.saveExactly()
	}
	b.Put(summarizedKey, []byte{1})
	kv.MustWrite(b.Commit(pebble.Sync))
	return nil
}
