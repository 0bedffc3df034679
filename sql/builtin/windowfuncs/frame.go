package windowfuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// These compute the bounds of RANGE frames where the operators + and - would not do. SQL cannot name them.
var (
	// FrameAbove and FrameBelow add and subtract floats, and overflow to an infinity.
	FrameAbove = floatBound("frame_above", 1)
	FrameBelow = floatBound("frame_below", -1)
)

func floatBound(name string, sign float64) builtin.Function {
	return builtin.Scalar(name, types.Float8, builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		return vector.FloatValue(args[0].Float() + sign*args[1].Float()), nil
	}), types.Float8, types.Float8)
}
