package ordering

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Cutoff is the keys of the last row that a sort below a limit still wants. It only moves toward the front,
// and a row that comes after it can be dropped wherever it is met. Any goroutine may read it.
type Cutoff struct {
	keys atomic.Pointer[[]vector.Value]
}

// Set moves it to one row of some keys.
func (c *Cutoff) Set(keys []Column, row int32) {
	values := make([]vector.Value, len(keys))
	for k, key := range keys {
		values[k] = key.Values.Value(row).Clone()
	}
	c.keys.Store(&values)
}

// Clear lets every row pass again.
func (c *Cutoff) Clear() { c.keys.Store(nil) }

// IsSet reports whether it can drop any row.
func (c *Cutoff) IsSet() bool { return c.keys.Load() != nil }

// Words returns the range in which a first key of kind Int must be, and whether it may be NULL instead.
func (c *Cutoff) Words(direction types.Direction) (least, greatest int64, orNull bool) {
	switch keys := c.keys.Load(); {
	case keys == nil || (*keys)[0].Null && !direction.NullsFirst:
		return math.MinInt64, math.MaxInt64, true
	case (*keys)[0].Null:
		return math.MaxInt64, math.MinInt64, true
	case direction.Descending:
		return (*keys)[0].Word, math.MaxInt64, direction.NullsFirst
	default:
		return math.MinInt64, (*keys)[0].Word, direction.NullsFirst
	}
}

// CutoffTest is one goroutine's means of applying a Cutoff.
type CutoffTest struct {
	Cutoff *Cutoff
	// DropsTies is for keys that are all of the sort's, since of two rows that tie the earlier is kept.
	DropsTies  bool
	signs      []int8
	kept, tied []int32
}

// Narrow returns the rows that do not come after the cutoff, judged by the first of its keys or more. They are valid until the next call.
func (t *CutoffTest) Narrow(keys []Column, rows []int32) []int32 {
	cutoff := t.Cutoff.keys.Load()
	if cutoff == nil {
		return rows
	}
	t.signs = slices.Grow(t.signs[:0], vector.Extent(rows))[:vector.Extent(rows)]
	keys[0].compareRows(t.signs, rows, (*cutoff)[0])
	t.kept = withSigns(t.kept, rows, t.signs, -1, 0)
	for c, tied := 1, t.kept; c < len(keys) && len(tied) > 0; c, tied = c+1, t.tied {
		t.tied = withSigns(t.tied, tied, t.signs, 0, 0)
		keys[c].compareRows(t.signs, t.tied, (*cutoff)[c])
	}
	return withSigns(t.kept, t.kept, t.signs, -1, -int8(vector.BoolWord(t.DropsTies)))
}

// withSigns makes dst, which may be rows, hold those whose sign is between two.
func withSigns(dst, rows []int32, signs []int8, least, greatest int8) []int32 {
	dst = slices.Grow(dst[:0], len(rows))[:len(rows)]
	n := 0
	for _, i := range rows {
		dst[n] = i
		n += int(vector.BoolWord(uint8(signs[i]-least) <= uint8(greatest-least)))
	}
	return dst[:n]
}
