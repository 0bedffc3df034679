package timefuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	type span = datetime.Interval
	t := types.Interval
	unary := func(name string, f func(span) (span, error)) builtin.Function {
		return builtin.Scalar(name, t, timeStructs(func(r *timeRow) (span, error) { return f(r.interval(0)) }), t).WithCost(10)
	}
	binary := func(name string, f func(a, b span) (span, error)) builtin.Function {
		return builtin.Scalar(name, t, timeStructs(func(r *timeRow) (span, error) { return f(r.interval(0), r.interval(1)) }), t, t).WithCost(10)
	}
	scaled := func(name string, f func(span, float64) (span, error)) builtin.Function {
		return builtin.Scalar(name, t, timeStructs(func(r *timeRow) (span, error) { return f(r.interval(0), r.float(1)) }), t, types.Float8).WithCost(10)
	}
	multiply := scaled("interval_mul", span.Multiply).WithOp("*").RunsOnShards()
	builtin.Register(
		unary("interval_um", span.Negate).WithOp("-").RunsOnShards(),
		binary("interval_pl", span.Add).WithOp("+").RunsOnShards(),
		binary("interval_mi", span.Subtract).WithOp("-").RunsOnShards(),
		multiply, multiply.Flipped("mul_d_interval"),
		scaled("interval_div", span.Divide).WithOp("/").RunsOnShards(),
		unary("justify_hours", span.JustifyHours),
		unary("justify_days", span.JustifyDays),
		unary("justify_interval", span.Justify),
	)
}

// FrameTimeOffset drops the months and days of a RANGE frame's offset from a time of day. SQL cannot name it.
var FrameTimeOffset = builtin.Scalar("frame_time_offset", types.Interval, timeStructs(func(r *timeRow) (datetime.Interval, error) {
	offset := r.interval(0)
	offset.Months, offset.Days = 0, 0
	return offset, nil
}), types.Interval)
