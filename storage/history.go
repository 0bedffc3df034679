package storage

import (
	"cmp"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/spill"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// undo has, for some slots, the states that old snapshots need. Each slot's list is whole, and starts with the state that the image has.
// As in any version, a partial row takes its other columns from the image.
type undo struct {
	*spill.Area
	// newest is the last commit that has been folded. Snapshots from then on need none of it.
	newest txn.Timestamp
}

// undoCodec stays empty, since every stamp in an undo is frozen.
var undoCodec version.Codec

func (p *page) dropUndo() {
	if p.undo != nil {
		p.undo.Free()
		p.undo = nil
	}
}

// needsUndo reports whether a snapshot at a timestamp may not see all of the image.
func (p *page) needsUndo(ts txn.Timestamp) bool { return p.undo != nil && ts < p.undo.newest }

// cursors make reading a page's slots in order cheap. The rows that are read with them last until the next slot.
type cursors struct{ spilled, undo spill.Cursor }

func (c *cursors) close() {
	c.spilled.Close()
	c.undo.Close()
}

// history visits a row's states, newest first, until visit returns false. It leaves out those that were rolled back,
// and may leave out those that no snapshot from since on can see. The image's state has no mode. c may be nil.
func (p *page) history(slot int32, since txn.Timestamp, c *cursors, visit func(version.Version) bool) error {
	var inSpilled, inUndo *spill.Cursor
	if c != nil {
		inSpilled, inUndo = &c.spilled, &c.undo
	}
	if more, err := p.walkRecent(slot, inSpilled, visit); !more {
		return err
	}
	if p.needsUndo(since) && p.undo.Has(slot) {
		data, err := p.undo.Read(slot, inUndo)
		undoCodec.Walk(data, visit)
		return err
	}
	if p.image.Has(slot) && !p.born.Aborted() {
		visit(version.Version{Stamp: p.born, Row: row.InImage})
	}
	return nil
}

// walkRecent is the first part of history. It reports whether that is to go on.
func (p *page) walkRecent(slot int32, c *spill.Cursor, visit func(version.Version) bool) (bool, error) {
	if !p.isSpilled(slot) {
		return p.recent.Walk(slot, visit), nil
	}
	data, err := p.spilled.Read(slot, c)
	return err == nil && p.spilled.codec.Walk(data, visit), err
}

// visible returns the row that a snapshot sees in a slot. It is empty if there is none.
func (p *page) visible(slot int32, snapshot *txn.Snapshot, c *cursors) (found []byte, err error) {
	if p.isSpilled(slot) || p.needsUndo(snapshot.Timestamp()) {
		err = p.history(slot, snapshot.Timestamp(), c, func(v version.Version) bool {
			sees := snapshot.Sees(v.Stamp)
			if sees {
				found = v.Row
			}
			return !sees
		})
		return found, err
	}
	if found, sees := p.recent.Visible(slot, snapshot); sees {
		return found, nil
	} else if p.image.Has(slot) && snapshot.Sees(p.born) {
		return row.InImage, nil
	}
	return nil, nil
}

// States implements index.Heap.
func (h *Heap) States(out *vector.Batch, columns []Column, id RowID, since txn.Timestamp, visit func(txn.Stamp) bool) (failure error) {
	p, err := h.read(id.Page())
	if p == nil {
		return err
	}
	defer p.mu.RUnlock()
	err = p.history(id.Slot(), since, nil, func(v version.Version) bool {
		last := since != txn.Latest && v.Stamp.CommittedBy(since)
		if out.Reset(0); !v.Deleted() {
			failure = p.appendRow(out, columns, id.Slot(), v.Row)
		}
		return failure == nil && visit(v.Stamp) && !last
	})
	return cmp.Or(err, failure)
}

// changedRows lists those rows of a page that may have several states.
func (h *Heap) changedRows(number uint64) (ids []RowID, err error) {
	p, err := h.read(number)
	if p == nil {
		return nil, err
	}
	defer p.mu.RUnlock()
	for slot := int32(0); slot < p.slots && p.holdsVersions(); slot++ {
		if p.recent.Has(slot) || p.isSpilled(slot) || p.undo != nil && p.undo.Has(slot) {
			ids = append(ids, row.At(number, slot))
		}
	}
	return ids, nil
}

// WrittenBy reports whether a row's newest version is the given command's own.
func (h *Heap) WrittenBy(id RowID, command *txn.Snapshot) (own bool, err error) {
	p, err := h.read(id.Page())
	if p == nil {
		return false, err
	}
	defer p.mu.RUnlock()
	err = p.history(id.Slot(), txn.Latest, nil, func(v version.Version) bool {
		own = command.Owns(v.Stamp)
		return false
	})
	return own, err
}
