package storage

import (
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// rowLock is a lock taken without writing. A version is a lock too, while its stamp is live.
type rowLock struct {
	stamp txn.Stamp
	mode  txn.Mode
}

// Claim asks for a row that a command has read.
type Claim struct {
	Heap *Heap
	Row  RowID
	Mode txn.Mode
	// Snapshot is the view that the row was read in. Stamp marks the lock or write.
	Snapshot *txn.Snapshot
	Stamp    txn.Stamp
	NoWait   bool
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
	if err := w.checkBudget(); err != nil {
		return 0, err
	}
	return w.claim(ctx, c, func(p *page) { w.addLock(p, c) })
}

// Update gives a row the values of row i.
func (w *Writer) Update(ctx context.Context, c Claim, columns []Column, values []*vector.Vector, i int32) (Outcome, error) {
	kept, err := c.keptColumns(columns, values, i)
	if err != nil {
		return 0, err
	}
	w.row = appendRow(w.row[:0], columns, values, i, kept)
	return w.replace(ctx, c, w.row, false)
}

// Delete deletes a row. moved says that it lives on in another partition.
func (w *Writer) Delete(ctx context.Context, c Claim, moved bool) (Outcome, error) {
	return w.replace(ctx, c, nil, moved)
}

func (w *Writer) replace(ctx context.Context, c Claim, row []byte, moved bool) (Outcome, error) {
	if err := w.charge(row); err != nil {
		return 0, err
	}
	outcome, err := w.claim(ctx, c, func(p *page) {
		p.install(c.Row.Slot(), version{stamp: c.Stamp, mode: c.Mode, moved: moved}, row)
		w.rows = append(w.rows, rowRef{p, c.Row.Slot()})
	})
	if err == nil && outcome == Done {
		w.count(c.Heap, c.Stamp, -int(vector.BoolWord(row == nil)), 1)
	}
	return outcome, err
}

// claim waits until no other transaction holds the row, then runs act under the latch if the row is unchanged.
func (w *Writer) claim(ctx context.Context, c Claim, act func(*page)) (Outcome, error) {
	p, slot := c.Heap.page(c.Row.Page()), c.Row.Slot()
	if p == nil {
		return Deleted, nil
	}
	var leaveQueue func()
	defer func() {
		if leaveQueue != nil {
			leaveQueue()
		}
	}()
	for {
		p.mu.Lock()
		blocker, holdsSome := p.blocker(slot, c.Mode, w.txn)
		if blocker == (txn.Stamp{}) {
			outcome := p.changeSince(slot, c)
			switch outcome {
			case Done:
				act(p)
			case Updated:
				w.addLock(p, c)
			}
			p.mu.Unlock()
			return outcome, nil
		}
		p.mu.Unlock()
		var err error
		switch {
		case c.NoWait:
			return Busy, nil
		case leaveQueue == nil && !holdsSome: // one who upgrades a lock would queue behind those who wait for it
			leaveQueue, err = w.txn.Queue(ctx, txn.Tag{Space: txn.SpaceRow, Major: uint64(c.Heap.id), Minor: uint64(c.Row)}, c.Mode)
		default:
			err = w.txn.WaitFor(ctx, blocker)
		}
		if err != nil {
			return 0, err
		}
	}
}

// blocker finds another transaction's hold on a slot that conflicts with mode, and says whether t has any.
func (p *page) blocker(slot int32, mode txn.Mode, t *txn.Txn) (blocker txn.Stamp, holdsSome bool) {
	consider := func(stamp txn.Stamp, held txn.Mode) {
		if stamp.By(t) {
			holdsSome = true
		} else if blocker == (txn.Stamp{}) && held.Conflicts(mode) {
			blocker = stamp
		}
	}
	for at := p.head(slot); at != none; at = p.versions[at].older {
		if v := &p.versions[at]; v.stamp.Live() {
			consider(v.stamp, v.mode)
			if holdsSome { // the versions below are its own too, or committed
				break
			}
		} else if !v.stamp.Aborted() {
			break
		}
	}
	for _, lock := range p.locks[slot] {
		if lock.stamp.Live() {
			consider(lock.stamp, lock.mode)
		}
	}
	return blocker, holdsSome
}

// changeSince says what has become of a row since the claim's snapshot. FOR KEY SHARE minds only changes of key.
func (p *page) changeSince(slot int32, c Claim) Outcome {
	newest := p.newestVersion(slot)
	for at := newest; at != none && !c.Snapshot.Sees(p.versions[at].stamp); at = p.skipAborted(p.versions[at].older) {
		switch v, last := &p.versions[at], &p.versions[newest]; {
		case c.Snapshot.Owns(v.stamp):
			return ChangedByCommand
		case v.stamp.By(c.Snapshot.Txn()):
			return ChangedByLaterCommand
		case !v.mode.Conflicts(c.Mode):
		case last.moved:
			return Moved
		case last.deleted():
			return Deleted
		default:
			return Updated
		}
	}
	if newest == none && !p.image.has(slot) || newest != none && p.versions[newest].deleted() {
		return Deleted
	}
	return Done
}

func lockEnded(lock rowLock) bool { return !lock.stamp.Live() }

func (w *Writer) addLock(p *page, c Claim) {
	slot := c.Row.Slot()
	locks := slices.DeleteFunc(p.locks[slot], lockEnded)
	if !slices.ContainsFunc(locks, func(l rowLock) bool { return l.stamp.By(w.txn) && l.mode >= c.Mode }) {
		const lockBytes = 64 // the lock, and its place in the page's map
		w.spend(lockBytes)
		locks = append(locks, rowLock{c.Stamp, c.Mode})
	}
	if p.locks == nil {
		p.locks = map[int32][]rowLock{}
	}
	p.locks[slot] = locks
	if len(w.locked) == 0 || w.locked[len(w.locked)-1] != p {
		w.locked = append(w.locked, p)
	}
	p.touch()
}

func (p *page) pruneLocks() {
	for slot, locks := range p.locks {
		if p.locks[slot] = slices.DeleteFunc(locks, lockEnded); len(p.locks[slot]) == 0 {
			delete(p.locks, slot)
		}
	}
	if len(p.locks) == 0 {
		p.locks = nil
	}
}

// WrittenBy reports whether a row's newest version is the given command's own.
func (h *Heap) WrittenBy(id RowID, command *txn.Snapshot) (own bool) {
	if p := h.page(id.Page()); p != nil {
		p.mu.RLock()
		defer p.mu.RUnlock()
		p.history(id.Slot(), func(state rowState) bool {
			own = command.Owns(state.stamp)
			return false
		})
	}
	return own
}
