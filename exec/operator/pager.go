package operator

import (
	"cmp"
	"math"
	"sort"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// Pager is the memory and the file that some PagedColumns share. Once they outgrow work_mem, they go to the file in pages.
//
// Columns are read a value at a time, so their methods return no error. The first failure is kept for Err,
// and until that is called a page that could not be read has only NULLs.
type Pager struct {
	file     SpillFile
	held     Holding
	spilling bool
	failure  error
}

// Pager returns an empty one for a node.
func (b Builder) Pager(node plan.Node) *Pager {
	return &Pager{file: b.SpillFile(node), held: b.Holding()}
}

// NewPager returns an empty one that belongs to no run.
func NewPager(host Host, values *settings.Values) *Pager {
	return &Pager{file: SpillFile{run: looseRun(host, values)}, held: host.Memory().Holding()}
}

// Err returns the first failure since the last Close.
func (p *Pager) Err() error { return p.failure }

// Size is the memory that the columns hold.
func (p *Pager) Size() int64 { return p.held.Size }

// Spilling reports whether they have outgrown it.
func (p *Pager) Spilling() bool { return p.spilling }

// Spill has the columns go to the file from now on, however small they are.
func (p *Pager) Spill() { p.spilling = true }

// Close deletes the file. Columns that are to be used again must have been cleared.
func (p *Pager) Close() {
	p.file.Close()
	p.held.Release()
	p.spilling, p.failure = false, nil
}

func (p *Pager) note(err error) {
	if p.failure == nil {
		p.failure = err
	}
}

// Column returns an empty column.
func (p *Pager) Column(kind vector.Kind) *PagedColumn {
	return &PagedColumn{pager: p, tail: vector.Vector{Kind: kind}}
}

// PagedColumn is a list of values that grows at its end and is read anywhere. It keeps the pages that were
// last read, so several readers can each move along it. What is read from it stays valid until Clear.
type PagedColumn struct {
	pager *Pager
	pages []columnPage
	// tail has the rows after the pages, which are numbered from paged.
	tail  vector.Vector
	paged int32
	// cache has the most recently used page first.
	cache []cachedPage
	size  int64
	// pagedNulls is set if a page has a NULL.
	pagedNulls bool
}

type columnPage struct {
	first int32
	block spillBlock
}

type cachedPage struct {
	first  int32
	values *vector.Vector
}

var (
	pageRows    = threshold.Of[int32](1024, 3)
	pageBytes   = threshold.Of[int64](32<<10, 64)
	cachedPages = threshold.Of(8, 2)
)

// Len is the number of rows.
func (c *PagedColumn) Len() int32 { return c.paged + int32(c.tail.Len()) }

// HasNulls reports whether any row may be NULL.
func (c *PagedColumn) HasNulls() bool { return c.pagedNulls || c.tail.HasNulls() }

// Kind is that of the values.
func (c *PagedColumn) Kind() vector.Kind { return c.tail.Kind }

// Append adds a copy of a value.
func (c *PagedColumn) Append(v vector.Value) {
	if c.admit(1, 8+int64(len(v.Bytes))) {
		c.tail.Append(v)
		c.spillIfFull()
	}
}

// AppendRows adds copies of some rows.
func (c *PagedColumn) AppendRows(src *vector.Vector, rows []int32) {
	if c.admit(len(rows), vector.SharedSizeOf([]*vector.Vector{src}, rows)) {
		c.tail.AppendShared(src, rows)
		c.spillIfFull()
	}
}

func (c *PagedColumn) admit(rows int, bytes int64) bool {
	if int(c.Len())+rows >= math.MaxInt32-vector.MaxRows {
		c.pager.note(pgerr.New(pgerr.ProgramLimitExceeded, "cannot keep more than %d rows together", c.Len()))
	}
	c.charge(bytes)
	return c.pager.failure == nil
}

func (c *PagedColumn) charge(bytes int64) {
	c.size += bytes
	c.pager.note(c.pager.held.Add(bytes))
}

func (c *PagedColumn) spillIfFull() {
	p, rows := c.pager, int32(c.tail.Len())
	if rows < pageRows && int64(c.tail.Size()) < pageBytes {
		return
	}
	if p.spilling = p.spilling || p.held.Outgrows(p.held.Size, p.file.run.WorkMem()); !p.spilling {
		return
	}
	page, tail := vector.NewBatch([]vector.Kind{c.Kind()}), []*vector.Vector{&c.tail}
	var numbers []int32
	for from := int32(0); from < rows && p.failure == nil; from += int32(len(numbers)) {
		numbers = vector.Sequence(numbers, from, min(from+pageRows, rows))
		// The first value is not counted, so that the rows which share a long one stay together.
		for room := pageBytes + vector.SizeOf(tail, numbers[:1]); vector.SharedSizeOf(tail, numbers) > room; {
			numbers = numbers[:len(numbers)/2]
		}
		page.Reset(0)
		page.AppendShared(tail, numbers)
		block, err := p.file.write(page)
		c.pages = append(c.pages, columnPage{c.paged + from, block})
		p.note(err)
	}
	if p.failure == nil {
		c.paged, c.pagedNulls, c.tail = c.paged+rows, c.HasNulls(), vector.Vector{Kind: c.Kind()}
		c.recount()
	}
}

func (c *PagedColumn) recount() {
	const entryBytes = 40
	size := int64(c.tail.Size()) + entryBytes*int64(len(c.pages))
	for _, page := range c.cache {
		size += int64(page.values.Size())
	}
	c.charge(size - c.size)
}

// Value returns one row.
func (c *PagedColumn) Value(row int32) vector.Value {
	page, first := c.Page(row)
	return page.Value(row - first)
}

// Word returns one row of a column of integers that has no NULL.
func (c *PagedColumn) Word(row int32) int64 {
	page, first := c.Page(row)
	return page.Words[row-first]
}

// Page returns the values around a row, and the number of the first of them.
func (c *PagedColumn) Page(row int32) (values *vector.Vector, first int32) {
	if row >= c.paged {
		return &c.tail, c.paged
	}
	return c.fetch(row)
}

func (c *PagedColumn) fetch(row int32) (values *vector.Vector, first int32) {
	for i, page := range c.cache {
		if row >= page.first && int(row-page.first) < page.values.Len() {
			copy(c.cache[1:], c.cache[:i])
			c.cache[0] = page
			return page.values, page.first
		}
	}
	page := c.pages[sort.Search(len(c.pages), func(i int) bool { return c.pages[i].first > row })-1]
	b := vector.NewBatch([]vector.Kind{c.Kind()})
	if err := cmp.Or(c.pager.failure, c.pager.file.read(page.block, b)); err != nil {
		c.pager.note(err)
		b.Cols[0].Fill(vector.Null, page.block.rows)
	}
	kept := min(len(c.cache), cachedPages-1)
	if page.block.size > int64(cachedPages)*pageBytes { // pages of one long value
		kept = min(kept, 1)
	}
	c.cache = append([]cachedPage{{page.first, b.Cols[0]}}, c.cache[:kept]...)
	c.recount()
	return b.Cols[0], page.first
}

// keptTailBytes is how much memory a column may keep for its next rows.
var keptTailBytes = threshold.Of(64<<10, 16)

// Clear drops the rows. Their place in the file is given back when the pager is closed.
func (c *PagedColumn) Clear() {
	if 8*cap(c.tail.Words)+cap(c.tail.Heap) > keptTailBytes {
		c.tail = vector.Vector{Kind: c.Kind()}
	}
	c.Empty()
}

// Empty is Clear, except that it keeps the memory of the rows for the next. The pager no longer counts that.
func (c *PagedColumn) Empty() {
	c.tail.Reset(0)
	c.pages, c.cache, c.paged, c.pagedNulls = nil, nil, 0, false
	c.recount()
}
