package write

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// Above READ COMMITTED a shard shows a transaction only its snapshot. Two things need more: deleting a referenced row,
// which must not leave an orphan that was committed since, and DDL, which must check or copy every row.
// Every write passes through here, so it is noted here, and those two fail with 40001 rather than miss it.

// ShardLog knows when distributed tables were last written, and when their rows last came to refer to a key.
// It knows each by a hash, whose collisions cost only a retry.
type ShardLog struct {
	clock        atomic.Uint64
	tables, keys [1 << 15]logSlot
}

type logSlot struct {
	// running counts the transactions that have noted it, and ended is when the last one did.
	running atomic.Int32
	ended   atomic.Uint64
}

// ShardWrites is one transaction's part of the log.
type ShardWrites struct {
	log   *ShardLog
	began uint64
	noted map[*logSlot]bool
}

// Begin comes before a transaction's first snapshot.
func (l *ShardLog) Begin() ShardWrites { return ShardWrites{log: l, began: l.clock.Load()} }

var logSeed = maphash.MakeSeed()

// keySlot takes a key as the referenced row has it.
func (w *ShardWrites) keySlot(constraint types.OID, key []vector.Value) *logSlot {
	return &w.log.keys[(maphash.Bytes(logSeed, appendValues(nil, key...))+uint64(constraint))%uint64(len(w.log.keys))]
}

func (w *ShardWrites) tableSlot(table types.OID) *logSlot {
	return &w.log.tables[int(table)%len(w.log.tables)]
}

func (w *ShardWrites) note(slot *logSlot) {
	if !w.noted[slot] {
		if w.noted == nil {
			w.noted = map[*logSlot]bool{}
		}
		w.noted[slot] = true
		slot.running.Add(1)
	}
}

// mayMiss reports whether others have noted a slot since the transaction began. The caller has the lock
// that they needed, so one that is still running has just released it.
func (w *ShardWrites) mayMiss(t *txn.Txn, slot *logSlot) bool {
	if t.Isolation == txn.ReadCommitted {
		return false
	}
	others := slot.running.Load()
	if w.noted[slot] {
		others--
	}
	return others > 0 || slot.ended.Load() > w.began
}

// MayMissRows reports whether the shards of a table may have rows that the transaction cannot see.
func (w *ShardWrites) MayMissRows(t *txn.Txn, table types.OID) bool {
	return w.mayMiss(t, w.tableSlot(table))
}

// End follows the transaction's commit or rollback.
func (w *ShardWrites) End() {
	for slot := range w.noted {
		slot.ended.Store(w.log.clock.Add(1))
		slot.running.Add(-1)
	}
	w.noted = nil
}
