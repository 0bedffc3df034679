package builtin

import (
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Cursors is a Session that has cursors.
type Cursors interface {
	// CursorPlace returns where the row of a table that a cursor is on is held: the table, or one below it, and the row's ID.
	CursorPlace(cursor string, table types.OID) (holder, row vector.Value, err error)
}

// CursorTable and CursorRow return the two results of CursorPlace.
var (
	CursorTable = cursorPlace("cursor_table", types.OIDType)
	CursorRow   = cursorPlace("cursor_row", types.Int8)
)

func cursorPlace(name string, result types.Type) *Function {
	f := scalar(name, result, perRow(func(site *Site, args []vector.Value) (vector.Value, error) {
		holder, row, err := site.Session.(Cursors).CursorPlace(args[0].Text(), types.OID(args[1].Word))
		if result.Is(types.OIDType) {
			return holder, err
		}
		return row, err
	}), types.Text, types.Int8).withVolatility(Stable)
	f.SessionOnly = true
	return &f
}
