package timefuncs

import (
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the comparisons of the date and time types, and the conversions between them.

func init() {
	date, time, timetz, interval := types.Date, types.Time, types.Timetz, types.Interval
	timestamp, timestamptz := types.Timestamp, types.Timestamptz
	for _, t := range (builtin.Types{date, time, timetz, timestamp, timestamptz, interval}) {
		builtin.Register(builtin.Comparisons(t.Name+"_", t, t)...)
	}
	cast := func(from, to types.Type, context builtin.CastContext, v builtin.Volatility, impl builtin.Impl) {
		f := builtin.CastOf(to.Name, from, to, context, impl).WithVolatility(v)
		// Only a timestamp can be out of range: dates go further, and a zone can move one past the end.
		f.Infallible = !to.Is(timestamp) && !to.Is(timestamptz)
		if v == builtin.Stable { // it looks up the offset of the session's zone
			f.Cost, f.Shippable = 15, true
		}
		builtin.Register(f)
	}
	for _, t := range (builtin.Types{timestamp, timestamptz}) {
		cast(t, date, builtin.Assignment, zoneVolatility(t), timeWords(func(r *timeRow) (int64, error) {
			return datetime.DateOf(r.word(0), r.zoneOf(t)), nil
		}))
		cast(t, time, builtin.Assignment, zoneVolatility(t), timeWords(func(r *timeRow) (int64, error) {
			clock, err := timeOfDay(r.word(0), r.zoneOf(t))
			return clock.Time, err
		}))
	}
	cast(date, timestamp, builtin.Implicit, builtin.Immutable, builtin.Stateless(datesToTimestamps))
	cast(date, timestamptz, builtin.Implicit, builtin.Stable, timeWords(func(r *timeRow) (int64, error) {
		return datetime.Midnight(r.word(0), r.session().Zone)
	}))
	cast(timestamp, timestamptz, builtin.Implicit, builtin.Stable, timeWords(func(r *timeRow) (int64, error) {
		return datetime.FromLocal(r.word(0), r.session().Zone)
	}))
	cast(timestamptz, timestamp, builtin.Assignment, builtin.Stable, timeWords(func(r *timeRow) (int64, error) {
		return datetime.ToLocal(r.word(0), r.session().Zone)
	}))
	cast(timestamptz, timetz, builtin.Assignment, builtin.Stable, timeStructs(func(r *timeRow) (datetime.Timetz, error) {
		return timeOfDay(r.word(0), r.session().Zone)
	}))
	cast(time, timetz, builtin.Implicit, builtin.Stable, timeStructs(func(r *timeRow) (datetime.Timetz, error) {
		return r.session().TimeToday(r.word(0)), nil
	}))
	cast(timetz, time, builtin.Assignment, builtin.Immutable, timeWords(func(r *timeRow) (int64, error) { return r.timetz(0).Time, nil }))
	cast(time, interval, builtin.Implicit, builtin.Immutable, timeStructs(func(r *timeRow) (datetime.Interval, error) {
		return datetime.Interval{Micros: r.word(0)}, nil
	}))
	cast(interval, time, builtin.Assignment, builtin.Immutable, timeWords(func(r *timeRow) (int64, error) {
		return datetime.AddToTime(0, r.interval(0).Micros), nil
	}))
	registerAtTimeZone(types.Text, builtin.Stable, func(r *timeRow) (*datetime.Zone, error) { return r.zones.Get(r.bytes(0), datetime.FindZone) })
	registerAtTimeZone(interval, builtin.Immutable, func(r *timeRow) (*datetime.Zone, error) { return datetime.IntervalZone(r.interval(0)) })
}

// datesToTimestamps is hot: it runs whenever a date column is compared with a date plus an interval.
func datesToTimestamps(out *vector.Vector, args []*vector.Vector, rows []int32) (err error) {
	timestamps, dates := out.Words, args[0].Words
	for _, i := range rows {
		if date := dates[i]; date == int64(int16(date)) {
			timestamps[i] = date * datetime.Day
		} else if timestamps[i], err = datetime.Midnight(date, nil); err != nil {
			return err
		}
	}
	return nil
}

func timeOfDay(ts int64, zone *datetime.Zone) (datetime.Timetz, error) {
	if !datetime.Finite(ts) {
		return datetime.Timetz{}, builtin.ErrNullResult
	}
	return datetime.TimeOf(ts, zone), nil
}

// registerAtTimeZone adds AT TIME ZONE for one type of zone. A time has no date, so it takes
// the zone's present offset: that gives its overload a volatility of its own.
func registerAtTimeZone(by types.Type, ofTime builtin.Volatility, zoneOf func(*timeRow) (*datetime.Zone, error)) {
	convert := func(f func(int64, *datetime.Zone) (int64, error)) builtin.Impl {
		return timeWords(func(r *timeRow) (int64, error) {
			zone, err := zoneOf(r)
			if err != nil {
				return 0, err
			}
			return f(r.word(1), zone)
		})
	}
	builtin.Register(
		builtin.Scalar("timezone", types.Timestamp, convert(datetime.ToLocal), by, types.Timestamptz).RunsOnShards().NamingZone(1).WithCost(30),
		builtin.Scalar("timezone", types.Timestamptz, convert(datetime.FromLocal), by, types.Timestamp).RunsOnShards().NamingZone(1).WithCost(30),
		builtin.Scalar("timezone", types.Timetz, timeStructs(func(r *timeRow) (datetime.Timetz, error) {
			var now int64
			if ofTime == builtin.Stable {
				now = r.session().Now
			}
			zone, err := zoneOf(r)
			return r.timetz(1).In(zone, now), err
		}), by, types.Timetz).WithVolatility(ofTime).WithCost(30),
	)
}
