package datetime

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// ParseInterval reads an interval in any style. The range gives a unit to a last number that has none.
func ParseInterval(text string, r Range, style IntervalStyle) (Interval, error) {
	var sum intervalSum
	err := sum.readTokens(text, r, style)
	if err == errSyntax {
		sum = intervalSum{}
		err = sum.readISO(text)
	}
	if err == errField || sum.overflow {
		return Interval{}, pgerr.New(pgerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	}
	if err != nil {
		return Interval{}, explain(err, text, "interval")
	}
	return sum.interval(sum.years*12+sum.months, sum.days, sum.micros)
}

// intervalSum adds up the quantities in an interval's text. All but micros must stay within 32 bits.
type intervalSum struct {
	checked
	years, months, days, micros int64
}

func (s *intervalSum) addTo(field *int64, n, factor int64) {
	*field = int64(s.narrow(*field + int64(s.narrow(s.scale(n, factor)))))
}

// addQuantity adds whole+fraction of a unit, passing the fraction down to smaller units.
func (s *intervalSum) addQuantity(whole int64, fraction float64, unit Unit) error {
	switch unit {
	case unitMicrosecond, unitMillisecond, unitSecond, unitMinute, unitHour:
		s.micros = s.add(s.micros, s.scale(whole, unitMicros[unit]))
		s.addMicros(fraction * float64(unitMicros[unit]))
	case unitDay:
		s.addTo(&s.days, whole, 1)
		s.addDays(fraction)
	case unitWeek:
		s.addTo(&s.days, whole, 7)
		s.addDays(fraction * 7)
	case unitMonth:
		s.addTo(&s.months, whole, 1)
		s.addDays(fraction * daysPerMonth)
	case unitYear, unitDecade, unitCentury, unitMillennium:
		s.addTo(&s.years, whole, unitYears[unit])
		s.addTo(&s.months, int64(math.RoundToEven(fraction*float64(unitYears[unit])*12)), 1)
	default:
		return errSyntax
	}
	if s.overflow {
		return errField
	}
	return nil
}

func (s *intervalSum) addDays(days float64) {
	whole, fraction := math.Modf(days)
	s.addTo(&s.days, int64(whole), 1)
	s.addMicros(fraction * float64(Day))
}

// addMicros rounds halves toward zero.
func (s *intervalSum) addMicros(micros float64) {
	whole, fraction := math.Modf(micros)
	if math.Abs(fraction) > 0.5 {
		whole += math.Copysign(1, fraction)
	}
	s.micros = s.add(s.micros, int64(whole))
}

// Sets of units, by bit.
const (
	secondUnits = 1<<unitMicrosecond | 1<<unitMillisecond | 1<<unitSecond
	clockUnits  = secondUnits | 1<<unitMinute | 1<<unitHour
)

// readTokens goes from right to left, so that a unit is known before its number.
func (s *intervalSum) readTokens(text string, r Range, style IntervalStyle) error {
	var buffer [maxTokens]token
	tokens, err := tokenize(text, buffer[:0])
	if err != nil || len(tokens) == 0 {
		return errSyntax
	}
	// In the standard, a lone leading minus covers every field.
	allNegative := style == IntervalSQLStandard && tokens[0].text[0] == '-' &&
		!slices.ContainsFunc(tokens[1:], func(t token) bool { return t.text[0] == '-' || t.text[0] == '+' })
	unit, seen, ago := r.smallest(), 0, false
	for _, t := range slices.Backward(tokens) {
		negative, given := allNegative || t.text[0] == '-', 0
		switch {
		case t.text == "ago":
			unit, ago = unitReserved, true
		case t.kind == wordToken:
			if unit = unitNamed(t.text); unit == noUnit {
				return errSyntax
			}
		case t.kind != compoundToken && strings.Contains(t.text, ":"):
			if err = s.readClock(strings.TrimLeft(t.text, "+-"), negative, r); err != nil && t.kind == signedToken {
				return errSyntax
			}
			unit, given = unitDay, clockUnits
		default:
			unit, given, err = s.readNumber(t.text, negative, unit)
		}
		if err != nil {
			return err
		}
		if given&seen != 0 {
			return errSyntax
		}
		seen |= given
	}
	if seen == 0 {
		return errSyntax
	}
	if ago {
		s.micros = s.subtract(0, s.micros)
		s.years, s.months, s.days = int64(s.narrow(-s.years)), int64(s.narrow(-s.months)), int64(s.narrow(-s.days))
	}
	return nil
}

func (s *intervalSum) readClock(text string, negative bool, r Range) error {
	t, err := parseClock(text, r == RangeMinute|RangeSecond)
	if err != nil {
		return err
	}
	var c checked
	micros := c.scale(t.hour, Hour)
	t.hour = 0
	micros = c.add(micros, t.time())
	if c.overflow {
		return errField
	}
	if negative {
		micros = -micros
	}
	s.micros = micros
	return nil
}

// readNumber reads 1, 1.5 or the years and months 1-2. It returns the unit of a bare number before it.
func (s *intervalSum) readNumber(text string, negative bool, unit Unit) (next Unit, given int, err error) {
	whole, rest, err := cutInteger(text, 64)
	if err != nil {
		return 0, 0, err
	}
	sign := int64(1)
	if negative {
		sign, whole = -1, min(whole, -whole)
	}
	if strings.HasPrefix(rest, "-") {
		var months int64
		if months, rest, err = cutInteger(rest[1:], 32); err != nil || months < 0 || months > 11 {
			return 0, 0, errField
		}
		if rest != "" {
			return 0, 0, errSyntax
		}
		whole, unit = s.add(s.scale(whole, 12), sign*months), unitMonth
	}
	fraction, err := parseFraction(rest)
	if err != nil {
		return 0, 0, err
	}
	next, given = unit, 1<<unit
	if unit == unitSecond && fraction != 0 {
		given = secondUnits
	}
	if unit == unitHour {
		next = unitDay
	}
	return next, given, s.addQuantity(whole, float64(sign)*fraction, unit)
}

// isoHalf is the syntax of the date or the time in an ISO 8601 duration.
type isoHalf struct {
	designators  map[byte]Unit // P1Y2M
	positional   [3]Unit       // P0001-02-03
	separator    byte
	packedDigits int // P00010203
}

var (
	isoDate = isoHalf{map[byte]Unit{'Y': unitYear, 'M': unitMonth, 'W': unitWeek, 'D': unitDay},
		[3]Unit{unitYear, unitMonth, unitDay}, '-', 8}
	isoTime = isoHalf{map[byte]Unit{'H': unitHour, 'M': unitMinute, 'S': unitSecond},
		[3]Unit{unitHour, unitMinute, unitSecond}, ':', 6}
	isoNumber = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
)

func (s *intervalSum) readISO(text string) error {
	if len(text) < 2 || text[0] != 'P' {
		return errSyntax
	}
	date, time, _ := strings.Cut(text[1:], "T")
	if err := s.readISOHalf(date, &isoDate); err != nil {
		return err
	}
	return s.readISOHalf(time, &isoTime)
}

func (s *intervalSum) readISOHalf(text string, half *isoHalf) error {
	designated, position := false, 0
	for text != "" {
		number := isoNumber.FindString(text)
		value, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return errSyntax
		}
		if math.Abs(value) > 1e15 {
			return errField
		}
		whole, fraction := math.Modf(value)
		var next byte
		if text = text[len(number):]; text != "" {
			next, text = text[0], text[1:]
		}
		unit, ok := half.designators[next]
		switch {
		case ok && position == 0:
			designated = true
		case designated, next != 0 && (next != half.separator || text == "" || position == 2):
			return errSyntax
		case next == 0 && position == 0 && span(strings.TrimPrefix(number, "-"), isDigit) == half.packedDigits:
			return s.addPacked(int64(whole), fraction, half.positional)
		default:
			unit = half.positional[position]
			position++
		}
		if err := s.addQuantity(int64(whole), fraction, unit); err != nil {
			return err
		}
	}
	return nil
}

func (s *intervalSum) addPacked(digits int64, fraction float64, units [3]Unit) error {
	if err := s.addQuantity(digits/10000, 0, units[0]); err != nil {
		return err
	}
	if err := s.addQuantity(digits/100%100, 0, units[1]); err != nil {
		return err
	}
	return s.addQuantity(digits%100, fraction, units[2])
}
