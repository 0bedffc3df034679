package storage

import (
	"bytes"
	"context"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/storage/internal/version"
	"github.com/tributarydb/tributary/txn"
)

// Claim asks for a row that a command has read.
type Claim struct {
	Heap *Heap
	Row  RowID
	Mode txn.Mode
	// Snapshot is the view that the row was read in. Stamp marks the lock or write.
	Snapshot *txn.Snapshot
	Stamp    txn.Stamp
	NoWait   bool
	// Overtake lets it pass commits that only wait for the disk. The caller keeps the rules in txn/overtake.go.
	Overtake bool
}

// Outcome is what came of a claim.
type Outcome uint8

// The outcomes.
const (
	// Done: the row is as the snapshot saw it, and has been locked or written.
	Done Outcome = iota
	// Updated: another transaction has updated it since. It is now locked, and was not written.
	Updated
	// Deleted: another transaction has deleted it since.
	Deleted
	// Moved: another transaction has moved it to another partition since.
	Moved
	// ChangedByCommand: this command has already updated or deleted it.
	ChangedByCommand
	// ChangedByLaterCommand: a later command of this transaction has.
	ChangedByLaterCommand
	// Busy: another transaction holds it, and the claim would not wait.
	Busy
)

// Lock locks a row until the claim's stamp stops being live.
func (w *Writer) Lock(ctx context.Context, c Claim) (Outcome, error) {
	return w.claim(ctx, c, func(p *page) { w.addLock(p, c) })
}

// Update gives a row the values of row i.
func (w *Writer) Update(ctx context.Context, c Claim, columns []Column, values []*vector.Vector, i int32) (Outcome, error) {
	kept, err := c.keptColumns(columns, values, i)
	if err != nil {
		return 0, err
	}
	w.row = row.Append(w.row[:0], columns, values, i, kept)
	return w.replace(ctx, c, w.row, false)
}

// Delete deletes a row. moved says that it lives on in another partition.
func (w *Writer) Delete(ctx context.Context, c Claim, moved bool) (Outcome, error) {
	return w.replace(ctx, c, nil, moved)
}

func (w *Writer) replace(ctx context.Context, c Claim, state []byte, moved bool) (Outcome, error) {
	outcome, err := w.claim(ctx, c, func(p *page) {
		w.install(p, c.Row.Slot(), version.Version{Stamp: c.Stamp, Row: state, Mode: c.Mode, Moved: moved})
	})
	if err == nil && outcome == Done {
		w.count(c.Heap, c.Stamp, -int(vector.BoolWord(state == nil)), 1)
	}
	return outcome, err
}

// claim waits until no other transaction holds the row, then runs act under the latch if the row is unchanged.
func (w *Writer) claim(ctx context.Context, c Claim, act func(*page)) (Outcome, error) {
	if err := w.store.versions.makeRoom(); err != nil {
		return 0, err
	}
	var leaveQueue func()
	defer func() {
		if leaveQueue != nil {
			leaveQueue()
		}
	}()
	// It overtakes only in its turn, or a stream of updates would starve whoever may not. The wait for a home has no bound.
	mayOvertake := c.Overtake && !w.store.HasHome()
	for c.Overtake = false; ; c.Overtake = mayOvertake {
		outcome, held, err := w.tryClaim(c, act)
		switch {
		case c.Overtake && outcome != Done && outcome != Updated && outcome != Busy:
			w.txn.AwaitOvertaken()
			return outcome, err
		case outcome != Busy || c.NoWait || err != nil:
			return outcome, err
		case leaveQueue == nil && !held.bySelf: // one who upgrades a lock would queue behind those who wait for it
			leaveQueue, err = w.txn.Queue(ctx, txn.Tag{Space: txn.SpaceRow, Major: uint64(c.Heap.id), Minor: uint64(c.Row)}, c.Mode)
		case mayOvertake:
			err = w.txn.WaitToOvertake(ctx, held.blocker)
		default:
			err = w.txn.WaitFor(ctx, held.blocker)
		}
		if err != nil {
			return 0, err
		}
	}
}

func (w *Writer) tryClaim(c Claim, act func(*page)) (Outcome, holds, error) {
	p, err := c.Heap.write(c.Row.Page())
	if p == nil && err == nil {
		return Deleted, holds{}, nil
	} else if err != nil {
		return 0, holds{}, err
	}
	defer p.mu.Unlock()
	if err := p.unspill(c.Row.Slot()); err != nil {
		return 0, holds{}, err
	}
	held := p.holds(c.Row.Slot(), c.Mode, c.Overtake, w.txn)
	if held.blocked {
		return Busy, held, nil
	}
	outcome, err := p.changeSince(c.Row.Slot(), c)
	switch {
	case err != nil:
		return 0, held, err
	case outcome == Done:
		act(p)
	case outcome == Updated:
		w.addLock(p, c)
	}
	return outcome, held, nil
}

// holds says whether a transaction has any hold on a row, and whether another has one that conflicts with what it wants.
type holds struct {
	bySelf, blocked bool
	blocker         txn.Stamp
}

func (p *page) holds(slot int32, mode txn.Mode, overtakes bool, t *txn.Txn) (found holds) {
	consider := func(stamp txn.Stamp, held txn.Mode) {
		switch {
		case stamp.By(t):
			found.bySelf = true
		case found.blocked || !held.Conflicts(mode):
		case overtakes && stamp.Logged():
			t.Overtake(stamp)
		default:
			found.blocked, found.blocker = true, stamp
		}
	}
	p.recent.Walk(slot, func(v version.Version) bool {
		if !v.Stamp.Live() {
			return v.Stamp.Aborted()
		}
		consider(v.Stamp, v.Mode)
		return !found.bySelf // the versions below are its own too, committed, or overtaken
	})
	for _, lock := range p.recent.Locks(slot) {
		if lock.Stamp.Live() {
			consider(lock.Stamp, lock.Mode)
		}
	}
	return found
}

// changeSince says what has become of a row since the claim's snapshot. FOR KEY SHARE minds only changes of key.
func (p *page) changeSince(slot int32, c Claim) (Outcome, error) {
	var newest version.Version
	outcome, first := Deleted, true
	err := p.history(slot, c.Snapshot.Timestamp(), nil, func(v version.Version) bool {
		if first && !v.Deleted() {
			outcome = Done
		}
		if first {
			newest, first = v, false
		}
		switch {
		case v.Mode == 0 || c.Snapshot.Sees(v.Stamp):
		case c.Snapshot.Owns(v.Stamp):
			outcome = ChangedByCommand
		case v.Stamp.By(c.Snapshot.Txn()):
			outcome = ChangedByLaterCommand
		case !v.Mode.Conflicts(c.Mode):
			return true
		case newest.Moved:
			outcome = Moved
		case !newest.Deleted():
			outcome = Updated
		}
		return false
	})
	return outcome, err
}

func (w *Writer) addLock(p *page, c Claim) {
	p.recent.Lock(c.Row.Slot(), version.Lock{Stamp: c.Stamp, Mode: c.Mode})
	w.notePage(p)
	p.touch()
}

// keptBytes is the length from which an update's record leaves out a string that has not changed.
var keptBytes = threshold.Of(1<<10, 8)

// keptColumns marks the strings of an update that are the image's, and that its record can leave out.
// The version that it replaces must leave them out too: then no fold changes the image's value before the new version's.
// It returns nil if there are none.
func (c Claim) keptColumns(columns []Column, values []*vector.Vector, i int32) (kept []bool, err error) {
	for k := range columns {
		if columns[k].Kind != vector.Bytes || values[k].IsNull(i) || len(values[k].Bytes(i)) < keptBytes {
			continue
		}
		if same, err := c.readsFromImage(&columns[k], values[k].Bytes(i)); err != nil {
			return nil, err
		} else if same {
			if kept == nil {
				kept = make([]bool, len(columns))
			}
			kept[k] = true
		}
	}
	return kept, nil
}

// readsFromImage reports whether the claimed row takes a column from the image, which has the given string.
func (c Claim) readsFromImage(column *Column, s []byte) (same bool, err error) {
	err = c.Heap.withRow(c.Row, c.Snapshot, func(p *page, state []byte) error {
		if _, inRow := row.Value(state, column); inRow {
			return nil
		}
		ch, err := p.chunk(p.image.Column(column.ID))
		if err != nil || !ch.HasValue(c.Row.Slot()) || ch.Length(c.Row.Slot()) != len(s) {
			return err
		}
		return p.withValue(column, c.Row.Slot(), func(v vector.Value) { same = bytes.Equal(v.Bytes, s) })
	})
	return same, err
}
