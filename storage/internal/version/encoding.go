package version

import (
	"encoding/binary"
	"slices"

	"github.com/tributarydb/tributary/txn"
)

// Codec encodes one slot's locks and versions. The form lasts only as long as the process, and as the Codec,
// which holds the transactions that had not ended. Pebble's checksums cover it.
//
// Each item is a byte of flags and mode, its stamp as two varints, and for a version the row's length and the row. Locks come first.
type Codec struct{ txns []*txn.Txn }

const (
	flagLock  = 1 << 7
	flagMoved = 1 << 6
	modeMask  = flagMoved - 1
)

// Ended counts the transactions in what has been encoded that have ended since.
func (c *Codec) Ended() (n int) {
	for _, t := range c.txns {
		if t.Ended() {
			n++
		}
	}
	return n
}

func (c *Codec) appendItem(dst []byte, flags byte, stamp txn.Stamp) []byte {
	t, word := stamp.Freeze().Split()
	number := slices.Index(c.txns, t) + 1
	if t != nil && number == 0 {
		c.txns = append(c.txns, t)
		number = len(c.txns)
	}
	return binary.AppendUvarint(binary.AppendUvarint(append(dst, flags), uint64(number)), word)
}

func (c *Codec) readItem(data []byte) (flags byte, stamp txn.Stamp, rest []byte) {
	number, n := binary.Uvarint(data[1:])
	word, m := binary.Uvarint(data[1+n:])
	var t *txn.Txn
	if number > 0 {
		t = c.txns[number-1]
	}
	return data[0], txn.JoinStamp(t, word), data[1+n+m:]
}

// AppendVersion adds a version that is older than those before it.
func (c *Codec) AppendVersion(dst []byte, v Version) []byte {
	flags := byte(v.Mode)
	if v.Moved {
		flags |= flagMoved
	}
	return append(binary.AppendUvarint(c.appendItem(dst, flags, v.Stamp), uint64(len(v.Row))), v.Row...)
}

// Append encodes what chains has of a slot. That is nothing if all was rolled back.
func (c *Codec) Append(dst []byte, chains *Chains, slot int32) []byte {
	for _, lock := range chains.Locks(slot) {
		if lock.Stamp.Live() {
			dst = c.appendItem(dst, flagLock|byte(lock.Mode), lock.Stamp)
		}
	}
	chains.Walk(slot, func(v Version) bool {
		dst = c.AppendVersion(dst, v)
		return true
	})
	return dst
}

// Locks returns the locks that are still held.
func (c *Codec) Locks(data []byte) (locks []Lock) {
	for len(data) > 0 && data[0]&flagLock != 0 {
		flags, stamp, rest := c.readItem(data)
		if data = rest; stamp.Live() {
			locks = append(locks, Lock{stamp, txn.Mode(flags & modeMask)})
		}
	}
	return locks
}

// Walk is Chains.Walk for an encoded slot. The rows are part of data.
func (c *Codec) Walk(data []byte, visit func(Version) bool) bool {
	for len(data) > 0 {
		flags, stamp, rest := c.readItem(data)
		if data = rest; flags&flagLock != 0 {
			continue
		}
		length, n := binary.Uvarint(data)
		end := n + int(length)
		v := Version{stamp, data[n:end:end], txn.Mode(flags & modeMask), flags&flagMoved != 0}
		if data = data[end:]; !stamp.Aborted() && !visit(v) {
			return false
		}
	}
	return true
}

// Restore is the reverse of Append. The slot must have nothing in chains.
func (c *Codec) Restore(chains *Chains, slot int32, data []byte) {
	for _, lock := range c.Locks(data) {
		chains.Lock(slot, lock)
	}
	versions := make([]Version, 0, 4)
	c.Walk(data, func(v Version) bool {
		versions = append(versions, v)
		return true
	})
	for _, v := range slices.Backward(versions) {
		chains.Add(slot, v)
	}
}
