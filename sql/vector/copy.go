package vector

import "slices"

// flat reports whether the words alone hold every value.
func (v *Vector) flat() bool { return v.Kind != Bytes && len(v.Heap) == 0 }

// Extend adds n rows with undefined words, and returns the index of the first.
func (v *Vector) Extend(n int) int32 {
	first := len(v.Words)
	if cap(v.Words)-first < n {
		v.Words = slices.Grow(v.Words, max(n, growth(first, 8)))
	}
	v.Words = v.Words[:first+n]
	if v.HasNulls() {
		v.Nullable()
	}
	return int32(first)
}

// Append adds a copy of value as a new row.
func (v *Vector) Append(value Value) { v.Set(v.Extend(1), value) }

// AppendRows adds copies of the given rows of src, which may come in any order.
func (v *Vector) AppendRows(src *Vector, rows []int32) { v.appendRows(src, rows, false) }

// AppendShared is AppendRows, except that neighbours that share a long string, as the rows that a join
// makes from one row do, share its copy. The size of the heap then says little about that of the values.
func (v *Vector) AppendShared(src *Vector, rows []int32) { v.appendRows(src, rows, src.Kind == Bytes) }

func (v *Vector) appendRows(src *Vector, rows []int32, sharing bool) {
	first := v.Extend(len(rows))
	switch {
	case src.flat():
		words := v.Words[first:]
		for k, i := range rows {
			words[k] = src.Words[i]
		}
		if src.HasNulls() {
			nulls := v.Nullable()[first:]
			for k, i := range rows {
				nulls[k] = src.Nulls[i]
			}
		}
	case src.Kind == Bytes:
		v.reserveHeap(src, rows, sharing)
		v.copyStrings(first, src, rows, sharing)
	default:
		v.reserveHeap(src, rows, sharing)
		for k, i := range rows {
			v.Set(first+int32(k), src.Value(i))
		}
	}
}

// copyStrings sets the rows from first on, for which the heap has room.
func (v *Vector) copyStrings(first int32, src *Vector, rows []int32, sharing bool) {
	// A string of up to this length is copied with whatever follows it, which takes no call.
	const short = 32
	words, heap, end := v.Words[first:], v.Heap[:cap(v.Heap)], len(v.Heap)
	for k, i := range rows {
		if src.IsNull(i) {
			v.SetNull(first + int32(k))
			continue
		}
		from, length := src.Heap[src.Words[i]>>lengthBits:], int(src.Words[i]&MaxBytes)
		switch to := heap[end:]; {
		case length >= Shared && sharing && src.sharesWithPrevious(rows, k):
			words[k] = words[k-1]
			continue
		case length <= short && len(from) >= short && len(to) >= short:
			copied := [short]byte(from)
			*(*[short]byte)(to) = copied
		default:
			copy(to, from[:length])
		}
		words[k] = Span(end, length)
		end += length
	}
	v.Heap = heap[:end]
}

// reserveHeap makes room for copies of some rows. Left to append, a large heap would grow by a quarter at a time, and be copied five times over.
func (v *Vector) reserveHeap(src *Vector, rows []int32, sharing bool) {
	if size := int(src.heapSizeOf(rows, sharing)); cap(v.Heap)-len(v.Heap) < size {
		v.Heap = slices.Grow(v.Heap, max(size, growth(len(v.Heap), 1)))
	}
}

// sharesWithPrevious reports whether rows[k] and rows[k-1] of a Bytes vector are one long string.
func (v *Vector) sharesWithPrevious(rows []int32, k int) bool {
	word := v.Words[rows[k]]
	return int(word&MaxBytes) >= Shared && k > 0 && word == v.Words[rows[k-1]] && !v.IsNull(rows[k]) && !v.IsNull(rows[k-1])
}

// CopyRows copies the given rows of src to the same rows of v.
func (v *Vector) CopyRows(src *Vector, rows []int32) { v.Scatter(rows, src, rows) }

// Gather makes v hold the given rows of src, in any order and with repeats. It borrows src's heap.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.Reset(len(rows))
	v.Borrow(src.Heap)
	words, from := v.Words[:len(rows)], src.Words
	for k, i := range rows {
		words[k] = from[i]
	}
	if src.HasNulls() {
		nulls := v.Nullable()
		for k, i := range rows {
			nulls[k] = src.Nulls[i]
		}
	}
}

// View makes v show rows from to to-1 of src, without copying. v must not be written or reset afterwards, except by View.
func (v *Vector) View(src *Vector, from, to int32) {
	v.Words, v.Nulls, v.Heap = src.Words[from:to:to], nil, src.Heap
	if src.HasNulls() {
		v.Nulls = src.Nulls[from:to:to]
	}
}

// Scatter copies each of the given rows of src to the row of v at the same index of places.
func (v *Vector) Scatter(places []int32, src *Vector, rows []int32) {
	if !src.flat() {
		for k, i := range rows {
			v.Set(places[k], src.Value(i))
		}
		return
	}
	for k, i := range rows {
		v.Words[places[k]] = src.Words[i]
	}
	if v.HasNulls() || src.HasNulls() && slices.ContainsFunc(rows, src.IsNull) {
		nulls := v.Nullable()
		for k, i := range rows {
			nulls[places[k]] = src.IsNull(i)
		}
	}
}

// Lookup sets each of the given rows i to row from[i] of src. It borrows src's heap.
func (v *Vector) Lookup(src *Vector, from, rows []int32) {
	v.Reset(Extent(rows))
	v.Borrow(src.Heap)
	words, source := v.Words, src.Words
	for _, i := range rows {
		words[i] = source[from[i]]
	}
	if src.HasNulls() {
		nulls := v.Nullable()
		for _, i := range rows {
			nulls[i] = src.Nulls[from[i]]
		}
	}
}
