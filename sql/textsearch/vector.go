package textsearch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"sort"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// The limits, which are PostgreSQL's.
const (
	MaxLexemeBytes = 2046
	// MaxPlace stands for all later places too.
	MaxPlace = 1<<placeBits - 1
	// MaxBytes bounds the lexemes and positions of one value.
	MaxBytes     = 1<<20 - 1
	maxPositions = 256
	placeBits    = 14
)

// Weight is 0 for D, up to 3 for A.
type Weight uint8

// ParseWeight reads a weight's letter, in either case.
func ParseWeight(letter byte) (Weight, bool) {
	w := 'd' - letter
	if letter < 'a' {
		w = 'D' - letter
	}
	return Weight(w), w < 4
}

// Letter is the weight's name.
func (w Weight) Letter() byte { return 'D' - byte(w) }

// Weights is a set of them, with bit w for the weight w.
type Weights uint8

// Has reports whether w is a member.
func (set Weights) Has(w Weight) bool { return set>>w&1 != 0 }

// admits takes the empty set to mean any weight.
func (set Weights) admits(w Weight) bool { return set == 0 || set.Has(w) }

// Position is the place of a word in its document, counted from 1, with its weight.
type Position uint16

// At returns a position, at MaxPlace at most.
func At(place int, w Weight) Position { return Position(min(place, MaxPlace)) | Position(w)<<placeBits }

// Place leaves out the weight.
func (p Position) Place() int { return int(p & MaxPlace) }

// Weight leaves out the place.
func (p Position) Weight() Weight { return Weight(p >> placeBits) }

// Entry is a lexeme and its positions, of which it may have none.
type Entry struct {
	Lexeme    []byte
	Positions []Position
}

// Vector is a tsvector: the number of entries, where each ends, and then the entries in the order of their lexemes.
// An entry is its lexeme's length, the lexeme, and its positions in order. Counts and ends take 4 bytes, and the rest 2.
type Vector []byte

var order = binary.LittleEndian

// Len is the number of lexemes.
func (v Vector) Len() int { return int(order.Uint32(v)) }

// packedPositions are an entry's positions as they lie in its Vector.
type packedPositions []byte

func (p packedPositions) len() int          { return len(p) / 2 }
func (p packedPositions) at(i int) Position { return Position(order.Uint16(p[2*i:])) }

func (v Vector) at(i int) (lexeme []byte, positions packedPositions) {
	start := 4 + 4*v.Len()
	if i > 0 {
		start = int(order.Uint32(v[4*i:]))
	}
	entry := v[start:order.Uint32(v[4+4*i:])]
	end := 2 + int(order.Uint16(entry))
	return entry[2:end:end], packedPositions(entry[end:])
}

// Lexemes yields them in order. They share the vector's memory.
func (v Vector) Lexemes() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := range v.Len() {
			if lexeme, _ := v.at(i); !yield(lexeme) {
				return
			}
		}
	}
}

// Entries lists them in order. The positions are copies.
func (v Vector) Entries() []Entry {
	entries, all := make([]Entry, v.Len()), make([]Position, 0, len(v)/2)
	for i := range entries {
		lexeme, positions := v.at(i)
		start := len(all)
		for k := range positions.len() {
			all = append(all, positions.at(k))
		}
		entries[i] = Entry{lexeme, slices.Clip(all[start:])}
	}
	return entries
}

// matching yields the number and the positions of each entry that an operand names.
func (v Vector) matching(operand *Query) iter.Seq2[int, packedPositions] {
	return func(yield func(int, packedPositions) bool) {
		i := sort.Search(v.Len(), func(i int) bool {
			lexeme, _ := v.at(i)
			return bytes.Compare(lexeme, operand.Lexeme) >= 0
		})
		for ; i < v.Len(); i++ {
			if lexeme, positions := v.at(i); !operand.Names(lexeme) || !yield(i, positions) {
				return
			}
		}
	}
}

// NewVector makes one of entries in any order, which it may change. Repeats of a lexeme or a place are merged.
func NewVector(entries []Entry) (Vector, error) {
	entries = mergeEntries(entries)
	for i := range entries {
		positions := entries[i].Positions
		slices.SortFunc(positions, func(a, b Position) int { return cmp.Or(a.Place()-b.Place(), int(b)-int(a)) })
		positions = slices.CompactFunc(positions, func(a, b Position) bool { return a.Place() == b.Place() })
		entries[i].Positions = positions[:min(len(positions), maxPositions)]
	}
	return pack(entries)
}

// mergeEntries sorts entries, and joins the positions of those with one lexeme.
func mergeEntries(entries []Entry) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int { return bytes.Compare(a.Lexeme, b.Lexeme) })
	merged := entries[:0]
	for _, e := range entries {
		if last := len(merged) - 1; last >= 0 && bytes.Equal(merged[last].Lexeme, e.Lexeme) {
			merged[last].Positions = append(merged[last].Positions, e.Positions...)
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// addSize counts one more entry as PostgreSQL does, which both limits and orders vectors by that size.
func addSize(size, lexemeBytes, positions int) int {
	if size += lexemeBytes; positions > 0 {
		size += size%2 + 2 + 2*positions
	}
	return size
}

// ErrVectorTooLong is for a vector that is past MaxBytes.
func ErrVectorTooLong(size int) error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "string is too long for tsvector (%d bytes, max %d bytes)", size, MaxBytes)
}

func errLexemeTooLong(size int) error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "word is too long (%d bytes, max %d bytes)", size, MaxLexemeBytes)
}

// pack takes entries that are in order, as their positions are.
func pack(entries []Entry) (Vector, error) {
	size := 0
	for _, e := range entries {
		if len(e.Lexeme) > MaxLexemeBytes {
			return nil, errLexemeTooLong(len(e.Lexeme))
		}
		size = addSize(size, len(e.Lexeme), len(e.Positions))
	}
	if size > MaxBytes {
		return nil, ErrVectorTooLong(size)
	}
	v := make([]byte, 4+4*len(entries), 4+6*len(entries)+size)
	order.PutUint32(v, uint32(len(entries)))
	for i, e := range entries {
		v = append(order.AppendUint16(v, uint16(len(e.Lexeme))), e.Lexeme...)
		for _, p := range e.Positions {
			v = order.AppendUint16(v, uint16(p))
		}
		order.PutUint32(v[4+4*i:], uint32(len(v)))
	}
	return v, nil
}

// Edit returns the vector with each entry's positions changed in place or cut, and without the entries for which change is false.
func (v Vector) Edit(change func(*Entry) bool) (Vector, error) {
	entries := v.Entries()
	kept := entries[:0]
	for i := range entries {
		if change(&entries[i]) {
			kept = append(kept, entries[i])
		}
	}
	return pack(kept)
}

// Concat returns the vector of one document followed by another.
func Concat(a, b Vector) (Vector, error) {
	first, second, last := a.Entries(), b.Entries(), 0
	for _, e := range first {
		if n := len(e.Positions); n > 0 {
			last = max(last, e.Positions[n-1].Place())
		}
	}
	for _, e := range second {
		for i, p := range e.Positions {
			e.Positions[i] = At(last+p.Place(), p.Weight())
		}
	}
	entries := mergeEntries(append(first, second...))
	for i, e := range entries {
		positions := slices.CompactFunc(e.Positions, func(a, b Position) bool { return a.Place() == b.Place() })
		entries[i].Positions = positions[:min(len(positions), maxPositions)]
	}
	return pack(entries)
}

// AppendKey appends bytes that compare as PostgreSQL compares vectors: by size first, and by positions backwards.
func (v Vector) AppendKey(dst []byte) []byte {
	size := 0
	for i := range v.Len() {
		lexeme, positions := v.at(i)
		size = addSize(size, len(lexeme), positions.len())
	}
	dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(size+4*v.Len())), uint32(v.Len()))
	for i := range v.Len() {
		lexeme, positions := v.at(i)
		dst = append(append(append(dst, byte(1-min(1, len(positions)))), lexeme...), 0)
		dst = binary.BigEndian.AppendUint16(dst, ^uint16(positions.len()))
		for k := range positions.len() {
			p := positions.at(k)
			dst = binary.BigEndian.AppendUint16(dst, ^(uint16(p.Place())<<2 | uint16(p.Weight())))
		}
	}
	return dst
}
