package native

import (
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const triggeredActionException pgerr.Code = "09000"

// newTimeStamper makes the trigger that sets the column which its argument names to the time of an update.
func newTimeStamper(s routine.Session, _ routine.Shape) body {
	site := &builtin.Site{Session: s}
	clock, toLocal := site.Caller(builtin.Named("now")[0]), site.Caller(builtin.FindCast(types.Timestamptz, types.Timestamp))
	return func(c routine.Call) (_ vector.Value, err error) {
		call := c.Trigger
		if call.Event&catalog.OnUpdate == 0 || call.Firing&catalog.Before == 0 || call.Firing&catalog.EachRow == 0 || len(call.Args) != 1 {
			return vector.Null, pgerr.New(pgerr.TriggerProtocolViolated, "moddatetime: must be called before update, for each row, with one argument")
		}
		position := call.Table.Position(call.Args[0])
		now, err := clock()
		switch {
		case err != nil:
		case position < 0:
			err = pgerr.New(triggeredActionException, `"%s" has no attribute "%s"`, call.Table.Name, call.Args[0])
		case call.Table.Columns[position].Type.Is(types.Timestamp):
			now, err = toLocal(now)
		case !call.Table.Columns[position].Type.Is(types.Timestamptz):
			err = pgerr.New(triggeredActionException, `attribute "%s" of "%s" must be type TIMESTAMP or TIMESTAMPTZ`, call.Args[0], call.Table.Name)
		}
		if err != nil {
			return vector.Null, err
		}
		fields := routine.Fields(nil, call.Table.Row, call.New)
		fields[position] = now
		return routine.Row(call.Table.Row, fields), nil
	}
}
