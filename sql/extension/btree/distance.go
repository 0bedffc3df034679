package btree

import (
	"encoding/binary"
	"math"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// distances returns the operators <->, each of which subtracts the lesser value from the greater.
func distances() (all []builtin.Function) {
	add := func(stem string, t, result types.Type) {
		subtracted := t
		if t.Is(types.OIDType) {
			subtracted = types.Int8
		}
		impl := func(site *builtin.Site) builtin.Kernel {
			subtract, order := extension.Borrow(site, builtin.Operators("-"), subtracted, subtracted), t.Order()
			return builtin.TryPairs(func(a, b vector.Value) (vector.Value, error) {
				if (t.Is(types.Timestamp) || t.Is(types.Timestamptz)) && (isInfinite(a) || isInfinite(b)) {
					return longestInterval()
				} else if order.Compare(a, b) < 0 {
					a, b = b, a
				}
				return subtract(a, b)
			})(site)
		}
		all = append(all, builtin.Scalar(stem+"_dist", result, impl, t, t).WithOp("<->").WithCost(5))
	}
	for _, t := range (builtin.Types{types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.OIDType, types.Interval}) {
		add(t.Name, t, t)
	}
	add("cash", types.Money, types.Money)
	add("date", types.Date, types.Int4)
	add("time", types.Time, types.Interval)
	add("ts", types.Timestamp, types.Interval)
	add("tstz", types.Timestamptz, types.Interval)
	return all
}

func isInfinite(timestamp vector.Value) bool {
	return timestamp.Word == math.MinInt64 || timestamp.Word == math.MaxInt64
}

// longestInterval has the greatest microseconds, days and months.
func longestInterval() (vector.Value, error) {
	order := binary.BigEndian
	return types.Interval.ParseBinary(order.AppendUint32(order.AppendUint32(order.AppendUint64(nil, math.MaxInt64), math.MaxInt32), math.MaxInt32))
}
