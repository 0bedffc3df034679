package textfuncs

import (
	"math"

	"github.com/tributarydb/tributary/sql/vector"
)

// likeFilter rules out most of the texts that lack a pattern's longest literal, by seeking three of its bytes at many places at once.
// The zero value rules out none. The assembly knows its layout.
type likeFilter struct {
	// middle and last are how far those bytes are from the first.
	middle, last int
	bytes        [3]byte
	// fold is set in each byte before it is compared. For ILIKE it is the bit that makes an ASCII letter lower case.
	fold byte
	// beyondASCII is all ones for ILIKE, which lets through any text with other characters: some have an ASCII lower case.
	beyondASCII uint32
}

// likeBlock is how many places are tried at once.
const likeBlock = 32

func newLikeFilter(p *likePattern, fold bool) (f likeFilter) {
	var longest []byte
	for s, segment := range p.segments {
		if atAnEnd := s == 0 || s == len(p.segments)-1; atAnEnd && !fold { // it needs no search
			continue
		}
		for i := range segment {
			if len(segment[i].literal) > len(longest) {
				longest = segment[i].literal
			}
		}
	}
	if len(longest) < 2 || !hasLikeFilter {
		return f
	} else if fold {
		f.fold, f.beyondASCII = 'a'-'A', math.MaxUint32
	}
	f.middle, f.last = len(longest)/2, len(longest)-1
	f.bytes = [3]byte{longest[0] | f.fold, longest[f.middle] | f.fold, longest[f.last] | f.fold}
	return f
}

// rulesOut reports whether row i surely does not match. It reads on into the rows that follow in the heap.
func (f *likeFilter) rulesOut(v *vector.Vector, i int32) bool {
	start, length := int(uint64(v.Words[i])/(vector.MaxBytes+1)), int(v.Words[i]&vector.MaxBytes)
	return f.last > 0 && start+length+f.last+likeBlock <= len(v.Heap) && !f.finds(&v.Heap[start], length)
}
