package index

import (
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/txn"
)

// Log is the entries that one transaction has added and retired. The first are dead if it rolls back, and the others if it commits.
// A sweep checks each entry against its row, so a list may name live ones too, and savepoints need no care.
//
// A list is stored with the commit, or sooner if it is long, so a restart goes on with the sweep.
type Log struct {
	set     *Set
	txn     *txn.Txn
	changes []*changes
	byIndex map[*Index]*changes // once they are many
	bytes   int
}

type changes struct {
	index          *Index
	added, retired list
}

type list struct {
	// entries are yet to be stored. Each is its key's length, the key and the row id.
	entries []byte
	stored  []sweep
	// whole is set if there were too many to list, and the whole index is to be swept.
	whole bool
}

var (
	// maxListBytes bounds a transaction's lists in memory.
	maxListBytes = threshold.Of(1<<20, 256)
	// keptListBytes is the length up to which a stored list stays in memory too.
	keptListBytes = threshold.Of(1<<10, 32)
)

// NewLog returns the log of a transaction.
func (s *Set) NewLog(t *txn.Txn) *Log { return &Log{set: s, txn: t} }

func appendList(dst []byte, e Entries, rows []int32) []byte {
	for _, i := range rows {
		key := e.Keys.Bytes(i)
		dst = binary.BigEndian.AppendUint64(append(binary.AppendUvarint(dst, uint64(len(key))), key...), uint64(e.IDs.Words[i]))
	}
	return dst
}

// splitList returns the entries of a list, without the index's prefix.
func splitList(dst [][]byte, list []byte) ([][]byte, error) {
	for len(list) > 0 {
		length, n := binary.Uvarint(list)
		if n <= 0 || length > uint64(len(list)) || len(list)-n-keys.RowIDLen < int(length) {
			return nil, kv.ErrCorrupt("list of index entries")
		}
		end := n + int(length) + keys.RowIDLen
		dst, list = append(dst, list[n:end]), list[end:]
	}
	return dst, nil
}

func (l *Log) changesTo(ix *Index) *changes {
	const few = 8
	for _, c := range l.changes[:min(len(l.changes), few)] {
		if c.index == ix {
			return c
		}
	}
	c := l.byIndex[ix]
	if c == nil {
		c = &changes{index: ix}
		if l.changes = append(l.changes, c); len(l.changes) == few+1 {
			l.byIndex = map[*Index]*changes{}
		}
		if l.byIndex != nil {
			l.byIndex[ix] = c
		}
	}
	return c
}

func (l *Log) note(ix *Index, e Entries, rows []int32, added bool) {
	if len(rows) == 0 {
		return
	}
	if l.txn.Isolation == txn.Serializable {
		for _, i := range rows {
			l.txn.NoteWrite(ix.item(e.Keys.Bytes(i)))
		}
	}
	c := l.changesTo(ix)
	into := &c.retired
	if added {
		into = &c.added
	}
	if into.whole {
		return
	}
	l.bytes -= len(into.entries)
	into.entries = appendList(into.entries, e, rows)
	if l.bytes += len(into.entries); l.bytes > maxListBytes {
		l.shed()
	}
}

// shed empties the lists in memory. Listing what a large load adds would slow it for the sake of a rare rollback.
func (l *Log) shed() {
	b := l.set.db.NewBatch()
	for _, c := range l.changes {
		if len(c.added.entries) > maxListBytes/(2*len(l.changes)) && len(c.retired.stored)+len(c.retired.entries) == 0 {
			c.added.entries, c.added.whole = nil, true
			c.added.stored = append(c.added.stored, c.index.store(b, nil))
		}
		c.added.store(c.index, b)
		c.retired.store(c.index, b)
	}
	b.Write(pebble.NoSync)
	l.bytes = 0
}

func (l *list) store(ix *Index, b kv.Batch) {
	if len(l.entries) > 0 {
		l.stored, l.entries = append(l.stored, ix.store(b, l.entries)), nil
	}
}

// store adds a list to a batch, and returns the sweep that it calls for.
func (ix *Index) store(b kv.Batch, entries []byte) sweep {
	s := sweep{index: ix, number: ix.set.lists.Add(1), bytes: len(entries)}
	b.Put(s.key(), entries)
	if len(entries) <= keptListBytes {
		s.entries = entries
	}
	return s
}

// Stage adds to a commit's batch the lists that it calls for.
func (l *Log) Stage(b kv.Batch) {
	for _, c := range l.changes {
		if c.retired.store(c.index, b); l.txn.HasRolledBack() {
			c.added.store(c.index, b)
		}
	}
}

// Prepare stores the lists that either outcome calls for.
func (l *Log) Prepare() {
	b := l.set.db.NewBatch()
	for _, c := range l.changes {
		c.added.store(c.index, b)
		c.retired.store(c.index, b)
	}
	b.Write(pebble.NoSync)
}

// End queues the sweeps, and deletes the stored lists that the outcome does not call for. committed is 0 if nothing was.
func (l *Log) End(committed txn.Timestamp) {
	b := l.set.db.NewBatch()
	var sweeps []sweep
	for _, c := range l.changes {
		for _, list := range [...]*list{&c.added, &c.retired} {
			if list == &c.added && l.txn.HasRolledBack() || list == &c.retired && committed != 0 {
				list.store(c.index, b)
				sweeps = append(sweeps, list.stored...)
				continue
			}
			for _, s := range list.stored {
				b.Remove(s.key())
			}
		}
	}
	b.Write(pebble.NoSync)
	l.set.sweeper.queue(sweeps, committed)
}
