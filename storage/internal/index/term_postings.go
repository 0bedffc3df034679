package index

import (
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/storage/internal/row"
)

// termPostings reads those of one term as they are asked for.
type termPostings struct {
	index      *Index
	it         *pebble.Iterator
	key, entry []byte
	// at is the id in the iterator's entry. Its page is endPage at the end.
	at row.ID
	// wides has what is left of the wide packs of an extent, which are copied to buffer.
	extent uint64
	wides  []widePack
	buffer []byte

	started bool
	page    uint64
	set     slots
}

var endPage = row.None.Page()

func (p *termPostings) seek(from uint64) (uint64, *slots, error) {
	if p.started && p.page >= from {
		return p.page, &p.set, nil
	}
	for {
		if !p.started || extentOf(from) != p.extent {
			p.enter(extentOf(from))
		}
		p.advance(from)
		if p.page = p.skipWides(from); p.page != noPage || !isWide(p.at) {
			break
		}
		from = p.at.Page() // the start of a later extent
	}
	if p.page = min(p.page, p.at.Page()); p.page == endPage {
		p.page = noPage
	} else {
		p.readPage()
	}
	if p.at == row.None {
		return p.page, &p.set, kv.ErrRead(p.it.Error())
	}
	return p.page, &p.set, nil
}

func (p *termPostings) moved(valid bool) {
	if p.at = row.None; valid {
		p.at = idOfListed(p.it.Key())
	}
}

// advance moves the iterator to the first entry of a page, unless it is there or past it.
func (p *termPostings) advance(page uint64) {
	const nearSteps = 4 // that cost less than a seek
	for steps := 0; p.started && steps < nearSteps && p.at.Page() < page; steps++ {
		p.moved(p.it.Next())
	}
	if !p.started || p.at.Page() < page {
		p.entry = p.index.appendEntry(p.entry[:0], p.key, row.At(page, 0))
		p.moved(p.it.SeekGE(p.entry))
	}
	p.started = true
}

func (p *termPostings) enter(extent uint64) {
	p.advance(extent)
	p.extent, p.wides, p.buffer = extent, p.wides[:0], p.buffer[:0]
	for ; isWide(p.at) && p.at.Page() == extent; p.moved(p.it.Next()) {
		start := len(p.buffer)
		p.buffer = append(p.buffer, p.it.Value()...)
		p.wides = append(p.wides, slices.Clip(p.buffer[start:]))
	}
}

// skipWides drops their rows before a page, and returns the first page that they still have.
func (p *termPostings) skipWides(from uint64) uint64 {
	page := uint64(noPage)
	for i, w := range p.wides {
		for !w.empty() && w.first(p.extent).Page() < from {
			w = w[2:]
		}
		if p.wides[i] = w; !w.empty() {
			page = min(page, w.first(p.extent).Page())
		}
	}
	return page
}

func (p *termPostings) readPage() {
	p.set.clear()
	for i, w := range p.wides {
		for ; !w.empty() && w.first(p.extent).Page() == p.page; w = w[2:] {
			p.set.add(w.first(p.extent).Slot())
		}
		p.wides[i] = w
	}
	for ; p.at.Page() == p.page; p.moved(p.it.Next()) {
		p.set.addEntry(p.at, p.it.Value())
	}
}
