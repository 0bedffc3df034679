package txn

import "sync/atomic"

// Stamp marks the writes and row locks of one command.
type Stamp struct {
	txn     *Txn
	command uint32
	aborted atomic.Bool
}

// Recovered is the stamp of everything committed before the server started.
var Recovered = func() *Stamp {
	t := &Txn{}
	t.commitTS.Store(uint64(beforeStart))
	t.ended.Store(true)
	return &Stamp{txn: t}
}()

// Aborted reports whether the command was rolled back.
func (s *Stamp) Aborted() bool { return s.aborted.Load() }

// Live reports whether the command may yet commit or roll back. Its row locks hold until then.
func (s *Stamp) Live() bool { return !s.txn.ended.Load() && !s.Aborted() }

// By reports whether the command belongs to t.
func (s *Stamp) By(t *Txn) bool { return s.txn == t }

func (s *Stamp) committedBy(ts Timestamp) bool {
	committed := s.txn.timestamp()
	return committed != 0 && committed <= ts && !s.Aborted()
}

// Snapshot is one command's view: the commits up to a timestamp, and its transaction's earlier commands.
type Snapshot struct {
	txn     *Txn
	ts      Timestamp
	command uint32
	pinned  bool
	stamp   *Stamp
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
		if t.readTS = t.manager.pin(); t.serial != nil {
			t.serial.pinned = t.manager.Now()
		}
	}
	t.command++
	return &Snapshot{txn: t, ts: t.readTS, command: t.command}
}

// LatestSnapshot begins a command that sees every commit so far, whatever the isolation level.
// The caller must Release it.
func (t *Txn) LatestSnapshot() *Snapshot {
	t.command++
	return &Snapshot{txn: t, ts: t.manager.pin(), command: t.command, pinned: true}
}

// Release lets go of the versions that only this snapshot sees.
func (s *Snapshot) Release() {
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

// Sees reports whether a write is in view. It is safe for concurrent use.
func (s *Snapshot) Sees(write *Stamp) bool {
	if write.txn == s.txn {
		return write.command < s.command && !write.Aborted()
	}
	return write.committedBy(s.ts)
}

// Stamp returns the stamp for this command's writes.
func (s *Snapshot) Stamp() *Stamp {
	// A cursor can outlive the savepoint under which it first locked a row.
	if s.stamp == nil || s.stamp.Aborted() {
		s.stamp = &Stamp{txn: s.txn, command: s.command}
		s.txn.undo = append(s.txn.undo, undoEntry{stamp: s.stamp})
	}
	return s.stamp
}

// Owns reports whether a write was made by this very command.
func (s *Snapshot) Owns(write *Stamp) bool { return write.txn == s.txn && write.command == s.command }

// Rewind hides the transaction's own commands from a given one on. It may write only if none of those has.
func (s *Snapshot) Rewind(command uint32) { s.command = command }

// Shared returns the same view for a read that ends before s is released.
func (s *Snapshot) Shared() *Snapshot { return &Snapshot{txn: s.txn, ts: s.ts, command: s.command} }

// AtTransactionStart returns the command's view without the commits since its transaction's snapshot. It needs no Release.
func (s *Snapshot) AtTransactionStart() *Snapshot {
	return &Snapshot{txn: s.txn, ts: s.txn.readTS, command: s.command}
}
