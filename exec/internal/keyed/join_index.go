package keyed

import (
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// JoinIndex finds the first of a join's right rows that has a key. It is built once all of them are known, and so can
// choose its form: one integer key that is dense enough needs only its filter, and several that fit are packed in a word.
type JoinIndex struct {
	types []types.Type
	// Filters has one for each key. Those of keys that are not integers are never ready.
	Filters []Filter
	// spare is the memory, in bits, that a filter may take to be exact.
	spare uint64

	// ranked is the key whose filter numbers the keys, or -1. If there are others, it is unique, and rows are checked against them.
	ranked int
	others []*vector.Vector
	packed bool
	// first has the first row of each key, by its number. It is nil if the table has that row in place of the number.
	first []int32
	table *Table
}

// NewJoinIndex lets the filters take more memory if they will narrow a scan, which repays it.
func NewJoinIndex(keyTypes []types.Type, narrowsScans bool) JoinIndex {
	x := JoinIndex{types: keyTypes, Filters: make([]Filter, len(keyTypes)), spare: spareBits}
	if narrowsScans {
		x.spare = spareScanBits
	}
	return x
}

// JoinProbe is one goroutine's means of searching a JoinIndex.
type JoinProbe struct {
	General, packed *Probe
	word            []*vector.Vector
	live            []int32
	others          []*vector.Vector
	// resting counts the batches for which the filters are left out.
	resting int
}

var oneWord = []types.Type{types.Int8}

func NewJoinProbe(keyTypes []types.Type) *JoinProbe {
	return &JoinProbe{General: NewProbe(keyTypes), packed: NewProbe(oneWord), word: []*vector.Vector{vector.New(vector.Int)}}
}

// Chains links the rows that have equal keys, in their order.
type Chains struct {
	// Next has, for each row, the next with its key, or Absent.
	Next []int32
	// Unique is set if no chain has two rows.
	Unique bool
}

// Workers runs tasks, perhaps at the same time.
type Workers interface {
	Parallel(tasks int, do func(task int) error) error
}

// Build takes a column for each key. A row with a NULL is in no chain. A large index is built by so many tasks.
func (x *JoinIndex) Build(keys []*vector.Vector, workers Workers, tasks int) (Chains, error) {
	var scratch []int32
	next := slices.Repeat([]int32{Absent}, keys[0].Len())
	rows := eval.NonNull(&scratch, keys, vector.Sequence(make([]int32, 0, len(next)), 0, int32(len(next))))
	width := 0
	for c, key := range keys {
		if key.Kind != vector.Int {
			width += 64
			continue
		}
		x.Filters[c].fill(key.Words, rows, x.spare)
		width += bits.Len64(x.Filters[c].span())
	}
	x.ranked, x.packed, x.first = x.rankedKey(len(rows)), len(keys) > 1 && width < 64, nil
	if x.ranked >= 0 {
		return x.link(next, x.numberByRank(keys, rows, next)), nil
	}
	if x.table = NewTable(x.types); x.packed {
		x.table = NewTable(oneWord)
	}
	if !x.table.oneWord || len(rows) < manyRows || width <= bits.Len64(uint64(maxDirect)) {
		return x.link(next, x.numberInTable(keys, rows, next)), nil
	}
	words := keys[0].Words
	if x.packed {
		words = make([]int64, len(next))
		x.pack(words, keys, rows)
	}
	x.table.words.reserve(x.mostKeys(len(rows)))
	err := x.table.words.chain(words, rows, next, workers, tasks)
	return Chains{next, int(x.table.Len()) == len(rows)}, err
}

// manyRows repay a table that is made at its full size, by workers.
var manyRows = threshold.Of(1<<14, 4)

// numberByRank sets the ids of some rows to the numbers of their keys, and returns how many keys there are.
func (x *JoinIndex) numberByRank(keys []*vector.Vector, rows, ids []int32) int32 {
	x.others = slices.Delete(slices.Clone(keys), x.ranked, x.ranked+1)
	filter, words := &x.Filters[x.ranked], keys[x.ranked].Words
	count := filter.number()
	for _, i := range rows {
		ids[i] = filter.rank(words[i])
	}
	return count
}

// numberInTable does the same for any keys.
func (x *JoinIndex) numberInTable(keys []*vector.Vector, rows, ids []int32) int32 {
	if !x.table.oneWord {
		x.table.reserve(len(rows))
	}
	p, some := NewJoinProbe(x.types), vector.NewBatch(types.Kinds(x.types)).Cols
	for chunk := range slices.Chunk(rows, vector.MaxRows) {
		for c, key := range some {
			key.Gather(keys[c], chunk)
		}
		for k, id := range x.search(p, some, vector.All(len(chunk)), true) {
			ids[chunk[k]] = id
		}
	}
	return x.table.Len()
}

// link turns the number of each row's key into the next row with that key. Linking from the end keeps the rows in order.
func (x *JoinIndex) link(ids []int32, keys int32) Chains {
	first, unique := slices.Repeat([]int32{Absent}, int(keys)), true
	for row, key := range slices.Backward(ids) {
		if key != Absent {
			unique = unique && first[key] == Absent
			ids[row], first[key] = first[key], int32(row)
		}
	}
	if x.ranked >= 0 || int(keys) < len(ids) { // or else each key's number is its row
		x.first = first
	}
	return Chains{ids, unique}
}

// mostKeys bounds the distinct keys of so many rows, but for the few that share a bit of a hashed filter.
func (x *JoinIndex) mostKeys(rows int) int {
	keys := 1
	for c := range x.Filters {
		keys = min(keys*x.Filters[c].count(), rows)
	}
	return keys
}

// rankedKey returns a key that has an exact filter and alone tells the keys of so many rows apart, or -1.
func (x *JoinIndex) rankedKey(rows int) int {
	if len(x.Filters) > 1 && !verbatim(x.types) {
		return -1
	}
	return slices.IndexFunc(x.Filters, func(f Filter) bool { return f.exact && (len(x.Filters) == 1 || f.count() == rows) })
}

// search looks in the table for keys that are not NULL, and returns each row's number.
func (x *JoinIndex) search(p *JoinProbe, keys []*vector.Vector, rows []int32, add bool) []int32 {
	if !x.packed {
		p.General.search(x.table, keys, rows, add)
		return p.General.IDs
	}
	p.word[0].Reset(vector.Extent(rows))
	x.pack(p.word[0].Words, keys, rows)
	p.packed.search(x.table, p.word, rows, add)
	return p.packed.IDs
}

// pack gives each key as many bits of a word as its range needs.
func (x *JoinIndex) pack(words []int64, keys []*vector.Vector, rows []int32) {
	for _, i := range rows {
		words[i] = 0
	}
	for c, key := range keys {
		least, span := x.Filters[c].Least, x.Filters[c].span()
		width := uint(bits.Len64(span)) & 63
		for _, i := range rows {
			// A word out of range makes the result negative, as no key is.
			offset := uint64(key.Words[i] - least)
			words[i] = words[i]<<width | int64(offset) | (words[i]|-vector.BoolWord(offset > span))>>63
		}
	}
}

// Find returns those of some rows whose key is known, and sets heads[i] to the first right row with that key.
func (x *JoinIndex) Find(p *JoinProbe, keys []*vector.Vector, rows, heads []int32) []int32 {
	p.live = slices.Grow(p.live[:0], len(rows))
	rows = eval.NonNull(&p.live, keys, rows)
	if p.resting--; p.resting < 0 || x.ranked >= 0 {
		rows = x.narrow(p, keys, rows)
	}
	if x.ranked >= 0 {
		filter, words := &x.Filters[x.ranked], keys[x.ranked].Words
		for _, i := range rows {
			heads[i] = x.first[filter.rank(words[i])]
		}
		if len(x.others) == 0 {
			return rows
		}
		p.others = slices.Delete(append(p.others[:0], keys...), x.ranked, x.ranked+1)
		return vector.Without(p.live[:0], rows, p.General.mismatches(p.others, x.others, heads, rows))
	}
	found, ids, n := p.live[:len(rows)], x.search(p, keys, rows, false), 0
	for _, i := range rows {
		found[n], heads[i] = i, ids[i]
		n += int(vector.BoolWord(ids[i] != Absent))
	}
	for k := 0; k < n && x.first != nil; k++ {
		heads[found[k]] = x.first[ids[found[k]]]
	}
	return found[:n]
}

// narrow applies the filters. If nearly all rows pass, as when a scan has applied them already, the probe rests from them.
func (x *JoinIndex) narrow(p *JoinProbe, keys []*vector.Vector, rows []int32) []int32 {
	const rest = 32
	all := len(rows)
	for c, key := range keys {
		if x.Filters[c].Ready {
			rows = x.Filters[c].Narrow(p.live, key.Words, rows)
		}
	}
	if p.resting = 0; len(rows) > all*3/4 {
		p.resting = rest
	}
	return rows
}

func (x *JoinIndex) Clear() {
	clear(x.Filters)
	x.table, x.others, x.first = nil, nil, nil
}

// However few its keys, a filter may take so many bits to be exact: more if it also narrows scans.
var spareBits, spareScanBits = threshold.Of[uint64](1<<12, 4), threshold.Of[uint64](1<<23, 8)
