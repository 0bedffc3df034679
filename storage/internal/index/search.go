package index

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/sql/index/term"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// postings is the rows that a query finds, a page at a time.
type postings interface {
	// seek returns the first page from a given one that has any, or noPage, and its slots. They last until the next call. from never goes back.
	seek(from uint64) (uint64, *slots, error)
}

const noPage = math.MaxUint64

// search runs a query over an inverted index.
type search struct {
	ctx       context.Context
	index     *Index
	root      postings
	iterators []*pebble.Iterator
	page      uint64
	next      uint64 // the first page that is yet to be read
	// found is what is left of the page's slots, which are in buffer.
	found, buffer []int32
	// partial is set if it leaves out some of the terms that the query requires.
	partial bool
}

var (
	// maxRequired is how many of the terms that must all be there are looked up. The test of each row sees to the rest.
	maxRequired = threshold.Of(16, 2)
	// maxIterators bounds the terms that are read side by side. Further ones are read whole, in turn.
	maxIterators = threshold.Of(256, 3)
)

func (s *search) start(ctx context.Context, q term.Query) (err error) {
	s.close()
	s.ctx, s.next, s.found, s.partial = ctx, 0, nil, false
	s.root, err = s.open(q)
	return err
}

func (s *search) close() {
	for _, it := range s.iterators {
		_ = it.Close() // it only repeats the error of a seek
	}
	s.iterators, s.root = s.iterators[:0], nil
}

// nextRow returns row.None at the end.
func (s *search) nextRow() (row.ID, error) {
	for len(s.found) == 0 {
		if s.next == noPage {
			return row.None, nil
		}
		page, set, err := s.root.seek(s.next)
		if s.page, s.next = page, page; err != nil || page == noPage {
			return row.None, err
		}
		s.buffer = set.appendTo(s.buffer[:0])
		s.next, s.found = page+1, s.buffer
	}
	slot := s.found[0]
	s.found = s.found[1:]
	return row.At(s.page, slot), nil
}

func (s *search) openTerm(key []byte) (postings, error) {
	it, err := s.index.set.db.Pebble.NewIter(&pebble.IterOptions{
		LowerBound: s.index.appendEntry(nil, key, 0), UpperBound: s.index.appendEntry(nil, key, row.None),
	})
	if err != nil {
		return nil, kv.ErrRead(err)
	}
	s.iterators = append(s.iterators, it)
	return &termPostings{index: s.index, it: it, key: key}, nil
}

func (s *search) open(q term.Query) (_ postings, err error) {
	if key := q.Key(); key != nil && len(s.iterators) < maxIterators {
		return s.openTerm(key)
	} else if q.Args == nil {
		return s.gather([]term.Query{q})
	}
	node, args := &combined{ctx: s.ctx, least: q.Least}, q.Args
	if q.Least == len(args) && len(args) > maxRequired {
		node.least, args, s.partial = maxRequired, args[:maxRequired], true
	}
	// Runs of terms must be read whole anyway, and so must too many single ones.
	isGathered := func(arg term.Query) bool {
		return q.Least == 1 && arg.Args == nil && (arg.Key() == nil || len(args) > maxRequired)
	}
	var gathered []term.Query
	for _, arg := range args {
		var part postings
		if isGathered(arg) {
			gathered = append(gathered, arg)
			continue
		} else if part, err = s.open(arg); err != nil {
			return nil, err
		}
		node.parts = append(node.parts, part)
	}
	if gathered != nil {
		part, err := s.gather(gathered)
		if node.parts = append(node.parts, part); err != nil || len(node.parts) == 1 {
			return part, err
		}
	}
	return node, nil
}

// gatheredPostings has been read whole. That takes a bit for each slot of the pages that have any.
type gatheredPostings struct {
	pages []uint64
	sets  map[uint64]*slots
}

// gather reads the rows that any of some leaves finds.
func (s *search) gather(leaves []term.Query) (postings, error) {
	runs := make([]pebble.KeyRange, len(leaves))
	for i, leaf := range leaves {
		lower, upper := leaf.Bounds()
		runs[i] = pebble.KeyRange{Start: s.index.appendKey(nil, lower), End: s.index.appendKey(nil, upper)}
	}
	slices.SortFunc(runs, func(a, b pebble.KeyRange) int { return bytes.Compare(a.Start, b.Start) })
	end := slices.MaxFunc(runs, func(a, b pebble.KeyRange) int { return bytes.Compare(a.End, b.End) }).End
	g := &gatheredPostings{sets: map[uint64]*slots{}}
	if bytes.Compare(runs[0].Start, end) >= 0 {
		return g, nil
	}
	it, err := s.index.set.db.Pebble.NewIter(&pebble.IterOptions{LowerBound: runs[0].Start, UpperBound: end})
	if err != nil {
		return nil, kv.ErrRead(err)
	}
	// One seek often passes several runs that have nothing.
	valid := it.First()
	for _, run := range runs {
		if valid && bytes.Compare(it.Key(), run.Start) < 0 {
			valid = it.SeekGE(run.Start)
		}
		for ; valid && bytes.Compare(it.Key(), run.End) < 0; valid = it.Next() && s.ctx.Err() == nil {
			g.add(idOfListed(it.Key()), it.Value())
		}
	}
	g.pages = slices.Sorted(maps.Keys(g.sets))
	return g, cmp.Or(kv.ErrRead(it.Close()), context.Cause(s.ctx))
}

func (g *gatheredPostings) add(id row.ID, value []byte) {
	if !isWide(id) {
		g.setOf(id.Page()).addEntry(id, value)
		return
	}
	for w := widePack(value); !w.empty(); w = w[2:] {
		posting := w.first(id.Page())
		g.setOf(posting.Page()).add(posting.Slot())
	}
}

func (g *gatheredPostings) setOf(page uint64) *slots {
	set := g.sets[page]
	if set == nil {
		set = &slots{}
		g.sets[page] = set
	}
	return set
}

func (g *gatheredPostings) seek(from uint64) (uint64, *slots, error) {
	i, _ := slices.BinarySearch(g.pages, from)
	if i == len(g.pages) {
		return noPage, nil, nil
	}
	return g.pages[i], g.sets[g.pages[i]], nil
}

// combined is the rows that at least some of its parts have.
type combined struct {
	ctx   context.Context
	parts []postings
	least int
	// page and set are the last answer.
	started bool
	page    uint64
	set     slots
	pages   []uint64
}

func (c *combined) seek(from uint64) (_ uint64, _ *slots, err error) {
	for !c.started || c.page < from {
		if c.least == len(c.parts) {
			c.page, err = c.intersect(from)
		} else {
			c.page, err = c.count(from)
		}
		if err != nil || c.ctx.Err() != nil {
			return noPage, nil, cmp.Or(err, context.Cause(c.ctx))
		} else if c.started = true; c.page != noPage && c.set.empty() {
			from = c.page + 1
		}
	}
	return c.page, &c.set, nil
}

// intersect finds the rows of a page that every part has. If there are none, it returns the last page that it can rule out.
func (c *combined) intersect(from uint64) (uint64, error) {
	c.set.clear()
	var found *slots
	for i, part := range c.parts {
		page, set, err := part.seek(from)
		switch {
		case err != nil || page == noPage:
			return noPage, err
		case i == 0 && len(c.parts) > 1:
			from, found = page, set
			continue
		case i == 0:
			from = page
			c.set.setCommon(set, set)
		case page > from:
			c.set.clear()
		default:
			c.set.setCommon(found, set)
			found = &c.set
		}
		if c.set.empty() { // the part that ruled it out is likely the rarer, and goes first from now on
			c.parts[0], c.parts[i] = c.parts[i], c.parts[0]
			return max(from+1, page) - 1, nil
		}
	}
	return from, nil
}

// count finds the first page that enough parts may have, and the rows there that they do.
func (c *combined) count(from uint64) (uint64, error) {
	c.pages = c.pages[:0]
	c.set.clear()
	for _, part := range c.parts {
		page, _, err := part.seek(from)
		if c.pages = append(c.pages, page); err != nil {
			return noPage, err
		}
	}
	slices.Sort(c.pages)
	first := c.pages[c.least-1]
	var counts [row.MaxSlots]int32
	var list []int32
	for i := 0; i < len(c.parts) && first != noPage; i++ {
		page, set, err := c.parts[i].seek(first)
		if err != nil {
			return noPage, err
		} else if page != first {
			continue
		}
		list = set.appendTo(list[:0])
		for _, slot := range list {
			if counts[slot]++; int(counts[slot]) == c.least {
				c.set.add(slot)
			}
		}
	}
	return first, nil
}
