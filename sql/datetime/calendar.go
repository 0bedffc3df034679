package datetime

import (
	"math"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Lengths of time, in microseconds.
const (
	Second int64 = 1_000_000
	Minute       = 60 * Second
	Hour         = 60 * Minute
	Day          = 24 * Hour
)

// The infinities, which order outside all finite values.
const (
	DateInfinity         int64 = math.MaxInt32
	DateNegativeInfinity int64 = math.MinInt32
	Infinity             int64 = math.MaxInt64
	NegativeInfinity     int64 = math.MinInt64
)

// Finite values start at Julian day 0, and stop short of the years 5874898 and 294277.
const (
	julianEpoch   = 2451545
	minDate       = -julianEpoch
	endDate       = 2147483494 - julianEpoch
	endTimestamps = 106751983 // in days
	unixEpochDays = -unixEpochSeconds / secondsPerDay
)

// The errors of results that do not fit their types.
var (
	ErrDateRange      = errRange("date out of range")
	ErrTimestampRange = errRange("timestamp out of range")
	errIntervalRange  = errRange("interval out of range")
)

func errRange(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, format, args...)
}

// Finite reports whether a timestamp is not an infinity.
func Finite(ts int64) bool { return ts != Infinity && ts != NegativeInfinity }

// FiniteDate reports whether a date is not an infinity.
func FiniteDate(date int64) bool { return date != DateInfinity && date != DateNegativeInfinity }

// ValidDate reports whether a date is finite and in range.
func ValidDate(date int64) bool { return minDate <= date && date < endDate }

// ValidTimestamp reports whether a timestamp is finite and in range.
func ValidTimestamp(ts int64) bool { return minDate*Day <= ts && ts < endTimestamps*Day }

// FromTime returns the timestamp of an instant.
func FromTime(t time.Time) int64 { return t.UnixMicro() - unixEpochSeconds*Second }

// floorDivide returns a quotient and a remainder that is never negative, for a positive divisor.
func floorDivide(n, divisor int64) (quotient, remainder int64) {
	quotient, remainder = n/divisor, n%divisor
	if remainder < 0 {
		return quotient - 1, remainder + divisor
	}
	return quotient, remainder
}

// civil is a day in the calendar.
type civil struct{ year, month, day int }

// Counting years from March puts the leap day last; the calendar then repeats every era of 400 years.
const (
	daysPerEra     = 146097
	daysUntilMarch = 60 // from 2000-01-01
)

func civilOf(date int64) civil {
	era, rest := floorDivide(date-daysUntilMarch, daysPerEra)
	day := uint32(rest)
	year := (day - day/1460 + day/36524 - day/146096) / 365
	day -= 365*year + year/4 - year/100
	month := (5*day + 2) / 153
	c := civil{2000 + int(era)*400 + int(year), int(month) + 3, int(day-(153*month+2)/5) + 1}
	if c.month > 12 {
		c.year, c.month = c.year+1, c.month-12
	}
	return c
}

func (c civil) date() int64 {
	year, month := int64(c.year)-2000, int64(c.month)-3
	if month < 0 {
		year, month = year-1, month+12
	}
	era, year := floorDivide(year, 400)
	return era*daysPerEra + 365*year + year/4 - year/100 + (153*month+2)/5 + int64(c.day) - 1 + daysUntilMarch
}

func (c civil) valid() bool {
	return 1 <= c.month && c.month <= 12 && 1 <= c.day && c.day <= c.monthLength()
}

func (c civil) monthLength() int {
	if c.month == 2 && c.year%4 == 0 && (c.year%100 != 0 || c.year%400 == 0) {
		return 29
	}
	return [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[c.month-1]
}

func (c civil) dayOfYear() int64 { return c.date() - civil{c.year, 1, 1}.date() + 1 }

// eraYear is the year as it is written next to AD or BC.
func (c civil) eraYear() int64 { return int64(max(c.year, 1-c.year)) }

// weekday counts from 0 for Sunday.
func weekday(date int64) int64 {
	_, day := floorDivide(date+6, 7)
	return day
}

// isoWeekday counts from 1 for Monday.
func isoWeekday(date int64) int64 { return weekday(date-1) + 1 }

// isoWeek numbers a week within the year that holds its Thursday.
func isoWeek(date int64) (year int, week int64) {
	thursday := civilOf(date - isoWeekday(date) + 4)
	return thursday.year, (thursday.dayOfYear() + 6) / 7
}

// isoYearStart is the Monday of week 1.
func isoYearStart(year int) int64 {
	fourth := civil{year, 1, 4}.date()
	return fourth - isoWeekday(fourth) + 1
}

// wall is a reading of a calendar and clock. It has room for any date.
type wall struct{ date, time int64 }

// wallOf reads a finite timestamp in a zone, and also returns the zone's offset then.
func wallOf(ts int64, zone *Zone) (wall, int) {
	offset := 0
	if zone != nil {
		offset = zone.offsetAt(wholeSeconds(ts))
	}
	date, clock := floorDivide(ts+int64(offset)*Second, Day)
	return wall{date, clock}, offset
}

func wholeSeconds(ts int64) int64 {
	seconds, _ := floorDivide(ts, Second)
	return seconds
}

func (w wall) seconds() int64 { return w.date*secondsPerDay + w.time/Second }

// atOffset returns the instant at which a clock with that offset reads w.
func (w wall) atOffset(offset int) (int64, error) {
	days, clock := floorDivide(w.time-int64(offset)*Second, Day)
	if days += w.date; days < minDate || days >= endTimestamps {
		return 0, ErrTimestampRange
	}
	return days*Day + clock, nil
}

// in returns the instant at which a zone's clocks read w.
func (w wall) in(zone *Zone) (int64, error) { return w.atOffset(zone.offsetFor(w.seconds())) }

// checked does arithmetic that remembers any overflow, so that a formula needs one test.
type checked struct{ overflow bool }

func (c *checked) add(a, b int64) int64 {
	sum := a + b
	c.overflow = c.overflow || (sum > a) != (b > 0)
	return sum
}

func (c *checked) subtract(a, b int64) int64 {
	difference := a - b
	c.overflow = c.overflow || (difference < a) != (b > 0)
	return difference
}

// scale multiplies by a positive factor.
func (c *checked) scale(n, factor int64) int64 {
	c.overflow = c.overflow || n > math.MaxInt64/factor || n < math.MinInt64/factor
	return n * factor
}

func (c *checked) narrow(n int64) int32 {
	c.overflow = c.overflow || n != int64(int32(n))
	return int32(n)
}

// whole drops the fraction of f.
func (c *checked) whole(f float64) int64 {
	c.overflow = c.overflow || math.IsNaN(f) || f < -(1<<63) || f >= 1<<63
	return int64(f)
}

var (
	monthNames = []string{"January", "February", "March", "April", "May", "June", "July", "August",
		"September", "October", "November", "December"}
	dayNames = []string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
)
