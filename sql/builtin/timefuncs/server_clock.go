package timefuncs

import (
	"time"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
)

func readClock(name string, v builtin.Volatility) builtin.Function {
	read := timeWords(func(*timeRow) (int64, error) { return datetime.FromTime(time.Now()), nil })
	return builtin.Scalar(name, types.Timestamptz, read).WithVolatility(v).NeverFails()
}

// These stand in for clock_timestamp() in what is sent to a foreign server, whose own clock may be wrong. SQL cannot name them.
var (
	// ClockAtStart reads the clock once, as the request is sent.
	ClockAtStart = readClock("clock_timestamp", builtin.Stable)
	// ClockSince is its argument, plus the time that the server has spent on the request. Only the server evaluates it.
	ClockSince = builtin.Function{Name: "clock_since", Args: builtin.Types{types.Timestamptz}, Result: types.Timestamptz, Volatility: builtin.Volatile}
	// TextInUTC is the cast to text in a session that, like a server's, has the time zone UTC and the style ISO.
	TextInUTC = builtin.Function{Name: "text", Args: builtin.Types{types.Timestamptz}, Result: types.Text, Cast: builtin.Explicit}
)
