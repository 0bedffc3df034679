package builtin

import (
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// These compute the bounds of RANGE frames where the operators + and - would not do. SQL cannot name them.
var (
	// FrameAbove and FrameBelow add and subtract floats, and overflow to an infinity.
	FrameAbove = floatBound("frame_above", 1)
	FrameBelow = floatBound("frame_below", -1)
	// FrameTimeOffset drops the months and days of an offset from a time of day.
	FrameTimeOffset = scalar("frame_time_offset", types.Interval, timeStructs(func(r *timeRow) (datetime.Interval, error) {
		offset := r.interval(0)
		offset.Months, offset.Days = 0, 0
		return offset, nil
	}), types.Interval)
)

func floatBound(name string, sign float64) Function {
	return scalar(name, types.Float8, perRow(func(_ *Site, args []vector.Value) (vector.Value, error) {
		return vector.FloatValue(args[0].Float() + sign*args[1].Float()), nil
	}), types.Float8, types.Float8)
}
