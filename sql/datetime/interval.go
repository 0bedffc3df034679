package datetime

import (
	"encoding/binary"
	"math"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Interval is a length of time in three parts, because months and days vary in length.
type Interval struct {
	Micros       int64
	Days, Months int32
}

// daysPerMonth is the rate wherever months must be turned into days.
const daysPerMonth = 30

// DecodeInterval reads the 16 bytes that AppendBinary writes.
func DecodeInterval(b []byte) Interval {
	return Interval{int64(binary.BigEndian.Uint64(b)), int32(binary.BigEndian.Uint32(b[8:])), int32(binary.BigEndian.Uint32(b[12:]))}
}

// AppendBinary writes the form used on the wire, in vectors and on disk.
func (iv Interval) AppendBinary(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint64(dst, uint64(iv.Micros))
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(iv.Days)), uint32(iv.Months))
}

// Span is the length by which intervals are ordered: whole days, and the microseconds left over.
func (iv Interval) Span() (days, micros int64) {
	days, micros = floorDivide(iv.Micros, Day)
	return days + int64(iv.Days) + int64(iv.Months)*daysPerMonth, micros
}

// Sign is -1, 0 or +1.
func (iv Interval) Sign() int {
	switch days, micros := iv.Span(); {
	case days < 0:
		return -1
	case days == 0 && micros == 0:
		return 0
	}
	return 1
}

// interval ends a checked computation.
func (c *checked) interval(months, days, micros int64) (Interval, error) {
	iv := Interval{micros, c.narrow(days), c.narrow(months)}
	if c.overflow {
		return Interval{}, errIntervalRange
	}
	return iv, nil
}

// Add adds part by part.
func (iv Interval) Add(o Interval) (Interval, error) {
	var c checked
	return c.interval(int64(iv.Months)+int64(o.Months), int64(iv.Days)+int64(o.Days), c.add(iv.Micros, o.Micros))
}

// Subtract subtracts part by part.
func (iv Interval) Subtract(o Interval) (Interval, error) {
	var c checked
	return c.interval(int64(iv.Months)-int64(o.Months), int64(iv.Days)-int64(o.Days), c.subtract(iv.Micros, o.Micros))
}

// Negate changes the sign of each part.
func (iv Interval) Negate() (Interval, error) { return Interval{}.Subtract(iv) }

// Multiply scales each part. Fractions of months and days go to the smaller parts.
func (iv Interval) Multiply(factor float64) (Interval, error) {
	return spill(float64(iv.Months)*factor, float64(iv.Days)*factor, float64(iv.Micros)*factor)
}

// Divide is the reverse of Multiply.
func (iv Interval) Divide(divisor float64) (Interval, error) {
	if divisor == 0 {
		return Interval{}, pgerr.New(pgerr.DivisionByZero, "division by zero")
	}
	return spill(float64(iv.Months)/divisor, float64(iv.Days)/divisor, float64(iv.Micros)/divisor)
}

// spill rounds to six places as it goes, so that 0.99999999 of a day does not stay short of a day.
// The conversions around products forbid fused multiplication, which would round differently.
func spill(months, days, micros float64) (Interval, error) {
	round := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	var c checked
	wholeMonths, wholeDays := c.narrow(c.whole(months)), c.narrow(c.whole(days))
	monthDays := round((months - float64(wholeMonths)) * daysPerMonth)
	seconds := round((days - float64(wholeDays) + monthDays - math.Trunc(monthDays)) * secondsPerDay)
	carried := math.Trunc(seconds / secondsPerDay)
	seconds -= carried * secondsPerDay
	return c.interval(int64(wholeMonths), int64(wholeDays)+c.whole(carried)+c.whole(monthDays),
		c.whole(math.RoundToEven(micros+float64(seconds*1e6))))
}

// carry moves whole multiples of rate from low to high, and leaves the two with one sign.
func carry(high, low, rate int64) (int64, int64) {
	high, low = high+low/rate, low%rate
	switch {
	case high > 0 && low < 0:
		return high - 1, low + rate
	case high < 0 && low > 0:
		return high + 1, low - rate
	}
	return high, low
}

// JustifyHours turns each 24 hours into a day.
func (iv Interval) JustifyHours() (Interval, error) {
	days, micros := carry(int64(iv.Days), iv.Micros, Day)
	return new(checked).interval(int64(iv.Months), days, micros)
}

// JustifyDays turns each 30 days into a month.
func (iv Interval) JustifyDays() (Interval, error) {
	months, days := carry(int64(iv.Months), int64(iv.Days), daysPerMonth)
	return new(checked).interval(months, days, iv.Micros)
}

// Justify does both, and gives all parts one sign.
func (iv Interval) Justify() (Interval, error) {
	days, micros := iv.Span()
	days, micros = carry(days, micros, Day)
	return new(checked).interval(days/daysPerMonth, days%daysPerMonth, micros)
}

// Range is the set of fields in a declaration such as INTERVAL DAY TO HOUR, in the grammar's bits.
type Range int32

// The fields, and the range of a declaration that names none.
const (
	RangeMonth  Range = 1 << 1
	RangeYear   Range = 1 << 2
	RangeDay    Range = 1 << 3
	RangeHour   Range = 1 << 10
	RangeMinute Range = 1 << 11
	RangeSecond Range = 1 << 12
	FullRange   Range = 0x7fff
)

func (r Range) smallest() Unit {
	switch {
	case r&RangeSecond != 0:
		return unitSecond
	case r&RangeMinute != 0:
		return unitMinute
	case r&RangeHour != 0:
		return unitHour
	case r&RangeDay != 0:
		return unitDay
	case r&RangeMonth != 0:
		return unitMonth
	}
	return unitYear
}

// Fit drops what is smaller than a range's last field, and rounds seconds to a precision.
func (iv Interval) Fit(r Range, precision int) (Interval, error) {
	if unit := r.smallest(); unit != unitSecond {
		return iv.truncate(unit), nil
	}
	rounded := RoundMicros(iv.Micros, precision)
	if rounded != 0 && (rounded < 0) != (iv.Micros < 0) {
		return Interval{}, errIntervalRange
	}
	iv.Micros = rounded
	return iv, nil
}

// MaxPrecision is the number of decimals that seconds have.
const MaxPrecision = 6

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6}

// RoundMicros keeps that many decimals of the seconds, rounding halves away from zero.
func RoundMicros(micros int64, precision int) int64 {
	if precision < 0 || precision >= MaxPrecision {
		return micros
	}
	step := powersOfTen[MaxPrecision-precision]
	return micros - micros%step + micros%step*2/step*step
}

// MakeInterval sums its arguments.
func MakeInterval(years, months, weeks, days, hours, minutes int64, seconds float64) (Interval, error) {
	var c checked
	micros := c.add(hours*Hour, minutes*Minute)
	return c.interval(years*12+months, weeks*7+days, c.add(micros, c.whole(math.RoundToEven(seconds*1e6))))
}
