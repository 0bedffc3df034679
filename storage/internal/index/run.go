package index

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// run gathers the postings of many pages for the build of an inverted index, and writes them in order.
// A page's terms are spread over the whole index, so writing each page's as it comes would search and compact all of that over and over.
type run struct {
	// lists has the rows of each term, in order, as the distances of their ids from first.
	lists map[string]*[]uint32
	first row.ID
	// lastPage is that of the last row. No two runs share a page, so their wide packs have different keys.
	lastPage uint64
	bytes    int
}

var (
	maxRunBytes = threshold.Of[int64](256<<20, 1<<10)
	// A run of fileRunBytes or more is written as files, and not through the log.
	fileRunBytes = threshold.Of(256<<10, 512)
)

// gather adds a batch of rows, which come after all those before.
func (h *Handle) gather(ctx context.Context, r *run, e Entries) error {
	const termBytes, postingBytes = 96, 6 // with the room that a list has to grow
	for _, i := range h.order {
		id := row.ID(e.IDs.Words[i])
		if id.Page() != r.lastPage && (int64(r.bytes) > h.set.runBytes || uint64(row.At(id.Page()+1, 0)-r.first) > math.MaxUint32) {
			if err := h.writeRun(ctx, r); err != nil {
				return err
			}
		}
		if r.lastPage = id.Page(); r.lists == nil {
			r.lists, r.first = map[string]*[]uint32{}, id
		}
		for key := range term.Keys(e.Keys.Bytes(i)) {
			list := r.lists[string(key)]
			if list == nil {
				list = new([]uint32)
				r.lists[string(key)], r.bytes = list, r.bytes+termBytes+len(key)
			}
			if n := len(*list); n == 0 || (*list)[n-1] != uint32(id-r.first) {
				*list, r.bytes = append(*list, uint32(id-r.first)), r.bytes+postingBytes
			}
		}
	}
	return nil
}

// writeRun leaves the run empty.
func (h *Handle) writeRun(ctx context.Context, r *run) error {
	defer func() { *r = run{} }()
	if r.bytes >= fileRunBytes {
		files := h.set.db.NewFiles()
		defer files.Discard()
		if err := h.putRun(ctx, r, files.Put); err != nil {
			return err
		} else if err := files.Sync(); err != nil {
			return err
		}
		h.whole.RLock() // a sweep may be rewriting a writer's pack that one of these replaces
		defer h.whole.RUnlock()
		return files.Ingest()
	} else if err := h.set.db.Space.Take(r.bytes); err != nil {
		return err
	}
	h.whole.RLock()
	defer h.whole.RUnlock()
	b := h.set.db.NewBatch()
	defer b.Write(pebble.NoSync)
	return h.putRun(ctx, r, b.Put)
}

func (h *Handle) putRun(ctx context.Context, r *run, put func(entry, value []byte)) error {
	var packer extentPacker
	var ids []row.ID
	for _, key := range slices.Sorted(maps.Keys(r.lists)) {
		for list := *r.lists[key]; len(list) > 0; {
			end := row.At(extentOf((r.first+row.ID(list[0])).Page())+extentPages, 0)
			for ids = ids[:0]; len(list) > 0 && r.first+row.ID(list[0]) < end; list = list[1:] {
				ids = append(ids, r.first+row.ID(list[0]))
			}
			packer.pack(ids, false, func(id row.ID, value []byte) {
				h.entry = h.appendEntry(h.entry[:0], []byte(key), id)
				put(h.entry, value)
				h.Footprint.Wrote(len(h.entry) + len(value))
			})
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}
