package timefuncs

import (
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that name a field: extract, date_part and date_trunc.

func init() {
	for source, t := range (builtin.Types{
		datetime.OfDate: types.Date, datetime.OfTime: types.Time, datetime.OfTimetz: types.Timetz,
		datetime.OfTimestamp: types.Timestamp, datetime.OfTimestamptz: types.Timestamptz, datetime.OfInterval: types.Interval,
	}) {
		part := builtin.Scalar("date_part", types.Float8, extractField(datetime.Source(source)), types.Text, t).RunsOnShards().WithVolatility(zoneVolatility(t)).WithCost(15)
		if t.Is(types.Interval) {
			part.Unsettled = strings.Fields("quarter qtr week weeks w")
		}
		extract := part.AvailableSince(14) // it was date_part until then
		extract.Name, extract.Result = "extract", types.Numeric
		builtin.Register(extract, part)
	}
	builtin.Register(
		builtin.Scalar("date_trunc", types.Timestamp, truncateTimestamps(types.Timestamp), types.Text, types.Timestamp).RunsOnShards().WithCost(15),
		builtin.Scalar("date_trunc", types.Interval, timeStructs(func(r *timeRow) (datetime.Interval, error) {
			return r.interval(1).Truncate(r.text(0))
		}), types.Text, types.Interval).RunsOnShards().WithCost(15),
	)
	registerWithZone(builtin.Scalar("date_trunc", types.Timestamptz, truncateTimestamps(types.Timestamptz), types.Text, types.Timestamptz).RunsOnShards().WithCost(15))
}

// sameTextRun is how many of the first rows have the first one's word, and so its text.
// A constant has one word in every row.
func sameTextRun(v *vector.Vector, rows []int32) int {
	first := v.Words[rows[0]]
	for n, i := range rows {
		if v.Words[i] != first {
			return n
		}
	}
	return len(rows)
}

// extractField looks up the field's name once for each run of rows.
func extractField(source datetime.Source) builtin.Impl {
	return func(site *builtin.Site) builtin.Kernel {
		var fields builtin.LastParsed[datetime.Unit]
		find := source.Field
		if source == datetime.OfDate && site.Result.Kind == vector.Float {
			find = datetime.OfTimestamp.Field // date_part reads a date as its midnight
		}
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			var zone *datetime.Zone
			if source == datetime.OfTimestamptz {
				zone = site.Session.Format().Time.Zone
			}
			for len(rows) > 0 {
				unit, err := fields.Get(args[0].Bytes(rows[0]), find)
				if err != nil {
					return err
				}
				n := sameTextRun(args[0], rows)
				if err := extractRun(out, args[1], rows[:n], source, unit, zone); err != nil {
					return err
				}
				rows = rows[n:]
			}
			return nil
		}
	}
}

func extractRun(out, in *vector.Vector, rows []int32, source datetime.Source, unit datetime.Unit, zone *datetime.Zone) error {
	for _, i := range rows {
		var part datetime.Part
		switch source {
		case datetime.OfDate:
			part = unit.OfDate(in.Words[i])
		case datetime.OfTime:
			part = unit.OfTime(datetime.Timetz{Time: in.Words[i]})
		case datetime.OfTimetz:
			part = unit.OfTime(datetime.DecodeTimetz(in.Bytes(i)))
		case datetime.OfInterval:
			part = unit.OfInterval(datetime.DecodeInterval(in.Bytes(i)))
		default:
			part = unit.OfTimestamp(in.Words[i], zone)
		}
		switch {
		case part == datetime.Part{}:
			out.SetNull(i)
		case out.Kind == vector.Float:
			out.Floats()[i] = part.Float()
		case part.Per == 1:
			out.Words[i] = part.Whole << vector.ScaleBits
		default:
			number, err := partToNumeric(part)
			if err != nil {
				return err
			}
			out.Set(i, number)
		}
	}
	return nil
}

func partToNumeric(part datetime.Part) (fraction vector.Value, err error) {
	switch part.Per {
	case 0:
		if part.Whole < 0 {
			return decimal.NegInf, nil
		}
		return decimal.Inf, nil
	case 1000:
		fraction = decimal.New(part.Fraction, 3)
	case datetime.Second:
		fraction = decimal.New(part.Fraction, 6)
	default:
		if fraction, err = decimal.Div(decimal.FromInt64(part.Fraction), decimal.FromInt64(part.Per)); err != nil {
			return vector.Null, err
		}
	}
	return decimal.Add(decimal.FromInt64(part.Whole), fraction)
}

func truncateTimestamps(t types.Type) builtin.Impl {
	type truncator = func(int64, *datetime.Zone) (int64, error)
	find := func(name string) (truncator, error) { return datetime.Truncator(name, t.SQLName), nil }
	return eachTimeRow(func() func(*vector.Vector, *timeRow) error {
		var units builtin.LastParsed[truncator]
		return func(out *vector.Vector, r *timeRow) error {
			zone, err := r.zoneOr(2, t)
			if err != nil {
				return err
			}
			truncate, _ := units.Get(r.bytes(0), find) // a bad unit is reported by its truncator
			out.Words[r.i], err = truncate(r.word(1), zone)
			return err
		}
	})
}
