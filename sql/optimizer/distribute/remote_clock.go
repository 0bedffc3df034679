package distribute

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/timefuncs"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/types"
)

// forServer restates the clock and the text of instants in terms that a foreign server can evaluate, so that
// an UPDATE that stamps its rows takes one request. The clock still advances while the server waits for a lock.
func forServer(c *pass.Context, e *expr.Expr) *expr.Expr {
	if e == nil || e.Fixed() {
		return e
	}
	e = e.MapArgs(func(arg *expr.Expr) *expr.Expr { return forServer(c, arg) })
	format := &c.Settings.Format.Time
	switch {
	case e.Op == expr.Call && e.Func == builtin.Named("clock_timestamp")[0]:
		return expr.NewCall(&timefuncs.ClockSince, expr.NewCall(&timefuncs.ClockAtStart))
	case e.Op == expr.ViaText && e.Type.Is(types.Text) && e.Args[0].Type.Is(types.Timestamptz) &&
		format.Style == datetime.StyleISO && format.Zone.String() == "UTC":
		return expr.NewCall(&timefuncs.TextInUTC, e.Args...)
	}
	return e
}
