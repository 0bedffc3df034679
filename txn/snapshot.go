package txn

import "slices"

// Snapshot is one command's view: the commits up to a timestamp, and its transaction's earlier commands.
type Snapshot struct {
	txn     *Txn
	ts      Timestamp
	command uint32
	pinned  bool
	stamp   Stamp
}

// Snapshot begins a command, with the view that the isolation level gives it.
// The caller must Release it.
func (t *Txn) Snapshot() *Snapshot {
	if t.Isolation == ReadCommitted {
		return t.LatestSnapshot()
	}
	if t.readTS == 0 {
		if t.cut == nil {
			t.cut = &Cut{manager: t.manager}
			t.cut.Taking(Here)
		}
		if t.Isolation == Serializable {
			t.beginSerial()
		}
		t.nextEnding = t.manager.ids.endings.Load() + 1
		if t.readTS = t.manager.pin(); t.serial != nil {
			t.serial.pinned = t.manager.Now()
		}
	}
	return t.beginCommand(t.readTS, false)
}

func (t *Txn) beginCommand(ts Timestamp, pinned bool) *Snapshot {
	t.command++
	s := &Snapshot{txn: t, ts: ts, command: t.command, pinned: pinned}
	t.snapshots = append(t.snapshots, s)
	return s
}

// LatestSnapshot begins a command that sees every commit so far, whatever the isolation level.
// The caller must Release it.
func (t *Txn) LatestSnapshot() *Snapshot {
	t.AwaitOvertaken()
	return t.beginCommand(t.manager.pin(), true)
}

// Release lets go of the versions that only this snapshot sees.
func (s *Snapshot) Release() {
	if i := slices.Index(s.txn.snapshots, s); i >= 0 {
		s.txn.snapshots = slices.Delete(s.txn.snapshots, i, i+1)
	}
	if s.pinned {
		s.pinned = false
		s.txn.manager.unpin(s.ts)
	}
}

// Renew has a snapshot of READ COMMITTED see every commit so far. Nothing may have been read through it.
func (s *Snapshot) Renew() {
	if s.pinned {
		s.txn.manager.unpin(s.ts)
		s.ts = s.txn.manager.pin()
	}
}

// Txn is the transaction that the command belongs to.
func (s *Snapshot) Txn() *Txn { return s.txn }

// Command numbers the command within its transaction, from 1.
func (s *Snapshot) Command() uint32 { return s.command }

// Timestamp is that of the last commit in view.
func (s *Snapshot) Timestamp() Timestamp { return s.ts }

// Sees reports whether a write is in view. It is safe for concurrent use.
func (s *Snapshot) Sees(write Stamp) bool {
	if write.txn == s.txn {
		return write.command() < s.command && !write.Aborted()
	}
	return write.CommittedBy(s.ts)
}

// Stamp returns the stamp for this command's writes.
func (s *Snapshot) Stamp() Stamp {
	// A cursor can outlive the savepoint under which it first locked a row.
	if t := s.txn; s.stamp.txn == nil || s.stamp.Aborted() {
		t.stamps++
		s.stamp = Stamp{t, uint64(s.command)<<32 | uint64(t.stamps)}
		if n := len(t.undo); n == 0 || t.undo[n-1].firstStamp == 0 {
			t.undo = append(t.undo, undoEntry{firstStamp: t.stamps})
		}
	}
	return s.stamp
}

// Owns reports whether a write was made by this very command.
func (s *Snapshot) Owns(write Stamp) bool { return write.txn == s.txn && write.command() == s.command }

// Rewind hides the transaction's own commands from a given one on. It may write only if none of those has.
func (s *Snapshot) Rewind(command uint32) { s.command = command }

// Shared returns the same view for a read that ends before s is released.
func (s *Snapshot) Shared() *Snapshot { return &Snapshot{txn: s.txn, ts: s.ts, command: s.command} }

// AtTransactionStart returns the command's view without the commits since its transaction's snapshot. It needs no Release.
func (s *Snapshot) AtTransactionStart() *Snapshot {
	return &Snapshot{txn: s.txn, ts: s.txn.readTS, command: s.command}
}
