package builtin

import (
	"iter"
	"slices"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// ListFunc appends to dst, which is empty, all the values of one call, row after row.
type ListFunc func(dst []vector.Value, site *Site, args []vector.Value) ([]vector.Value, error)

// ListedTable is the implementation of such a function that keeps state for each site.
func ListedTable(newFunc func() ListFunc) *Table {
	return &Table{New: func(site *Site) RowSource { return &listedRows{site: site, list: newFunc()} }}
}

// Collect appends the values that were packed in some bytes. In a list they may take many times as much.
func (s *Site) Collect(dst []vector.Value, values iter.Seq[vector.Value], packed int) ([]vector.Value, error) {
	if packed >= vector.Large/8 {
		n := 0
		for range values {
			n++
		}
		if err := s.Session.Reserve(vector.ValueBytes*int64(n) + int64(packed)); err != nil {
			return nil, err
		}
		dst = slices.Grow(dst, n)
	}
	return slices.AppendSeq(dst, values), nil
}

// ListedArray is the Impl of a function that returns the values as an array.
func ListedArray(newFunc func() ListFunc) Impl {
	return PerRowWith(func() RowFunc {
		list, values := newFunc(), []vector.Value(nil)
		return func(site *Site, args []vector.Value) (_ vector.Value, err error) {
			values, err = list(values[:0], site, args)
			return types.List(values).Value(), err
		}
	})
}

type listedRows struct {
	site         *Site
	list         ListFunc
	values, left []vector.Value
}

func (l *listedRows) Start(args []vector.Value) (err error) {
	l.values, err = l.list(l.values[:0], l.site, args)
	l.left = l.values
	return err
}

// Size implements Holder.
func (l *listedRows) Size() (size int64) {
	for _, v := range l.values {
		size += v.Size()
	}
	return size
}

func (l *listedRows) Next(out []*vector.Vector, limit int) (n int, _ error) {
	for ; n < limit && len(l.left) > 0; n, l.left = n+1, l.left[len(out):] {
		for c, column := range out {
			column.Append(l.left[c])
		}
	}
	return n, nil
}

// Listed is the implementation of a set-returning function that computes all the rows of a call at once.
func Listed(list ListFunc) *Table { return ListedTable(func() ListFunc { return list }) }
