// Package pageset is a set of page numbers, held as runs, so its size follows the holes and not the pages.
package pageset

import (
	"encoding/binary"
	"iter"
	"slices"
	"sort"
)

// Run is the numbers from First up to End.
type Run struct{ First, End uint64 }

// Set is immutable, and cheap to copy. Sets share memory, so only the newest of a line may be added to.
type Set struct {
	// last is apart from the others so that adding the next number copies nothing.
	earlier []placedRun
	last    placedRun
}

type placedRun struct {
	Run
	before int // how many numbers the runs before it hold
}

// Len counts the numbers.
func (s Set) Len() int { return s.last.before + int(s.last.End-s.last.First) }

// End is greater than every number.
func (s Set) End() uint64 { return s.last.End }

// At returns the i'th number.
func (s Set) At(i int) uint64 {
	r := s.last
	if i < r.before {
		r = s.earlier[sort.Search(len(s.earlier), func(k int) bool { return s.earlier[k].before > i })-1]
	}
	return r.First + uint64(i-r.before)
}

// Find counts the numbers that are less than n, and reports whether n is in the set.
func (s Set) Find(n uint64) (int, bool) {
	r := s.last
	if n < r.First {
		if k := sort.Search(len(s.earlier), func(k int) bool { return s.earlier[k].End > n }); k < len(s.earlier) {
			r = s.earlier[k]
		}
	}
	return r.before + int(min(max(n, r.First), r.End)-r.First), r.First <= n && n < r.End
}

// Runs yields the runs in order.
func (s Set) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for _, r := range s.earlier {
			if !yield(r.Run) {
				return
			}
		}
		if s.Len() > 0 {
			yield(s.last.Run)
		}
	}
}

// With adds a run. That is cheap if it starts after the last one does.
func (s Set) With(r Run) Set {
	switch {
	case r.First >= r.End:
	case s.Len() == 0:
		s.last.Run = r
	case r.First > s.last.End:
		s.earlier, s.last = append(s.earlier, s.last), placedRun{r, s.Len()}
	case r.First >= s.last.First:
		s.last.End = max(s.last.End, r.End)
	default:
		return Of(append(slices.Collect(s.Runs()), r))
	}
	return s
}

// Of returns the union of runs, which it sorts.
func Of(runs []Run) (s Set) {
	sort.Slice(runs, func(a, b int) bool { return runs[a].First < runs[b].First })
	for _, r := range runs {
		s = s.With(r)
	}
	return s
}

// Without takes out the numbers of another set.
func (s Set) Without(other Set) (rest Set) {
	holes := slices.Collect(other.Runs())
	for r := range s.Runs() {
		for len(holes) > 0 && holes[0].First < r.End {
			rest = rest.With(Run{r.First, holes[0].First})
			if r.First = max(r.First, holes[0].End); r.First > r.End {
				break
			}
			holes = holes[1:]
		}
		rest = rest.With(r)
	}
	return rest
}

// Append adds the stored form: for each run, as varints, its distance from the last and its length.
func (s Set) Append(dst []byte) []byte {
	var end uint64
	for r := range s.Runs() {
		dst, end = binary.AppendUvarint(binary.AppendUvarint(dst, r.First-end), r.End-r.First), r.End
	}
	return dst
}

// maxNumber is the end of what a row id can hold.
const maxNumber = 1 << 47

// Decode is the reverse of Append.
func Decode(data []byte) (s Set, ok bool) {
	for len(data) > 0 {
		var r [2]uint64
		for i := range r {
			n, size := binary.Uvarint(data)
			if size <= 0 || n > maxNumber {
				return Set{}, false
			}
			r[i], data = n, data[size:]
		}
		if s = s.With(Run{s.End() + r[0], s.End() + r[0] + r[1]}); s.End() > maxNumber {
			return Set{}, false
		}
	}
	return s, true
}
