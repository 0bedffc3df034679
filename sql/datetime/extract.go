package datetime

import (
	"math"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Part is the exact value of a field: Whole + Fraction/Per. Per is 1, 1000, Second or Day.
// For an infinite input Per is 0, and Whole is the sign of an infinite result, or 0 for none.
type Part struct{ Whole, Fraction, Per int64 }

func wholePart(n int64) Part { return Part{Whole: n, Per: 1} }

// Float returns a part as a float. It must not be the part of an infinite input that has no value.
func (p Part) Float() float64 {
	switch p.Per {
	case 0:
		return math.Inf(int(p.Whole))
	case Day:
		return float64(p.Whole) + (float64(p.Fraction/Second)+float64(p.Fraction%Second)/1e6)/secondsPerDay
	}
	return float64(p.Whole) + float64(p.Fraction)/float64(p.Per)
}

// Source is a type that fields are extracted from.
type Source uint8

// The sources.
const (
	OfDate Source = iota
	OfTime
	OfTimetz
	OfTimestamp
	OfTimestamptz
	OfInterval
)

func (s Source) String() string {
	return [...]string{"date", "time without time zone", "time with time zone", "timestamp without time zone",
		"timestamp with time zone", "interval"}[s]
}

const (
	zoneUnits     = 1<<unitZone | 1<<unitZoneHour | 1<<unitZoneMinute
	yearUnits     = 1<<unitYear | 1<<unitDecade | 1<<unitCentury | 1<<unitMillennium
	intervalUnits = 1<<unitDay | 1<<unitMonth | 1<<unitQuarter | yearUnits
	calendarUnits = intervalUnits | 1<<unitWeek | 1<<unitDOW | 1<<unitISODOW | 1<<unitDOY | 1<<unitISOYear | 1<<unitJulian
	// growingUnits never wrap around, so they are infinite when their input is.
	growingUnits = yearUnits | 1<<unitISOYear | 1<<unitJulian | 1<<unitEpoch
)

var sourceUnits = [...]int{
	OfDate:        calendarUnits,
	OfTime:        clockUnits,
	OfTimetz:      clockUnits | zoneUnits,
	OfTimestamp:   calendarUnits | clockUnits,
	OfTimestamptz: calendarUnits | clockUnits | zoneUnits,
	OfInterval:    intervalUnits | clockUnits,
}

// Field finds by name a field that the source has.
func (s Source) Field(name string) (Unit, error) {
	name = strings.ToLower(name)
	unit := unitNamed(name)
	if word, ok := keywords[name]; ok && unit == noUnit {
		switch {
		case name == "epoch":
			return unitEpoch, nil
		case word.kind == labelWord && name != "t":
			unit = Unit(word.value)
		case word.kind >= dayWord && word.kind <= midnightWord && sourceUnits[s]&calendarUnits == calendarUnits:
			unit = unitReserved
		}
	}
	if sourceUnits[s]&(1<<unit) == 0 {
		return noUnit, errUnit(unit != noUnit, name, s.String())
	}
	return unit, nil
}

func errUnit(recognized bool, name, typeName string) *pgerr.Error {
	if recognized {
		return pgerr.New(pgerr.FeatureNotSupported, `unit "%s" not supported for type %s`, name, typeName)
	}
	return pgerr.New(pgerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, name, typeName)
}

func (u Unit) ofInfinity(value int64) Part {
	if growingUnits&(1<<int64(u)) == 0 {
		return Part{}
	}
	return Part{Whole: min(max(value, -1), 1)}
}

// OfDate extracts the field from a date, whose time is midnight.
func (u Unit) OfDate(date int64) Part {
	if !FiniteDate(date) {
		return u.ofInfinity(date)
	}
	if clockUnits&(1<<int64(u)) != 0 {
		return wholePart(0)
	}
	return wholePart(u.ofCalendar(date))
}

func (u Unit) ofCalendar(date int64) int64 {
	switch u {
	case unitEpoch:
		return (date - unixEpochDays) * secondsPerDay
	case unitJulian:
		return date + julianEpoch
	case unitDOW:
		return weekday(date)
	case unitISODOW:
		return isoWeekday(date)
	case unitWeek:
		_, week := isoWeek(date)
		return week
	case unitISOYear:
		year, _ := isoWeek(date)
		return ordinal(year, 1)
	}
	c := civilOf(date)
	switch u {
	case unitDay:
		return int64(c.day)
	case unitMonth:
		return int64(c.month)
	case unitQuarter:
		return int64(c.month+2) / 3
	case unitDOY:
		return c.dayOfYear()
	case unitDecade:
		decade, _ := floorDivide(int64(c.year), 10)
		return decade
	}
	return ordinal(c.year, unitYears[u])
}

// ordinal numbers the period of that many years in which a year lies. The one before the first is -1.
func ordinal(year int, years int64) int64 {
	switch {
	case year <= 0:
		return int64(year)/years - 1
	case years == 1:
		return int64(year)
	}
	return (int64(year) + years - 1) / years
}

// OfTimestamp extracts the field from a timestamp, as read in a zone.
func (u Unit) OfTimestamp(ts int64, zone *Zone) Part {
	const since1970 = unixEpochSeconds * Second
	switch {
	case !Finite(ts):
		return u.ofInfinity(ts)
	case u == unitEpoch && ts < Infinity-since1970:
		return Part{0, ts + since1970, Second}
	case u == unitEpoch:
		return Part{unixEpochSeconds, ts, Second}
	}
	w, offset := wallOf(ts, zone)
	switch {
	case u == unitJulian:
		return Part{w.date + julianEpoch, w.time, Day}
	case calendarUnits&(1<<int64(u)) != 0:
		return wholePart(u.ofCalendar(w.date))
	}
	return u.OfTime(Timetz{w.time, offset})
}

// OfTime extracts the field from a time. One without time zone has the offset 0.
func (u Unit) OfTime(t Timetz) Part {
	switch u {
	case unitMicrosecond:
		return wholePart(t.Time % Minute)
	case unitMillisecond:
		return Part{t.Time % Minute / Second * 1000, t.Time % Second, 1000}
	case unitSecond:
		return Part{t.Time % Minute / Second, t.Time % Second, Second}
	case unitMinute:
		return wholePart(t.Time / Minute % 60)
	case unitHour:
		return wholePart(t.Time / Hour)
	case unitZone:
		return wholePart(int64(t.Offset))
	case unitZoneHour:
		return wholePart(int64(t.Offset / 3600))
	case unitZoneMinute:
		return wholePart(int64(t.Offset / 60 % 60))
	}
	return Part{-int64(t.Offset), t.Time, Second}
}

// OfInterval extracts the field from an interval.
func (u Unit) OfInterval(iv Interval) Part {
	years, months := int64(iv.Months/12), int64(iv.Months%12)
	switch u {
	case unitEpoch:
		const secondsPerYear = 365.25 * secondsPerDay
		return Part{years*secondsPerYear + (months*daysPerMonth+int64(iv.Days))*secondsPerDay, iv.Micros, Second}
	case unitDay:
		return wholePart(int64(iv.Days))
	case unitMonth:
		return wholePart(months)
	case unitQuarter:
		return wholePart(months/3 + 1)
	case unitYear, unitDecade, unitCentury, unitMillennium:
		return wholePart(years / unitYears[u])
	}
	return u.OfTime(Timetz{Time: iv.Micros})
}
