package datetime

import "strconv"

// intervalFields is an interval as it is written.
type intervalFields struct {
	years, months, days int64
	clock
	micros int64 // the clock as one number
}

// AppendText writes an interval in a style.
func (iv Interval) AppendText(dst []byte, style IntervalStyle) []byte {
	f := intervalFields{int64(iv.Months / 12), int64(iv.Months % 12), int64(iv.Days), clockOf(iv.Micros), iv.Micros}
	switch style {
	case IntervalVerbose:
		return f.appendVerbose(dst)
	case IntervalSQLStandard:
		return f.appendSQL(dst)
	case IntervalISO8601:
		return f.appendISO(dst)
	}
	return f.appendPostgres(dst)
}

func (f intervalFields) wholeFields() [5]int64 {
	return [...]int64{f.years, f.months, f.days, f.hour, f.minute}
}

var wholeFieldNames = [...]string{" year", " mon", " day", " hour", " min"}

func appendCount(dst []byte, n int64, name string) []byte {
	dst = append(strconv.AppendInt(dst, n, 10), name...)
	if n != 1 {
		dst = append(dst, 's')
	}
	return dst
}

// appendSign writes a minus if negative, or else a plus if one is wanted.
func appendSign(dst []byte, negative, plus bool) []byte {
	switch {
	case negative:
		return append(dst, '-')
	case plus:
		return append(dst, '+')
	}
	return dst
}

// appendPostgres marks a positive field that follows a negative one.
func (f intervalFields) appendPostgres(dst []byte) []byte {
	start, afterNegative := len(dst), false
	for i, n := range [...]int64{f.years, f.months, f.days} {
		if n != 0 {
			dst = append(appendCount(appendSign(dst, false, afterNegative && n > 0), n, wholeFieldNames[i]), ' ')
			afterNegative = n < 0
		}
	}
	if f.micros == 0 && len(dst) > start {
		return dst[:len(dst)-1]
	}
	return f.append(appendSign(dst, f.micros < 0, afterNegative), 2)
}

// appendVerbose makes the first field positive, by ending with "ago" if need be.
func (f intervalFields) appendVerbose(dst []byte) []byte {
	dst = append(dst, '@')
	var sign int64
	relative := func(n int64) int64 {
		if sign == 0 {
			sign = n / abs(n)
		}
		return n * sign
	}
	for i, n := range f.wholeFields() {
		if n != 0 {
			dst = appendCount(append(dst, ' '), relative(n), wholeFieldNames[i])
		}
	}
	if seconds := f.micros % Minute; seconds != 0 {
		dst = appendSign(append(dst, ' '), relative(seconds) < 0, false)
		dst = append(f.appendSeconds(dst, 1), " sec"...)
		if abs(seconds) != Second {
			dst = append(dst, 's')
		}
	}
	switch {
	case sign == 0:
		return append(dst, " 0"...)
	case sign < 0:
		return append(dst, " ago"...)
	}
	return dst
}

// appendSQL signs every group unless the value is one that the standard can write.
func (f intervalFields) appendSQL(dst []byte) []byte {
	months := f.years*12 + f.months
	negative, positive := min(months, f.days, f.micros) < 0, max(months, f.days, f.micros) > 0
	yearMonth := func(dst []byte) []byte {
		return strconv.AppendInt(append(strconv.AppendInt(dst, abs(f.years), 10), '-'), abs(f.months), 10)
	}
	days := func(dst []byte) []byte { return append(strconv.AppendInt(dst, abs(f.days), 10), ' ') }
	switch {
	case !negative && !positive:
		return append(dst, '0')
	case negative && positive, months != 0 && (f.days != 0 || f.micros != 0):
		dst = append(yearMonth(appendSign(dst, months < 0, true)), ' ')
		return f.append(appendSign(days(appendSign(dst, f.days < 0, true)), f.micros < 0, true), 1)
	case months != 0:
		return yearMonth(appendSign(dst, negative, false))
	case f.days != 0:
		return f.append(days(appendSign(dst, negative, false)), 1)
	}
	return f.append(appendSign(dst, negative, false), 1)
}

func (f intervalFields) appendISO(dst []byte) []byte {
	if f == (intervalFields{}) {
		return append(dst, "PT0S"...)
	}
	dst = append(dst, 'P')
	for i, n := range f.wholeFields() {
		if i == 3 && f.micros != 0 {
			dst = append(dst, 'T')
		}
		if n != 0 {
			dst = append(strconv.AppendInt(dst, n, 10), "YMDHM"[i])
		}
	}
	if f.micros%Minute != 0 {
		dst = append(f.appendSeconds(appendSign(dst, f.micros < 0, false), 1), 'S')
	}
	return dst
}
