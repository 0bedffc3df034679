package datetime

import (
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// moment is a timestamp or an interval, in the fields that templates print.
type moment struct {
	civil
	clock
	days      int64 // the date
	dayOfYear int64
	offset    int
	zoneName  string
	interval  bool
}

// AppendTimestamp formats a finite timestamp without time zone.
func (t Template) AppendTimestamp(dst []byte, ts int64) []byte {
	return t.append(dst, momentOf(ts, nil))
}

// AppendTimestamptz formats a finite timestamp as read in a zone.
func (t Template) AppendTimestamptz(dst []byte, ts int64, zone *Zone) []byte {
	m := momentOf(ts, zone)
	m.zoneName, _ = zone.at(wholeSeconds(ts))
	return t.append(dst, m)
}

func momentOf(ts int64, zone *Zone) moment {
	w, offset := wallOf(ts, zone)
	c := civilOf(w.date)
	return moment{civil: c, clock: clockOf(w.time), days: w.date, dayOfYear: c.dayOfYear(), offset: offset}
}

// AppendInterval formats an interval, unless the template needs a place in the calendar.
func (t Template) AppendInterval(dst []byte, iv Interval) ([]byte, error) {
	for i := range t {
		e := &t[i]
		if e.slot == eraSlot || e.slot == weekdaySlot || e.slot >= zoneNameSlot || e.slot == monthSlot && e.words != nil && !e.is("RM") {
			return dst, pgerr.New(pgerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
	}
	c := civil{int(iv.Months / 12), int(iv.Months % 12), int(iv.Days)}
	return t.append(dst, moment{civil: c, clock: clockOf(iv.Micros), days: c.date(),
		dayOfYear: int64(iv.Months)*daysPerMonth + int64(iv.Days), interval: true}), nil
}

func (t Template) append(dst []byte, m moment) []byte {
	for i := range t {
		switch e := &t[i]; {
		case e.slot == literalSlot:
			dst = append(dst, e.name...)
		case e.slot == fixedSlot, e.slot == quarterSlot && m.month == 0:
		case e.slot >= zoneNameSlot:
			dst = m.appendZone(dst, e)
		case e.words != nil:
			dst = m.appendWord(dst, e)
		default:
			dst = m.appendNumber(dst, e)
		}
	}
	return dst
}

func (m *moment) appendZone(dst []byte, e *element) []byte {
	magnitude := abs(int64(m.offset))
	minutes := int(magnitude / 60 % 60)
	switch {
	case e.name == "tz":
		return append(dst, strings.ToLower(m.zoneName)...)
	case e.slot == zoneNameSlot:
		return append(dst, m.zoneName...)
	case e.slot == offsetMinuteSlot:
		return appendTwo(dst, minutes)
	}
	digits := 2
	if e.slot == offsetSlot && e.unpadded {
		digits = 1
	}
	dst = appendPadded(appendSign(dst, m.offset < 0, true), magnitude/3600, digits)
	if e.slot == offsetSlot && magnitude%3600 != 0 {
		dst = appendTwo(append(dst, ':'), minutes)
	}
	return dst
}

func (m *moment) appendWord(dst []byte, e *element) []byte {
	var i int
	switch {
	case e.slot == eraSlot && m.year <= 0, e.slot == meridiemSlot && m.hour%24 >= 12:
		i = 1
	case e.slot == weekdaySlot:
		i = int(weekday(m.days))
	case e.slot != monthSlot:
	case m.month == 0 && m.year == 0:
		return dst
	case m.month < 0 || m.month == 0 && m.year < 0: // a negative interval counts back from December
		i = (m.month + 12) % 12
	default:
		i = (m.month + 11) % 12
	}
	dst = append(dst, e.words[i]...)
	for n := len(e.words[i]); n < e.digits && !e.unpadded && !e.translated; n++ {
		dst = append(dst, ' ')
	}
	return dst
}

func (m *moment) appendNumber(dst []byte, e *element) []byte {
	n, digits := m.number(e), e.digits
	fraction := e.slot == milliSlot || e.slot == microSlot
	switch {
	case e.slot == yearSlot && digits == 5:
		dst = append(appendPadded(dst, n/1000, 1), ',')
		n, digits = n%1000, 3
		if n < 0 {
			digits--
		}
	case e.unpadded && !fraction, e.slot == secondOfDaySlot:
		digits = 1
	case n < 0 && (fraction || e.slot == daySlot || e.slot == dayOfYearSlot || e.slot == weekSlot || e.slot == yearSlot && m.year >= 0):
		digits-- // in these the sign takes a digit's place
	}
	dst = appendPadded(dst, n, digits)
	if e.ordinal == "" {
		return dst
	}
	suffix := "th"
	if n = abs(n) % 100; n/10 != 1 && n%10 <= 3 {
		suffix = [...]string{"th", "st", "nd", "rd"}[n%10]
	}
	if e.ordinal == "TH" {
		suffix = strings.ToUpper(suffix)
	}
	return append(dst, suffix...)
}

func (m *moment) number(e *element) int64 {
	if e.convention == isoWeeks {
		return m.isoNumber(e)
	}
	switch e.slot {
	case centurySlot:
		if m.interval {
			return int64(m.year / 100)
		}
		return ordinal(m.year, 100)
	case yearSlot:
		return m.yearDigits(m.year, e.digits)
	case quarterSlot:
		return int64(m.month-1)/3 + 1
	case monthSlot:
		return int64(m.month)
	case weekSlot:
		return (m.dayOfYear-1)/7 + 1
	case weekOfMonthSlot:
		return int64(m.day-1)/7 + 1
	case dayOfYearSlot:
		return m.dayOfYear
	case daySlot:
		return int64(m.day)
	case weekdaySlot:
		return weekday(m.days) + 1
	case julianSlot:
		return m.days + julianEpoch
	case hourSlot:
		switch {
		case !e.twelveHour():
			return m.hour
		case m.hour%12 == 0:
			return 12
		}
		return m.hour % 12
	case minuteSlot:
		return m.minute
	case secondSlot:
		return m.second
	case secondOfDaySlot:
		return m.time() / Second
	}
	return m.micro / powersOfTen[MaxPrecision-e.digits]
}

func (m *moment) isoNumber(e *element) int64 {
	year, week := isoWeek(m.days)
	switch e.slot {
	case yearSlot:
		return m.yearDigits(year, e.digits)
	case weekSlot:
		return week
	case dayOfYearSlot:
		return m.days - isoYearStart(year) + 1
	}
	return isoWeekday(m.days)
}

func (m *moment) yearDigits(year, digits int) int64 {
	n := int64(year)
	if !m.interval {
		n = civil{year: year}.eraYear()
	}
	if digits < 4 {
		return n % powersOfTen[digits]
	}
	return n
}
