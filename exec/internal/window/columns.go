package window

import (
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/vector"
)

// columns are stored columns of one length. Their pages may end at different rows.
type columns []*operator.PagedColumn

func newColumns(pager *operator.Pager, kinds []vector.Kind) columns {
	cols := make(columns, len(kinds))
	for c, kind := range kinds {
		cols[c] = pager.Column(kind)
	}
	return cols
}

func (cols columns) add(values []*vector.Vector, rows []int32) {
	for c, col := range cols {
		col.AppendRows(values[c], rows)
	}
}

func (cols columns) clear() {
	for _, col := range cols {
		col.Clear()
	}
}

// reach returns where a batch that starts at from must end to be within one page of each column, at most at to.
func (cols columns) reach(from, to int32) int32 {
	to = min(to, from+vector.MaxRows)
	for _, col := range cols {
		page, first := col.Page(from)
		to = min(to, first+int32(page.Len()))
	}
	return to
}

// view makes out show rows from to to-1. It copies them only if they are not within one page.
func (cols columns) view(out []*vector.Vector, from, to int32) {
	for c, col := range cols {
		page, first := col.Page(from)
		if int(to-first) > page.Len() {
			page, first = vector.New(col.Kind()), from
			for row := from; row < to; row++ {
				page.Append(col.Value(row))
			}
		}
		out[c].View(page, from-first, to-first)
	}
}

// forget ends what vectors show, so that they keep no page alive.
func forget(views []*vector.Vector) {
	for _, v := range views {
		*v = vector.Vector{Kind: v.Kind}
	}
}
