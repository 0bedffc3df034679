package sessionfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// CursorTable and CursorRow return the two results of CursorPlace.
var (
	CursorTable = cursorPlace("cursor_table", types.OIDType)
	CursorRow   = cursorPlace("cursor_row", types.Int8)
)

func cursorPlace(name string, result types.Type) *builtin.Function {
	f := builtin.Scalar(name, result, builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
		holder, row, err := site.Session.(builtin.Cursors).CursorPlace(args[0].Text(), types.OID(args[1].Word))
		if result.Is(types.OIDType) {
			return holder, err
		}
		return row, err
	}), types.Text, types.Int8).WithVolatility(builtin.Stable)
	f.SessionOnly = true
	return &f
}
