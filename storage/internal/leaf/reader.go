package leaf

import "bytes"

// Reader steps through a range, by copying its part of one leaf at a time. It serves one goroutine.
type Reader struct {
	tree    *Tree
	reverse bool
	// What has yet to be copied is from lower up to upper.
	lower, upper []byte
	copied       entries
	at           int
	touched      uint32
}

// Seek starts on a range of a tree, before its first entry or after its last. The bounds must stay as they are until the next Seek.
func (r *Reader) Seek(tree *Tree, lower, upper []byte, reverse bool) {
	r.tree, r.lower, r.upper, r.reverse, r.at = tree, lower, upper, reverse, 0
	r.copied.reset()
}

// Next moves to the next entry. It returns false at the end of the range, or at a hole that is not to be loaded.
func (r *Reader) Next() bool {
	for r.at++; r.at >= r.copied.len(); r.at = 0 {
		if bytes.Compare(r.lower, r.upper) >= 0 {
			return false
		} else if r.copyLeaf() {
			continue
		} else if !r.tree.cache.admits() {
			return false
		}
		if r.tree.load(r.position(), r.reverse); !r.copyLeaf() {
			return false
		}
	}
	return true
}

// Entry is valid until the reader moves.
func (r *Reader) Entry() []byte {
	if r.reverse {
		return r.copied.at(r.copied.len() - 1 - r.at)
	}
	return r.copied.at(r.at)
}

// Rest returns the range that is left for Pebble, once Next has returned false. It may be empty.
func (r *Reader) Rest() (lower, upper []byte) { return r.lower, r.upper }

func (r *Reader) position() []byte {
	if r.reverse {
		return r.upper
	}
	return r.lower
}

// copyLeaf reports false if the next leaf is not cached.
func (r *Reader) copyLeaf() bool {
	t := r.tree
	t.mu.RLock()
	defer t.mu.RUnlock()
	l := t.find(r.position(), r.reverse)
	if l == nil {
		return false
	} else if !l.referenced.Load() { // a needless store would bounce the line between readers
		l.referenced.Store(true)
	}
	r.touched = l.prefetch()
	from := l.search(r.lower, 0, l.len())
	r.copied.copyFrom(&l.entries, from, l.searchAfter(r.upper, from))
	if r.reverse {
		r.upper = l.lower
	} else {
		r.lower = l.upper
	}
	return true
}
