package txn

import (
	"sort"
	"sync"
	"sync/atomic"
)

// Stamp marks the writes and row locks of one command. It is a plain value,
// so a transaction takes no more memory for running more commands. The zero Stamp marks nothing.
type Stamp struct {
	txn *Txn
	// word is the command's number above the stamp's serial number in txn.
	// A frozen stamp has no txn, and its word is the commit's timestamp.
	word uint64
}

// Recovered is the stamp of everything committed before the server started.
var Recovered = CommittedAt(beforeStart)

// CommittedAt returns the frozen stamp of a commit.
func CommittedAt(ts Timestamp) Stamp { return Stamp{word: uint64(ts)} }

// Split returns the parts from which JoinStamp makes the stamp again. A frozen one has no transaction.
func (s Stamp) Split() (*Txn, uint64) { return s.txn, s.word }

// JoinStamp is the reverse of Split.
func JoinStamp(t *Txn, word uint64) Stamp { return Stamp{t, word} }

func (s Stamp) command() uint32 { return uint32(s.word >> 32) }

func (s Stamp) serial() uint32 { return uint32(s.word) }

// Aborted reports whether the command was rolled back.
func (s Stamp) Aborted() bool { return s.txn != nil && s.txn.rolledBack.has(s.serial()) }

// Live reports whether the command may yet commit or roll back. Its row locks hold until then.
func (s Stamp) Live() bool { return s.txn != nil && !s.txn.Ended() && !s.Aborted() }

// By reports whether the command belongs to t.
func (s Stamp) By(t *Txn) bool { return s.txn == t }

// Timestamp is that of the command's commit, or 0 if there is none.
func (s Stamp) Timestamp() Timestamp {
	if s.txn == nil {
		return Timestamp(s.word)
	}
	if ts := s.txn.CommitTimestamp(); ts != 0 && !s.Aborted() {
		return ts
	}
	return 0
}

// CommittedBy reports whether the command had committed at a timestamp.
func (s Stamp) CommittedBy(ts Timestamp) bool {
	committed := s.Timestamp()
	return committed != 0 && committed <= ts
}

// Freeze returns a stamp that means the same. Once the transaction has committed and ended, that no longer keeps it in memory.
func (s Stamp) Freeze() Stamp {
	if s.txn != nil && s.txn.Ended() {
		if ts := s.Timestamp(); ts != 0 {
			return CommittedAt(ts)
		}
	}
	return s
}

// rollbacks is the serial numbers of a transaction's stamps that were rolled back. Any goroutine may read it.
type rollbacks struct {
	least atomic.Uint32 // 0 if there are none
	mu    sync.RWMutex
	spans []serialSpan // ascending
}

type serialSpan struct{ first, last uint32 }

func (r *rollbacks) has(serial uint32) bool {
	least := r.least.Load()
	return least != 0 && serial >= least && r.search(serial)
}

func (r *rollbacks) search(serial uint32) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	i := sort.Search(len(r.spans), func(i int) bool { return r.spans[i].last >= serial })
	return i < len(r.spans) && r.spans[i].first <= serial
}

// add takes a span that ends at the newest stamp.
func (r *rollbacks) add(span serialSpan) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for n := len(r.spans); n > 0 && r.spans[n-1].last+1 >= span.first; n-- {
		span.first, r.spans = min(span.first, r.spans[n-1].first), r.spans[:n-1]
	}
	r.spans = append(r.spans, span)
	r.least.Store(r.spans[0].first)
}

// HasRolledBack reports whether any of the transaction's stamps is aborted.
func (t *Txn) HasRolledBack() bool { return t.rolledBack.least.Load() != 0 }

// SharesFate reports whether no rollback can any longer undo newer, and leave old. Neither may be aborted.
func (t *Txn) SharesFate(newer, old Stamp) bool {
	for i := len(t.open) - 1; i >= 0 && t.open[i].stamps >= old.serial(); i-- {
		if t.open[i].stamps < newer.serial() {
			return false
		}
	}
	return newer.txn == t && old.txn == t
}

// Supersedes reports whether the transaction can never see its write old again, now that it has replaced it by newer:
// no rollback can stop between the two, and none of its snapshots lies there.
func (t *Txn) Supersedes(newer, old Stamp) bool {
	if !t.SharesFate(newer, old) {
		return false
	}
	for _, s := range t.snapshots {
		if old.command() < s.command && s.command <= newer.command() {
			return false
		}
	}
	return true
}
