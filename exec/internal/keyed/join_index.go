package keyed

import (
	"math/bits"
	"slices"

	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// JoinIndex numbers the distinct keys of a join's right rows. It is built once all of them are known, and so can
// choose its form: one integer key that is dense enough needs only its filter, and several that fit are packed in a word.
type JoinIndex struct {
	types []types.Type
	// Filters has one for each key. Those of keys that are not integers are never ready.
	Filters []Filter
	// spare is the memory, in bits, that a filter may take to be exact.
	spare uint64

	ranked, packed bool
	table          *Table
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
}

var oneWord = []types.Type{types.Int8}

func NewJoinProbe(keyTypes []types.Type) *JoinProbe {
	return &JoinProbe{General: NewProbe(keyTypes), packed: NewProbe(oneWord), word: []*vector.Vector{vector.New(vector.Int)}}
}

// Build takes a column for each key, and sets ids[i] for each row i to the number of its key, unless it has a NULL.
func (x *JoinIndex) Build(keys []*vector.Vector, ids []int32) (count int32) {
	var scratch []int32
	rows := eval.NonNull(&scratch, keys, vector.Sequence(make([]int32, 0, len(ids)), 0, int32(len(ids))))
	width := 0
	for c, key := range keys {
		if key.Kind != vector.Int {
			width += 64
			continue
		}
		x.Filters[c].fill(key.Words, rows, x.spare)
		width += bits.Len64(x.Filters[c].span())
	}
	x.ranked, x.packed = len(keys) == 1 && x.Filters[0].exact, width < 64
	if x.ranked {
		count = x.Filters[0].number()
		for _, i := range rows {
			ids[i] = x.Filters[0].rank(keys[0].Words[i])
		}
		return count
	}
	p := NewJoinProbe(x.types)
	x.table = NewTable(x.types)
	if x.packed {
		x.table = NewTable(oneWord)
	}
	if !x.table.oneWord {
		x.table.reserve(len(rows))
	}
	some := vector.NewBatch(types.Kinds(x.types)).Cols
	for chunk := range slices.Chunk(rows, vector.MaxRows) {
		for c, key := range some {
			key.Gather(keys[c], chunk)
		}
		for k, id := range x.search(p, some, vector.All(len(chunk)), true) {
			ids[chunk[k]] = id
		}
	}
	return x.table.count
}

// search looks in the table for keys that have passed the filters, and returns each row's number.
func (x *JoinIndex) search(p *JoinProbe, keys []*vector.Vector, rows []int32, add bool) []int32 {
	if !x.packed {
		p.General.search(x.table, keys, rows, add)
		return p.General.IDs
	}
	p.word[0].Reset(vector.Extent(rows))
	words := p.word[0].Words
	for _, i := range rows {
		words[i] = 0
	}
	for c, key := range keys {
		least, span := x.Filters[c].Least, x.Filters[c].span()
		width := uint(bits.Len64(span)) & 63
		for _, i := range rows {
			// A word out of range, which only an inexact filter passes, makes the result negative, as no key is.
			offset := uint64(key.Words[i] - least)
			words[i] = words[i]<<width | int64(offset) | (words[i]|-vector.BoolWord(offset > span))>>63
		}
	}
	p.packed.search(x.table, p.word, rows, add)
	return p.packed.IDs
}

// Find returns those of some rows whose key is known, and sets heads[i] to first[its number] for each.
func (x *JoinIndex) Find(p *JoinProbe, keys []*vector.Vector, rows, first, heads []int32) []int32 {
	p.live = slices.Grow(p.live[:0], len(rows))
	rows = eval.NonNull(&p.live, keys, rows)
	for c, key := range keys {
		if x.Filters[c].Ready {
			rows = x.Filters[c].Narrow(p.live, key.Words, rows)
		}
	}
	if x.ranked {
		filter, words := &x.Filters[0], keys[0].Words
		for _, i := range rows {
			heads[i] = first[filter.rank(words[i])]
		}
		return rows
	}
	found, ids := p.live[:0], x.search(p, keys, rows, false)
	for _, i := range rows {
		if ids[i] != Absent {
			found, heads[i] = append(found, i), first[ids[i]]
		}
	}
	return found
}

func (x *JoinIndex) Clear() {
	clear(x.Filters)
	x.table = nil
}

// However few its keys, a filter may take so many bits to be exact: more if it also narrows scans.
var spareBits, spareScanBits = threshold.Of[uint64](1<<12, 4), threshold.Of[uint64](1<<23, 8)
