package index

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
	"github.com/tributarydb/tributary/txn"
)

// cursor steps through the entries of a range, and seeks past its gaps. It counts the steps that were wasted.
type cursor struct {
	index *Index
	it    *pebble.Iterator
	ts    txn.Timestamp // of the reader

	// The iterator covers one stretch between gaps. What is left of the range is from lower up to upper.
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

func (c *cursor) open(ts txn.Timestamp) (err error) {
	c.ts, c.dead, c.hidden = ts, 0, 0
	c.it, err = c.index.set.db.Pebble.NewIter(&pebble.IterOptions{UseL6Filters: true})
	return kv.ErrRead(err)
}

func (c *cursor) close() {
	if c.it != nil {
		_ = c.it.Close() // it only repeats err
		c.it = nil
	}
}

func (c *cursor) err() error { return kv.ErrRead(c.it.Error()) }

func (c *cursor) entry() []byte { return c.it.Key() }

// seek moves to the first entry of a range, or to the last. The bounds must stay as they are until the next seek.
func (c *cursor) seek(lower, upper []byte, reverse bool) bool {
	c.lower, c.upper, c.reverse = lower, upper, reverse
	return c.nextStretch()
}

// seekKey is seek for the entries of one key. Where there is no gap, Bloom filters can answer it.
func (c *cursor) seekKey(key []byte) bool {
	c.start, c.end = c.index.appendEntry(c.start[:0], key, 0), c.index.appendEntry(c.end[:0], key, row.None)
	if from, to := c.index.gaps.first(c.start, c.end, c.ts); !bytes.Equal(from, c.start) || !bytes.Equal(to, c.end) {
		return c.seek(c.start, c.end, false)
	}
	c.lower, c.upper, c.reverse = nil, nil, false
	return c.index.set.db.SeekKey(c.it, c.start, c.end)
}

func (c *cursor) next() bool {
	if c.reverse && c.it.Prev() || !c.reverse && c.it.Next() {
		return true
	} else if c.it.Error() != nil || bytes.Compare(c.lower, c.upper) >= 0 {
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
		}
		c.it.SetBounds(from, to)
		if c.reverse && c.it.Last() || !c.reverse && c.it.First() {
			return true
		} else if c.it.Error() != nil || bytes.Compare(c.lower, c.upper) >= 0 {
			return false
		}
	}
}

// takeWaste counts the steps since the last call that led to no row.
func (c *cursor) takeWaste() int {
	stats := c.it.Stats()
	hidden := stats.ForwardStepCount[pebble.InternalIterCall] + stats.ReverseStepCount[pebble.InternalIterCall] -
		stats.ForwardStepCount[pebble.InterfaceCall] - stats.ReverseStepCount[pebble.InterfaceCall]
	waste := c.dead + hidden - c.hidden
	c.dead, c.hidden = 0, hidden
	return waste
}
