package timefuncs

import (
	"time"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that make dates and times: from the clock, from numbers and by templates.

func init() {
	clock := func(name string, v builtin.Volatility, read func(*timeRow) int64) builtin.Function {
		return builtin.Scalar(name, types.Timestamptz, timeWords(func(r *timeRow) (int64, error) { return read(r), nil })).WithVolatility(v).NeverFails()
	}
	now := clock("now", builtin.Stable, func(r *timeRow) int64 { return r.session().Now })
	isFinite := func(t types.Type, finite func(int64) bool) builtin.Function {
		return builtin.Scalar("isfinite", types.Bool, builtin.MapValues(func(v vector.Value) vector.Value { return vector.BoolValue(finite(v.Word)) }), t).RunsOnShards().NeverFails()
	}
	builtin.Register(
		now, now.Alias("transaction_timestamp"),
		clock("statement_timestamp", builtin.Stable, func(r *timeRow) int64 { return r.site.Session.StatementTime() }),
		clock("clock_timestamp", builtin.Volatile, func(*timeRow) int64 { return datetime.FromTime(time.Now()) }).RunsOnShards(),
		isFinite(types.Date, datetime.FiniteDate),
		isFinite(types.Timestamp, datetime.Finite),
		isFinite(types.Timestamptz, datetime.Finite),
		isFinite(types.Interval, func(int64) bool { return true }),
	)
	registerMakers()
	registerTemplates()
}

func registerMakers() {
	whole, seconds := types.Int4, types.Float8
	fields := builtin.Types{whole, whole, whole, whole, whole, seconds}
	makeInterval := builtin.Scalar("make_interval", types.Interval, timeStructs(func(r *timeRow) (datetime.Interval, error) {
		var given [7]vector.Value
		for n := range r.args {
			given[n].Word = r.word(n)
		}
		return datetime.MakeInterval(given[0].Word, given[1].Word,
			given[2].Word, given[3].Word, given[4].Word, given[5].Word, given[6].Float())
	})).WithCost(15)
	builtin.Register(
		makeInterval,
		builtin.Scalar("make_date", types.Date, timeWords(makeDate), whole, whole, whole).RunsOnShards().WithCost(15),
		builtin.Scalar("make_time", types.Time, timeWords(func(r *timeRow) (int64, error) {
			return datetime.MakeTime(r.word(0), r.word(1), r.float(2))
		}), whole, whole, seconds).WithCost(15),
		builtin.Scalar("make_timestamp", types.Timestamp, timeWords(makeTimestamp), fields...).WithCost(15),
		builtin.Scalar("make_timestamptz", types.Timestamptz, timeWords(makeTimestamp), fields...).WithVolatility(builtin.Stable).WithCost(15),
		builtin.Scalar("make_timestamptz", types.Timestamptz, timeWords(makeTimestamp), append(fields, types.Text)...).WithVolatility(builtin.Stable).WithCost(15),
		builtin.Scalar("to_timestamp", types.Timestamptz, timeWords(func(r *timeRow) (int64, error) {
			return datetime.FromUnix(r.float(0))
		}), seconds),
	)
	makeInterval.Args = append(builtin.Types{whole}, fields...)
	builtin.RegisterOptional(makeInterval, 1)
}

func makeDate(r *timeRow) (int64, error) { return datetime.MakeDate(r.word(0), r.word(1), r.word(2)) }

func makeTimestamp(r *timeRow) (int64, error) {
	date, err := makeDate(r)
	if err != nil {
		return 0, err
	}
	clock, err := datetime.MakeTime(r.word(3), r.word(4), r.float(5))
	if err != nil {
		return 0, err
	}
	zone := r.zoneOf(r.site.Result)
	if len(r.args) > 6 {
		if zone, err = r.zones.Get(r.bytes(6), datetime.FindZoneOrOffset); err != nil {
			return 0, err
		}
	}
	return datetime.MakeTimestamp(date, clock, zone)
}

func registerTemplates() {
	add := func(name string, from, result types.Type, impl builtin.Impl) {
		f := builtin.Scalar(name, result, impl, from, types.Text).WithVolatility(builtin.Stable).WithCost(100)
		f.Shippable = result.Is(types.Text)    // versions differ in what they read
		builtin.Register(f.AvailableSince(15)) // it added "of" and "tzh" in lower case
	}
	for _, t := range (builtin.Types{types.Timestamp, types.Timestamptz, types.Interval}) {
		add("to_char", t, types.Text, timeBytes(func(dst []byte, r *timeRow) ([]byte, error) {
			switch template, err := r.templates.Get(r.bytes(1), datetime.CompileTemplate); {
			case err != nil:
				return dst, err
			case len(r.bytes(1)) == 0, t.Kind == vector.Int && !datetime.Finite(r.word(0)):
				return dst, builtin.ErrNullResult
			case t.Is(types.Interval):
				return template.AppendInterval(dst, r.interval(0))
			case t.Is(types.Timestamp):
				return template.AppendTimestamp(dst, r.word(0)), nil
			default:
				return template.AppendTimestamptz(dst, r.word(0), r.session().Zone), nil
			}
		}))
	}
	parse := timeWords(func(r *timeRow) (int64, error) {
		switch template, err := r.templates.Get(r.bytes(1), datetime.CompileTemplate); {
		case err != nil:
			return 0, err
		case r.site.Result.Is(types.Date):
			return template.ParseDate(r.text(0))
		default:
			return template.ParseTimestamptz(r.text(0), r.session().Zone)
		}
	})
	add("to_date", types.Text, types.Date, parse)
	add("to_timestamp", types.Text, types.Timestamptz, parse)
}
