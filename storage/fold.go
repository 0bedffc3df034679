package storage

import (
	"slices"

	"github.com/cockroachdb/pebble"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// maxFoldBytes bounds what one page's image can hold. Rows that updates have grown past it stay as records.
const maxFoldBytes = 256 << 20

// fold is the making of one page's next image. The work is done without the latch, which is safe
// because folds run one at a time and nothing else replaces an image.
type fold struct {
	page   *page
	old    *image
	chunks []*chunk // of old.columns
	// rows lists the slots whose newest version every snapshot sees, in order, and stamps those versions'.
	rows   []patch
	stamps []*txn.Stamp

	next    *image
	changed map[*columnImage][]byte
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
	f := &fold{page: p, old: p.image, changed: map[*columnImage][]byte{}}
	bytes := 0
	for _, column := range f.old.columns {
		ch, err := p.chunk(column.id)
		if err != nil {
			return nil, err
		}
		f.chunks, bytes = append(f.chunks, ch), bytes+ch.size
	}
	for slot := range int32(len(p.newest)) {
		at := p.newestVersion(slot)
		if at == none || !horizon.Settled(p.versions[at].stamp) {
			continue
		}
		if row := p.row(&p.versions[at]); len(row) == 0 || bytes < maxFoldBytes {
			f.rows, f.stamps = append(f.rows, patch{slot, row}), append(f.stamps, p.versions[at].stamp)
			bytes += len(row)
		}
	}
	if len(f.rows) == 0 {
		return nil, nil
	}
	return f, nil
}

// foldColumn is one column of the next image while it is put together.
type foldColumn struct {
	old     *columnImage // nil if the column is new to the page
	id      ColumnID
	values  vector.Vector
	missing []bool
	changed bool
}

func (f *fold) build(encoder *chunkEncoder) {
	slots := max(f.old.slots, f.rows[len(f.rows)-1].slot+1)
	f.next = &image{slots: slots}
	present := make([]bool, slots)
	for slot := range slots {
		present[slot] = f.old.has(slot)
	}
	var columns []*foldColumn
	addColumn := func(old *columnImage, ch *chunk, id ColumnID, kind vector.Kind) *foldColumn {
		c := &foldColumn{old: old, id: id, values: vector.Vector{Kind: kind}, missing: make([]bool, slots), changed: slots > f.old.slots || old == nil}
		ch.decode(&c.values, &Column{Missing: vector.Null}, slots, vector.All(int(slots)))
		for slot := range slots {
			// A column that first turns up in one row is missing from those folded before it too.
			c.missing[slot] = ch.mark(slot) == markMissing && present[slot]
		}
		columns = append(columns, c)
		return c
	}
	for i, column := range f.old.columns {
		addColumn(column, f.chunks[i], column.id, column.kind)
	}
	written := map[ColumnID]bool{}
	for _, r := range f.rows {
		present[r.slot] = len(r.row) > 0
		clear(written)
		if present[r.slot] {
			position := 0
			for field := range fields(r.row) {
				if position >= len(columns) || columns[position].id != field.id {
					if position = slices.IndexFunc(columns, func(c *foldColumn) bool { return c.id == field.id }); position < 0 {
						position = len(columns)
						addColumn(nil, nil, field.id, field.kind)
					}
				}
				columns[position].set(r.slot, field.value, false)
				written[field.id] = true
				position++
			}
		}
		for _, c := range columns {
			// A deleted row's words cost nothing where they are; its strings are worth a rewrite.
			if present[r.slot] && !written[c.id] || !present[r.slot] && len(c.values.Heap) > 0 {
				c.set(r.slot, vector.Null, present[r.slot])
			}
		}
	}
	f.finish(encoder, columns, present)
}

func (c *foldColumn) set(slot int32, v vector.Value, missing bool) {
	if c.missing[slot] != missing || !c.values.Value(slot).Identical(v) {
		c.values.Set(slot, v)
		c.missing[slot], c.changed = missing, true
	}
}

func (f *fold) finish(encoder *chunkEncoder, columns []*foldColumn, present []bool) {
	if slices.Contains(present, false) {
		f.next.absent = make([]byte, (len(present)+7)/8)
		for slot, has := range present {
			if !has {
				f.next.absent[slot/8] |= 1 << (slot % 8)
			}
		}
	}
	if !slices.Contains(present, true) {
		return
	}
	for _, c := range columns {
		column := c.old
		if c.changed {
			var data []byte
			column, data = encoder.encode(c.id, &c.values, c.missing)
			f.changed[column] = data
		}
		f.next.columns = append(f.next.columns, column)
	}
}

// apply writes the next image. A slot that was written meanwhile keeps its versions and its
// record, because a commit under way may already have replaced that record.
func (f *fold) apply(horizon txn.Horizon) error {
	p, store := f.page, f.page.heap.store
	b := store.newBatch()
	b.set(headerKey(p.heap.id, p.number), f.next.header())
	chunks := make(map[*columnImage]*chunk, len(f.changed))
	for column, data := range f.changed {
		b.set(chunkKey(p.heap.id, p.number, column.id), data)
		ch, err := parseChunk(data)
		if err != nil {
			return err
		}
		chunks[column] = ch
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
	for column, ch := range chunks {
		store.cache.add(column, ch)
	}
	p.image, p.born = f.next, txn.Recovered
	p.prune(horizon, func(slot int32) bool { return folded[slot] })
	return nil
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
	b.write(pebble.NoSync)
	p.clear()
	return true
}
