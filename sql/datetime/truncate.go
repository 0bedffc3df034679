package datetime

import "strings"

// Truncator returns the function that cuts timestamps down to the named unit on a zone's calendar.
func Truncator(name, typeName string) func(ts int64, zone *Zone) (int64, error) {
	unit, err := truncationUnit(name, typeName)
	return func(ts int64, zone *Zone) (int64, error) {
		if !Finite(ts) {
			return ts, nil
		}
		if err != nil {
			return 0, err
		}
		w, offset := wallOf(ts, zone)
		if unit < unitDay { // keeping the offset keeps the two halves of a repeated hour apart
			return wall{w.date, w.time - w.time%unitMicros[unit]}.atOffset(offset)
		}
		return wall{date: truncateDate(w.date, unit)}.in(zone)
	}
}

func truncationUnit(name, typeName string) (Unit, error) {
	name = strings.ToLower(name)
	unit := unitNamed(name)
	if unit == noUnit || unit > unitMillennium {
		return unit, errUnit(unit != noUnit, name, typeName)
	}
	return unit, nil
}

func truncateDate(date int64, unit Unit) int64 {
	switch unit {
	case unitDay:
		return date
	case unitWeek:
		return date - isoWeekday(date) + 1
	}
	c := civilOf(date)
	switch unit {
	case unitMonth:
		return date - int64(c.day) + 1
	case unitQuarter:
		return civil{c.year, c.month - (c.month-1)%3, 1}.date()
	}
	first := int64(1) // centuries and millennia start in a year that ends in 1
	if unit == unitDecade {
		first = 0
	}
	_, into := floorDivide(int64(c.year)-first, unitYears[unit])
	return civil{c.year - int(into), 1, 1}.date()
}

// Truncate drops the fields of an interval that are smaller than the named unit.
func (iv Interval) Truncate(name string) (Interval, error) {
	unit, err := truncationUnit(name, "interval")
	if unit == unitWeek {
		err = errUnit(true, strings.ToLower(name), "interval").WithDetail("Months usually have fractional weeks.")
	}
	if err != nil {
		return Interval{}, err
	}
	return iv.truncate(unit), nil
}

func (iv Interval) truncate(unit Unit) Interval {
	switch {
	case unit < unitDay:
		return Interval{iv.Micros - iv.Micros%unitMicros[unit], iv.Days, iv.Months}
	case unit == unitDay:
		return Interval{Days: iv.Days, Months: iv.Months}
	case unit == unitMonth:
		return Interval{Months: iv.Months}
	case unit == unitQuarter:
		return Interval{Months: iv.Months - iv.Months%3}
	}
	return Interval{Months: iv.Months - iv.Months%int32(12*unitYears[unit])}
}
