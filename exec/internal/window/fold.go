package window

import (
	"math"
	"slices"

	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/builtin"
)

// foldOp is an associative operation on words.
type foldOp uint8

const (
	addInts foldOp = iota
	addFloats
	greatest
)

func (op foldOp) apply(a, b int64) int64 {
	switch op {
	case addInts:
		return a + b
	case greatest:
		return max(a, b)
	}
	return int64(math.Float64bits(math.Float64frombits(uint64(a)) + math.Float64frombits(uint64(b))))
}

// identity changes no word that it is applied to. For floats it is -0.
func (op foldOp) identity() int64 {
	if op == addInts {
		return 0
	}
	return math.MinInt64
}

// slidingFold folds a column over frames that move forward, in constant time for each row: the "two stacks" of Tangwongsan and others (2017).
// A frame is split at some row. The fold of the rows after the split grows with the frame's end, and that of those before it is
// looked up. When the start passes the split, the split moves to the end. Nothing is subtracted, so no rounding builds up.
type slidingFold struct {
	op     foldOp
	column *operator.PagedColumn
	// A word is folded with the bits of ifNegative inverted if it is negative, and those of always. Doing so again undoes it.
	ifNegative, always int64
	// shift is how many low bits are then dropped.
	shift uint

	start, split, end int32
	// suffixes[k] is the fold of the k+1 rows before the split, and back that of the rows from there to the end.
	suffixes []int64
	back     int64
}

func (f *slidingFold) recode(word int64) int64 { return word ^ word>>63&f.ifNegative ^ f.always }

func (f *slidingFold) restartAt(row int32) {
	f.start, f.split, f.end, f.back = row, row, row, f.op.identity()
}

// over sets out to the fold of each frame. It reports false if that would need more than so many suffixes.
func (f *slidingFold) over(out []int64, frames []builtin.Span, maxSuffixes int32) bool {
	for k := 0; k < len(frames); k++ {
		frame := frames[k]
		inOrder := f.op == addFloats && frame.Len() <= narrowFloatFrame && frame.Start != f.start
		switch {
		case frame.Len() == 0:
			out[k] = f.op.identity()
			continue
		case inOrder && f.addFourFrames(out[k:], frames[k:]):
			k += 3
			continue
		case inOrder || frame.Start >= f.end || frame.Start < f.start || frame.End < f.end:
			f.restartAt(frame.Start)
		case frame.Start > f.split:
			if frame.Len() > maxSuffixes {
				return false
			}
			f.splitAtEnd(frame)
		}
		f.start = frame.Start
		f.extend(frame.End)
		if out[k] = f.back; f.start < f.split {
			out[k] = f.op.apply(f.suffixes[f.split-f.start-1], f.back)
		}
	}
	return true
}

func (f *slidingFold) extend(end int32) {
	for f.end < end {
		page, first := f.column.Page(f.end)
		words, back := page.Words[f.end-first:min(int(end-first), page.Len())], f.back
		for _, word := range words {
			back = f.op.apply(back, f.recode(word)>>(f.shift&63))
		}
		f.end, f.back = f.end+int32(len(words)), back
	}
}

func (f *slidingFold) splitAtEnd(frame builtin.Span) {
	f.restartAt(frame.End)
	f.suffixes = slices.Grow(f.suffixes[:0], int(frame.Len()))
	suffix := f.op.identity()
	for row := frame.End - 1; row >= frame.Start; {
		page, first := f.column.Page(row)
		for ; row >= max(first, frame.Start); row-- {
			suffix = f.op.apply(f.recode(page.Words[row-first])>>(f.shift&63), suffix)
			f.suffixes = append(f.suffixes, suffix)
		}
	}
}

// addFourFrames sums the floats of the first four frames side by side, if each is the last moved by one row.
// One sum in order waits for each addition, and four take no longer.
func (f *slidingFold) addFourFrames(out []int64, frames []builtin.Span) bool {
	frame := frames[0]
	for k := int32(1); k < 4; k++ {
		if int(k) == len(frames) || frames[k] != (builtin.Span{Start: frame.Start + k, End: frame.End + k}) {
			return false
		}
	}
	page, first := f.column.Page(frame.Start)
	if int(frame.End-first)+3 > page.Len() {
		return false
	}
	floats := page.Floats()[frame.Start-first : frame.End-first+3]
	a, b, c, d := floats[0], floats[1], floats[2], floats[3]
	for i := 4; i < len(floats); i++ {
		a, b, c, d = a+floats[i-3], b+floats[i-2], c+floats[i-1], d+floats[i]
	}
	for k, sum := range [...]float64{a, b, c, d} {
		out[k] = int64(math.Float64bits(sum))
	}
	return true
}
