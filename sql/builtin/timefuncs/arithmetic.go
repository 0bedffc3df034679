package timefuncs

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
)

// This file has the arithmetic of dates, times and timestamps.

func init() {
	date, time, timetz, interval := types.Date, types.Time, types.Timetz, types.Interval
	addDays := builtin.Scalar("date_pli", date, timeWords(func(r *timeRow) (int64, error) {
		return datetime.AddDays(r.word(0), r.word(1))
	}), date, types.Int4).WithOp("+").RunsOnShards()
	addTime := builtin.Scalar("datetime_pl", types.Timestamp, timeWords(dateWithTime), date, time).WithOp("+").RunsOnShards()
	addTimetz := builtin.Scalar("datetimetz_pl", types.Timestamptz, timeWords(func(r *timeRow) (int64, error) {
		return r.timetz(1).On(r.word(0))
	}), date, timetz).WithOp("+").RunsOnShards()
	builtin.Register(
		addDays, addDays.Flipped("integer_pl_date"),
		addTime, addTime.Flipped("timedate_pl"), addTime.Alias("timestamp"),
		addTimetz, addTimetz.Flipped("timetzdate_pl"), addTimetz.Alias("timestamptz"),
		builtin.Scalar("timestamptz", types.Timestamptz, timeWords(func(r *timeRow) (int64, error) {
			local, err := dateWithTime(r)
			if err != nil {
				return 0, err
			}
			return datetime.FromLocal(local, r.session().Zone)
		}), date, time).WithVolatility(builtin.Stable),
		builtin.Scalar("date_mii", date, timeWords(func(r *timeRow) (int64, error) {
			return datetime.AddDays(r.word(0), -r.word(1))
		}), date, types.Int4).WithOp("-").RunsOnShards(),
		builtin.Scalar("date_mi", types.Int4, timeWords(func(r *timeRow) (int64, error) {
			return datetime.SubtractDates(r.word(0), r.word(1))
		}), date, date).WithOp("-").RunsOnShards(),
		builtin.Scalar("time_mi_time", interval, timeStructs(func(r *timeRow) (datetime.Interval, error) {
			return datetime.Interval{Micros: r.word(0) - r.word(1)}, nil
		}), time, time).WithOp("-").RunsOnShards().NeverFails(),
	)
	registerShifts("+", "_pl_interval", "date_add", 1, datetime.Add)
	registerShifts("-", "_mi_interval", "date_subtract", -1, datetime.Subtract)
	registerDifferences(types.Timestamp)
	registerDifferences(types.Timestamptz)
}

func dateWithTime(r *timeRow) (int64, error) {
	midnight, err := datetime.Midnight(r.word(0), nil)
	if err != nil {
		return 0, err
	}
	return datetime.Add(midnight, datetime.Interval{Micros: r.word(1)}, nil)
}

// registerShifts adds the operators that move a value by an interval, in one direction.
func registerShifts(op, suffix, function string, sign int64, shift func(int64, datetime.Interval, *datetime.Zone) (int64, error)) {
	add := func(t, result types.Type, impl builtin.Impl) {
		f := builtin.Scalar(t.Name+suffix, result, impl, t, types.Interval).WithOp(op).RunsOnShards().WithVolatility(zoneVolatility(t)).WithCost(20)
		f.Infallible = t.Is(types.Time) || t.Is(types.Timetz) // a time of day wraps around
		builtin.Register(f)
		if sign > 0 {
			builtin.Register(f.Flipped("interval_pl_" + t.Name))
		}
	}
	shiftTimestamps := func(t types.Type) builtin.Impl {
		return timeWords(func(r *timeRow) (int64, error) {
			zone, err := r.zoneOr(2, t)
			if err != nil {
				return 0, err
			}
			return shift(r.word(0), r.interval(1), zone)
		})
	}
	shiftTime := func(r *timeRow, time int64) int64 {
		return datetime.AddToTime(time, sign*(r.interval(1).Micros%datetime.Day))
	}
	zoned := types.Timestamptz
	add(types.Timestamp, types.Timestamp, shiftTimestamps(types.Timestamp))
	add(zoned, zoned, shiftTimestamps(zoned))
	add(types.Date, types.Timestamp, timeWords(func(r *timeRow) (int64, error) {
		midnight, err := datetime.Midnight(r.word(0), nil)
		if err != nil {
			return 0, err
		}
		return shift(midnight, r.interval(1), nil)
	}))
	add(types.Time, types.Time, timeWords(func(r *timeRow) (int64, error) { return shiftTime(r, r.word(0)), nil }))
	add(types.Timetz, types.Timetz, timeStructs(func(r *timeRow) (datetime.Timetz, error) {
		t := r.timetz(0)
		t.Time = shiftTime(r, t.Time)
		return t, nil
	}))
	registerWithZone(builtin.Scalar(function, zoned, shiftTimestamps(zoned), zoned, types.Interval).WithCost(20))
}

// registerWithZone adds a function that uses the session's zone, and its overload that names one last.
func registerWithZone(f builtin.Function) {
	builtin.Register(f.WithVolatility(builtin.Stable))
	f.Args = append(slices.Clone(f.Args), types.Text)
	builtin.Register(f.NamingZone(len(f.Args)).AvailableSince(16))
}

func registerDifferences(t types.Type) {
	builtin.Register(
		builtin.Scalar(t.Name+"_mi", types.Interval, timeStructs(func(r *timeRow) (datetime.Interval, error) {
			return datetime.Difference(r.word(0), r.word(1))
		}), t, t).WithOp("-").RunsOnShards(),
		// PostgreSQL calls the zoned form immutable, but its answer depends on the session's zone.
		builtin.Scalar("age", types.Interval, timeStructs(func(r *timeRow) (datetime.Interval, error) {
			return datetime.Age(r.word(0), r.word(1), r.zoneOf(t))
		}), t, t).RunsOnShards().WithVolatility(zoneVolatility(t)).WithCost(20),
		builtin.Scalar("age", types.Interval, timeStructs(func(r *timeRow) (datetime.Interval, error) {
			midnight, err := datetime.Midnight(r.session().Today(), r.zoneOf(t))
			if err != nil {
				return datetime.Interval{}, err
			}
			return datetime.Age(midnight, r.word(0), r.zoneOf(t))
		}), t).WithVolatility(builtin.Stable).WithCost(20),
		builtin.Scalar("date_bin", t, timeWords(func(r *timeRow) (int64, error) {
			return datetime.Bin(r.interval(0), r.word(1), r.word(2))
		}), types.Interval, t, t).RunsOnShards().AvailableSince(16).WithCost(20),
	)
}
