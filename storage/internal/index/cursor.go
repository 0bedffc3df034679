package index

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/leaf"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// cursor steps through the entries of a range, and seeks past its gaps. It counts the steps that were wasted.
// It sees every entry that was written before it was opened, and may see later ones.
type cursor struct {
	index *Index
	ts    txn.Timestamp // of the reader, or 0 while it is closed
	// cached is set if it tries the leaves before Pebble, and inLeaves while they give its entries.
	cached, inLeaves bool
	leaves           leaf.Reader
	it               *pebble.Iterator // nil until it is needed
	openErr          error

	// It reads one stretch between gaps at a time. What is left of the range is from lower up to upper.
	lower, upper []byte
	reverse      bool
	// start and end bound the entries of the last seekKey.
	start, end []byte

	// dead is for the reader to count the entries that led to no row.
	dead int
	// hidden is the steps over deleted entries that have been reported.
	hidden int
}

// seekWaste is how many steps a seek past a gap costs.
const seekWaste = 4

// open is for reading Pebble itself.
func (c *cursor) open(ts txn.Timestamp) error {
	c.openCached(ts)
	c.cached = false
	c.openPebble()
	return c.err()
}

// openCached is for reading an ordered index through its leaves.
func (c *cursor) openCached(ts txn.Timestamp) {
	c.ts, c.cached, c.inLeaves, c.openErr, c.dead, c.hidden = ts, true, false, nil, 0, 0
}

func (c *cursor) openPebble() bool {
	if c.inLeaves = false; c.it == nil {
		c.it, c.openErr = c.index.set.db.Pebble.NewIter(&pebble.IterOptions{UseL6Filters: true})
	}
	return c.openErr == nil
}

func (c *cursor) isOpen() bool { return c.ts != 0 }

func (c *cursor) close() {
	if c.ts = 0; c.it != nil {
		_ = c.it.Close() // it only repeats err
		c.it = nil
	}
}

func (c *cursor) err() error {
	if c.it == nil {
		return kv.ErrRead(c.openErr)
	}
	return kv.ErrRead(c.it.Error())
}

func (c *cursor) entry() []byte {
	if c.inLeaves {
		return c.leaves.Entry()
	}
	return c.it.Key()
}

// seek moves to the first entry of a range, or to the last. The bounds must stay as they are until the next seek.
func (c *cursor) seek(lower, upper []byte, reverse bool) bool {
	c.lower, c.upper, c.reverse = lower, upper, reverse
	return c.nextStretch()
}

// seekKey is seek for the entries of one key. Where there is no gap and no leaf, Bloom filters can answer it.
func (c *cursor) seekKey(key []byte) bool {
	c.start, c.end = c.index.appendEntry(c.start[:0], key, 0), c.index.appendEntry(c.end[:0], key, row.None)
	if from, to := c.index.gaps.first(c.start, c.end, c.ts); !bytes.Equal(from, c.start) || !bytes.Equal(to, c.end) {
		return c.seek(c.start, c.end, false)
	}
	c.lower, c.upper, c.reverse = nil, nil, false
	if c.cached {
		if c.seekLeaves(c.start, c.end) {
			return true
		} else if from, to := c.leaves.Rest(); !bytes.Equal(from, c.start) {
			return c.seekPebble(from, to)
		}
	}
	return c.openPebble() && c.index.set.db.SeekKey(c.it, c.start, c.end)
}

func (c *cursor) seekLeaves(from, to []byte) bool {
	c.inLeaves = true
	c.leaves.Seek(c.index.leaves, from, to, c.reverse)
	return c.leaves.Next()
}

func (c *cursor) seekPebble(from, to []byte) bool {
	if bytes.Compare(from, to) >= 0 || !c.openPebble() {
		return false
	}
	if c.it.SetBounds(from, to); c.reverse {
		return c.it.Last()
	}
	return c.it.First()
}

// step moves within a stretch. From a hole in the leaves on, it reads Pebble.
func (c *cursor) step() bool {
	switch {
	case c.inLeaves:
		return c.leaves.Next() || c.seekPebble(c.leaves.Rest())
	case c.reverse:
		return c.it.Prev()
	}
	return c.it.Next()
}

func (c *cursor) next() bool {
	if c.step() {
		return true
	} else if c.err() != nil || bytes.Compare(c.lower, c.upper) >= 0 {
		return false
	}
	c.dead += seekWaste
	return c.nextStretch()
}

func (c *cursor) nextStretch() bool {
	for ; ; c.dead += seekWaste {
		var from, to []byte
		if c.reverse {
			from, to = c.index.gaps.last(c.lower, c.upper, c.ts)
			c.upper = from
		} else {
			from, to = c.index.gaps.first(c.lower, c.upper, c.ts)
			c.lower = to
		}
		if bytes.Compare(from, to) >= 0 {
			return false
		} else if c.cached {
			if c.seekLeaves(from, to) {
				return true
			}
			from, to = c.leaves.Rest()
		}
		if c.seekPebble(from, to) {
			return true
		} else if c.err() != nil || bytes.Compare(c.lower, c.upper) >= 0 {
			return false
		}
	}
}

// takeWaste counts the steps since the last call that led to no row.
func (c *cursor) takeWaste() int {
	hidden := 0
	if c.it != nil {
		stats := c.it.Stats()
		hidden = stats.ForwardStepCount[pebble.InternalIterCall] + stats.ReverseStepCount[pebble.InternalIterCall] -
			stats.ForwardStepCount[pebble.InterfaceCall] - stats.ReverseStepCount[pebble.InterfaceCall]
	}
	waste := c.dead + hidden - c.hidden
	c.dead, c.hidden = 0, hidden
	return waste
}
