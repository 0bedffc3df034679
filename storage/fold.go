package storage

import (
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/chunk"
	"github.com/tributarydb/tributary/storage/internal/image"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// maxFoldBytes bounds the rows that one fold takes. The others wait for the next.
var maxFoldBytes = threshold.Of(16<<20, 256)

// foldPlan says what to fold.
type foldPlan struct {
	horizon txn.Horizon
	// upTo is the last commit to fold. Snapshots before it get undo.
	upTo txn.Timestamp
	// keep, if it is not nil, lists the table's columns. The page is then rewritten without the others, and without its deleted rows.
	keep []ColumnID
}

// fold is the making of one page's next image. The work is done without the latch, which is safe
// because folds run one at a time, nothing else replaces an image, and the page is neither evicted nor spilled meanwhile.
type fold struct {
	foldPlan
	page *page
	born txn.Stamp
	old  *image.Image
	rows []foldedRow // in slot order
	more bool        // some were left for the next fold

	next    *image.Image
	changed map[*image.Column]*chunk.Encoded
	// obsolete lists the keys of the long values that the rows replace, and freed counts all the bytes that they do.
	obsolete [][]byte
	freed    int
	undo     *undo
}

// foldedRow is a slot's newest version, and if some snapshot does not see that, its older ones.
type foldedRow struct {
	slot int32
	version.Version
	older []version.Version
	// hasUndo is set once the fold has written the slot's undo.
	hasUndo bool
}

// beginFold prunes the page, and returns what there is to fold, or nil. That must be applied or abandoned.
func (p *page) beginFold(plan foldPlan) (*fold, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.load(); err != nil || p.gone {
		return nil, err
	}
	if p.undo != nil && !p.needsUndo(plan.horizon[0]) {
		p.dropUndo()
	}
	defer p.heap.store.versions.charge(p)
	f, foldable := &fold{foldPlan: plan, page: p, born: p.born, old: p.image, undo: p.undo}, p.born.CommittedBy(plan.upTo)
	if foldable {
		var err error
		if f.more, err = p.unspillFoldable(plan.upTo); err != nil {
			return nil, err
		}
	}
	p.recent.PruneLocks()
	if p.recent.Prune(plan.horizon, nil); !foldable {
		return nil, nil
	}
	f.gather()
	if len(f.rows) == 0 && !f.more && !f.mustRewrite() {
		return nil, nil
	}
	p.folding = true
	return f, nil
}

func (f *fold) gather() {
	recent, bytes := &f.page.recent, 0
	for slot := range recent.End() {
		v, found := recent.Newest(slot)
		if !found || !v.Stamp.CommittedBy(f.upTo) {
			continue
		} else if bytes >= maxFoldBytes {
			f.more = true
			return
		}
		r := foldedRow{slot: slot, Version: v}
		if !f.horizon.Settled(v.Stamp) {
			skipped := false
			recent.Walk(slot, func(older version.Version) bool {
				if skipped {
					r.older = append(r.older, older)
				}
				skipped = true
				return true
			})
		}
		f.rows, bytes = append(f.rows, r), bytes+len(v.Row)
	}
}

func (f *fold) drops(column *image.Column) bool {
	return f.keep != nil && !slices.Contains(f.keep, column.ID)
}

func (f *fold) mustRewrite() bool {
	return f.keep != nil && (f.old.Absent != nil || slices.ContainsFunc(f.old.Columns, f.drops))
}

func (f *fold) abandon() {
	p := f.page
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.folding = false; f.undo != p.undo {
		f.undo.Free()
	}
}

// apply writes the next image. A slot that was written meanwhile keeps its record, because a commit under way may already have replaced that.
func (f *fold) apply() {
	p, h, store := f.page, f.page.heap, f.page.heap.store
	b := store.db.NewBatch()
	b.Put(keys.Numbered(keys.Header, h.id, p.number), f.next.Header())
	for _, key := range f.obsolete {
		b.Remove(key)
	}
	for column, encoded := range f.changed {
		p.putColumn(b, column.ID, encoded)
	}
	for _, column := range f.old.Columns {
		if f.next.Column(column.ID) == nil {
			b.Remove(keys.ForChunk(h.id, p.number, column.ID))
		}
	}
	h.footprint.Wrote(b.Len())

	p.mu.Lock()
	defer p.mu.Unlock()
	folded := make([]bool, p.slots)
	var key []byte
	for i := range f.rows {
		r := &f.rows[i]
		if newest, _ := p.recent.Newest(r.slot); newest.Stamp.CommittedBy(f.upTo) {
			key = keys.AppendRecord(key[:0], h.id, row.At(p.number, r.slot))
			b.Remove(key)
			f.freed += 2*len(key) + len(r.Row)
		}
		if folded[r.slot] = true; f.undo != nil {
			f.undo.Mark(r.slot, r.hasUndo)
		}
		if r.hasUndo {
			f.undo.newest = max(f.undo.newest, r.Stamp.Timestamp())
		}
	}
	b.Write(pebble.NoSync)
	h.footprint.Freed(f.freed)
	store.headers.set(p, f.next)
	for column, encoded := range f.changed {
		store.cache.Add(column, encoded.Chunk)
	}
	if p.undo, p.folding = f.undo, false; p.undo != nil && p.undo.Len() == 0 {
		p.dropUndo()
	}
	p.recent.Prune(f.horizon, func(slot int32, stamp txn.Stamp) bool { return folded[slot] && stamp.CommittedBy(f.upTo) })
	store.versions.charge(p)
}

// removeIfEmpty deletes a page that has no row for anyone and can get no more.
func (p *page) removeIfEmpty() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.image == nil || p.isTail || p.holdsVersions() || p.image.Rows() > 0 || p.born.Timestamp() == 0 {
		return false
	}
	// The fold that took its last row has deleted its chunks.
	p.heap.store.db.Remove(keys.Numbered(keys.Header, p.heap.id, p.number), pebble.NoSync)
	p.discard()
	return true
}
