package keyed

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/tributarydb/tributary/sql/vector"
)

// The seeds keep a client from choosing strings that collide.
var (
	hashSeed          = maphash.MakeSeed()
	lowSeed, highSeed = rand.Uint64(), rand.Uint64()
)

// spread is a hash whose upper bits are good.
func spread(word uint64) uint64 { return word * 0x9e3779b97f4a7c15 }

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

func mix(hash, word uint64) uint64 { return fold(hash^word^0xa0761d6478bd642f, 0xe7037ed1a0b428db) }

// shortBytes is the length up to which a string is hashed and compared as two words, with no branch on its length.
const shortBytes = 16

// shortMasks has, for each length, the bits of the two words that are the string's.
var shortMasks = func() (masks [shortBytes + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// twoWords reads shortBytes, of which those past a string's end are its neighbours'.
func twoWords(s *[shortBytes]byte) (low, high uint64) {
	return binary.LittleEndian.Uint64(s[:8]), binary.LittleEndian.Uint64(s[8:])
}

// spanOf is the reverse of vector.Span.
func spanOf(word int64) (start, length int) {
	return int(uint64(word) / (vector.MaxBytes + 1)), int(word & vector.MaxBytes)
}

// hashString hashes the string of a vector's word.
func hashString(heap []byte, word int64) uint64 {
	start, length := spanOf(word)
	var low, high uint64
	switch rest := heap[start:]; {
	case length > shortBytes:
		return maphash.Bytes(hashSeed, rest[:length])
	case len(rest) >= shortBytes:
		low, high = twoWords((*[shortBytes]byte)(rest))
	default:
		var padded [shortBytes]byte
		copy(padded[:], rest)
		low, high = twoWords(&padded)
	}
	return fold(low&shortMasks[length][0]^lowSeed, high&shortMasks[length][1]^highSeed) + uint64(length)
}

// Hash returns a hash for each row, by its number. Equal keys hash alike within one process.
func (p *Probe) Hash(keys []*vector.Vector, rows []int32) []uint64 {
	n := vector.Extent(rows)
	p.hashes = slices.Grow(p.hashes[:0], n)[:n]
	if isOneWord(p.types) {
		p.normal[0] = keys[0]
		hashWords(p.hashes, keys[0], rows)
		return p.hashes
	}
	p.runs.find(keys, rows)
	p.hashColumns(keys, p.runs.headsOf(rows))
	spreadOverRuns(&p.runs, p.hashes, rows)
	return p.hashes
}

// PartBits is how many of a hash's lowest bits choose its part.
const PartBits = 4

// hashWords puts integers that differ only in their lowest PartBits in different parts.
// The table of one part can then drop those bits, and so keys that are dense stay dense.
func hashWords(hashes []uint64, key *vector.Vector, rows []int32) {
	const lowBits = 1<<PartBits - 1
	for _, i := range rows {
		word := uint64(key.Words[i] & -vector.BoolWord(!key.IsNull(i)))
		// The rotation keeps multiples of 16 from all meeting. It must not follow the bits by which a part's table places them.
		rotation := mix(0, word>>PartBits) >> 24
		part := (word + rotation) & lowBits
		hashes[i] = mix(0, word)&^lowBits | part
	}
}

func (p *Probe) hashColumns(keys []*vector.Vector, rows []int32) {
	p.normalise(keys, rows)
	hashes := p.hashes
	if vector.Dense(rows) {
		clear(hashes[:len(rows)])
	} else {
		for _, i := range rows {
			hashes[i] = 0
		}
	}
	for _, key := range p.normal {
		switch words := key.Words; {
		case key.Kind == vector.Int && !key.HasNulls():
			for _, i := range rows {
				hashes[i] = mix(hashes[i], uint64(words[i]))
			}
		case key.Coded() && len(key.Entries) < len(rows):
			hashByEntry(hashes, key, rows)
		default:
			for _, i := range rows {
				word := uint64(words[i])
				if key.IsNull(i) {
					word = 0
				} else if key.Kind == vector.Bytes {
					word = hashString(key.Heap, words[i])
				}
				hashes[i] = mix(hashes[i], word)
			}
		}
	}
}

func hashByEntry(hashes []uint64, key *vector.Vector, rows []int32) {
	var byCode [256]uint64
	for code, word := range key.Entries {
		byCode[code] = hashString(key.Heap, word)
	}
	codes := key.Codes
	for _, i := range rows {
		hashes[i] = mix(hashes[i], byCode[codes[i]])
	}
}
