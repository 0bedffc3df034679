// Package version holds the versions and locks of a page's rows, in memory or encoded for the spill store.
package version

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/txn"
)

// Version is a row as one command left it.
type Version struct {
	Stamp txn.Stamp
	Row   []byte   // empty if the row was deleted
	Mode  txn.Mode // the row lock that the write implies
	Moved bool     // deleted by moving to another partition
}

// Deleted reports whether the command deleted the row.
func (v *Version) Deleted() bool { return len(v.Row) == 0 }

// Lock is a row lock taken without writing. A version is a lock too, while its stamp is live.
type Lock struct {
	Stamp txn.Stamp
	Mode  txn.Mode
}

// Chains has a chain of versions for each slot, newest first, and each slot's locks.
type Chains struct {
	newest []int32
	// used has a bit for each slot that has ever had a version since the last pruning, so that a scan need not look at the others.
	used    []uint64
	entries []entry
	// data has the rows. It is only appended to or replaced, so a reader may keep a row after it lets go of the page.
	data    []byte
	pruneAt int
	locks   map[int32][]Lock
}

type entry struct {
	stamp      txn.Stamp
	start, end int // in data
	older      int32
	mode       txn.Mode
	moved      bool
}

const none int32 = -1

// lockBytes is about what a slot's locks take, with their place in the map.
const lockBytes = 96

// pruneStep is the fewest versions that a page gains between two prunings.
var pruneStep = threshold.Of(64, 2)

// Len counts the versions, with any that have yet to be pruned.
func (c *Chains) Len() int { return len(c.entries) }

// Bytes is the memory that it takes. It is 0 if there are no versions and no locks.
func (c *Chains) Bytes() int64 {
	return int64(cap(c.data) + cap(c.entries)*int(unsafe.Sizeof(entry{})) + 4*cap(c.newest) + 8*cap(c.used) + lockBytes*len(c.locks))
}

// First is the stamp of the version that has waited longest. There must be one.
func (c *Chains) First() txn.Stamp { return c.entries[0].stamp }

// End is greater than every slot that has versions.
func (c *Chains) End() int32 { return int32(len(c.newest)) }

// Has reports whether a slot may have versions.
func (c *Chains) Has(slot int32) bool { return c.head(slot) != none }

// Changed yields, in order, at least the slots that have versions.
func (c *Chains) Changed(yield func(slot int32) bool) {
	for i, word := range c.used {
		for ; word != 0; word &= word - 1 {
			if !yield(int32(64*i + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

func (c *Chains) head(slot int32) int32 {
	if int(slot) >= len(c.newest) {
		return none
	}
	return c.newest[slot]
}

func (c *Chains) skipAborted(at int32) int32 {
	for at != none && c.entries[at].stamp.Aborted() {
		at = c.entries[at].older
	}
	return at
}

func (c *Chains) version(at int32) Version {
	e := &c.entries[at]
	return Version{e.stamp, c.data[e.start:e.end:e.end], e.mode, e.moved}
}

// Newest returns the newest version of a slot that was not rolled back, if there is one.
func (c *Chains) Newest(slot int32) (Version, bool) {
	if at := c.skipAborted(c.head(slot)); at != none {
		return c.version(at), true
	}
	return Version{}, false
}

// Visible returns the row of the version that a snapshot sees, if it sees one.
func (c *Chains) Visible(slot int32, snapshot *txn.Snapshot) ([]byte, bool) {
	for at := c.head(slot); at != none; at = c.entries[at].older {
		if e := &c.entries[at]; snapshot.Sees(e.stamp) {
			return c.data[e.start:e.end:e.end], true
		}
	}
	return nil, false
}

// Walk visits the versions of a slot that were not rolled back, newest first. It returns false as soon as visit does.
func (c *Chains) Walk(slot int32, visit func(Version) bool) bool {
	for at := c.skipAborted(c.head(slot)); at != none; at = c.skipAborted(c.entries[at].older) {
		if !visit(c.version(at)) {
			return false
		}
	}
	return true
}

// Add makes a copy of v the newest version of a slot.
func (c *Chains) Add(slot int32, v Version) {
	if int(slot) >= len(c.newest) {
		c.newest = slices.Grow(c.newest, int(slot)+1-len(c.newest))
		for len(c.newest) <= int(slot) {
			c.newest = append(c.newest, none)
		}
		c.used = append(c.used, make([]uint64, int(slot)/64+1-len(c.used))...)
	}
	c.used[slot/64] |= 1 << (slot % 64)
	c.entries = append(c.entries, entry{v.Stamp, len(c.data), len(c.data) + len(v.Row), c.newest[slot], v.Mode, v.Moved})
	c.newest[slot] = int32(len(c.entries) - 1)
	c.data = append(c.data, v.Row...)
}

// DropSuperseded keeps a row that one transaction writes again and again from gathering versions. Only t's goroutine may call it.
func (c *Chains) DropSuperseded(slot int32, t *txn.Txn) {
	at := c.skipAborted(c.head(slot))
	if at == none {
		return
	}
	c.newest[slot] = at
	newer := &c.entries[at]
	if old := c.skipAborted(newer.older); old != none && t.Supersedes(newer.stamp, c.entries[old].stamp) {
		newer.older, newer.mode = c.entries[old].older, max(newer.mode, c.entries[old].mode)
	}
}

// Freeze has a slot's newest versions let go of their transactions, if those have committed.
func (c *Chains) Freeze(slot int32) {
	for at := c.head(slot); at != none; at = c.entries[at].older {
		e := &c.entries[at]
		if t, _ := e.stamp.Split(); t == nil {
			return
		}
		e.stamp = e.stamp.Freeze()
	}
}

// NeedsPruning reports whether the versions have doubled since the last pruning.
func (c *Chains) NeedsPruning() bool { return len(c.entries) >= max(c.pruneAt, pruneStep) }

// Prune drops the versions that no snapshot can see. folded, if set, picks others, which go with all that are older.
func (c *Chains) Prune(horizon txn.Horizon, folded func(slot int32, stamp txn.Stamp) bool) {
	var kept []entry
	size := 0
	clear(c.used)
	for slot, at := range c.newest {
		if at == none {
			continue
		}
		c.newest[slot] = none
		newer := none // the last version kept
		for at = c.skipAborted(at); at != none; at = c.skipAborted(c.entries[at].older) {
			e := c.entries[at]
			if folded != nil && folded(int32(slot), e.stamp) {
				break
			} else if newer != none && horizon.Hidden(e.stamp, kept[newer].stamp) {
				// An older snapshot must still learn that the key changed on the way.
				kept[newer].mode = max(kept[newer].mode, e.mode)
				continue
			}
			e.older, e.stamp = none, e.stamp.Freeze()
			if newer == none {
				c.newest[slot] = int32(len(kept))
				c.used[slot/64] |= 1 << (slot % 64)
			} else {
				kept[newer].older = int32(len(kept))
			}
			newer = int32(len(kept))
			kept, size = append(kept, e), size+e.end-e.start
		}
	}
	c.entries, c.pruneAt = kept, 2*len(kept)+pruneStep
	if len(kept) == 0 {
		c.newest, c.used, c.data = nil, nil, nil
	} else if size <= len(c.data)/2 { // no sooner, or a page of large rows would be copied by each of its folds
		c.compact(size)
	}
}

// compact copies the versions' rows, which have the given size, and leaves the others' behind.
func (c *Chains) compact(size int) {
	data := make([]byte, 0, size)
	for i := range c.entries {
		e, start := &c.entries[i], len(data)
		data = append(data, c.data[e.start:e.end]...)
		e.start, e.end = start, len(data)
	}
	c.data = data
}

// Locks returns a slot's locks, with some that may have ended.
func (c *Chains) Locks(slot int32) []Lock { return c.locks[slot] }

func lockEnded(lock Lock) bool { return !lock.Stamp.Live() }

// Lock adds a lock, unless its transaction has as strong a one.
func (c *Chains) Lock(slot int32, lock Lock) {
	t, _ := lock.Stamp.Split()
	locks := slices.DeleteFunc(c.locks[slot], lockEnded)
	if !slices.ContainsFunc(locks, func(l Lock) bool { return l.Stamp.By(t) && l.Mode >= lock.Mode }) {
		locks = append(locks, lock)
	}
	if c.locks == nil {
		c.locks = map[int32][]Lock{}
	}
	c.locks[slot] = locks
}

// PruneLocks drops the locks that have ended.
func (c *Chains) PruneLocks() {
	for slot, locks := range c.locks {
		if c.locks[slot] = slices.DeleteFunc(locks, lockEnded); len(c.locks[slot]) == 0 {
			delete(c.locks, slot)
		}
	}
	if len(c.locks) == 0 {
		c.locks = nil
	}
}

// Slots lists, in order, those that may have versions or locks.
func (c *Chains) Slots() (slots []int32) {
	for slot, at := range c.newest {
		if at != none {
			slots = append(slots, int32(slot))
		}
	}
	for slot := range c.locks {
		if !c.Has(slot) {
			slots = append(slots, slot)
		}
	}
	if c.locks != nil {
		slices.Sort(slots)
	}
	return slots
}
