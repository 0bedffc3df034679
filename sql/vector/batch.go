package vector

import "slices"

// MaxRows is the most rows in a batch, and in a heap page.
const MaxRows = 2048

var identity = func() (rows [MaxRows]int32) {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// All returns the rows 0 to n-1. The list is shared and must not be written.
func All(n int) []int32 { return identity[:n:n] }

// Sequence makes rows hold the numbers from to to-1.
func Sequence(rows []int32, from, to int32) []int32 {
	n := int(max(to-from, 0))
	rows = slices.Grow(rows[:0], n)[:n]
	for k := range rows {
		rows[k] = from + int32(k)
	}
	return rows
}

// Only returns the list that holds just the given row. It is shared and must not be written.
func Only(row int32) []int32 { return identity[row : row+1 : row+1] }

// Dense reports whether rows is 0 to len(rows)-1, so that a loop can do without it.
func Dense(rows []int32) bool { return Extent(rows) == len(rows) }

// Extent is the length that a vector needs to hold the given rows.
func Extent(rows []int32) int {
	if len(rows) == 0 {
		return 0
	}
	return int(rows[len(rows)-1]) + 1
}

// Batch is a set of rows: those of Cols that Rows selects.
// Whoever receives a batch may read it, but not write it.
type Batch struct {
	Cols []*Vector
	Rows []int32
}

// NewBatch returns an empty batch with columns of the given kinds.
func NewBatch(kinds []Kind) *Batch {
	vectors := make([]Vector, len(kinds))
	b := &Batch{Cols: make([]*Vector, len(kinds))}
	for c, kind := range kinds {
		vectors[c].Kind = kind
		b.Cols[c] = &vectors[c]
	}
	return b
}

// Len is the number of selected rows.
func (b *Batch) Len() int { return len(b.Rows) }

// Size is the memory that the columns take, in bytes.
func (b *Batch) Size() (size int) {
	for _, col := range b.Cols {
		size += col.Size()
	}
	return size
}

// Reset makes b hold n undefined rows, all selected.
func (b *Batch) Reset(n int) {
	for _, col := range b.Cols {
		col.Reset(n)
	}
	b.Rows = All(n)
}

// AppendRow adds one row to a dense batch.
func (b *Batch) AppendRow(values ...Value) {
	for c, col := range b.Cols {
		col.Append(values[c])
	}
	b.Rows = All(len(b.Rows) + 1)
}

// AppendRows adds copies of the given rows of cols to a dense batch.
func (b *Batch) AppendRows(cols []*Vector, rows []int32) {
	for c, col := range b.Cols {
		col.AppendRows(cols[c], rows)
	}
	b.Rows = All(len(b.Rows) + len(rows))
}

// AppendShared is AppendRows by Vector.AppendShared.
func (b *Batch) AppendShared(cols []*Vector, rows []int32) {
	for c, col := range b.Cols {
		col.AppendShared(cols[c], rows)
	}
	b.Rows = All(len(b.Rows) + len(rows))
}

// Kinds lists those of the columns.
func (b *Batch) Kinds() []Kind {
	kinds := make([]Kind, len(b.Cols))
	for c, col := range b.Cols {
		kinds[c] = col.Kind
	}
	return kinds
}

// Clone returns a dense copy of the selected rows that shares no memory with b.
func (b *Batch) Clone() *Batch {
	clone := NewBatch(b.Kinds())
	clone.AppendRows(b.Cols, b.Rows)
	return clone
}

// Fresh returns an empty batch with room for as much as b holds.
func (b *Batch) Fresh() *Batch {
	fresh := &Batch{Cols: make([]*Vector, len(b.Cols))}
	for c, col := range b.Cols {
		fresh.Cols[c] = &Vector{Kind: col.Kind, Words: make([]int64, 0, len(col.Words)), Heap: make([]byte, 0, len(col.Heap))}
	}
	return fresh
}

// Without appends to dst the members of rows that are not in drop, which is a sublist of rows.
// dst may be rows[:0].
func Without(dst, rows, drop []int32) []int32 {
	for _, i := range rows {
		if len(drop) > 0 && drop[0] == i {
			drop = drop[1:]
		} else {
			dst = append(dst, i)
		}
	}
	return dst
}

// NotNull appends to dst the given rows of v that are not NULL. dst may be rows[:0].
func NotNull(dst, rows []int32, v *Vector) []int32 {
	if !v.HasNulls() {
		return append(dst, rows...)
	}
	n, nulls := len(dst), v.Nulls
	dst = slices.Grow(dst, len(rows))[:n+len(rows)]
	for _, i := range rows {
		dst[n] = i
		n += int(BoolWord(!nulls[i]))
	}
	return dst[:n]
}
