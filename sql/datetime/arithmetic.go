package datetime

import (
	"math"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// A timestamp without time zone computes as one in UTC, so each function here serves both types:
// pass a nil zone for the former.

var errDateForTimestamp = errRange("date out of range for timestamp")

// DateOf returns the date of a timestamp in a zone.
func DateOf(ts int64, zone *Zone) int64 {
	if !Finite(ts) {
		return min(max(ts, DateNegativeInfinity), DateInfinity)
	}
	w, _ := wallOf(ts, zone)
	return w.date
}

// Midnight returns the instant at which a date starts in a zone.
func Midnight(date int64, zone *Zone) (int64, error) {
	switch date {
	case DateInfinity:
		return Infinity, nil
	case DateNegativeInfinity:
		return NegativeInfinity, nil
	}
	ts, err := wall{date: date}.in(zone)
	if err != nil {
		return 0, errDateForTimestamp
	}
	return ts, nil
}

// ToLocal returns what a zone's clocks read at an instant.
func ToLocal(ts int64, zone *Zone) (int64, error) {
	if !Finite(ts) {
		return ts, nil
	}
	w, _ := wallOf(ts, zone)
	return w.atOffset(0)
}

// FromLocal returns the instant at which a zone's clocks read ts.
func FromLocal(ts int64, zone *Zone) (int64, error) {
	if !Finite(ts) {
		return ts, nil
	}
	w, _ := wallOf(ts, nil)
	return w.in(zone)
}

// AddDays adds to a date.
func AddDays(date, days int64) (int64, error) {
	if !FiniteDate(date) {
		return date, nil
	}
	if !ValidDate(date + days) {
		return 0, ErrDateRange
	}
	return date + days, nil
}

// SubtractDates returns the days from b to a.
func SubtractDates(a, b int64) (int64, error) {
	if !FiniteDate(a) || !FiniteDate(b) {
		return 0, errRange("cannot subtract infinite dates")
	}
	return a - b, nil
}

// Add moves a timestamp by months and then days on a zone's calendar, and then by elapsed time.
func Add(ts int64, iv Interval, zone *Zone) (int64, error) {
	if !Finite(ts) {
		return ts, nil
	}
	var err error
	if iv.Months != 0 {
		w, _ := wallOf(ts, zone)
		c := civilOf(w.date)
		years, month := floorDivide(int64(c.month-1)+int64(iv.Months), 12)
		c.year, c.month = c.year+int(years), int(month)+1
		c.day = min(c.day, c.monthLength())
		if ts, err = (wall{c.date(), w.time}).in(zone); err != nil {
			return 0, err
		}
	}
	if iv.Days != 0 {
		w, _ := wallOf(ts, zone)
		if ts, err = (wall{w.date + int64(iv.Days), w.time}).in(zone); err != nil {
			return 0, err
		}
	}
	var c checked
	if ts = c.add(ts, iv.Micros); c.overflow || !ValidTimestamp(ts) {
		return 0, ErrTimestampRange
	}
	return ts, nil
}

// Subtract is Add with the interval negated.
func Subtract(ts int64, iv Interval, zone *Zone) (int64, error) {
	iv, err := iv.Negate()
	if err != nil && Finite(ts) {
		return 0, ErrTimestampRange
	}
	return Add(ts, iv, zone)
}

// Difference returns the time from b to a, in days of 24 hours.
func Difference(a, b int64) (Interval, error) {
	if !Finite(a) || !Finite(b) {
		return Interval{}, errRange("cannot subtract infinite timestamps")
	}
	var c checked
	micros := c.subtract(a, b)
	return c.interval(0, micros/Day, micros%Day)
}

// Age returns the time from b to a in calendar fields. Days are borrowed from the earlier one's month.
func Age(a, b int64, zone *Zone) (Interval, error) {
	if !Finite(a) || !Finite(b) {
		return Interval{}, ErrTimestampRange
	}
	sign := int64(1)
	if a < b {
		a, b, sign = b, a, -1
	}
	late, _ := wallOf(a, zone)
	early, _ := wallOf(b, zone)
	to, from := civilOf(late.date), civilOf(early.date)
	days, micros := floorDivide(late.time-early.time, Day)
	days += int64(to.day - from.day)
	months := (to.year-from.year)*12 + to.month - from.month
	for ; days < 0; months-- {
		days += int64(from.monthLength())
	}
	return new(checked).interval(sign*int64(months), sign*days, sign*micros)
}

// Bin returns the start of the stride that holds ts, where one stride starts at origin.
func Bin(stride Interval, ts, origin int64) (int64, error) {
	var c checked
	width := c.add(c.scale(int64(stride.Days), Day), stride.Micros)
	switch {
	case !Finite(ts):
		return ts, nil
	case !Finite(origin):
		return 0, errRange("origin out of range")
	case stride.Months != 0:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case c.overflow:
		return 0, errIntervalRange
	case width <= 0:
		return 0, errRange("stride must be greater than zero")
	}
	_, into := floorDivide(c.subtract(ts, origin), width)
	if c.overflow {
		return 0, errIntervalRange
	}
	if ts = c.subtract(ts, into); c.overflow || !ValidTimestamp(ts) {
		return 0, ErrTimestampRange
	}
	return ts, nil
}

// FromUnix returns the timestamp that is some seconds after 1970.
func FromUnix(seconds float64) (int64, error) {
	switch {
	case math.IsNaN(seconds):
		return 0, errRange("timestamp cannot be NaN")
	case math.IsInf(seconds, 1):
		return Infinity, nil
	case math.IsInf(seconds, -1):
		return NegativeInfinity, nil
	}
	var c checked
	ts := c.whole(math.RoundToEven((seconds - unixEpochSeconds) * 1e6))
	if c.overflow || !ValidTimestamp(ts) {
		return 0, errRange(`timestamp out of range: "%.6g"`, seconds)
	}
	return ts, nil
}

// MakeDate builds a date. A negative year is BC.
func MakeDate(year, month, day int64) (int64, error) {
	c := civil{int(year), int(month), int(day)}
	if year < 0 {
		c.year++
	}
	if year == 0 || !c.valid() {
		return 0, errRange("date field value out of range: %d-%02d-%02d", c.year, month, day)
	}
	if !ValidDate(c.date()) {
		return 0, errRange("date out of range: %d-%02d-%02d", c.year, month, day)
	}
	return c.date(), nil
}

// MakeTime builds a time.
func MakeTime(hour, minute int64, seconds float64) (int64, error) {
	var c checked
	micros := c.whole(math.RoundToEven(seconds * 1e6))
	time := clock{hour: hour, minute: minute}.time() + micros
	if c.overflow || micros < 0 || micros > Minute || time > Day || !(clock{hour: hour, minute: minute}).valid() {
		return 0, errRange("time field value out of range: %d:%02d:%02.6g", hour, minute, seconds)
	}
	return time, nil
}

// MakeTimestamp returns the instant at which a zone's clocks show a finite date and a time.
func MakeTimestamp(date, time int64, zone *Zone) (int64, error) { return wall{date, time}.in(zone) }

// FindZoneOrOffset is FindZone, except that a signed number counts east, as it does in a timestamp.
func FindZoneOrOffset(name string) (*Zone, error) {
	if name != "" && isDigit(name[0]) {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, name).
			WithHint(`Numeric time zones must have "-" or "+" as first character.`)
	}
	switch offset, err := parseOffset(name); err {
	case nil:
		return FixedZone(offset), nil
	case errOffset:
		return nil, pgerr.New(pgerr.InvalidParameterValue, `numeric time zone "%s" out of range`, name)
	}
	return FindZone(name)
}
