package native

import (
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// newUpdateSuppressor makes the trigger that skips an update which would store the very same values.
func newUpdateSuppressor(_ routine.Session, shape routine.Shape) body {
	return func(c routine.Call) (vector.Value, error) {
		var must string
		switch call := c.Trigger; {
		case call.Event&catalog.OnUpdate == 0:
			must = "on update"
		case call.Firing&catalog.Before == 0:
			must = "before update"
		case call.Firing&catalog.EachRow == 0:
			must = "for each row"
		case call.Table.Row.SameImage(call.Old, call.Table.Row, call.New):
			return vector.Null, nil
		default:
			return call.New, nil
		}
		return vector.Null, pgerr.New(pgerr.TriggerProtocolViolated, "%s: must be called %s", shape.Name, must)
	}
}
