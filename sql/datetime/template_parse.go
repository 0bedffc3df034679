package datetime

import "cmp"

// ParseDate reads a date by the template. What is not given is taken from 0001-01-01 BC.
func (t Template) ParseDate(text string) (int64, error) {
	s := scanner{text: text, rest: text}
	w, err := s.read(t)
	if err == nil && !ValidDate(w.date) {
		err = ErrDateRange
	}
	return w.date, explain(err, text, "timestamp")
}

// ParseTimestamptz reads a timestamp by the template, in the given zone unless the text has an offset.
func (t Template) ParseTimestamptz(text string, zone *Zone) (int64, error) {
	s := scanner{text: text, rest: text}
	w, err := s.read(t)
	if err != nil {
		return 0, explain(err, text, "timestamp")
	}
	if s.offsetSign != 0 {
		zone = &Zone{offset: s.offsetSign * int(s.slots[offsetHourSlot]*3600+s.slots[offsetMinuteSlot]*60)}
	}
	ts, err := w.in(zone)
	return RoundMicros(ts, cmp.Or(s.precision, MaxPrecision)), err
}

func (s *scanner) read(t Template) (w wall, err error) {
	if err = s.scan(t); err != nil {
		return w, err
	}
	if w.time, err = s.time(); err != nil {
		return w, err
	}
	if w.date, err = s.date(); err != nil {
		return w, err
	}
	hours, minutes := s.slots[offsetHourSlot], s.slots[offsetMinuteSlot]
	if min(hours, minutes) < 0 || hours > maxOffsetHours || minutes > 59 {
		return w, errOffset
	}
	return w, nil
}

func (s *scanner) time() (int64, error) {
	c := clockOf(s.slots[secondOfDaySlot] * Second)
	c = clock{cmp.Or(s.slots[hourSlot], c.hour), cmp.Or(s.slots[minuteSlot], c.minute), cmp.Or(s.slots[secondSlot], c.second),
		s.slots[milliSlot]*1000 + s.slots[microSlot]}
	if s.twelveHour {
		if c.hour < 1 || c.hour > 12 {
			return 0, errTemplate(`hour "%d" is invalid for the 12-hour clock`, c.hour).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		c.hour = c.hour%12 + 12*s.slots[meridiemSlot]
	}
	if !c.valid() || c.hour == 24 || c.second == 60 || c.micro == Second {
		return 0, errField
	}
	return c.time(), nil
}

// year combines the year, the century and the era.
func (s *scanner) year() (year int, given bool) {
	n, century := s.slots[yearSlot], s.slots[centurySlot]
	switch {
	case n == 0 && century == 0:
		return 0, false
	case n == 0 && (century < 0) != (s.slots[eraSlot] != 0): // a century BC starts with its highest year
		n = century * 100
	case n == 0:
		n = century*100 - 99*century/abs(century)
	case century != 0 && s.yearDigits <= 2:
		n = century*100 - (100-n%100)%100*century/abs(century)
	}
	if s.slots[eraSlot] != 0 {
		n = -n
	}
	if n < 0 {
		n++
	}
	return int(n), true
}

func (s *scanner) date() (int64, error) {
	year, hasYear := s.year()
	c, dayOfYear := civil{year, 1, 1}, s.slots[dayOfYearSlot]
	if julian := s.slots[julianSlot]; julian != 0 {
		c = civilOf(julian - julianEpoch)
	}
	if week := s.slots[weekSlot]; week != 0 && s.convention == isoWeeks {
		sinceMonday := (cmp.Or(s.slots[weekdaySlot], 2) + 5) % 7
		c = civilOf(isoYearStart(c.year) + (week-1)*7 + sinceMonday)
	} else if week != 0 {
		dayOfYear = (week-1)*7 + 1
	}
	c.month, c.day = cmp.Or(int(s.slots[monthSlot]), c.month), cmp.Or(int(s.slots[daySlot]), c.day)
	if week := s.slots[weekOfMonthSlot]; week != 0 {
		c.day = int(week-1)*7 + 1
	}
	switch {
	case dayOfYear == 0 || c.month > 1 && c.day > 1:
	case c.year == 0 && !hasYear:
		return 0, errTemplate("cannot calculate day of year without year information")
	case s.convention == isoWeeks:
		c = civilOf(isoYearStart(c.year) + dayOfYear - 1)
	default:
		counted := civilOf(civil{c.year, 1, int(dayOfYear)}.date())
		if counted.year != c.year {
			return 0, errField
		}
		if c.month <= 1 {
			c.month = counted.month
		}
		if c.day <= 1 {
			c.day = counted.day
		}
	}
	if !c.valid() {
		return 0, errField
	}
	return c.date(), nil
}
